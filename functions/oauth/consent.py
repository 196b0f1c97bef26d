"""The consent page: which app asks, where it sends the user back to, Allow and Deny."""

from urllib.parse import urlencode

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.event_handler.router import Router

from hermit import runtime
from hermit.errors import Forbidden, InvalidRequest
from hermit.loopback import is_loopback
from hermit.oauth import authorization, redirects
from hermit.oauth.clients import find_client
from hermit.oauth.protocol import required
from hermit.signin import browser

from ..common.pages.rendering import redirect
from . import wire

router = Router()


@router.get("/oauth/authorize")
def ask() -> Response[str]:
    instance, parameters = runtime.current(), wire.query()
    wire.limit_rate("authorize")
    call = browser.optional_browser_call(instance, wire.event())
    try:
        client = find_client(instance, required(parameters, "client_id"))
        redirect_uri = authorization.redirect_uri_of(client, parameters)
    except InvalidRequest as error:
        return _cannot_connect(error)
    this_page = f"/oauth/authorize?{urlencode(parameters)}"
    try:
        request = authorization.check_request(instance.settings, client, redirect_uri, parameters)
        if len(this_page) > browser.MAX_PATH_LENGTH:
            raise InvalidRequest(f"The request is longer than {browser.MAX_PATH_LENGTH:,} characters.")
    except InvalidRequest as error:
        back = authorization.refuse(instance.settings, redirect_uri, parameters.get("state"), error)
        # Anyone can register, so redirecting a stranger would lend our name to any site (RFC 9700 §4.11.2).
        return redirect(back) if call or is_loopback(redirect_uri) else _cannot_connect(error, back)
    if call is None:
        return redirect(browser.signin_url(this_page))
    return wire.pages.page(
        "consent.html",
        leads_away=True,
        account=call.account,
        client=client,
        can_write=request.scope == "write",
        redirect_uri=redirect_uri,
        destination=redirects.destination(redirect_uri),
        stays_local=is_loopback(redirect_uri) or not redirect_uri.lower().startswith("https:"),
        request=authorization.seal_request(call, request),
        csrf=browser.csrf_token(wire.event()),
        this_page=this_page,
    )


@router.post("/oauth/authorize")
def answer() -> Response[str]:
    instance, form = runtime.current(), wire.form()
    browser.check_origin(instance.settings, wire.event())
    # The app is still waiting, so an answer that cannot count leads back to the question.
    again = browser.local_path(form.get("again"))
    if not (call := browser.optional_browser_call(instance, wire.event())):
        return redirect(browser.signin_url(again))
    try:
        browser.check_csrf(instance, wire.event(), form.get("csrf"))
        request = authorization.open_request(call, required(form, "request"))
    except (Forbidden, InvalidRequest) as error:
        return wire.pages.page("ask_again.html", status=error.status, again=again)
    if form.get("decision") == "allow":
        return redirect(authorization.allow(call, request))
    return redirect(authorization.deny(instance.settings, request))


def _cannot_connect(error: InvalidRequest, back: str | None = None) -> Response[str]:
    destination = back and redirects.destination(back)
    return wire.pages.page("cannot_connect.html", status=400, error=error, back=back, destination=destination)
