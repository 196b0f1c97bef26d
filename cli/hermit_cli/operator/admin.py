"""`hermit admin`: accounts, credit and backups, in a data folder or a deployed stack."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import click
from click.core import ParameterSource

from hermit.amounts import format_credits
from hermit_cli.console.terminal import counted, say, say_json
from hermit_cli.operator.hosting import data_option, hosting

F = TypeVar("F", bound=Callable[..., Any])

_json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")


def stack_option(command: F) -> F:
    """--stack, and where to find it. `_operate` reads the other two from the context."""

    def keep(context: click.Context, option: click.Parameter, value: str | None) -> None:
        if value is not None:
            context.meta.setdefault(__name__, {})[option.name] = value

    for name, text in (("profile", "An AWS profile"), ("region", "The AWS region")):
        option = click.option(
            f"--{name}", metavar="NAME", help=f"{text}, for --stack.", expose_value=False, callback=keep
        )
        command = option(command)
    return click.option("--stack", metavar="NAME", help="A deployed stack, with your AWS credentials.")(
        command
    )


@click.group()
def admin() -> None:
    """Manage accounts, keys, credit and backups.

    These commands work whether or not the server is running. For `key` and `login`, NAME is a name
    that you gave. The others also take an account's id, wallet address, GitHub login or github:ID.
    """


@admin.command()
@click.argument("name")
@click.option(
    "--scope",
    type=click.Choice(["read", "write", "admin"]),
    default="write",
    show_default=True,
    help="What the key may do.",
)
@click.option("--wallet", metavar="ADDRESS", help="Link this Solana wallet to the account.")
@data_option
@stack_option
def key(name: str, scope: str, wallet: str | None, data: Path, stack: str | None) -> None:
    """Print a new key for NAME, making the account if needed."""
    click.echo(_operate(data, stack, "key", name=name, scope=scope, wallet=wallet))


# A negative amount is then refused as an amount, not as an unknown option.
@admin.command(context_settings={"ignore_unknown_options": True})
@click.argument("name")
@click.argument("credits")
@data_option
@stack_option
def grant(name: str, credits: str, data: Path, stack: str | None) -> None:
    """Add credit that never expires."""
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
@_json_option
@data_option
@stack_option
def users(as_json: bool, data: Path, stack: str | None) -> None:
    """List every account, with this month's reads and writes.

    READS and WRITES are all that count against the account, with every call in a team marked *.
    TEAM READS and TEAM WRITES are its own calls in any team.
    """
    found = _operate(data, stack, "users")
    if as_json:
        say_json({"users": found})
        return
    metered = any(user["credit"] is not None for user in found)
    _say_table(
        [
            "NAME",
            "ID",
            "SIGNS IN",
            "PROJECTS",
            "READS",
            "WRITES",
            "TEAM READS",
            "TEAM WRITES",
            *["CREDIT"] * metered,
            "STATE",
            "TEAMS",
        ],
        [
            [
                user["name"],
                user["id"],
                _ways_in(user),
                *(f"{user[count]:,}" for count in ("projects", "reads", "writes", "teamReads", "teamWrites")),
                *([f"{user['credit']:,.2f}"] if metered else []),
                "disabled" if user["disabled"] else "active",
                ", ".join(slug + "*" * (slug in user["paysFor"]) for slug in user["teams"]),
            ]
            for user in found
        ],
    )


@admin.command()
@click.argument("name")
@data_option
@stack_option
def disable(name: str, data: Path, stack: str | None) -> None:
    """End an account's keys, apps, browsers and sign-ins. Its memories are kept."""
    user = _operate(data, stack, "set_disabled", name=name, disabled=True)
    say(f"Disabled {user['name']} ({user['id']}). Its keys, apps, browsers and invite links no longer work.")
    role = "is the main owner of" if user["credit"] is None else "pays for"
    for slug in user["paysFor"]:
        say(f"It {role} team {slug}, which keeps working. Another owner can take over in its settings.")


@admin.command()
@click.argument("name")
@data_option
@stack_option
def enable(name: str, data: Path, stack: str | None) -> None:
    """Undo `disable`."""
    user = _operate(data, stack, "set_disabled", name=name, disabled=False)
    say(f"Enabled {user['name']} ({user['id']}). Its keys, apps and browsers work again.")


@admin.command()
@click.argument("name")
@click.argument("team")
@data_option
@stack_option
def promote(name: str, team: str, data: Path, stack: str | None) -> None:
    """Make NAME, a member of TEAM, one of its owners."""
    _operate(data, stack, "promote", name=name, slug=team.lower())
    say(f"{name} is an owner of {team}.")


@admin.command()
@click.argument("name")
@_json_option
@data_option
@stack_option
def keys(name: str, as_json: bool, data: Path, stack: str | None) -> None:
    """List an account's API keys, newest first."""
    found = _operate(data, stack, "keys", name=name)
    if as_json:
        say_json({"keys": found})
        return
    if not found:
        say(f"{name} has no keys.")
        return
    _say_table(
        ["ID", "SCOPE", "MADE", "LAST USED", "EXPIRES", "NAME"],
        [
            [
                one["id"],
                one["scope"] + " (some projects)" * one["limited"],
                *((one[moment] or "never")[:10] for moment in ("createdAt", "lastUsedAt", "expiresAt")),
                one["name"],
            ]
            for one in found
        ],
    )


@admin.command()
@click.argument("name")
@click.argument("key_id", required=False)
@click.option("--all", "everything", is_flag=True, help="Revoke every key of the account.")
@data_option
@stack_option
def revoke(name: str, key_id: str | None, everything: bool, data: Path, stack: str | None) -> None:
    """Revoke one of an account's API keys for good, or all of them."""
    if everything == (key_id is not None):
        raise click.UsageError(f"Give a key's id or --all. `hermit admin keys {name}` lists the ids.")
    revoked = _operate(data, stack, "revoke", name=name, key_id=key_id)
    say(f"Revoked {counted(len(revoked), 'key', 'keys')} of {name}.")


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
    context = click.get_current_context()
    aws = context.meta.get(__name__, {})
    if stack is not None and context.get_parameter_source("data") is ParameterSource.COMMANDLINE:
        raise click.UsageError("Give --data or --stack, not both.")
    if stack is None and aws:
        raise click.UsageError("--region and --profile go with --stack.")
    with hosting():
        if stack is not None:
            from hermit_local.deployed import ask_deployed

            return ask_deployed(stack, order, **aws, **arguments)
        from hermit_local.control import ask

        return ask(data, order, **arguments)


def _ways_in(user: dict[str, Any]) -> str:
    ways = {"operatorName": "operator", "githubId": f"github:{user['githubId']}", "wallet": "wallet"}
    return ", ".join(way for field, way in ways.items() if user[field])


def _say_table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(headings, *rows, strict=True)]
    say(*("  ".join(map(str.ljust, row, widths)).rstrip() for row in (headings, *rows)))
