"""What only this machine knows about the session's folder."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from .project import git, other_names

# Hermes reads the first of these that the folder has, and shortens a long one.
_RULES_FILES = (".hermes.md", "HERMES.md", "AGENTS.md", "CLAUDE.md", ".cursorrules")
_READ_WHOLE = 20_000
_MAX_FILES = 20
_NESTED_FILE = re.compile(r"[^\s$]+/[^\s/]+\.\w+")
# A file under one of these is the project's own, even where the whole folder has gone.
_IN_SOURCE_FOLDER = re.compile(r"(?:apps?|cmd|docs|internal|lib|packages|pkg|scripts|src|tests?)/")
_PLACEHOLDER = re.compile(
    r"(?<![a-z])(?:foo|bar|baz|example|your|my|some|specific|name|path/to|x{3,}|y{4})(?![a-z])"
    r"|/(?:test_)?(?:file|module)\.|\.\.",
    re.I,
)


class Checkout:
    def __init__(self, folder: Path, *, names_the_project: bool = True) -> None:
        self._folder, self._names_the_project = folder.resolve(), names_the_project
        above = (self._folder, *self._folder.parents)
        self._root = next((each for each in above if (each / ".git").exists()), self._folder)

    def about(self, project: str) -> dict[str, Any]:
        """The fields of a request for the context."""
        return {
            "paths": self._from_root([self._folder]),
            "loaded": self.loaded(),
            "alsoKnownAs": other_names(self._folder, project) if self._names_the_project else [],
        }

    def loaded(self) -> list[str]:
        file = next(filter(Path.is_file, (self._folder / name for name in _RULES_FILES)), None)
        return self._from_root([file, file.resolve()]) if file and file.stat().st_size <= _READ_WHOLE else []

    def files_among(self, words: Iterable[str]) -> list[str]:
        paths = (Path(os.path.normpath(self._folder / word)) for word in words)
        return self._from_root(filter(os.path.isfile, paths))[:_MAX_FILES]

    def missing(self, mentions: Iterable[str]) -> list[str]:
        """Only files under a folder of this repository, which git neither ignores nor has further down."""
        if not (self._root / ".git").exists():
            return []
        return [
            path
            for path in filter(_NESTED_FILE.fullmatch, mentions)
            if not _PLACEHOLDER.search(path)
            and (_IN_SOURCE_FOLDER.match(path) or (self._root / path.partition("/")[0]).is_dir())
            and not os.path.lexists(self._root / path)
            and not git(self._root, "ls-files", "--", f"*/{path}")
            and not git(self._root, "check-ignore", "--", path)
        ]

    def _from_root(self, paths: Iterable[Path]) -> list[str]:
        within = (path.relative_to(self._root) for path in paths if self._root in path.parents)
        return list(dict.fromkeys(path.as_posix() for path in within))
