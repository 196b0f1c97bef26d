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

_LOCAL_EXTRA = ("aws_lambda_powertools", "boto3", "cryptography", "mcp", "ministack", "uvicorn", "yaml")


def _default_folder() -> Path:
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share") / "hermit"


data_option = click.option(
    "--data",
    type=click.Path(file_okay=False, path_type=Path),
    default=_default_folder,
    envvar="HERMIT_DATA",
    metavar="DIR",
    help="The data folder. Default: HERMIT_DATA, or ~/.local/share/hermit.",
)


@contextmanager
def hosting() -> Iterator[None]:
    """Checks the install, keeps logs off stdout, and turns a refusal into one line."""
    if missing := [name for name in _LOCAL_EXTRA if not find_spec(name)]:
        raise click.ClickException(
            f'This needs the `local` extra ({missing[0]} is missing). In a clone: pip install ".[local]"'
        )
    if os.name != "posix":
        raise click.ClickException("This command runs on Linux and macOS. On Windows, use WSL.")
    from hermit.logs import logger

    log: Any = logger.registered_handler
    stream, log.stream = log.stream, sys.stderr
    try:
        yield
    except HermitError as error:
        raise click.ClickException(error.message) from None
    finally:
        log.stream = stream
