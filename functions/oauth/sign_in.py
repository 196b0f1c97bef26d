"""The pages for signing in and out, and for linking the other identity."""

from urllib.parse import urlsplit

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.event_handler.router import Router

from hermit import runtime
from hermit.accounts.calls import Call
from hermit.errors import Forbidden, HermitError
from hermit.gateway import header
from hermit.loopback import is_loopback
from hermit.oauth.redirects import split_url
from hermit.signin import browser, github, operator_links, terminals
from hermit.signin.admission import admit
from hermit.signin.identities import link_identity
from hermit.signin.throttle import source_of
from hermit.teams.guests import token_in

from ..common.pages.rendering import redirect
from . import wire

router = Router()


@router.get("/auth/sign-in")
def sign_in_page() -> Response[str]:
    instance, next_path = runtime.current(), browser.local_path(wire.query().get("next"))
    if _came_by_another_name(instance.settings.url):
        return redirect(instance.settings.url + browser.signin_url(next_path))
    if browser.optional_browser_call(instance, wire.event()):
        return redirect(next_path)
    return _offer_sign_in(next_path)


@router.post("/auth/sign-out")
def sign_out() -> Response[str]:
    instance, form = runtime.current(), wire.form()
    wire.limit_rate("sign-out")
    destination = browser.local_path(form["next"]) if "next" in form else "/"
    if not browser.csrf_token(wire.event()):  # Already signed out, in another tab.
        return redirect(destination)
    browser.check_csrf(instance, wire.event(), form.get("csrf"))
    return redirect(destination, cookies=[browser.sign_out(instance, wire.event())])


@router.get(operator_links.PATH)
def signin_link_page() -> Response[str]:
    instance, token = runtime.current(), wire.query().get("token", "")
    wire.limit_rate("open-link")
    account = operator_links.account_of_link(instance, token)
    call = browser.optional_browser_call(instance, wire.event())
    replaced = call.account if call and call.account.id != account.id else None
    return wire.pages.page("enter.html", account=account, replaced=replaced, token=token)


@router.post(operator_links.PATH)
def use_signin_link() -> Response[str]:
    instance = runtime.current()
    wire.limit_rate("use-link")
    browser.check_origin(instance.settings, wire.event())
    account = operator_links.use_link(instance, wire.form().get("token", ""))
    return redirect(browser.HOME, cookies=[wire.sign_in(account.id)])


@router.get("/auth/link")
def linking_page() -> Response[str]:
    query = wire.query()
    next_path, only = browser.local_path(query.get("next")), query.get("only")
    if call := browser.optional_browser_call(runtime.current(), wire.event()):
        return _offer_linking(call, next_path, only)
    return redirect(browser.signin_url(browser.linking_url(next_path, only)))


@router.get("/auth/github")
def sign_in_with_github() -> Response[str]:
    wire.limit_rate("github")
    url, cookie = github.depart(runtime.current(), browser.local_path(wire.query().get("next")))
    return redirect(url, cookies=[cookie])


@router.post("/auth/github/link")
def link_github() -> Response[str]:
    instance, form = runtime.current(), wire.form()
    call = browser.browser_call(instance, wire.event())
    browser.check_csrf(instance, wire.event(), form.get("csrf"))
    url, cookie = github.depart(instance, browser.local_path(form.get("next")), linking_to=call.account.id)
    return redirect(url, cookies=[cookie])


@router.get(github.CALLBACK_PATH)
def back_from_github() -> Response[str]:
    instance, answer = runtime.current(), wire.query()
    wire.limit_rate("github-callback")
    trip = github.trip_of(instance, wire.event(), answer.get("state", ""))
    call = browser.browser_call(instance, wire.event()) if trip.linking_to else None
    if call and call.account.id != trip.linking_to:
        raise Forbidden("You changed accounts while you were at GitHub, so nothing was linked.")
    cookies = [github.end_trip(instance.settings)]
    try:
        user = github.identify(instance.settings, trip, answer)
        if call:
            link_identity(instance, call.account.id, "github", user.id, user.login)
        else:
            account = admit(instance, "github", user.id, source_of(wire.event()), user.login, trip.next_path)
            cookies.append(wire.sign_in(account.id))
    except HermitError as error:
        page = (
            _offer_linking(call, trip.next_path, "github", error)
            if call
            else _offer_sign_in(trip.next_path, error)
        )
        page.status_code, page.cookies = error.status, cookies
        return page
    return redirect(trip.next_path, cookies=cookies)


def _offer_sign_in(next_path: str, problem: HermitError | None = None) -> Response[str]:
    return wire.pages.page(
        "sign_in.html",
        next=next_path,
        this_page=browser.signin_url(next_path),
        for_an_app=next_path.startswith("/oauth/authorize?"),
        for_a_terminal=next_path.startswith(terminals.PATH),
        for_an_invite=bool(token_in(next_path)),
        problem=problem and problem.message,
    )


def _offer_linking(
    call: Call, next_path: str, only: str | None, problem: HermitError | None = None
) -> Response[str]:
    account = call.account
    return wire.pages.page(
        "link.html",
        leads_away=True,
        account=account,
        offer_github=only != "wallet" and call.runtime.settings.github_is_on and not account.github_id,
        offer_wallet=only != "github" and not account.wallet,
        next=next_path,
        csrf=browser.csrf_token(wire.event()),
        problem=problem and problem.message,
    )


def _came_by_another_name(own_url: str) -> bool:
    """`localhost` and `127.0.0.1` reach the same laptop, but cookies and wallets take them for two sites."""
    asked = split_url(f"http://{header(wire.event(), 'host')}")
    if asked is None or not is_loopback(asked.geturl()) or not is_loopback(own_url):
        return False
    own = urlsplit(own_url)
    return asked.hostname != own.hostname and asked.port == own.port
