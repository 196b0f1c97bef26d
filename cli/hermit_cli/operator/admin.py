"""`hermit admin`: accounts, credit and backups, in a data folder or a deployed stack."""

from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from hermit.amounts import format_credits
from hermit_cli.operator.hosting import data_option, hosting

stack_option = click.option("--stack", metavar="NAME", help="A deployed stack, with your AWS credentials.")


@click.group()
def admin() -> None:
    """Make keys, grant credit, sign in and back up, whether or not the server is running."""


@admin.command()
@click.argument("name")
@click.option("--scope", type=click.Choice(["read", "write", "admin"]), default="write", show_default=True)
@click.option("--wallet", metavar="ADDRESS", help="Link this Solana wallet to the account.")
@data_option
@stack_option
def key(name: str, scope: str, wallet: str | None, data: Path, stack: str | None) -> None:
    """Print a new key for the account NAME, making the account if needed."""
    click.echo(_operate(data, stack, "key", name=name, scope=scope, wallet=wallet))


# A negative amount is then refused as an amount, not as an unknown option.
@admin.command(context_settings={"ignore_unknown_options": True})
@click.argument("name")
@click.argument("credits")
@data_option
@stack_option
def grant(name: str, credits: str, data: Path, stack: str | None) -> None:
    """Add credit that never expires.

    NAME may also be an account's id, its wallet address, or github:ID.
    """
    amount = _operate(data, stack, "grant", name=name, credits=credits)
    click.echo(f"Granted {format_credits(amount)} credits to {name}.")


@admin.command()
@click.argument("name")
@data_option
@stack_option
def login(name: str, data: Path, stack: str | None) -> None:
    """Print a single-use link that signs NAME in to the app."""
    click.echo(_operate(data, stack, "login", name=name))


@admin.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@data_option
def backup(file: Path, data: Path) -> None:
    """Save the data folder, root key included, as the archive FILE."""
    _operate(data, None, "backup", archive=str(file.absolute()))
    click.echo(f"Saved {file}. It holds the root key, so whoever has it can read every memory.")


@admin.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@data_option
def restore(file: Path, data: Path) -> None:
    """Fill a new data folder from the archive FILE."""
    with hosting():
        from hermit_local.backups import restore_backup

        restore_backup(file, data)
    click.echo(f"Restored {file} into {data}.")


def _operate(data: Path, stack: str | None, order: str, **arguments: Any) -> Any:
    data_was_given = click.get_current_context().get_parameter_source("data") is ParameterSource.COMMANDLINE
    if stack is not None and data_was_given:
        raise click.UsageError("Give --data or --stack, not both.")
    with hosting():
        if stack is not None:
            from hermit_local.deployed import ask_deployed

            return ask_deployed(stack, order, **arguments)
        from hermit_local.control import ask

        return ask(data, order, **arguments)
