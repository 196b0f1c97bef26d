"""`hermit check`."""

import os
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

import click

from hermit.errors import HermitError, InvalidRequest
from hermit_cli.helpers.api import Api, Json, Project, open_api
from hermit_cli.helpers.options import ClientCommand, json_option, project_option, team_option
from hermit_cli.helpers.repository import files_in, git, project_name, root_of
from hermit_cli.helpers.stale_paths import Stale, Tree, corrected, follow_renames
from hermit_cli.helpers.terminal import counted, memory_line, progress, remark, say, say_json

_GONE = ("--find-renames", "--diff-filter=RD", "--name-status", "-z")
# These concern one memory. Any other refusal would meet the rest too.
_OWN_REFUSALS = ("version_conflict", "conflict", "duplicate", "not_found", "invalid_request")


@click.command(cls=ClientCommand)
@project_option
@team_option
@click.option("--fix", is_flag=True, help="Put in the new paths, for one write a memory.")
@click.option("--strict", is_flag=True, help="Exit with 1 if a dead path remains.")
@json_option
def check(project: str | None, team: str | None, fix: bool, strict: bool, wants_json: bool) -> None:
    """Find memories whose paths are gone, for free."""
    if not (root := root_of(Path.cwd())):
        raise InvalidRequest("Run `hermit check` inside the project's git repository.")
    api, target = open_api(), Project(project_name(project), team)
    memories = [memory for page in api.export_pages(target) for memory in page["memories"]]
    expired = [memory for memory in memories if _has_expired(memory)]
    findings = _findings(root, [memory for memory in memories if not _has_expired(memory)])
    try:
        if fix:
            _fix(api, [finding for finding in findings if finding["suggestion"]])
    finally:
        if wants_json:
            say_json(
                {"project": target.name, "checked": len(memories), "stale": findings, "expired": expired}
            )
        else:
            _describe(len(memories), findings, expired)
    if any(finding["error"] or (strict and not _is_settled(finding)) for finding in findings):
        raise SystemExit(1)


def _has_expired(memory: Json) -> bool:
    return bool(memory["expiresAt"]) and datetime.fromisoformat(memory["expiresAt"]) <= datetime.now(UTC)


def _findings(root: Path, memories: list[Json]) -> list[Json]:
    with progress("Memories checked", len(memories)) as advance:
        tree = Tree(files_in(root), follow_renames(_changes(root)))
        stale = [tree.stale_in(memory["text"]) for memory in memories]
        advance(len(memories))
    excused = _out_of_gits_sight(root, {found.mention.path for each in stale for found in each})
    return [
        _finding(memory, dead)
        for memory, each in zip(memories, stale, strict=True)
        if (dead := [found for found in each if found.mention.path not in excused])
    ]


def _changes(root: Path) -> Iterator[tuple[str, str | None]]:
    """Renames and deletions, newest first, starting with those not yet committed."""
    uncommitted = git(root, "diff", *_GONE, "HEAD", "--")
    history = git(root, "log", *_GONE, "--topo-order", "--no-show-signature", "--format=")
    fields = iter((uncommitted + history).split("\0"))
    for status in filter(None, fields):
        yield next(fields), next(fields) if status.lstrip().startswith("R") else None


def _out_of_gits_sight(root: Path, paths: set[str]) -> set[str]:
    """Files that git ignores, such as build output, and those of submodules."""
    modules = _submodules(root)
    unseen = {path for path in paths if path.startswith(modules) or os.path.isfile(root / path)}  # noqa: PTH113
    # Git refuses the whole list if one path passes through a link or `..`.
    asked = [path for path in paths - unseen if os.path.realpath(root / path) == str(root / path)]
    given = "".join(f"{path}\0{path}/\0" for path in asked)
    ignored = git(root, "check-ignore", "-z", "--no-index", "--stdin", given=given)
    return unseen | {path.rstrip("/") for path in ignored.split("\0")}


def _submodules(root: Path) -> tuple[str, ...]:
    listed = git(root, "config", "-z", "--file", ".gitmodules", "--get-regexp", r"\.path$")
    return tuple(entry.partition("\n")[2] + "/" for entry in listed.split("\0") if entry)


def _finding(memory: Json, dead: list[Stale]) -> Json:
    text, fates = corrected(memory["text"], dead), {found.mention.path: found.moved_to for found in dead}
    return {
        "memory": memory,
        "paths": [{"path": path, "movedTo": moved_to} for path, moved_to in fates.items()],
        "suggestion": text if text != memory["text"] else None,
        "fixed": False,
        "error": None,
    }


def _fix(api: Api, findings: list[Json]) -> None:
    with progress("Memories fixed", len(findings)) as advance:
        for finding in findings:
            memory = finding["memory"]
            try:
                change = {"text": finding["suggestion"], "version": memory["version"]}
                api.write("PATCH", f"/memories/{memory['id']}", "memory", **change)
                finding["fixed"] = True
            except HermitError as error:
                if error.code not in _OWN_REFUSALS:
                    raise
                finding["error"] = error.message
                remark(f"Could not fix [{memory['id']}]. {error}")
            advance(1)


def _is_settled(finding: Json) -> bool:
    return bool(finding["fixed"]) and all(path["movedTo"] for path in finding["paths"])


def _describe(checked: int, findings: list[Json], expired: list[Json]) -> None:
    for finding in findings:
        say(memory_line(finding["memory"]))
        for path in finding["paths"]:
            moved = f"is now {path['movedTo']}{' (fixed)' if finding['fixed'] else ''}"
            say(f"  {path['path']} {moved if path['movedTo'] else 'is not in the repository'}")
    for memory in expired:
        say(memory_line(memory), "  has expired, so agents no longer see it")
    fixed = sum(finding["fixed"] for finding in findings)
    fixable = sum(bool(finding["suggestion"]) for finding in findings) - fixed
    say(
        f"Checked {counted(checked)}: {len(findings) or 'none'} with a dead path."
        + (f" Fixed {fixed:,}." if fixed else "")
        + (f" `hermit check --fix` can update {fixable:,}." if fixable else "")
    )
