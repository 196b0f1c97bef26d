"""`hermit status`."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import click

from hermit.errors import HermitError, NotFound
from hermit.login import current_login, current_url, environment_key
from hermit.projects.names import fold, parse_name
from hermit_cli.connecting.connection import current_choices
from hermit_cli.connecting.disclosure import turned_off
from hermit_cli.connecting.health import health_of
from hermit_cli.console.api import Api, Project
from hermit_cli.console.options import ClientCommand, explain, json_option
from hermit_cli.console.terminal import counted, say, say_json
from hermit_cli.hosts import host_named, host_names
from hermit_cli.machine.repository import project_name
from hermit_cli.service.record import saved_service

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
    name = None
    found: dict[str, Any] = dict.fromkeys(["server", "account", "credit", "project", "memories"])
    with _noting(problems):
        found["project"] = parse_name(name := project_name(None)).name
    with _noting(problems):
        found["server"] = current_url()
        _ask_server(found, name)
    found["service"] = None
    if service := saved_service():
        process = service.process()
        found["service"] = {
            "pid": process and process.pid,
            "data": service.data,
            "manager": service.manager or None,
        }
    connected: dict[str, str] = {}
    notes: list[str] = []
    for host in map(host_named, host_names()):
        with _noting(problems):
            parts, faults = health_of(host, found["server"])
            problems += faults
            if parts:
                connected[host.title] = parts
                if off := turned_off(current_choices(host)):
                    notes.append(f"Off in {host.title}: {', '.join(off)}.")
                notes += host.caveats()
    if wants_json:
        say_json(found | {"connected": connected, "notes": notes, "problems": problems})
    else:
        noted = [f"Note:      {note}" for note in notes] + [f"Problem:   {each}" for each in problems]
        say(*_lines(found, connected), *noted)
    if problems:
        raise click.exceptions.Exit(1)


@contextmanager
def _noting(problems: list[str]) -> Iterator[None]:
    """One thing that is wrong must not hide the rest."""
    try:
        yield
    except (HermitError, OSError) as error:
        problems.append(explain(error))


def _ask_server(found: dict[str, Any], name: str | None) -> None:
    api = Api(current_login(), retrying=False)
    click.get_current_context().call_on_close(api.close)
    me = api.get("/me", "account")
    found["account"] = me["account"]["login"] or me["account"]["wallet"]
    if me.get("metering", True):
        found["credit"] = me["credit"]["total"]
    # This is a read, so its refusal is what tells of an empty balance.
    held = {fold(each["ref"]): each["memories"] for each in api.get("/projects", "projects")["projects"]}
    if name:
        found["memories"] = 0
        # A team may keep this repository's memory under a name of its own.
        with suppress(NotFound):
            found["project"] = api.get(Project(name).path("repositories"), "project")["project"]
            found["memories"] = held.get(fold(found["project"]), 0)


def _lines(found: dict[str, Any], connected: dict[str, str]) -> Iterator[str]:
    if found["server"]:
        yield f"Server:    {found['server']}"
    if service := found["service"]:
        state = f"process {service['pid']}" if service["pid"] else "not running"
        yield f"Service:   {state}, started by {service['manager'] or 'hooks'}, data in {service['data']}"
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
        yield "Connected: nothing. `hermit setup` connects the agents' hosts that it finds."
