"""`hermit connect`."""

from pathlib import Path

import click

from hermit.amounts import READ, WRITE, format_credits
from hermit.errors import InvalidRequest
from hermit.login import current_url, environment_key, saved_login
from hermit_cli.connecting.clients import NAMES, Client
from hermit_cli.connecting.plugins import PLUGINS, Plugin
from hermit_cli.connecting.setup import Setup
from hermit_cli.console.api import open_api
from hermit_cli.console.options import ClientCommand, json_option
from hermit_cli.console.terminal import say, say_json
from hermit_cli.session.searches import MAX_SEARCH

_ALIASES = {"claude-code": "claude", "gemini-cli": "gemini"}


@click.command(cls=ClientCommand)
@click.argument(
    "client", metavar="CLIENT", type=click.Choice([*NAMES, *PLUGINS, *_ALIASES], case_sensitive=False)
)
@click.option(
    "--auth",
    type=click.Choice(["login", "env", "browser"]),
    help="How its MCP tools get in: by your saved login, HERMIT_KEY, or signing in. "
    "By default, the first that works.",
)
@click.option("--no-hook", is_flag=True, help="Add only the MCP entry.")
@click.option("--undo", is_flag=True, help="Take out what this command put in.")
@json_option
@click.option("--start-only", is_flag=True, help="Leave out the hooks that send prompts, errors and paths.")
def connect(
    client: str, auth: str | None, no_hook: bool, undo: bool, wants_json: bool, start_only: bool = False
) -> None:
    """Set up an agent's host to use Hermit.

    CLIENT is claude, codex, gemini, cursor, hermes or pi. It gets Hermit's tools, the project's memory
    when a session starts, and during the work what bears on a prompt, a file or a failed command.
    Your other settings stay, and no key is written there. Run it again after an upgrade.
    """
    name = _ALIASES.get(client, client)
    if undo:
        return _undo(name, wants_json)
    if name in PLUGINS and (auth or no_hook):
        raise InvalidRequest(f"--auth and --no-hook do not apply to {name}, which gets a plugin.")
    url = current_url()
    me = {} if no_hook and auth == "browser" else open_api().get("/me", "account")
    if name in PLUGINS:
        plugin = Plugin(name)
        title, changed, steps = plugin.title, plugin.install(start_only=start_only), plugin.next_steps()
    else:
        setup = Setup(name)
        auth = _choose_auth(setup.client, url, auth)
        changed = setup.connect(url, auth, with_hook=not no_hook, start_only=start_only)
        title, steps = setup.client.title, _next_steps(setup.client, auth, not no_hook)
    outcome = f"Connected {title} to {url}." if changed else f"{title} is already connected to {url}."
    sent = [] if no_hook else _disclosure(name, start_only, metered=me.get("metering", True))
    return _report(outcome, changed, steps, wants_json, sent)


def _undo(name: str, wants_json: bool) -> None:
    if name in PLUGINS:
        plugin = Plugin(name)
        title, changed, steps = plugin.title, plugin.remove(), plugin.next_steps()
    else:
        setup = Setup(name)
        title, changed, steps = setup.client.title, setup.undo(), []
    outcome = f"Disconnected {title}." if changed else f"Nothing to undo for {title}."
    _report(outcome, changed, steps, wants_json, [])


def _disclosure(name: str, start_only: bool, *, metered: bool) -> list[str]:
    prompts = "" if name == "cursor" else "each prompt and for "
    at_start = "At the start, Hermit is sent this repository's names and the paths of its rules files."
    at_work = [
        f"During the work it is sent a search for {prompts}each failed command, and the path of any "
        "touched file that has memories.",
        f"A search is at most {MAX_SEARCH} characters, leaves out secrets and pasted text, and is never "
        "stored or logged.",
        "To send none of these, run this again with --start-only.",
    ]
    price = f" ({format_credits(WRITE)} credit each)" if metered else ""
    mirror = f"What Hermes adds to its own memory is saved in Hermit too{price}, unless HERMIT_MIRROR is off."
    return [
        at_start,
        *([] if start_only else at_work),
        *([f"Each request costs one read ({format_credits(READ)} credit)."] if metered else []),
        *([mirror] if name == "hermes" else []),
    ]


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


def _report(outcome: str, changed: list[Path], steps: list[str], wants_json: bool, sent: list[str]) -> None:
    if wants_json:
        say_json({"changed": [str(path) for path in changed], "nextSteps": steps, "sends": sent})
    else:
        say(outcome, *(f"  changed {path}" for path in changed), *sent, *steps)
