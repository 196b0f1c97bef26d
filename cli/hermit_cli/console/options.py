"""What the client commands share: their options, and one line for any failure."""

import io
import sys
from typing import Any

import click

from hermit.errors import HermitError
from hermit_cli.console.terminal import inert

json_option = click.option("--json", "wants_json", is_flag=True, help="Print the result as JSON.")
team_option = click.option(
    "--team", metavar="SLUG", help="The team that you mean, where that is not clear otherwise."
)
project_option = click.option(
    "-p",
    "--project",
    metavar="NAME",
    help="The project. By default HERMIT_PROJECT, the git remote, or the folder's name.",
)


class ClientCommand(click.Command):
    def invoke(self, ctx: click.Context) -> Any:
        # A pipe on Windows takes few characters, and printing must not fail once the work is done.
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        sys.stdin = sys.stdin or io.TextIOWrapper(io.BytesIO())  # A service may be started with it closed.
        try:
            return self.run(ctx)
        except BrokenPipeError:
            raise  # Click ends quietly when a reader such as `head` has had enough.
        except (HermitError, OSError, UnicodeError) as error:
            raise click.ClickException(inert(explain(error))) from error

    def run(self, ctx: click.Context) -> Any:
        return super().invoke(ctx)


def explain(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}."
    if isinstance(error, FileNotFoundError):
        return "The current folder no longer exists."  # Only asking for it fails without a name.
    if isinstance(error, UnicodeError):
        return f"Some text is not valid in this terminal's encoding: {error}."
    return str(error)
