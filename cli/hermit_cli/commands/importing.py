"""`hermit import`."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import click

from hermit.errors import InvalidRequest
from hermit.globs import parse_globs
from hermit.projects.names import PROFILE
from hermit_cli.console.api import Api, Json, Project, open_api
from hermit_cli.console.options import ClientCommand, json_option, project_option, team_option
from hermit_cli.console.questions import confirm
from hermit_cli.console.terminal import counted, remark, say_json
from hermit_cli.importing.host_notes import HOSTS, HostNotes, find_host_notes
from hermit_cli.importing.known_sources import Known
from hermit_cli.importing.named_files import find_named
from hermit_cli.importing.older_checkout import warning_if_older
from hermit_cli.importing.rules_files import Search
from hermit_cli.importing.summary import describe
from hermit_cli.importing.syncing import Sending, send_files
from hermit_cli.machine.repository import project_name, root_of


@click.command("import", cls=ClientCommand)
@click.argument("files", nargs=-1, type=click.Path(allow_dash=True, readable=False))
@project_option
@team_option
@click.option("-n", "--dry-run", is_flag=True, help="Show the difference and its cost, for one read.")
@click.option("--from", "host", type=click.Choice(list(HOSTS)), help="Bring in that agent's own notes.")
@click.option("--paths", metavar="GLOBS", help="Scope FILES to these paths, separated by commas.")
@click.option("--commands/--no-commands", default=True, help="Keep shell blocks, as by default.")
@click.option("--add-only", is_flag=True, help="Add new rules, and neither update nor retire any.")
@click.option("--prefer", type=click.Choice(["file", "memory"]), help="Settle clashes with people's edits.")
@click.option(
    "-y",
    "--yes",
    is_flag=True,
    help="Do not ask before retiring most of a file, putting older rules back, or sharing notes.",
)
@json_option
def import_(
    files: tuple[str, ...],
    project: str | None,
    team: str | None,
    dry_run: bool,
    wants_json: bool,
    host: str | None,
    paths: str | None,
    commands: bool,
    add_only: bool,
    prefer: str | None,
    yes: bool,
) -> None:
    """Turn rules files into memories, and keep them in sync.

    With no FILES: the repository's CLAUDE.md, AGENTS.md, .cursorrules and the like, in any folder, and their
    @imports. FILES may be folders of notes. Run it again after an edit: changed rules are updated and removed
    ones retired, while what a person corrected or forgot stays so.
    """
    if host and files:
        raise InvalidRequest("--from finds its own files. Import the others separately.")
    if paths and not files:
        raise InvalidRequest("--paths is for files that you name.")
    api, target = open_api(), Project(project_name(project), team)
    root, listed = root_of(Path.cwd()) or Path.cwd().resolve(), api.get(target.path("sources"), "sources")
    how = Sending(dry_run, prefer, partial(confirm, agreed=yes), add_only)

    def send(project: Project, search: Search) -> Json:
        files = [replace(file, commands=commands and file.commands) for file in search.files]
        return send_files(api, project, replace(search, files=files), how)

    if host:
        found = _of_host(api, host, root, target.name, listed, how)
        summary = send(target, found.project) | {"profile": send(Project(PROFILE), found.profile)}
    else:
        known = Known(api, root, listed["sources"])
        search = _in_repository(known, files, paths)
        if warning := warning_if_older(known, replace(search, deleted=[]) if add_only else search):
            (remark if dry_run else how.confirm)(warning)
        summary = send(target, search)
    if wants_json:
        say_json(summary)
    else:
        for each in filter(None, (summary, summary.get("profile"))):
            describe(each)


def _in_repository(known: Known, written: tuple[str, ...], paths: str | None) -> Search:
    if written:
        missing = f"Found no Markdown or text file in {', '.join(written)}."
        search = _required(find_named(written, known), missing)
    else:
        missing = f"Found no rules file, such as AGENTS.md, in {known.root}. Name the file."
        search = _required(known.find_all(), missing)
    files = list(map(known.with_place, search.files))
    if paths:
        files = [replace(file, paths=parse_globs(paths), origin=file.origin and "scoped") for file in files]
    return replace(search, files=files)


def _of_host(api: Api, host: str, root: Path, name: str, listed: Json, how: Sending) -> HostNotes:
    in_profile = api.get(Project(PROFILE).path("sources"), "sources")["sources"]
    whose = f" ({api.account()['id'][:8]})" if listed["team"] else ""
    found = find_host_notes(host, root, listed["sources"], in_profile, whose)
    notes, rules = found.project, found.profile
    both = Search(
        [*notes.files, *rules.files], notes.left_out | rules.left_out, notes.deleted + rules.deleted
    )
    _required(both, f"Found no notes on {root}, and no user-wide rules, in {found.folder}.")
    if not notes.files:
        remark(f"Found no notes on {root} in {found.folder}.")
    elif listed["team"]:
        warning = (
            f"{listed['project']} is shared: everyone in team {listed['team']} would see these notes, "
            f"which have been private to you ({counted(len(notes.files), 'file', 'files')}). "
            f"To keep them so, use --project {PROFILE}/{name}."
        )
        (remark if how.dry_run else how.confirm)(warning)
    return found


def _required(search: Search, otherwise: str) -> Search:
    if not search.files and not search.deleted:
        raise InvalidRequest(
            otherwise + "".join(f" Left out {name}: {why}" for name, why in search.left_out.items())
        )
    return search
