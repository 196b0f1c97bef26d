"""`hermit hook`, as the help lists it. `__main__` goes to the hook without this module."""

import click

from hermit_cli.hooks.running import run_hook


# Exit status 2, which a usage error has, means "block" to some hosts.
@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("arguments", metavar="CLIENT [--url URL] [--wait SECONDS]", nargs=-1)
def hook(arguments: tuple[str, ...]) -> None:
    """Hand an agent its memory, as a host's hook.

    `hermit connect` sets this up for CLIENT: claude, codex, gemini or cursor. It reads the host's JSON
    on stdin, acts on the event named there, and always exits with 0. --wait is how long a session's
    start waits for the server.
    """
    run_hook(arguments)
