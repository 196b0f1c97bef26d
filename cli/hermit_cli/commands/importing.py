"""`hermit import`."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import click

from hermit.errors import InvalidRequest
from hermit.globs import parse_globs
from hermit.projects.names import PROFILE
from hermit_cli.helpers.api import Api, Json, Project, open_api
from hermit_cli.helpers.host_notes import HOSTS, find_host_notes
from hermit_cli.helpers.options import ClientCommand, json_option, project_option, team_option
from hermit_cli.helpers.questions import confirm
from hermit_cli.helpers.repository import project_name, root_of
from hermit_cli.helpers.rules_files import Search, find_named, find_rules, with_known
from hermit_cli.helpers.syncing import ACTIONS, Sending, send_files
from hermit_cli.helpers.terminal import counted, remark, say, say_json

_SHOWN = 10
_SIGNS = {"updated": "~", "retired": "-", "returned": "^", "rescoped": ">"}
_STAYING = {"kept": "as a person left it", "forgotten": "forgotten", "unticked": "unticked in the app"}
_DECIDABLE = ("forgotten", "corrected", "expired")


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
    "-y", "--yes", is_flag=True, help="Do not ask before retiring most of a file, or sharing notes."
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
    root, known = root_of(Path.cwd()) or Path.cwd().resolve(), api.get(target.path("sources"), "sources")
    how = Sending(dry_run, prefer, partial(confirm, agreed=yes))

    def send(project: Project, search: Search) -> Json:
        changed = [
            replace(
                file,
                paths=parse_globs(paths) if paths else file.paths,
                commands=commands and file.commands,
                origin=None if add_only else file.origin,
            )
            for file in search.files
        ]
        return send_files(
            api, project, Search(changed, search.left_out, [] if add_only else search.deleted), how
        )

    if host:
        notes, rules = _of_host(api, host, root, target.name, known, how)
        summary = send(target, notes) | {"profile": send(Project(PROFILE), rules)}
    else:
        summary = send(target, _in_repository(api, root, files, known["sources"]))
    if wants_json:
        say_json(summary)
    else:
        for each in filter(None, (summary, summary.get("profile"))):
            _describe(each)


def _in_repository(api: Api, root: Path, files: tuple[str, ...], known: list[Json]) -> Search:
    if files:
        search = find_named(root, files, known)
        return _required(search, f"Found no Markdown or text file in {', '.join(files)}.")
    search = with_known(find_rules(root), root, known, _account(api)["id"]) if known else find_rules(root)
    return _required(search, f"Found no rules file, such as AGENTS.md, in {root}. Name the file.")


def _of_host(api: Api, host: str, root: Path, name: str, known: Json, how: Sending) -> tuple[Search, Search]:
    found = find_host_notes(host, root)
    notes, rules = found.project, found.profile
    both = Search([*notes.files, *rules.files], notes.left_out | rules.left_out)
    _required(both, f"Found no notes on {root}, and no user-wide rules, in {found.folder}.")
    if not notes.files:
        remark(f"Found no notes on {root} in {found.folder}.")
    elif known["team"]:
        warning = (
            f"{known['project']} is shared: everyone in team {known['team']} would see these notes, "
            f"which have been private to you ({counted(len(notes.files), 'file', 'files')}). "
            f"To keep them so, use --project {PROFILE}/{name}."
        )
        (remark if how.dry_run else how.confirm)(warning)
        # Two members' notes of one name are not versions of each other.
        whose = _account(api)["id"][:8]
        notes = replace(notes, files=[replace(file, name=f"{file.name} ({whose})") for file in notes.files])
    return notes, rules


def _account(api: Api) -> Json:
    account: Json = api.get("/me", "account")["account"]
    return account


def _required(search: Search, otherwise: str) -> Search:
    if not search.files and not search.deleted:
        raise InvalidRequest(
            otherwise + "".join(f" Left out {name}: {why}" for name, why in search.left_out.items())
        )
    return search


def _describe(summary: Json) -> None:
    limit = None if summary["dryRun"] else _SHOWN
    for report in summary["files"]:
        _describe_file(report, limit)
    say(*(f"{name}: no longer among the rules files" for name in summary["deleted"]))
    say(*(f"Left out {entry['file']}: {entry['reason']}" for entry in summary["leftOut"]))
    if not summary["files"] and not summary["deleted"]:
        return
    for change in summary["changes"][:limit]:
        scope = f" to {', '.join(change['paths']) or 'everywhere'}" if change["action"] == "rescoped" else ""
        _show(
            f"{_SIGNS[change['action']]} [{change['id']}] ", change["text"], f" ({change['action']}{scope})"
        )
        _show("    was: ", change["before"])
    if more := sum(summary[action] for action in ACTIONS) - len(summary["changes"][:limit]):
        say(f"and {counted(more, 'more change', 'more changes')}")
    _describe_clashes(summary["clashes"], summary["clashed"])
    say(*(f"{warning} It will ask first." for warning in summary["warnings"]))
    changed = ", ".join(f"{summary[action]:,} {action}" for action in ACTIONS if summary[action])
    outcome = f"{counted(summary['new'])} to {summary['project']}{changed and f' ({changed})'}"
    outcome += f" for {summary['cost']:,.2f} credits"
    say(f"Would save {outcome}. Nothing was saved." if summary["dryRun"] else f"Saved {outcome}.")
    say(*dict.fromkeys(notice for report in summary["files"] for notice in report.get("notices", ())))


def _describe_file(report: Json, limit: int | None) -> None:
    counts, statuses = report["counts"], [item["status"] for item in report["items"]]
    others = {"updated": "edited", "returned": "back"} | _STAYING
    parts = {
        "already there": counts["duplicates"] - sum(status in others for status in statuses),
        **{label: statuses.count(status) for status, label in others.items()},
        "with a secret redacted": counts["redacted"],
    }
    scope = f" (only in {', '.join(report['paths'])})" if report["paths"] else ""
    counted_parts = "".join(f", {count:,} {label}" for label, count in parts.items() if count)
    say(f"{report['file']}{scope}: {counts['new']:,} new{counted_parts}")
    if not limit:
        for item in report["items"]:
            if item["status"] == "new":
                _show("  + ", item["text"], f" ({item['kind']})")
            elif item["status"] in _STAYING:
                _show("  = ", item["text"], f" ({_STAYING[item['status']]})")
        if unlisted := counts["new"] - statuses.count("new"):
            say(f"  + and {unlisted:,} more")
    # What a file has always left out is no news at each sync.
    skipped = report["skipped"] if counts["new"] or not limit else []
    for part in skipped[:limit]:
        line = f" line {part['line']}" if part["line"] else ""
        say(f"  skipped{line} ({part['reason']}): {part['excerpt']}")
    if limit and len(skipped) > limit:
        say(f"  skipped {len(skipped) - limit:,} more, which --dry-run lists")


def _describe_clashes(clashes: list[Json], total: int) -> None:
    for clash in clashes:
        say(f"! {clash['source']}: {clash['explanation']}")
        _show("    file:   ", clash["file"])
        _show(f"    memory: [{clash['id']}] ", clash["memory"])
    if total > len(clashes):
        say(f"! and {total - len(clashes):,} more")
    if any(clash["reason"] in _DECIDABLE for clash in clashes):
        say("To settle these, run it again with --prefer file or --prefer memory.")


def _show(start: str, text: str | None, end: str = "") -> None:
    if text is not None:
        # After a block it gets a line of its own, so that it is not taken for part of a command.
        ending = f"\n{end.strip()}" if "\n" in text else end
        first, *rest = (text + ending).expandtabs(4).splitlines()
        say(start + first, *(f"        {line}" for line in rest))
