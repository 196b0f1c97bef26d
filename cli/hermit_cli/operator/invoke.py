"""`hermit invoke`."""

import json
import os
from pathlib import Path
from typing import IO

import click

from hermit_cli.operator.hosting import data_option, hosting

_MAX_EVENT_BYTES = 6 * 2**20


@click.command()
@click.argument("function")
@click.option("-e", "--event", type=click.File("rb"), required=True, help="The event, as JSON. - is stdin.")
@data_option
def invoke(function: str, event: IO[bytes], data: Path) -> None:
    """Run one function on one event, and print its reply.

    In the event, `Bearer $HERMIT_KEY` takes the key from that variable.
    """
    if len(text := event.read(_MAX_EVENT_BYTES + 1)) > _MAX_EVENT_BYTES:
        raise click.ClickException(f"{event.name} is over 6 MB, and Lambda takes no larger event.")
    if key := os.environ.get("HERMIT_KEY"):
        text = text.replace(b"Bearer $HERMIT_KEY", json.dumps(f"Bearer {key.strip()}")[1:-1].encode())
    try:
        parsed = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise click.ClickException(f"{event.name} is not JSON: {error}") from None
    if not isinstance(parsed, dict):
        raise click.ClickException(f"{event.name} must hold a JSON object. There are examples in events/.")
    with hosting():
        from hermit_local.control import ask

        click.echo(json.dumps(ask(data, "invoke", function=function, event=parsed), indent=2))
