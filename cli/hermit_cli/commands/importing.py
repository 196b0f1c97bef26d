"""`hermit import`."""

from collections.abc import Callable
from pathlib import Path

import click

from hermit.errors import HermitError, InvalidRequest
from hermit_cli.helpers.api import Api, Json, Project, open_api
from hermit_cli.helpers.options import ClientCommand, json_option, project_option, team_option
from hermit_cli.helpers.repository import project_name, root_of
from hermit_cli.helpers.rules_files import RulesFile, Search, find_rules, read_named
from hermit_cli.helpers.terminal import counted, progress, say, say_json

_SKIPPED_SHOWN = 10


@click.command("import", cls=ClientCommand)
@click.argument("files", nargs=-1, type=click.Path(allow_dash=True, readable=False))
@project_option
@team_option
@click.option("-n", "--dry-run", is_flag=True, help="Show the memories and their cost, for one read a file.")
@json_option
def import_(
    files: tuple[str, ...], project: str | None, team: str | None, dry_run: bool, wants_json: bool
) -> None:
    """Turn rules files into memories.

    With no FILES: the repository's CLAUDE.md, AGENTS.md, .cursorrules and the like, and their @imports.
    """
    search = Search([read_named(name) for name in files]) if files else _search_here()
    api, target = open_api(), Project(project_name(project), team)
    reports = (_preview if dry_run else _save)(api, target, search.files)
    new = sum(report["counts"]["new"] for report in reports)
    summary = {
        "dryRun": dry_run,
        "project": reports[0]["project"]["ref"],
        "files": reports,
        "leftOut": [{"file": name, "reason": reason} for name, reason in search.left_out.items()],
        "new": new,
        "cost": round(new * reports[0]["cost"]["perItem"], 6),
    }
    if wants_json:
        say_json(summary)
    else:
        _describe(summary)


def _search_here() -> Search:
    root = root_of(Path.cwd()) or Path.cwd().resolve()
    if not (search := find_rules(root)).files:
        left_out = "".join(f" Left out {name}: {reason}" for name, reason in search.left_out.items())
        raise InvalidRequest(
            f"Found no rules file, such as CLAUDE.md or AGENTS.md, in {root}.{left_out} Name the file."
        )
    return search


def _preview(api: Api, target: Project, files: list[RulesFile]) -> list[Json]:
    reports: list[Json] = []
    planned: set[str] = set()
    with progress("Files read", len(files)) as advance:
        for file in files:
            report = _send(api, target, file, dry_run=True)
            counts = report["counts"]
            # The server sees one file at a time, but a line that two files share is saved once.
            repeats = [item for item in report["items"] if not item["duplicate"] and item["text"] in planned]
            for item in repeats:
                item["duplicate"] = True
            planned.update(item["text"] for item in report["items"])
            counts["duplicates"] += len(repeats)
            reports.append(_with_new(report, counts["new"] + counts["overCap"] - len(repeats)))
            advance(1)
    return reports


def _save(api: Api, target: Project, files: list[RulesFile]) -> list[Json]:
    saved = 0
    with progress("Memories saved") as advance:

        def count(more: int) -> None:
            nonlocal saved
            saved += more
            advance(more)

        try:
            return [_save_file(api, target, file, count) for file in files]
        except HermitError as error:
            if not saved:
                raise
            raise HermitError(
                f"{error} Saved before that: {counted(saved)}. Run the same command again for the rest."
            ) from error


def _save_file(api: Api, target: Project, file: RulesFile, count: Callable[[int], None]) -> Json:
    """One request saves 300 at most, and the same request again saves the next."""
    report = latest = _send(api, target, file, dry_run=False)
    count(latest["saved"])
    while left := latest["counts"]["overCap"]:
        latest = _send(api, target, file, dry_run=False)
        count(latest["saved"])
        if latest["counts"]["overCap"] >= left:
            raise HermitError(f"{file.name}: the server is not taking the last {counted(left)}.")
        added = [item for item in latest["items"] if not item["duplicate"]]
        report["items"] += added
        report["ids"] += latest["ids"]
        report["counts"]["redacted"] += sum(item["redacted"] for item in added)
    report["saved"] = len(report["ids"])
    return _with_new(report, report["saved"])


def _send(api: Api, target: Project, file: RulesFile, *, dry_run: bool) -> Json:
    try:
        fields = {"text": file.text, "filename": file.name[-255:], "dryRun": dry_run, "commands": True}
        report = api.write("POST", target.path("import"), "counts", **fields)
    except HermitError as error:
        if error.code not in ("invalid_request", "too_large"):
            raise
        raise InvalidRequest(f"{file.name}: {error}") from error
    skipped = [part for part in report["skipped"] if not _is_followed(part, file)]
    return {"file": file.name} | report | {"skipped": skipped}


def _is_followed(skipped: Json, file: RulesFile) -> bool:
    """The server skips every @import line. Those that were looked for here are reported as files."""
    return skipped["reason"].startswith("@import") and any(
        path in skipped["excerpt"] for path in file.imports
    )


def _with_new(report: Json, new: int) -> Json:
    """The report for the whole file, however many requests that takes."""
    report["counts"] |= {"new": new, "overCap": 0}
    report["cost"]["total"] = round(new * report["cost"]["perItem"], 6)
    return report


def _describe(summary: Json) -> None:
    for report in summary["files"]:
        counts = report["counts"]
        redacted = f", {counts['redacted']:,} with a secret redacted" if counts["redacted"] else ""
        say(f"{report['file']}: {counts['new']:,} new, {counts['duplicates']:,} already there{redacted}")
        if summary["dryRun"]:
            listed = [item for item in report["items"] if not item["duplicate"]]
            say(*(f"  + {item['text']} ({item['kind']})" for item in listed))
            if unlisted := counts["new"] - len(listed):
                say(f"  + and {unlisted:,} more")
        _describe_skipped(report["skipped"], None if summary["dryRun"] else _SKIPPED_SHOWN)
    say(*(f"Left out {entry['file']}: {entry['reason']}" for entry in summary["leftOut"]))
    outcome = f"{counted(summary['new'])} to {summary['project']} for {summary['cost']:,.2f} credits"
    say(f"Would save {outcome}. Nothing was saved." if summary["dryRun"] else f"Saved {outcome}.")


def _describe_skipped(skipped: list[Json], limit: int | None) -> None:
    for part in skipped[:limit]:
        line = f" line {part['line']}" if part["line"] else ""
        say(f"  skipped{line} ({part['reason']}): {part['excerpt']}")
    if limit and len(skipped) > limit:
        say(f"  skipped {len(skipped) - limit:,} more, which --dry-run lists")
