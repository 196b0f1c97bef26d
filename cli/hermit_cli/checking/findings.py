"""What in each memory the repository has left behind."""

from datetime import UTC, datetime
from pathlib import Path

from hermit_cli.checking.git_history import lost_names, moves_and_deletions, out_of_gits_sight
from hermit_cli.checking.stale_names import Name, claims_in, names_in
from hermit_cli.checking.stale_paths import Stale, Tree, corrected, follow_renames
from hermit_cli.console.api import Json
from hermit_cli.console.terminal import progress
from hermit_cli.machine.repository import files_in


def has_expired(memory: Json) -> bool:
    return bool(memory["expiresAt"]) and datetime.fromisoformat(memory["expiresAt"]) <= datetime.now(UTC)


def findings_in(root: Path, memories: list[Json]) -> list[Json]:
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


def describe_finding(finding: Json) -> list[str]:
    fixed = " (fixed)" if finding["fixed"] else ""
    paths = (
        f"{path['path']} "
        + (f"is now {path['movedTo']}{fixed}" if path["movedTo"] else "is not in the repository")
        for path in finding["paths"]
    )
    names = (f"the {name['kind']} {name['name']} is no longer in the repository" for name in finding["names"])
    return [*paths, *names]
