"""`hermit serve`."""

from pathlib import Path

import click

from hermit_cli.operator.hosting import data_option, hosting
from hermit_cli.service.record import saved_service

_PORT = click.IntRange(0, 65535)


@click.command()
@click.option("--port", type=_PORT, default=4376, show_default=True, help="On 127.0.0.1. 0 takes a free one.")
@data_option
@click.option("--no-model", is_flag=True, help="Neither fetch nor load the model: search by keywords only.")
@click.option("--expose-aws", type=_PORT, metavar="PORT", help="Open the emulator for `sam local invoke`.")
@click.option("--behind-proxy", is_flag=True, help="Take the caller's address from X-Forwarded-For.")
def serve(port: int, data: Path, no_model: bool, expose_aws: int | None, behind_proxy: bool) -> None:
    """Run the whole of Hermit on this machine."""
    if (service := saved_service()) and service.process() and Path(service.data) == data.absolute():
        raise click.ClickException(
            f"The background server already has this data, at {service.url}. `hermit setup --undo` ends it."
        )
    with hosting():
        from hermit_local.ports import bind
        from hermit_local.serve import serve_until_stopped

        serve_until_stopped(
            data, bind(port), with_model=not no_model, aws_port=expose_aws, behind_proxy=behind_proxy
        )
