"""`hermit hook`, as the help lists it. `__main__` goes to the hook without this module."""

import click

from hermit_cli.session.running import run_hook


# Exit status 2, which a usage error has, means "block" to some hosts.
@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("client", metavar="[HOST]", required=False, default="claude")
@click.argument("ignored", nargs=-1, metavar="")
@click.option(
    "--url",
    metavar="URL",
    is_flag=False,
    flag_value="",
    help="The server, in place of the one that `connect` noted.",
)
@click.option(
    "--wait", metavar="SECONDS", help="How long a session's start waits: 8 as connected, otherwise 4.3."
)
def hook(client: str, url: str | None, wait: str | None = None, ignored: tuple[str, ...] = ()) -> None:
    """Hand an agent its memory, as a host's hook.

    `hermit connect` sets this up for each host that it knows. It reads the host's JSON on stdin,
    acts on the event named there, and always exits with 0.
    """
    run_hook([client, *([f"--url={url}"] if url else []), *([f"--wait={wait}"] if wait else [])])
