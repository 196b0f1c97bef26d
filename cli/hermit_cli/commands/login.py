"""`hermit login`, `logout`, and the `headers` that MCP clients ask for."""

import json
import os
import sys
from pathlib import Path

import click

from hermit.errors import InvalidRequest
from hermit.files import write_whole
from hermit.login import (
    DEFAULT_URL,
    Login,
    current_login,
    current_url,
    environment_key,
    login_file,
    parse_key,
    parse_url,
    saved_login,
)
from hermit.loopback import is_loopback
from hermit_cli.console.api import open_api
from hermit_cli.console.options import ClientCommand, json_option
from hermit_cli.console.terminal import remark, say, say_json
from hermit_cli.machine.folders import admin_ticket
from hermit_cli.service.record import saved_service
from hermit_cli.service.waking import wake

# More than any key, so a line that was cut here is refused.
_MAX_KEY_LINE = 8192


@click.command(cls=ClientCommand)
@click.option("--url", metavar="URL", help="By default HERMIT_URL, the last login's, or the local server's.")
@click.option("--with-key", is_flag=True, help="Ask for a key that you already have.")
@json_option
def login(url: str | None, with_key: bool, wants_json: bool) -> None:
    """Get this machine a key, and save it.

    You confirm in the browser, unless the server is your own on this machine. Without a terminal, a key is
    read from stdin.
    """
    service = saved_service()
    url = parse_url(url) if url else current_url(service.url if service else DEFAULT_URL)
    warn_if_unencrypted(url)
    if sys.stdin.isatty() and not with_key:
        from hermit_cli.signing_in.keys import agents_login

        given = agents_login(url)
    else:
        given = Login(url, _ask_for_key(url))
    me = open_api(given).get("/me", "account")
    save_login(given)
    if os.environ.get("HERMIT_KEY", "").strip() not in ("", given.key) or current_url() != url:
        remark("HERMIT_URL or HERMIT_KEY is set, and overrides this login.")
    if wants_json:
        say_json({"url": url, **me})
    else:
        name = me["account"]["login"] or me["account"]["wallet"]
        credit = f", with {me['credit']['total']:,} credits" if me.get("metering", True) else ""
        say(f"Logged in to {url} as {name}{credit}.")


@click.command(cls=ClientCommand)
def logout() -> None:
    """Delete the saved key from this machine."""
    saved = saved_login()
    login_file().unlink(missing_ok=True)
    admin_ticket().unlink(missing_ok=True)
    say(f"Logged out of {saved.url}. The key works until you revoke it." if saved else "No login was saved.")


@click.command(cls=ClientCommand, hidden=True)
@click.option("--url", required=True)
@click.option("--from", "folder", type=click.Path(path_type=Path), help="The folder that holds the login.")
def headers(url: str, folder: Path | None) -> None:
    """Print the Authorization header as JSON, for an MCP client that runs a command to get it."""
    if folder:
        os.environ["XDG_CONFIG_HOME"] = str(folder.parent)
    saved = current_login(url)
    wake(saved.url)  # The client connects next, and may do so before any hook has run.
    say_json({"Authorization": f"Bearer {saved.key}"})


def warn_if_unencrypted(url: str) -> None:
    if url.startswith("http:") and not is_loopback(url):
        remark(f"{url} is not encrypted: the key and your memories can be read on the way.")


def save_login(login: Login) -> None:
    write_whole(login_file(), json.dumps({"url": login.url, "key": login.key}) + "\n", private=True)


def _ask_for_key(url: str) -> str:
    if sys.stdin.isatty():
        return parse_key(click.prompt(f"API key for {url}", hide_input=True, err=True))
    if not (key := sys.stdin.readline(_MAX_KEY_LINE).strip() or environment_key(url)):
        raise InvalidRequest(
            "No key came on stdin. Pipe one in, or run this in a terminal to use the browser."
        )
    return parse_key(key)
