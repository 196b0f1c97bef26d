"""What the commands that run Hermit itself have in common."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import click

from hermit.errors import HermitError
from hermit_cli.service.record import saved_service

_LOCAL_EXTRA = ("aws_lambda_powertools", "boto3", "cryptography", "mcp", "ministack", "uvicorn", "yaml")


def default_data() -> Path:
    usual = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share") / "hermit"
    service = saved_service()
    return Path(os.environ.get("HERMIT_DATA") or (service.data if service else usual))


data_option = click.option(
    "--data",
    type=click.Path(file_okay=False, path_type=Path),
    default=default_data,
    metavar="DIR",
    help="The data folder. Default: HERMIT_DATA, the one that `hermit setup` uses, or ~/.local/share/hermit.",
)


def why_not_here() -> str | None:
    """What keeps this install from running a server."""
    if missing := [name for name in _LOCAL_EXTRA if not find_spec(name)]:
        return f'This needs the `local` extra ({missing[0]} is missing). In a clone: pip install ".[local]"'
    return None if os.name == "posix" else "This command runs on Linux and macOS. On Windows, use WSL."


@contextmanager
def hosting() -> Iterator[None]:
    """Checks the install, keeps logs off stdout, and turns a refusal into one line."""
    if reason := why_not_here():
        raise click.ClickException(reason)
    from hermit.logs import logger

    log: Any = logger.registered_handler
    stream, log.stream = log.stream, sys.stderr
    try:
        yield
    except HermitError as error:
        raise click.ClickException(error.message) from None
    finally:
        log.stream = stream
