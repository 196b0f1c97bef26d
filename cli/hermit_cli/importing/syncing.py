"""Sending rules files in as many requests as they need, and adding up the replies."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from hermit.errors import HermitError
from hermit_cli.console.api import Api, Json, Project
from hermit_cli.console.terminal import counted, progress
from hermit_cli.importing.rules_files import MAX_BYTES, RulesFile, Search

ACTIONS = ("updated", "retired", "returned", "rescoped")

_REQUEST_BYTES = 3 * MAX_BYTES
_REQUEST_FILES = 500


@dataclass(frozen=True)
class Sending:
    dry_run: bool
    prefer: str | None
    confirm: Callable[[str], None]
    """Is given the server's warning, and raises unless the user agrees."""
    add_only: bool = False


def send_files(api: Api, target: Project, search: Search, how: Sending) -> Json:
    """The summary that `--json` prints."""
    search = replace(search, deleted=[]) if how.add_only else search
    summary: Json = {"dryRun": how.dry_run, "project": target.name, "files": [], "deleted": search.deleted}
    summary |= {"leftOut": [{"file": name, "reason": reason} for name, reason in search.left_out.items()]}
    summary |= dict.fromkeys(("new", *ACTIONS, "clashed", "cost"), 0) | {
        "changes": [],
        "clashes": [],
        "warnings": [],
    }
    try:
        with progress("Memories read" if how.dry_run else "Memories saved") as advance:
            for files, deleted in _requests(search):
                reports: list[Json] = []
                for reply in _rounds(api, target, files, deleted, how):
                    advance(_add_up(summary, reports, reply, how))
                summary["files"] += [_of_file(*each) for each in zip(files, reports, strict=False)]
    except HermitError as error:
        if how.dry_run or not (saved := summary["new"] + sum(summary[action] for action in ACTIONS)):
            raise
        raise HermitError(
            f"{error} Saved before that: {counted(saved)}. Run the same command again for the rest."
        ) from error
    return summary


def _requests(search: Search) -> Iterator[tuple[list[RulesFile], list[str]]]:
    """Deleted files go last, so that what moved out of them has found its new file."""
    files: list[RulesFile] = []
    size, deleted = 0, search.deleted
    for file in search.files:
        size += (length := len(file.text.encode()))
        if files and (size > _REQUEST_BYTES or len(files) == _REQUEST_FILES):
            yield files, []
            files, size = [], length
        files.append(file)
    while files or deleted:
        room = _REQUEST_FILES - len(files)
        yield files, deleted[:room]
        files, deleted = [], deleted[room:]


def _rounds(
    api: Api, target: Project, files: list[RulesFile], deleted: list[str], how: Sending
) -> Iterator[Json]:
    """One request makes 300 changes at most, and the same request again makes the next."""
    listed = [_as_sent(file, how) for file in files]
    listed += [{"filename": name[-255:], "deleted": True} for name in deleted]

    def send(*, confirm: bool) -> Json:
        fields = {"files": listed, "dryRun": how.dry_run, "prefer": how.prefer, "confirm": confirm}
        return api.write("POST", target.path("sync"), "sync", **fields)

    try:
        reply = send(confirm=False)
    except HermitError as error:
        if error.code != "needs_confirmation":
            raise
        how.confirm(error.details["warning"])
        reply = send(confirm=True)
    yield reply
    while not how.dry_run and (left := reply["sync"]["remaining"]):
        yield (reply := send(confirm=True))
        if reply["sync"]["remaining"] >= left:
            raise HermitError(f"The server is not taking the last {counted(left)}.")


def _as_sent(file: RulesFile, how: Sending) -> Json:
    return {
        "filename": file.name[-255:],
        "text": file.text,
        "sync": file.origin is not None and not how.add_only,
        "origin": file.origin,
        "place": file.place,
        "commands": file.commands,
        "note": file.note,
        "paths": None if file.paths is None else list(file.paths) or ["**"],
    }


def _add_up(summary: Json, reports: list[Json], reply: Json, how: Sending) -> int:
    sync, new = reply["sync"], 0
    for number, report in enumerate(reply["files"]):
        counts = report["counts"]
        new += (more := counts["new"] + (counts["overCap"] if how.dry_run else 0))
        if number == len(reports):
            reports.append(report | {"counts": counts | {"new": more, "overCap": 0}})
            continue
        added, first = [item for item in report["items"] if not item["duplicate"]], reports[number]
        first["items"] += added
        first["ids"] += report["ids"]
        first["saved"] = first["counts"]["new"] = len(first["ids"])
        first["counts"]["redacted"] += sum(item["redacted"] for item in added)
    for action in ACTIONS:
        summary[action] += sync[action]
    clashes = [clash for clash in sync["clashes"] if clash not in summary["clashes"]]
    summary["clashes"] += clashes
    summary["clashed"] = max(summary["clashed"] + len(clashes), sync["clashed"])
    summary["changes"] += sync["changes"]
    summary["warnings"] += filter(None, [sync["warning"]])
    summary["project"], summary["new"] = reply["files"][0]["project"]["ref"], summary["new"] + new
    cost = reply["cost"]["total"] + (sync["remainingCost"] if how.dry_run else 0)
    summary["cost"] = round(summary["cost"] + cost, 6)
    return new + sum(int(sync[action]) for action in ACTIONS)


def _of_file(file: RulesFile, report: Json) -> Json:
    # The server skips every @import line. Those that were looked for here are reported as files.
    skipped = [
        part
        for part in report["skipped"]
        if not (part["excerpt"].startswith("@") and any(path in part["excerpt"] for path in file.imports))
    ]
    cost = report["cost"] | {"total": round(report["counts"]["new"] * report["cost"]["perItem"], 6)}
    # Its front matter may give the scope.
    scopes = {tuple(item.get("paths", ())) for item in report["items"]}
    paths = scopes.pop() if len(scopes) == 1 else file.paths or ()
    return {"file": file.name, "paths": paths} | report | {"skipped": skipped, "cost": cost}
