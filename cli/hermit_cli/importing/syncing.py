"""Sending rules files in as many requests as they need, and adding up the replies."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from hermit.errors import HermitError
from hermit.rules_files.reading import read_rules
from hermit.sync.limits import check_counts
from hermit_cli.console.api import Api, Json, Project
from hermit_cli.console.terminal import counted, progress
from hermit_cli.importing.rules_files import MAX_BYTES, RulesFile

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


def check_room(files: list[RulesFile], sources: Sequence[Json], how: Sending) -> None:
    """The server sees one request at a time, so it would refuse the last and keep the rest."""
    if how.add_only or len(list(_requests(files))) < 2:
        return
    rules = {each["name"]: each["rules"] for each in sources}
    for file in (file for file in files if file.origin):
        reading = read_rules(file.text, file.name, file.commands, file.note)
        rules[file.name] = len({rule.text for rule in reading.rules})
    check_counts(rules.values())


def send_files(
    api: Api, target: Project, files: list[RulesFile], left_out: dict[str, str], how: Sending
) -> Json:
    """The summary that `--json` prints."""
    summary: Json = {"dryRun": how.dry_run, "project": target.name, "files": []}
    summary |= {"deleted": [file.name for file in files if not file.text]}
    summary |= {"leftOut": [{"file": name, "reason": reason} for name, reason in left_out.items()]}
    summary |= dict.fromkeys(("new", *ACTIONS, "clashed", "cost"), 0) | {
        "changes": [],
        "clashes": [],
        "warnings": [],
        "guarded": [],
    }
    try:
        with progress("Memories read" if how.dry_run else "Memories saved") as advance:
            for some in _requests(files):
                reports: list[Json] = []
                for reply in _rounds(api, target, some, how):
                    advance(_add_up(summary, reports, reply, how))
                summary["files"] += [
                    _of_file(*each) for each in zip(some, reports, strict=True) if each[0].text
                ]
    except HermitError as error:
        if how.dry_run or not (saved := summary["new"] + sum(summary[action] for action in ACTIONS)):
            raise
        cause = re.sub(r" Nothing was (?:saved|changed)\.", "", str(error))
        raise HermitError(
            f"{cause} Saved before that: {counted(saved)}. Run the same command again for the rest."
        ) from error
    return summary


def forget_source(api: Api, target: Project, name: str) -> int:
    total = 0
    while True:
        reply = api.write("POST", target.path("forget-source"), "forgotten", source=name)
        total += int(reply["forgotten"])
        if not reply["remaining"]:
            return total


def _requests(files: list[RulesFile]) -> Iterator[list[RulesFile]]:
    """Deleted files go last, so that what moved out of them has found its new file."""
    some: list[RulesFile] = []
    size = 0
    for file in sorted(files, key=lambda file: not file.text):
        size += (length := len(file.text.encode()))
        if some and (size > _REQUEST_BYTES or len(some) == _REQUEST_FILES):
            yield some
            some, size = [], length
        some.append(file)
    if some:
        yield some


def _rounds(api: Api, target: Project, files: list[RulesFile], how: Sending) -> Iterator[Json]:
    """One request makes 300 changes at most, and the same request again makes the next."""
    listed = [file.as_sent(add_only=how.add_only) for file in files]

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
    summary["guarded"] += sync["guarded"]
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
