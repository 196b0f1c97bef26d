"""A key for the agents, and a brief one with which a person manages teams."""

import json
import os
import sys
import time
from contextlib import suppress
from pathlib import Path

from hermit.files import write_whole
from hermit.login import Login
from hermit_cli.machine.folders import admin_ticket
from hermit_cli.operator.hosting import default_data
from hermit_cli.service.record import saved_service, served_at
from hermit_cli.service.waking import wake
from hermit_cli.signing_in.browser import key_from_browser
from hermit_local.control import ask

_FIRST_ACCOUNT = "local"
# As long as the server makes it, less a minute in which a command may still be using it.
_ADMIN_MINUTES, _KEPT_MINUTES = 15, 14


def agents_login(url: str, invite: str = "") -> Login:
    """The server's own user needs no browser, as its data folder is proof enough."""
    if not invite and (data := own_data(url)):
        named = [user["operatorName"] for user in ask(data, "users") if user["operatorName"]]
        return Login(url, ask(data, "key", name=named[0] if len(named) == 1 else _FIRST_ACCOUNT))
    return Login(url, key_from_browser(url, invite=invite))


def admin_login(url: str, account_id: str) -> Login:
    """Like `sudo`'s ticket, it is used again only in the terminal session that asked, never in an agent's."""
    file = admin_ticket()
    session = [url, account_id, _terminal_session()]
    with suppress(OSError, ValueError, LookupError, TypeError):
        kept = json.loads(file.read_bytes())
        if kept["session"] == session and time.time() < kept["until"]:
            return Login(url, kept["key"])
    users = ask(data, "users") if (data := own_data(url)) else []
    if data and (name := next((user["operatorName"] for user in users if user["id"] == account_id), None)):
        key = ask(data, "key", name=name, scope="admin", minutes=_ADMIN_MINUTES)
    else:
        key = key_from_browser(url, scope="admin")
    kept = {"session": session, "until": time.time() + _KEPT_MINUTES * 60, "key": key}
    write_whole(file, json.dumps(kept), private=True)
    return Login(url, key)


def own_data(url: str) -> Path | None:
    """The data folder of the server at this address, if that is this user's own."""
    if (service := saved_service()) and service.url == url:
        wake(url)
        return Path(service.data)
    return data if served_at(data := default_data()) == url else None


def _terminal_session() -> str:
    return f"{os.ttyname(sys.stdin.fileno())} {os.getsid(0)}" if os.name == "posix" else str(os.getppid())
