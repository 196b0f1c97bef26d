"""The page on which a person connects a command line, and what that command line calls."""

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.event_handler.router import Router

from hermit import runtime
from hermit.signin import browser, terminals
from hermit.teams import invites
from hermit.times import MINUTE

from ..common.pages.rendering import redirect
from . import wire

router = Router()

FOR_THE_COMMAND = f"{terminals.PATH}/"


@router.get(terminals.PATH)
def ask() -> Response[str]:
    wire.limit_rate("terminal")
    asking = terminals.Asking.read(wire.query())
    if not (call := browser.optional_browser_call(runtime.current(), wire.event())):
        return redirect(browser.signin_url(asking.page))
    invitation = invites.preview_invite(call, asking.invite) if asking.invite else None
    return wire.pages.page(
        "terminal.html",
        leads_away=True,
        account=call.account,
        asking=asking,
        invitation=invitation,
        minutes=terminals.ADMIN_LIFETIME // MINUTE,
        csrf=browser.csrf_token(wire.event()),
    )


@router.post(terminals.PATH)
def answer() -> Response[str]:
    instance, form, asking = runtime.current(), wire.form(), terminals.Asking.read(wire.query())
    if not (call := browser.optional_browser_call(instance, wire.event())):
        return redirect(browser.signin_url(asking.page))
    browser.check_csrf(instance, wire.event(), form.get("csrf"))
    code = terminals.allow(call, asking) if form.get("decision") == "allow" else ""
    if asking.port:
        return redirect(asking.way_back(code=code))
    return wire.pages.page("terminal_end.html", code=code, is_allowed=bool(code))


@router.get("/auth/terminal-end")
def end() -> Response[str]:
    """Where the command line sends the browser on to."""
    return wire.pages.page("terminal_end.html", code="", is_allowed="allowed" in wire.query())


@router.post(f"{FOR_THE_COMMAND}check")
def check() -> Response[str]:
    """Before a browser is opened: whether this is Hermit, by which name, and what an invite is worth."""
    wire.limit_rate("terminal-check")
    instance, token = runtime.current(), wire.form().get("invite")
    team, refusal = invites.invites_team(instance, token) if token else (None, None)
    return wire.json_response({"url": instance.settings.url, "team": team, "refusal": refusal})


@router.post(f"{FOR_THE_COMMAND}key")
def key() -> Response[str]:
    wire.limit_rate("terminal-key")
    form = wire.form()
    secret = terminals.exchange(runtime.current(), form.get("code", ""), form.get("verifier", ""))
    return wire.json_response({"key": secret})
