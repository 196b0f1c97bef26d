"""`hermit restore`. What is already there is skipped, so running it again resumes it."""

import re
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from hermit.errors import HermitError, InvalidRequest
from hermit_cli.helpers.api import Api, Json, Project, open_api
from hermit_cli.helpers.export_files import PROJECT_FORMAT, ExportedProject, read_export
from hermit_cli.helpers.options import ClientCommand, json_option, team_option
from hermit_cli.helpers.repository import project_name
from hermit_cli.helpers.terminal import counted, progress, remark, say, say_json


@dataclass
class Page:
    project: Project
    start: int
    memories: list[Any]
    first_reply: Json | None = None
    saved: int = 0

    @property
    def new(self) -> int:
        return int(self.first_reply["counts"]["new"]) if self.first_reply else len(self.memories)


@click.command(cls=ClientCommand)
@click.argument("file", type=click.Path(allow_dash=True, readable=False))
@click.option("-p", "--project", metavar="NAME", help="By default, the project that the file names.")
@team_option
@click.option("-n", "--dry-run", is_flag=True, help="Show the cost, and save nothing.")
@json_option
def restore(file: str, project: str | None, team: str | None, dry_run: bool, wants_json: bool) -> None:
    """Bring a JSON export back, with its dates and pins."""
    name, data = ("stdin", sys.stdin.buffer.read()) if file == "-" else (file, Path(file).read_bytes())
    pages, api = _pages(read_export(name, data), project, team), open_api()
    # The server checks a lone page's memories and cost before it saves any, at no charge.
    if dry_run or len(pages) > 1:
        with progress("Memories checked", sum(len(page.memories) for page in pages)) as advance:
            for page in pages:
                _send(api, page, dryRun=True)
                advance(len(page.memories))
    if not dry_run:
        _save(api, pages)
    _report(pages, dry_run, wants_json)


def _pages(exported: list[ExportedProject], project: str | None, team: str | None) -> list[Page]:
    if len(exported) > 1 and (project or team):
        raise InvalidRequest("This file holds several projects, so it takes no --project or --team.")
    if any(one.is_partial for one in exported):
        remark("This file is one page of a longer export. `hermit export` writes them all.")
    return [
        Page(Project(project_name(project or one.name), team), start, memories)
        for one in exported
        for start, memories in one.pages()
    ]


def _save(api: Api, pages: list[Page]) -> None:
    waiting = [page for page in pages if page.new]
    payers = _payers(api, {page.project for page in waiting})
    try:
        with progress("Memories restored", sum(page.new for page in waiting)) as advance:
            for number, page in enumerate(waiting, 1):
                later = (other for other in waiting[number:] if payers[other.project] == payers[page.project])
                _save_page(api, page, sum(other.new for other in later), advance)
    except HermitError as error:
        if not (saved := sum(page.saved for page in pages)):
            raise
        raise HermitError(
            f"{error} Restored before that: {counted(saved)}. Run the same command again for the rest."
        ) from error


def _payers(api: Api, projects: set[Project]) -> dict[Project, str | None]:
    """A team's projects are paid for by the team, so each team's cost is checked apart."""
    owners = {project: project.name.rpartition("/")[0].casefold() for project in projects}
    is_mixed = len(set(owners.values())) > 1
    teams = {team["slug"] for team in api.get("/teams", "teams")["teams"]} if is_mixed else set()
    return {project: owner if owner in teams else None for project, owner in owners.items()}


def _save_page(api: Api, page: Page, upcoming: int, advance: Callable[[int], None]) -> None:
    remaining = len(page.memories) + 1
    while remaining:
        reply = _send(api, page, upcoming=upcoming)
        page.saved += reply["saved"]
        advance(reply["saved"])
        if reply["remaining"] >= remaining:
            raise HermitError(f"The server is not taking the last {counted(remaining)}.")
        remaining = reply["remaining"]


def _send(api: Api, page: Page, **fields: object) -> Json:
    fields |= {"format": PROJECT_FORMAT, "memories": page.memories}
    try:
        reply = api.write("POST", page.project.path("restore"), "remaining", **fields)
    except HermitError as error:
        # The server counts from the start of the page, and the user from the start of the project.
        place = re.match(r"Memory (\d+) of the export", error.message)
        if not place:
            raise
        number, problem = page.start + int(place[1]), error.message[place.end() :]
        raise InvalidRequest(f"Memory {number} of {page.project.name}{problem}") from error
    page.first_reply = page.first_reply or reply
    return reply


def _report(pages: list[Page], dry_run: bool, wants_json: bool) -> None:
    totals: dict[str, Json] = {}
    for page in pages:
        assert page.first_reply
        reply, new = page.first_reply, page.new if dry_run else page.saved
        ref = reply["project"]
        total = totals.setdefault(ref, {"project": ref, "found": 0, "new": 0, "redacted": 0, "cost": 0})
        total["found"] += len(page.memories)
        total["new"] += new
        total["redacted"] += reply["counts"]["redacted"]
        total["cost"] = round(total["new"] * reply["cost"]["perItem"], 6)
    if wants_json:
        say_json({"dryRun": dry_run, "projects": list(totals.values())})
    else:
        say(*[_described(total, dry_run) for total in totals.values()] or ["The file holds no memories."])


def _described(total: Json, dry_run: bool) -> str:
    there = total["found"] - total["new"]
    return (
        f"{'Would restore' if dry_run else 'Restored'} {counted(total['new'])} to {total['project']} "
        f"for {total['cost']:,.2f} credits."
        + (f" {there:,} already there." if there else "")
        + (f" {total['redacted']:,} with a secret redacted." if total["redacted"] else "")
    )
