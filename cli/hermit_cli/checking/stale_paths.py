"""Which paths in a memory are gone, and where git says they went. No I/O."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

from hermit.wording.paths import Mention, is_placeholder, mentions_in

_EXTENSION = re.compile(r"[^/]\.[A-Za-z]\w{0,9}$", re.ASCII)


@dataclass(frozen=True)
class Stale:
    mention: Mention
    moved_to: str | None


def follow_renames(changes: Iterable[tuple[str, str | None]]) -> dict[str, str | None]:
    """Where each renamed or deleted file ended up. `changes` is newest first, with None for a deletion."""
    afterwards: dict[str, str | None] = {}
    fates: dict[str, str | None] = {}
    for old, new in changes:
        afterwards[old] = afterwards.get(new, new) if new else None
        fates.setdefault(old, afterwards[old])
    return fates


def corrected(text: str, stale: Iterable[Stale]) -> str:
    for found in sorted(stale, key=lambda found: -found.mention.start):
        if found.moved_to:
            written, start = found.mention.written, found.mention.start
            new = "./" * written.startswith("./") + found.moved_to + "/" * written.endswith("/")
            text = text[:start] + new + text[start + len(written) :]
    return text


class Tree:
    """The repository's files, and the fates of those that it once had."""

    def __init__(self, files: Iterable[str], fates: Mapping[str, str | None]) -> None:
        self.files = set(files)
        self._paths = self.files | {folder for file in self.files for folder in _folders(file)}
        self._fates = {old: new if new in self.files else None for old, new in fates.items()}
        self._old_folders = {folder for old in fates for folder in _folders(old)}

    def stale_in(self, text: str) -> list[Stale]:
        mentions, found, end = [mention for mention in mentions_in(text) if mention.is_relative], [], 0
        named = {mention.path for mention in mentions}
        for mention in mentions:
            if mention.start < end:
                continue
            if mention.path in self._paths:
                end = mention.start + len(mention.written)
            elif stale := self._judge(mention):
                end = mention.start + len(mention.written)
                # A memory that names both places is about the move.
                if stale.moved_to not in named:
                    found.append(stale)
        return found

    def fate_of(self, path: str) -> str | None:
        """Where a file or a folder went, if it is gone."""
        return None if path in self._paths else self._fates.get(path) or self._folder_fate(path)

    def _judge(self, mention: Mention) -> Stale | None:
        path = mention.path
        # A bare `index.ts` may well mean another file of that name.
        if path in self._fates and ("/" in path or path not in self._endings):
            return Stale(mention, self._fates[path])
        if path in self._old_folders and "/" in mention.written.removeprefix("./"):
            return Stale(mention, self._folder_fate(path))
        if path in self._endings or " " in path or not _EXTENSION.search(path):
            return None
        if once := self._old_endings.get(path):
            return Stale(mention, self._fates[once[0]] if len(once) == 1 else None)
        # Git has never seen it, so only a known first folder shows that it is a path of this repository.
        is_ours = "/" in path and path.partition("/")[0] in self._paths and not is_placeholder(path)
        return Stale(mention, None) if is_ours else None

    def _folder_fate(self, folder: str) -> str | None:
        """Where most of its surviving files went, keeping their places within it."""
        moves = [
            (old[len(folder) :], new) for old, new in self._fates.items() if folder in _folders(old) and new
        ]
        homes = Counter(new.removesuffix(rest) for rest, new in moves if new.endswith(rest))
        return next((home for home, count in homes.most_common(1) if 2 * count > len(moves)), None)

    @cached_property
    def _endings(self) -> set[str]:
        return {ending for path in self._paths for ending in _endings(path)}

    @cached_property
    def _old_endings(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for old in self._fates:
            for ending in _endings(old):
                found.setdefault(ending, []).append(old)
        return found


def _folders(path: str) -> list[str]:
    return [path[: slash.start()] for slash in re.finditer("/", path)]


def _endings(path: str) -> list[str]:
    return [path[slash.end() :] for slash in re.finditer("/", path)]
