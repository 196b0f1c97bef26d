"""`hermit restore`. What is already there is skipped, so running it again resumes it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import click

from hermit.errors import HermitError, InvalidRequest
from hermit_cli.console.api import Api, Json, Project, open_api
from hermit_cli.console.options import ClientCommand, json_option, team_option
from hermit_cli.console.reading import read_at_most
from hermit_cli.console.terminal import counted, progress, remark, say, say_json
from hermit_cli.exporting.export_files import PROJECT_FORMAT, ExportedProject, read_export
from hermit_cli.machine.repository import project_name

# More than the fullest project makes.
_MAX_EXPORT_BYTES = 400_000_000


@dataclass
class Page:
    project: Project
    start: int
    memories: list[Any]
    first_reply: Json | None = None
    saved: int = 0
    about: Json = field(default_factory=dict)
    """What the server needs to decide where it goes."""
    sync: object = None

    @property
    def new(self) -> int:
        return int(self.first_reply["counts"]["new"]) if self.first_reply else len(self.memories)

    @property
    def payer(self) -> str | None:
        """A team, once the server has said so."""
        return self.first_reply["team"] if self.first_reply else None


@click.command(cls=ClientCommand)
@click.argument("file", type=click.Path(allow_dash=True, readable=False))
@click.option("-p", "--project", metavar="NAME", help="By default, the project that the file names.")
@team_option
@click.option("--share", is_flag=True, help="Let it into a team's project, though it is not that team's.")
@click.option("-n", "--dry-run", is_flag=True, help="Show the cost, and save nothing.")
@json_option
def restore(
    file: str, project: str | None, team: str | None, share: bool, dry_run: bool, wants_json: bool
) -> None:
    """Bring a JSON export back, with its dates, pins and scopes.

    A personal export stays personal, unless you give --team or --share.
    """
    with click.open_file(file, "rb") as stream:
        data = read_at_most(_MAX_EXPORT_BYTES, "Export and restore one project at a time.", stream)
    name = "stdin" if file == "-" else file
    pages, api = _pages(read_export(name, data), project, team, share), open_api()
    # The server checks a lone page's memories and cost before it saves any, at no charge.
    if dry_run or len(pages) > 1:
        with progress("Memories checked", sum(len(page.memories) for page in pages)) as advance:
            for page in pages:
                _send(api, page, dryRun=True, upcoming=_new_beside(page, pages))
                advance(len(page.memories))
    if not dry_run:
        _save(api, pages)
    _report(pages, dry_run, wants_json)


def _pages(exported: list[ExportedProject], project: str | None, team: str | None, share: bool) -> list[Page]:
    if len(exported) > 1 and (project or team or share):
        raise InvalidRequest("This file holds several projects, so it takes no --project, --team or --share.")
    if any(one.is_partial for one in exported):
        remark("This file is one page of a longer export. `hermit export` writes them all.")
    about = {"share": share, "beside": [one.name for one in exported if one.name and one.name[0] == "@"]}
    return [
        Page(
            Project(project_name(project or one.name), team),
            start,
            memories,
            about=about | {"project": one.name, "owner": one.owner},
            sync=one.sync if start + len(memories) == len(one.memories) else None,
        )
        for one in exported
        for start, memories in one.pages()
    ]


def _new_beside(page: Page, pages: list[Page]) -> int:
    """What the pages checked so far will cost the same owner."""
    checked = (other for other in pages if other.first_reply)
    return sum(other.new for other in checked if other.about["owner"] == page.about["owner"])


def _save(api: Api, pages: list[Page]) -> None:
    waiting = [page for page in pages if page.new or page.sync]
    try:
        with progress("Memories restored", sum(page.new for page in waiting)) as advance:
            for number, page in enumerate(waiting, 1):
                later = (other for other in waiting[number:] if other.payer == page.payer)
                _save_page(api, page, sum(other.new for other in later), advance)
    except HermitError as error:
        if not (saved := sum(page.saved for page in pages)):
            raise
        raise HermitError(
            f"{error} Restored before that: {counted(saved)}. Run the same command again for the rest."
        ) from error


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
    fields |= page.about | {"format": PROJECT_FORMAT, "memories": page.memories, "offset": page.start}
    fields["sync"] = page.sync
    try:
        reply = api.write("POST", page.project.path("restore"), "remaining", **fields)
    except HermitError as error:
        if error.code == "restore_would_share":
            raise InvalidRequest(f"{error} That takes --share.") from error
        if error.code != "invalid_request":
            raise
        raise InvalidRequest(f"{page.project.name}: {error}") from error
    page.first_reply = page.first_reply or reply
    return reply


def _report(pages: list[Page], dry_run: bool, wants_json: bool) -> None:
    totals: dict[str, Json] = {}
    for page in pages:
        assert page.first_reply
        reply, new = page.first_reply, page.new if dry_run else page.saved
        ref = reply["project"]
        total = totals.setdefault(ref, {"project": ref, "found": 0, "new": 0, "redacted": 0, "cost": 0})
        total |= {"team": reply["team"], "keptFrom": reply["keptFrom"], "shortfall": reply["shortfall"]}
        total["notices"] = list(dict.fromkeys([*total.get("notices", ()), *reply["notices"]]))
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
        f"{'Would restore' if dry_run else 'Restored'} {counted(total['new'])} to {total['project']}"
        + (f" in team {total['team']}" if total["team"] else "")
        + (f" for {total['cost']:,.2f} credits." if total["cost"] else ".")
        + (f" {there:,} already there." if there else "")
        + (f" {total['redacted']:,} with a secret redacted." if total["redacted"] else "")
        + "".join(f" {notice}" for notice in total["notices"])
        + (" To share it, add --share." if total["keptFrom"] else "")
        + (f" {total['shortfall']}" if dry_run and total["shortfall"] else "")
    )
