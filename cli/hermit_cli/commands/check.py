"""`hermit check`."""

from datetime import UTC, datetime
from pathlib import Path

import click

from hermit.errors import HermitError, InvalidRequest
from hermit_cli.checking.git_history import lost_names, moves_and_deletions, out_of_gits_sight
from hermit_cli.checking.stale_names import Name, claims_in, names_in
from hermit_cli.checking.stale_paths import Stale, Tree, corrected, follow_renames
from hermit_cli.console.api import Api, Json, Project, open_api
from hermit_cli.console.options import ClientCommand, json_option, project_option, team_option
from hermit_cli.console.terminal import counted, memory_line, progress, remark, say, say_json
from hermit_cli.importing.known_sources import Known
from hermit_cli.machine.repository import files_in, project_name, root_of

# These concern one memory. Any other refusal would meet the rest too.
_OWN_REFUSALS = ("version_conflict", "conflict", "duplicate", "not_found", "invalid_request")


@click.command(cls=ClientCommand)
@project_option
@team_option
@click.option("--fix", is_flag=True, help="Put in the new paths, for one write a memory.")
@click.option("--strict", is_flag=True, help="Exit with 1 if anything is still out of date.")
@json_option
def check(project: str | None, team: str | None, fix: bool, strict: bool, wants_json: bool) -> None:
    """Find memories that the code has left behind, for free."""
    if not (root := root_of(Path.cwd())):
        raise InvalidRequest("Run `hermit check` inside the project's git repository.")
    api, target = open_api(), Project(project_name(project), team)
    memories = [memory for page in api.export_pages(target) for memory in page["memories"]]
    expired = [memory for memory in memories if _has_expired(memory) and not memory.get("retired")]
    changed = _changed_files(api, target, root)
    findings = _findings(root, [memory for memory in memories if not _has_expired(memory)])
    try:
        if fix:
            _fix(api, [finding for finding in findings if finding["suggestion"]])
    finally:
        if wants_json:
            say_json(
                {
                    "project": target.name,
                    "checked": len(memories),
                    "stale": findings,
                    "expired": expired,
                    "changedFiles": changed,
                }
            )
        else:
            _describe(len(memories), findings, expired, changed)
    if (strict and changed) or any(
        finding["error"] or (strict and not _is_settled(finding)) for finding in findings
    ):
        raise SystemExit(1)


def _has_expired(memory: Json) -> bool:
    return bool(memory["expiresAt"]) and datetime.fromisoformat(memory["expiresAt"]) <= datetime.now(UTC)


def _changed_files(api: Api, project: Project, root: Path) -> list[str]:
    try:
        return Known(api, root, api.get(project.path("sources"), "sources")["sources"]).changed()
    except HermitError as error:
        # A 1.0.0 server keeps no sources.
        if error.code != "not_found":
            raise
        return []


def _findings(root: Path, memories: list[Json]) -> list[Json]:
    with progress("Memories checked", len(memories)) as advance:
        fates, files = follow_renames(moves_and_deletions(root)), files_in(root)
        tree = Tree(files, fates)
        stale = [_dead_paths(tree, memory["text"]) for memory in memories]
        excused = out_of_gits_sight(root, {found.mention.path for each in stale for found in each})
        named = [names_in(memory["text"]) for memory in memories]
        lost = lost_names(root, files, {name for each in named for name in each})
        advance(len(memories))
    findings = (
        _finding(
            memory,
            [found for found in paths if found.mention.path not in excused],
            [name for name in names if name in lost],
        )
        for memory, paths, names in zip(memories, stale, named, strict=True)
    )
    return [finding for finding in findings if finding["paths"] or finding["names"]]


def _dead_paths(tree: Tree, text: str) -> list[Stale]:
    return [
        found for found in tree.stale_in(text) if found.moved_to or found.mention.written in claims_in(text)
    ]


def _finding(memory: Json, dead: list[Stale], names: list[Name]) -> Json:
    text, fates = corrected(memory["text"], dead), {found.mention.path: found.moved_to for found in dead}
    return {
        "memory": memory,
        "paths": [{"path": path, "movedTo": moved_to} for path, moved_to in fates.items()],
        "suggestion": text if text != memory["text"] else None,
        "fixed": False,
        "error": None,
        "names": [{"name": name.name, "kind": name.kind} for name in names],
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
    return (
        bool(finding["fixed"]) and not finding["names"] and all(path["movedTo"] for path in finding["paths"])
    )


def _describe(checked: int, findings: list[Json], expired: list[Json], changed: list[str]) -> None:
    for finding in findings:
        say(memory_line(finding["memory"]))
        for path in finding["paths"]:
            moved = f"is now {path['movedTo']}{' (fixed)' if finding['fixed'] else ''}"
            say(f"  {path['path']} {moved if path['movedTo'] else 'is not in the repository'}")
        for name in finding["names"]:
            say(f"  the {name['kind']} {name['name']} is no longer in the repository")
    for file in changed:
        say(f"{file} has changed since it was imported. `hermit import` brings its memories up to date.")
    for memory in expired:
        say(memory_line(memory), "  has expired, so agents no longer see it")
    fixed = sum(finding["fixed"] for finding in findings)
    fixable = sum(bool(finding["suggestion"]) for finding in findings) - fixed
    paths, names = (sum(bool(finding[key]) for finding in findings) for key in ("paths", "names"))
    say(
        f"Checked {counted(checked)}: {paths or 'none'} with a dead path"
        + (f", {names:,} with a dead name." if names else ".")
        + (f" Fixed {fixed:,}." if fixed else "")
        + (f" `hermit check --fix` can update {fixable:,}." if fixable else "")
    )
