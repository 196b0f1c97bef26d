"""`hermit import`."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import click

from hermit import amounts
from hermit.errors import Forbidden, InvalidRequest
from hermit.globs import parse_globs
from hermit.projects.names import PROFILE
from hermit_cli.console.api import Api, Json, Project, open_api
from hermit_cli.console.options import ClientCommand, json_option, project_option, team_option
from hermit_cli.console.questions import confirm
from hermit_cli.console.terminal import counted, remark, say, say_json
from hermit_cli.importing.host_notes import HOSTS, HostNotes, find_host_notes
from hermit_cli.importing.known_sources import Known
from hermit_cli.importing.named_files import find_named
from hermit_cli.importing.ordering import in_order
from hermit_cli.importing.pages import Offer, find_pages
from hermit_cli.importing.routing import Routes, route
from hermit_cli.importing.rules_files import RulesFile, Search
from hermit_cli.importing.summary import describe
from hermit_cli.importing.syncing import Sending, check_room, forget_source, send_files
from hermit_cli.machine.repository import project_name, root_of


@click.command("import", cls=ClientCommand)
@click.argument("files", nargs=-1, type=click.Path(allow_dash=True, readable=False))
@project_option
@team_option
@click.option("-n", "--dry-run", is_flag=True, help="Show the difference and its cost, for one read.")
@click.option("--from", "host", type=click.Choice(list(HOSTS)), help="Bring in that agent's own notes.")
@click.option("--paths", metavar="GLOBS", help="Scope FILES to these paths, separated by commas.")
@click.option(
    "--pages/--no-pages",
    default=None,
    help="Take or decline CONTRIBUTING.md and linked pages, whose memories come only when relevant. "
    "With FILES, treat those as such pages, or not.",
)
@click.option(
    "--commands/--no-commands",
    default=True,
    help="Keep blocks of shell commands (the default), or skip them.",
)
@click.option("--add-only", is_flag=True, help="Add new rules, and neither update nor retire any.")
@click.option(
    "--prefer",
    type=click.Choice(["file", "memory"]),
    help="Which wins where both a file and a person have changed a rule.",
)
@click.option("--encoding", metavar="NAME", help="For a file that is not UTF-8, UTF-16 or UTF-32.")
@click.option("-y", "--yes", is_flag=True, help="Do not ask before retiring most rules, or using older ones.")
@json_option
def import_(
    files: tuple[str, ...],
    project: str | None,
    team: str | None,
    dry_run: bool,
    wants_json: bool,
    host: str | None,
    paths: str | None,
    pages: bool | None,
    commands: bool,
    add_only: bool,
    prefer: str | None,
    encoding: str | None,
    yes: bool,
) -> None:
    """Turn rules files into memories, and keep them in sync.

    With no FILES: the repository's CLAUDE.md, AGENTS.md, .cursorrules and the like, in any folder, and their
    @imports. FILES may be folders of notes. Run it again after an edit: changed rules are updated and removed
    ones retired, while what a person corrected or forgot stays so. What git ignores never reaches a team.
    """
    if host and (files or encoding or pages):
        raise InvalidRequest("--from finds its own files. Import the others separately.")
    if paths and not files:
        raise InvalidRequest("--paths is for files that you name.")
    api, target = open_api(), Project(project_name(project), team)
    root, listed = root_of(Path.cwd()) or Path.cwd().resolve(), api.get(target.path("sources"), "sources")
    own = Project(listed["private"]) if listed["team"] else target
    known = Known(api, root, listed["sources"], _sources(api, own) if listed["team"] else (), encoding)
    how = Sending(dry_run, prefer, partial(confirm, agreed=yes), add_only)

    def to_send(search: Search, sources: Iterable[Json]) -> list[RulesFile]:
        gone = [RulesFile.again(source, "") for source in sources if source["name"] in search.deleted]
        found = [replace(file, commands=commands and file.commands) for file in search.files]
        return found if add_only else found + gone

    def send(search: Search) -> Json:
        found = to_send(search, known.by_name.values())
        return _send_repository(known, target, own, found, search.left_out, how)

    offer: Offer | None = None
    if host:
        in_profile = _sources(api, Project(PROFILE))
        sources = known.private_sources if listed["team"] else known.sources
        found = _of_host(host, root, sources, in_profile)
        notes, rules = found.project, found.profile
        summary = send_files(api, own, to_send(notes, sources), notes.left_out, how)
        summary["profile"] = send_files(
            api, Project(PROFILE), to_send(rules, in_profile), rules.left_out, how
        )
    else:
        search = _in_repository(known, files, paths)
        if files and pages is not None:
            search.files = [replace(file, on_demand=pages) for file in search.files]
        elif not files:
            offer = find_pages(known, target.name, search.files, again=bool(pages))
            search.files += [page.file for page in offer.pages if pages]
        if not (offer and offer.pages):
            _require_any(search, files, root)
        summary = send(search)
    if offer and pages is not None:
        if not dry_run:
            offer.settle()
        for note in offer.past_the_limit() if pages else ():
            remark(note)
    is_open = offer and offer.pages and pages is None
    if wants_json:
        say_json(summary | {"offered": offer.as_json(_price(api)) if offer and is_open else []})
        return
    for each in filter(None, (summary, summary.get("private"), summary.get("profile"))):
        describe(each)
    if offer and is_open:
        say(*offer.lines(_price(api)))
        if dry_run or yes or (taken := offer.ask()) is None:
            say("`hermit import --pages` takes them, and `--no-pages` declines them.")
            return
        if taken:
            describe(send(Search(taken)))
        offer.settle()


def _price(api: Api) -> float:
    return amounts.as_credits(amounts.WRITE) if api.get("/me", "account").get("metering", True) else 0


def _sources(api: Api, project: Project) -> list[Json]:
    return list(api.get(project.path("sources"), "sources")["sources"])


def _in_repository(known: Known, written: tuple[str, ...], paths: str | None) -> Search:
    search = find_named(written, known) if written else known.find_all()
    for name in search.undecoded[:1]:
        raise InvalidRequest(f"{name}: {search.left_out[name]} Nothing was changed.")
    files = list(map(known.with_place, search.files))
    if paths:
        files = [replace(file, paths=parse_globs(paths), origin=file.origin and "scoped") for file in files]
    return replace(search, files=files)


def _require_any(search: Search, written: tuple[str, ...], root: Path) -> None:
    if written:
        _required(search, f"Found no Markdown or text file in {', '.join(written)}.")
    else:
        _required(search, f"Found no rules file, such as AGENTS.md, in {root}. Name the file.")


def _send_repository(
    known: Known,
    target: Project,
    own: Project,
    files: list[RulesFile],
    left_out: dict[str, str],
    how: Sending,
) -> Json:
    routes = Routes(files, [], [], []) if own == target else route(known, files, add_only=how.add_only)
    check_room(routes.shared, known.sources, how)
    check_room(routes.private, known.private_sources, how)
    shared, warning = (routes.shared, None) if how.add_only else in_order(known, routes.shared)
    if warning:
        (remark if how.dry_run else how.confirm)(warning)
    summary = send_files(known.api, target, shared, left_out, how)
    if routes.private:
        summary["private"] = send_files(known.api, own, routes.private, {}, how)
    if names := [file.name for file in routes.private if file.text]:
        remark(
            f"Kept from the team, as git does not share them: {', '.join(names)}. "
            "To share one, commit it, or pipe it to `hermit import -`."
        )
    if how.dry_run:
        for name in routes.taken_back:
            remark(f"It would take back what the team has of {name}.")
        return summary
    for name in routes.now_shared:
        forget_source(known.api, own, name)
    for name in routes.taken_back:
        try:
            remark(f"Took back {counted(forget_source(known.api, target, name))} of {name} from the team.")
        except Forbidden:
            remark(f"The team still has what was imported from {name}. Ask an owner to forget that source.")
    return summary


def _of_host(host: str, root: Path, sources: Sequence[Json], in_profile: Sequence[Json]) -> HostNotes:
    found = find_host_notes(host, root, sources, in_profile)
    notes, rules = found.project, found.profile
    both = Search(
        [*notes.files, *rules.files], notes.left_out | rules.left_out, notes.deleted + rules.deleted
    )
    _required(both, f"Found no notes on {root}, and no user-wide rules, in {found.folder}.")
    if not notes.files:
        remark(f"Found no notes on {root} in {found.folder}.")
    return found


def _required(search: Search, otherwise: str) -> None:
    if not search.files and not search.deleted:
        raise InvalidRequest(
            otherwise + "".join(f" Left out {name}: {why}" for name, why in search.left_out.items())
        )
