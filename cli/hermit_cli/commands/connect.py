"""`hermit connect`."""

from pathlib import Path

import click

from hermit.errors import InvalidRequest
from hermit.login import current_url, environment_key, saved_login
from hermit_cli.connecting.clients import NAMES, Client
from hermit_cli.connecting.setup import Setup
from hermit_cli.helpers.api import open_api
from hermit_cli.helpers.options import ClientCommand, json_option
from hermit_cli.helpers.terminal import say, say_json

_ALIASES = {"claude-code": "claude", "gemini-cli": "gemini"}


@click.command(cls=ClientCommand)
@click.argument("client", metavar="CLIENT", type=click.Choice([*NAMES, *_ALIASES], case_sensitive=False))
@click.option(
    "--auth",
    type=click.Choice(["login", "env", "browser"]),
    help="How its MCP tools get in: by your saved login, HERMIT_KEY, or signing in. "
    "By default, the first that works.",
)
@click.option("--no-hook", is_flag=True, help="Add only the MCP entry.")
@click.option("--undo", is_flag=True, help="Take out what this command put in.")
@json_option
def connect(client: str, auth: str | None, no_hook: bool, undo: bool, wants_json: bool) -> None:
    """Set up Claude Code, Codex, Gemini CLI or Cursor.

    CLIENT is claude, codex, gemini or cursor. It gets Hermit's MCP entry, and a hook that loads the
    project's memory when a session starts. Your other settings stay, and no key is written there.
    """
    setup = Setup(_ALIASES.get(client, client))
    title = setup.client.title
    if undo:
        changed = setup.undo()
        outcome = f"Disconnected {title}." if changed else f"Nothing to undo for {title}."
        return _report(outcome, changed, [], wants_json)
    needs_no_key = no_hook and auth == "browser"
    url = current_url()
    if not needs_no_key:
        open_api().get("/me", "account")
    auth = _choose_auth(setup.client, url, auth)
    changed = setup.connect(url, auth, with_hook=not no_hook)
    outcome = f"Connected {title} to {url}." if changed else f"{title} is already connected to {url}."
    return _report(outcome, changed, _next_steps(setup.client, auth, not no_hook), wants_json)


def _choose_auth(client: Client, url: str, asked: str | None) -> str:
    saved, given = saved_login(), environment_key(url)
    can_use_login = bool(client.helper_field and saved and saved.url == url and given in (None, saved.key))
    if asked == "login" and not client.helper_field:
        raise InvalidRequest(f"{client.title} cannot ask a command for its key. Use --auth env or browser.")
    if asked == "login" and not can_use_login:
        raise InvalidRequest(f"The key for {url} is not saved. Run `hermit login` first.")
    return asked or ("login" if can_use_login else "env" if given else "browser")


def _next_steps(client: Client, auth: str, with_hook: bool) -> list[str]:
    steps = [
        f"Restart {client.title}" + (" with HERMIT_KEY set in its environment." if auth == "env" else "."),
        client.sign_in if auth == "browser" else None,
        client.reminder if with_hook else None,
    ]
    return [step for step in steps if step]


def _report(outcome: str, changed: list[Path], steps: list[str], wants_json: bool) -> None:
    if wants_json:
        say_json({"changed": [str(path) for path in changed], "nextSteps": steps})
    else:
        say(outcome, *(f"  changed {path}" for path in changed), *steps)
