"""`hermit export`."""

import re
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import IO

import click

from hermit.errors import InvalidRequest
from hermit.files import replacing
from hermit_cli.console.api import Api, Project, open_api
from hermit_cli.console.options import ClientCommand, json_option, project_option, team_option
from hermit_cli.console.terminal import as_json, counted, progress, remark, say, say_json
from hermit_cli.exporting.export_files import ACCOUNT_FORMAT
from hermit_cli.machine.repository import project_name

Advance = Callable[[int], None]


@click.command(cls=ClientCommand)
@click.option("-o", "--output", type=click.Path(dir_okay=False), default="-", help="By default, stdout.")
@project_option
@team_option
@click.option("-a", "--all", "everything", is_flag=True, help="Every project that you can read.")
@click.option("--format", type=click.Choice(["json", "md"]), help="By default json, or md for a .md file.")
@json_option
def export(
    output: str, project: str | None, team: str | None, everything: bool, format: str | None, wants_json: bool
) -> None:
    """Write a project to one file, for free.

    JSON is for `hermit restore`. Markdown is an AGENTS.md, which holds only the rules in force.
    """
    format = format or ("md" if output.lower().endswith(".md") else "json")
    if everything and (project or team or format == "md"):
        raise InvalidRequest("--all writes JSON, and takes no --project or --team.")
    if wants_json and format == "md" and output == "-":
        raise InvalidRequest("Markdown and --json cannot both go to stdout. Add --output FILE.")
    api = open_api()
    with _destination(output) as file, progress("Memories exported") as advance:
        if everything:
            total = _write_account(api, file, advance)
        else:
            write = _write_markdown if format == "md" else _write_project
            total = write(api, Project(project_name(project), team), file, advance)
    if output != "-" and wants_json:
        say_json({"file": output, "format": format, "memories": total})
    elif output != "-":
        say(f"Exported {counted(total)} to {output}.")


@contextmanager
def _destination(output: str) -> Iterator[IO[bytes]]:
    """A pipe or a device cannot be replaced, so it gets nothing until the export is whole."""
    path = Path(output)
    if output != "-" and (path.is_file() or not path.exists()):
        with replacing(path) as file:
            yield file
        return
    with tempfile.TemporaryFile() as spool:
        yield spool
        spool.seek(0)
        with nullcontext(sys.stdout.buffer) if output == "-" else path.open("wb") as stream:
            shutil.copyfileobj(spool, stream)
            stream.flush()


def _write_project(api: Api, project: Project, file: IO[bytes], advance: Advance) -> int:
    """A page at a time, and a memory a line, so that two exports can be compared with diff."""
    total = 0
    for number, page in enumerate(api.export_pages(project)):
        if number == 0:
            opening = as_json(
                {name: value for name, value in page.items() if name not in ("memories", "sync")}
                | {"next": None}
            )
            file.write(f'{opening[:-1]}, "memories": ['.encode())
            if damaged := page.get("damaged"):
                remark(f"Left out of {page['project']}, as damaged in storage: {', '.join(damaged)}.")
        for memory in page["memories"]:
            file.write(f"{',' if total else ''}\n{as_json(memory)}".encode())
            total += 1
        advance(len(page["memories"]))
    file.write(("\n]" + (f',\n"sync": {as_json(page["sync"])}' if page.get("sync") else "") + "}\n").encode())
    return total


def _write_account(api: Api, file: IO[bytes], advance: Advance) -> int:
    opening = as_json({"format": ACCOUNT_FORMAT, "account": api.account()})
    file.write(f'{opening[:-1]}, "projects": [\n'.encode())
    total = 0
    for number, project in enumerate(api.get("/projects", "projects")["projects"]):
        file.write(b"," if number else b"")
        total += _write_project(api, Project(project["ref"], project["team"]), file, advance)
    file.write(b"]}\n")
    return total


def _write_markdown(api: Api, project: Project, file: IO[bytes], advance: Advance) -> int:
    total = 0
    for number, page in enumerate(api.markdown_pages(project)):
        file.write(b"\n" + page if number else page)
        total += (bullets := len(re.findall(rb"^-(?: |$)", page, re.MULTILINE)))
        advance(bullets)
    return total
