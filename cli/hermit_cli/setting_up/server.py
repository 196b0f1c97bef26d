"""Which server this machine is to use, and the key for it."""

import re
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

import httpx

from hermit.errors import Forbidden, InvalidRequest, Unauthorized, Unavailable
from hermit.login import DEFAULT_URL, Login, current_url, environment_key, parse_url, saved_login
from hermit.loopback import is_loopback
from hermit.search.model import ModelUnavailable, fetch_model, is_fetched
from hermit_cli.commands.login import save_login, warn_if_unencrypted
from hermit_cli.console.api import Api, open_api
from hermit_cli.console.terminal import progress, say
from hermit_cli.operator.hosting import default_data, why_not_here
from hermit_cli.service import installing
from hermit_cli.service.record import Service, saved_service, served_at
from hermit_cli.setting_up.steps import Steps
from hermit_cli.signing_in.browser import check
from hermit_cli.signing_in.keys import agents_login

_INVITE = re.compile(r"(.*)/app/join/(hmt_inv_[A-Za-z0-9]+)/?")


class Destination(NamedTuple):
    url: str
    service: Service | None = None
    """None for a server that someone else runs."""
    invite: str = ""


def destination(written: str | None, port: int | None, data: Path | None) -> Destination:
    """Given nothing, it is the server in use, or else a new one here. Nothing is changed."""
    before, usual, is_local = saved_service(), current_url(), bool(port or data)
    if written is not None:
        if is_local:
            raise InvalidRequest("--port and --data are for a server on this machine. Leave out the address.")
        link = _INVITE.fullmatch(written.strip())
        if not link and "/app/join" in written:
            raise InvalidRequest("That invite link is not whole. Copy it again.")
        url, invite = parse_url(link[1] if link else written), link[2] if link else ""
        if not (before and _is_same(before.url, url)):
            return Destination(url, invite=invite)
        return destination(None, before.port, None)._replace(invite=invite)
    data = (data or default_data()).absolute()
    is_local = is_local or bool(before and _is_same(before.url, usual))
    if not is_local and (not is_loopback(usual) or _is_anothers(usual, data)):
        return Destination(usual)
    if reason := why_not_here():
        raise InvalidRequest(f"For a server that someone else runs, give its address. For one here: {reason}")
    service = installing.planned(data, port, usual if is_loopback(usual) else DEFAULT_URL)
    return Destination(service.url, service)


def start(service: Service, steps: Steps) -> None:
    if not is_fetched(model := Path(service.settings["HERMIT_MODEL_DIR"])):
        try:
            with progress("Fetching the search model"):
                fetch_model(model)
        except ModelUnavailable as error:
            say(f"Search uses keywords only until the model arrives, which each start tries again. {error}")
    service = installing.install(service)
    if service.process():
        starter = service.manager or "The next hook or command"
        say(f"Running at {service.url}, with metering off and its data in {service.data}.")
        say(f"{starter} starts it again after a crash or a reboot.")
    else:
        try:
            check(service.url)
        except Unavailable:
            raise InvalidRequest(
                f"An older `hermit serve` is running at {service.url}. Stop it, and run `hermit setup` again."
            ) from None
        say(f"`hermit serve` is already running at {service.url}, with its data in {service.data}.")
        steps.left.append(
            "Stop your `hermit serve`, and the background server takes over, with metering off."
        )


def log_in(to: Destination) -> None:
    """A key that this machine already has is kept, if it works there and is fit for agents."""
    saved, found = saved_login(), check(to.url, to.invite)
    # A server on this machine may have moved to another port, and its keys with it.
    is_for_it = saved and (saved.url == to.url or (to.service and is_loopback(saved.url)))
    held = [saved.key if saved and is_for_it else None, environment_key(to.url)]
    login = next(filter(_suits_agents, (Login(to.url, key) for key in held if key)), None)
    if invite := to.invite:
        teams = open_api(login).get("/teams", "teams")["teams"] if login else []
        if found["team"] in (team["slug"] for team in teams):
            invite = ""
        elif found["refusal"]:
            raise InvalidRequest(f"{found['refusal']} If you have joined, run `hermit setup {to.url}`.")
    if invite or not login:
        warn_if_unencrypted(to.url)
        login = agents_login(to.url, invite)
    account = (api := open_api(login)).account()
    if login != saved:
        save_login(login)
    teams = ", ".join(team["slug"] for team in api.get("/teams", "teams")["teams"])
    say(f"Logged in to {to.url} as {account['login'] or account['wallet']}{teams and f', in {teams}'}.")
    if to.service:
        say(f"`hermit admin login {account['login']}` prints a link to the app.")


def _suits_agents(login: Login) -> bool:
    """Only an admin key may list keys."""
    with closing(Api(login)) as api:
        try:
            api.get("/keys", "keys")
        except (Forbidden, Unauthorized) as refusal:
            return isinstance(refusal, Forbidden)
    return False


def _is_anothers(url: str, data: Path) -> bool:
    """A tunnel, or a `hermit serve` with another folder, to which the user has logged in."""
    saved = saved_login()
    if ((saved and saved.url == url) or environment_key(url)) and not _is_same(served_at(data) or "", url):
        with suppress(httpx.HTTPError, ValueError, TypeError):
            return (
                "resource" in httpx.get(f"{url}/.well-known/oauth-protected-resource", trust_env=False).json()
            )
    return False


def _is_same(local: str, url: str) -> bool:
    """`localhost` is 127.0.0.1 too."""
    return is_loopback(local) and is_loopback(url) and urlsplit(local).port == urlsplit(url).port
