"""`hermit connect`."""

import click

from hermit.login import current_url
from hermit_cli.connecting import connection
from hermit_cli.connecting.disclosure import disclosure
from hermit_cli.console.api import open_api
from hermit_cli.console.options import ClientCommand, json_option
from hermit_cli.console.terminal import say, say_json
from hermit_cli.hosts import host_named, host_names


@click.command(cls=ClientCommand, epilog=f"HOST is one of {', '.join(host_names())}.")
@click.argument(
    "client",
    metavar="HOST",
    type=click.Choice([*host_names(), "claude-code", "gemini-cli"], case_sensitive=False),
)
@click.option(
    "--auth",
    type=click.Choice(["login", "env", "browser"]),
    help="How its MCP tools get in: by your saved login, HERMIT_KEY, or signing in. "
    "By default, the first that works.",
)
@click.option(
    "--start-only/--at-work",
    default=None,
    help="Act only at a session's start, or also during the work. With --start-only no prompt, error "
    "or path is sent, and there are no guards or learning.",
)
@click.option("--guards/--no-guards", default=None, help="Stop a tool call that a guard describes, once.")
@click.option(
    "--sync/--no-sync", default=None, help="Sync committed changes to rules files at a session's start."
)
@click.option(
    "--learning/--no-learning",
    default=None,
    help="Notice lasting remarks, fixes and where a session stopped.",
)
@click.option("--no-hook", is_flag=True, help="Add only the MCP entry.")
@click.option("--undo", is_flag=True, help="Take out what this command put in.")
@json_option
def connect(
    client: str, auth: str | None, no_hook: bool, undo: bool, wants_json: bool, **switches: bool | None
) -> None:
    """Set up an agent's host to use Hermit.

    It gets Hermit's tools, the project's memory when a session starts, and during the work guards,
    learning and what bears on a prompt, a file or a failed command. Your other settings stay, and no key
    is written there. Run it again after an upgrade: what you turned off stays off.
    """
    host, sent = host_named(client), []
    if undo:
        done = connection.undo(host)
        outcome = f"Disconnected {host.title}." if done.changed else f"Nothing to undo for {host.title}."
    else:
        url, changes = current_url(), {name: value for name, value in switches.items() if value is not None}
        me = {} if no_hook and auth == "browser" else open_api().get("/me", "account")
        done = connection.connect(host, url, auth=auth, with_hook=not no_hook, **changes)
        if done.choices:
            sent = [*disclosure(done.choices, metered=me.get("metering", True)), *host.also_sends]
        state = f"Connected {host.title}" if done.changed else f"{host.title} is already connected"
        outcome = f"{state} to {url}."
    if wants_json:
        say_json({"changed": [str(path) for path in done.changed], "nextSteps": done.steps, "sends": sent})
    else:
        say(outcome, *(f"  changed {path}" for path in done.changed), *sent, *done.steps)
