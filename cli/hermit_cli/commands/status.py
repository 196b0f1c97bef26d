"""`hermit status`."""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import click

from hermit.errors import HermitError, NotFound
from hermit.login import current_login, current_url, environment_key
from hermit.projects.names import fold
from hermit_cli.connecting.clients import NAMES
from hermit_cli.connecting.plugins import PLUGINS, Plugin
from hermit_cli.connecting.setup import Setup
from hermit_cli.console.api import Api, Project
from hermit_cli.console.options import ClientCommand, explain, json_option
from hermit_cli.console.terminal import counted, say, say_json
from hermit_cli.machine.repository import project_name

# As `connect` writes it. What a hand-written command runs depends on the host's shell.
_PROGRAM = re.compile(r"""(?:& )?(?:["']([^"'$]+)["']|([^\s"'$]+)) """)
_PARTS = {
    "tools": "tools only",
    "start": "memory at the start",
    "work": "memory at the start and during the work",
}


@click.command(cls=ClientCommand)
@json_option
def status(wants_json: bool) -> None:
    """Say what is in use here, and what is wrong.

    It names the server, the account, this folder's project and the connected hosts. It costs one read,
    and exits with 1 if it finds a problem.
    """
    problems: list[str] = []
    found: dict[str, Any] = dict.fromkeys(["server", "account", "credit", "project", "memories"])
    with _noting(problems):
        found["project"] = project_name(None)
    with _noting(problems):
        found["server"] = current_url()
        _ask_server(found)
    connected: dict[str, str] = {}
    for name in (*NAMES, *PLUGINS):
        with _noting(problems):
            connected |= (
                _plugin(name, problems) if name in PLUGINS else _host(name, found["server"], problems)
            )
    if wants_json:
        say_json(found | {"connected": connected, "problems": problems})
    else:
        say(*_lines(found, connected), *(f"Problem:   {problem}" for problem in problems))
    if problems:
        raise click.exceptions.Exit(1)


@contextmanager
def _noting(problems: list[str]) -> Iterator[None]:
    """One thing that is wrong must not hide the rest."""
    try:
        yield
    except (HermitError, OSError) as error:
        problems.append(explain(error))


def _ask_server(found: dict[str, Any]) -> None:
    api = Api(current_login(), retrying=False)
    click.get_current_context().call_on_close(api.close)
    me = api.get("/me", "account")
    found["account"] = me["account"]["login"] or me["account"]["wallet"]
    if me.get("metering", True):
        found["credit"] = me["credit"]["total"]
    # This is a read, so its refusal is what tells of an empty balance.
    held = {fold(each["ref"]): each["memories"] for each in api.get("/projects", "projects")["projects"]}
    if name := found["project"]:
        if fold(name) not in held:
            # A team may keep this repository's memory under a name of its own.
            with suppress(NotFound):
                found["project"] = api.get(Project(name).path("repositories"), "project")["project"]
        found["memories"] = held.get(fold(found["project"]), 0)


def _host(name: str, url: str | None, problems: list[str]) -> dict[str, str]:
    setup = Setup(name)
    title, address, commands = setup.client.title, setup.server_address(), setup.hook_commands()
    if not (address or commands):
        return {}
    again = f"Run `hermit connect {name}`."
    if url and address and address != f"{url}/mcp":
        problems.append(f"{title} is connected to {address}, another server. {again}")
    for program in {found[1] or found[2] for found in map(_PROGRAM.match, commands.values()) if found}:
        if Path(program).is_absolute() and not shutil.which(program):
            problems.append(f"{title}'s hooks run {program}, which is gone. {again}")
    return {title: "work" if len(commands) > 1 else "start" if commands else "tools"}


def _plugin(name: str, problems: list[str]) -> dict[str, str]:
    plugin = Plugin(name)
    if not plugin.is_installed:
        return {}
    if not plugin.is_current:
        problems.append(f"{plugin.title}'s plugin is from another release. Run `hermit connect {name}`.")
    if step := plugin.switch_to_set():
        problems.append(f"{plugin.title}: {step}")
    return {plugin.title: "start" if plugin.is_start_only else "work"}


def _lines(found: dict[str, Any], connected: dict[str, str]) -> Iterator[str]:
    if found["server"]:
        yield f"Server:    {found['server']}"
    if found["account"]:
        by = "HERMIT_KEY" if environment_key(found["server"]) else "the saved login"
        credit = "" if found["credit"] is None else f", with {found['credit']:,} credits"
        yield f"Account:   {found['account']}, by {by}{credit}"
    if found["project"]:
        held = counted(found["memories"]) if found["memories"] else "nothing saved under this name"
        yield f"Project:   {found['project']}" + ("" if found["memories"] is None else f", {held}")
    for title, parts in connected.items():
        yield f"Connected: {title}, {_PARTS[parts]}"
    if not connected:
        yield "Connected: nothing. `hermit connect CLIENT` sets up an agent's host."
