"""The orders and maps that delivery needs of one project, updated in place as its memories change.

They hold ids, and say nothing of who may see them or until when: callers read each through a view.
"""

import re
from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from itertools import islice, zip_longest

from hermit.delivery.candidate import Candidate, globs_of, is_imported
from hermit.delivery.standing import MOST_PROMISE, promise
from hermit.memories.cache.project import Position
from hermit.memories.memory import Memory
from hermit.wording.sentences import split_labels

_WILD = re.compile(r"[][*?{}]")
_SLASH_IN_BRACES = re.compile(r"\{[^{}]*/")
_ANYWHERE = ""
_PER_NAME = 500
_MAX_CANDIDATES = 3000
_BYTES_PER_CANDIDATE = 4000
_BYTES_PER_ENTRY = 80


class _Orders:
    """Lists of memories, oldest first, by key."""

    def __init__(self) -> None:
        self._orders: defaultdict[Hashable, list[Position]] = defaultdict(list)
        self._entries = 0

    @property
    def nbytes(self) -> int:
        return _BYTES_PER_ENTRY * self._entries

    def add(self, memory: Memory) -> None:
        for key, moment in self._places(memory):
            insort(self._orders[key], (moment, memory.id))
            self._entries += 1

    def discard(self, memory: Memory) -> None:
        for key, moment in self._places(memory):
            order = self._orders[key]
            del order[bisect_left(order, (moment, memory.id))]
            self._entries -= 1
            if not order:
                del self._orders[key]

    def _latest(self, key: Hashable) -> Iterator[str]:
        return (memory_id for _, memory_id in reversed(self._orders.get(key, ())))

    def _places(self, memory: Memory) -> Iterable[tuple[Hashable, int]]:
        raise NotImplementedError


class RuleIndex(_Orders):
    def __init__(self) -> None:
        super().__init__()
        self._candidates: dict[str, Candidate] = {}

    @property
    def nbytes(self) -> int:
        return super().nbytes + _BYTES_PER_CANDIDATE * len(self._candidates)

    def discard(self, memory: Memory) -> None:
        super().discard(memory)
        self._candidates.pop(memory.id, None)

    def candidate(self, memory: Memory) -> Candidate:
        if (candidate := self._candidates.get(memory.id)) is None or candidate.memory is not memory:
            if len(self._candidates) >= _MAX_CANDIDATES:
                self._candidates.clear()
            candidate = self._candidates[memory.id] = Candidate(memory)
        return candidate

    def likeliest_rules(self, imported: bool, per_level: int | None = None) -> Iterator[str]:
        """Imported and saved apart, so that no number of either can push the other out of reach."""
        levels = (self._orders.get((imported, level), ()) for level in range(MOST_PROMISE, -1, -1))
        return (memory_id for oldest in levels for _, memory_id in islice(oldest, per_level))

    def latest_loose(self, kind: str) -> Iterator[str]:
        """Those under no imported heading."""
        return self._latest(("loose", kind))

    def from_source(self, source: str) -> Iterator[str]:
        return self._latest(("source", source))

    def _places(self, memory: Memory) -> Iterator[tuple[Hashable, int]]:
        if memory.source:
            yield ("source", memory.source), memory.created_at
        if not (memory.handoff or memory.paths or memory.pinned or memory.retired or memory.on_demand):
            imported = is_imported(memory)
            yield (imported, promise(memory.text)), memory.created_at
            if not imported or not split_labels(memory.text, 1)[0]:
                yield ("loose", memory.kind), memory.updated_at


class PathIndex(_Orders):
    """Scoped memories and notes on files, by a name that every path under their glob has."""

    def near(self, paths: Iterable[str]) -> set[str]:
        """Those whose globs may match one of these paths."""
        return self.under(name for path in paths for name in (_ANYWHERE, *path.split("/")))

    def under(self, names: Iterable[str]) -> set[str]:
        """The latest under each name, taken in turns, so that a crowded folder hides no other."""
        known = (name for name in dict.fromkeys(names) if name in self._orders)
        found: set[str] = set()
        for turn in islice(zip_longest(*map(self._latest, islice(known, _MAX_CANDIDATES))), _PER_NAME):
            found.update(islice(filter(None, turn), _MAX_CANDIDATES - len(found)))
            if len(found) == _MAX_CANDIDATES:
                break
        return found

    def _places(self, memory: Memory) -> Iterable[tuple[Hashable, int]]:
        globs = globs_of(memory) + (globs_of(memory.proposal) if memory.proposal else ())
        return {(_plain_name(glob), memory.updated_at) for glob in globs}


def _plain_name(glob: str) -> str:
    names = () if _SLASH_IN_BRACES.search(glob) else reversed(glob.split("/"))
    return next((name for name in names if name and not _WILD.search(name)), _ANYWHERE)
