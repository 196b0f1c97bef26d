"""What in each memory the repository has left behind."""

from datetime import UTC, datetime
from pathlib import Path

from hermit_cli.checking.git_history import lost_names, moves_and_deletions, out_of_gits_sight
from hermit_cli.checking.stale_names import Name, claims_in, names_in
from hermit_cli.checking.stale_paths import Stale, Tree, corrected, follow_renames
from hermit_cli.checking.stale_scopes import dead_globs, followed, sample_of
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
        globs = dead_globs(tree, {tuple(memory["paths"]) for memory in memories if memory["paths"]})
        samples = {sample_of(glob) for each in globs.values() for glob in each}
        excused = out_of_gits_sight(root, samples | {found.mention.path for each in stale for found in each})
        named = [names_in(memory["text"]) for memory in memories]
        lost = lost_names(root, files, {name for each in named for name in each})
        advance(len(memories))
    findings = (
        _finding(
            memory,
            [found for found in paths if found.mention.path not in excused],
            [name for name in names if name in lost],
            {
                glob: moved_to
                for glob, moved_to in globs.get(tuple(memory["paths"]), {}).items()
                if moved_to or sample_of(glob) not in excused
            },
        )
        for memory, paths, names in zip(memories, stale, named, strict=True)
    )
    return [finding for finding in findings if finding["paths"] or finding["names"] or finding["scopes"]]


def _dead_paths(tree: Tree, text: str) -> list[Stale]:
    return [
        found for found in tree.stale_in(text) if found.moved_to or found.mention.written in claims_in(text)
    ]


def _finding(memory: Json, dead: list[Stale], names: list[Name], globs: dict[str, str | None]) -> Json:
    text, fates = corrected(memory["text"], dead), {found.mention.path: found.moved_to for found in dead}
    # An imported rule takes its scope from its file, and would stop following it if it were scoped here.
    can_follow = any(globs.values()) and not memory["source"]
    return {
        "memory": memory,
        "paths": [{"path": path, "movedTo": moved_to} for path, moved_to in fates.items()],
        "suggestion": text if text != memory["text"] else None,
        "fixed": False,
        "error": None,
        "names": [{"name": name.name, "kind": name.kind} for name in names],
        "scopes": [{"glob": glob, "movedTo": moved_to} for glob, moved_to in globs.items()],
        "suggestedScope": followed(memory["paths"], globs) if can_follow else None,
    }


def describe_finding(finding: Json) -> list[str]:
    fixed = " (fixed)" if finding["fixed"] else ""
    paths = (
        f"{path['path']} "
        + (f"is now {path['movedTo']}{fixed}" if path["movedTo"] else "is not in the repository")
        for path in finding["paths"]
    )
    names = (f"the {name['kind']} {name['name']} is no longer in the repository" for name in finding["names"])
    rescoped = fixed if finding["suggestedScope"] else ""
    scopes = (
        f"the scope {scope['glob']} matches no file"
        + (f", and would now be {scope['movedTo']}{rescoped}" if scope["movedTo"] else "")
        for scope in finding["scopes"]
    )
    return [*paths, *names, *scopes]
