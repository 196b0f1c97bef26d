"""Which paths that memories name are not in this checkout. A word that may be something else is let be."""

import os
from collections.abc import Iterable
from pathlib import Path

from hermit.wording.paths import is_placeholder
from hermit_cli.machine.repository import files_in, git

# A file under one of these is the project's own, even where the whole folder has gone.
_SOURCE_FOLDERS = frozenset("app apps cmd docs internal lib packages pkg scripts src test tests".split())  # noqa: SIM905
_RECENT_COMMITS = 200


def missing_paths(root: Path, mentions: Iterable[str]) -> set[str]:
    absent = {path for path in mentions if not (os.path.lexists(root / path) or is_placeholder(path))}
    if not absent:
        return set()
    # Memories name files from within a package, and a sparse checkout has files that are not on disk.
    listed = "".join(f"/{file}/\0" for file in files_in(root))
    if not (absent := {path for path in absent if listed and f"/{path}/" not in listed}):
        return set()
    either_way = "".join(f"{path}\0{path}/\0" for path in absent)
    ignored = git(root, "check-ignore", "-z", "--stdin", given=either_way).split("\0")
    absent -= {path.rstrip("/") for path in ignored}
    certain = {path for path in absent if _is_of_this_repository(root, path)}
    if absent <= certain:
        return certain
    log = ["log", "-z", f"-{_RECENT_COMMITS}", "--format=", "--name-only", "--no-renames"]
    deleted = git(root, "ls-files", "-z", "--deleted") + git(root, *log)
    return certain | absent.intersection(deleted.split("\0"))


def _is_of_this_repository(root: Path, path: str) -> bool:
    first, slash, _ = path.partition("/")
    if not Path(path).suffix:
        # A branch, a module or a route looks the same as a folder.
        return path.count("/") > 1 and (root / path).parent.is_dir()
    is_submodule = (root / first / ".git").exists()
    return bool(slash) and not is_submodule and (first in _SOURCE_FOLDERS or (root / first).is_dir())
