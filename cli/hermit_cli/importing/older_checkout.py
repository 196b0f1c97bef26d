"""Noticing a checkout that is behind the last sync, whose import would put older rules back."""

import os
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from hermit.files import real_path
from hermit.rules_files.decoding import UnreadableFile, decode_file
from hermit.sync.file_digest import file_digest
from hermit_cli.console.api import Json
from hermit_cli.importing.known_sources import Known
from hermit_cli.importing.rules_files import RulesFile, Search
from hermit_cli.machine.repository import git, has_had, log_of

# Each takes a run of git, and the one that was synced is nearly always among the first.
_VERSIONS_SEARCHED = 50
_NAMED = 3


def warning_if_older(known: Known, search: Search) -> str | None:
    # A shallow clone cannot show that it descends from what was synced, and is mostly a fresh one in CI.
    if git(known.root, "rev-parse", "--is-shallow-repository") != "false":
        return None
    synced = {each["name"]: each for each in known.sources if each["syncedAt"]}
    files = [file for file in search.files if file.origin and not file.place]
    names = [
        file.name
        for file in files
        if file.name in synced and _is_behind(known, file, synced[file.name], files)
    ]
    names += [name for name in search.deleted if _is_yet_to_come(known.root, synced[name])]
    if not names:
        return None
    more = f" and {len(names) - _NAMED:,} more" if len(names) > _NAMED else ""
    return (
        f"This checkout is older than the last sync of {', '.join(names[:_NAMED])}{more}, so importing would "
        "put older rules in place of newer ones. Pull first, or switch to the branch that was synced."
    )


def _is_behind(known: Known, file: RulesFile, source: Json, files: Sequence[RulesFile]) -> bool:
    root, digest = known.root, source["digest"]
    if not source["rules"]:
        # It was deleted, or lost its @import, and a change to any of the files may have brought it back.
        paths = [_in_git(root, each) for each in files]
        return _predates(root, paths, source) and not _is_edited(root, paths)
    path = _in_git(root, file)
    # An unfinished sync has no digest.
    if digest in (None, file_digest(file.text)) or not _predates(root, [path], source):
        return False
    if _has_version(root, path, digest, "HEAD"):
        return False
    # Editing, importing and editing again is usual, and commits nothing of what was synced.
    is_still_editing = _is_edited(root, [path]) and known.is_own(source)
    return not is_still_editing or _has_version(root, path, digest, "--all")


def _is_yet_to_come(root: Path, source: Json) -> bool:
    """Git tracked it when it was synced, and this branch has never had it."""
    name = source["name"]
    return not (source["place"] or os.path.lexists(root / name) or has_had(root, name))


def _predates(root: Path, paths: Sequence[str], source: Json) -> bool:
    committed = log_of(root, paths, "-1", "--format=%ct")
    return bool(committed) and int(committed) < int(datetime.fromisoformat(source["syncedAt"]).timestamp())


def _is_edited(root: Path, paths: Sequence[str]) -> bool:
    return bool(git(root, "--literal-pathspecs", "status", "--porcelain", "--", *paths))


def _has_version(root: Path, path: str, digest: str, within: str) -> bool:
    commits = log_of(root, [path], f"-{_VERSIONS_SEARCHED}", "--full-history", "--format=%H", within)
    for commit in commits.split():
        with suppress(UnreadableFile):
            stored = git(root, "cat-file", "blob", f"{commit}:{path}", whole=True)
            if file_digest(decode_file(os.fsencode(stored))) == digest:
                return True
    return False


def _in_git(root: Path, file: RulesFile) -> str:
    """A link's history is not that of its text."""
    return Path(os.path.relpath(real_path(root / file.name), root)).as_posix()
