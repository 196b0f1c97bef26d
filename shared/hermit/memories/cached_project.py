"""One project's memories in an instance's memory, kept in the orders that calls need.

Every order is updated in place, so that no call's time grows with the size of the project.
"""

import sys
import threading
from bisect import bisect_left, bisect_right, insort
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from hermit.memories.formatting import fingerprint
from hermit.memories.memory import KINDS, Memory

if TYPE_CHECKING:
    from hermit.search.index import Index

Position = tuple[int, str]

_PINNED, _SCOPED, _HANDOFF = _OWN_GROUPS = "pinned", "scoped", "handoff"
_BYTES_PER_PROJECT = 5000
_BYTES_PER_MEMORY = 1400


class CachedProject:
    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.revision = 0
        self.memories: dict[str, Memory] = {}
        self.without_vector: set[str] = set()
        self.waiting: set[str] = set()
        """Those that wait for approval, or have a change that does."""
        self._by_text: dict[bytes, str] = {}
        self._by_creation: list[Position] = []
        self._by_update: dict[str, list[Position]] = {group: [] for group in (*KINDS, *_OWN_GROUPS)}
        self._by_expiry: list[Position] = []
        self._index: Index | None = None
        self._bytes = _BYTES_PER_PROJECT

    @property
    def nbytes(self) -> int:
        return self._bytes + (self._index.nbytes if self._index is not None else 0)

    @property
    def index(self) -> "Index":
        """Built by the first search, so that other calls never import numpy."""
        if self._index is None:
            from hermit.search.index import Index

            index = Index()
            for memory in self.memories.values():
                index.put(memory.id, memory.text, memory.vector)
            self._index = index
        return self._index

    def apply(self, revision: int, stored: Iterable[Memory] = (), removed: Iterable[str] = ()) -> None:
        for memory_id in removed:
            if self._take(memory_id) and self._index is not None:
                self._index.remove(memory_id)
        # Oldest first, so that filling an empty project only ever appends.
        for memory in sorted(stored, key=lambda memory: memory.created_at):
            if memory != self.memories.get(memory.id):
                self._put(memory)
        self.revision = revision

    def with_text(self, text: str) -> Memory | None:
        return self.memories.get(self._by_text.get(fingerprint(text), ""))

    def newest_first(self, before: Position | None = None) -> Iterator[Memory]:
        end = bisect_left(self._by_creation, before) if before else len(self._by_creation)
        return (self.memories[self._by_creation[place][1]] for place in reversed(range(end)))

    def oldest_first(self, after: Position | None = None) -> Iterator[Memory]:
        start = bisect_right(self._by_creation, after) if after else 0
        return (self.memories[self._by_creation[place][1]] for place in range(start, len(self._by_creation)))

    def latest_of_kind(self, kind: str, now: int) -> Iterator[Memory]:
        """Those in force and not pinned, scoped or a handoff, the most recently written first."""
        memories = (self.memories[memory_id] for _, memory_id in reversed(self._by_update[kind]))
        return (memory for memory in memories if not memory.has_expired(now))

    def latest_pinned(self, now: int) -> Iterator[Memory]:
        return self.latest_of_kind(_PINNED, now)

    def latest_scoped(self, now: int) -> Iterator[Memory]:
        return self.latest_of_kind(_SCOPED, now)

    def latest_handoffs(self, now: int) -> Iterator[Memory]:
        return self.latest_of_kind(_HANDOFF, now)

    def expired(self, now: int) -> list[Memory]:
        return [self.memories[memory_id] for _, memory_id in self._by_expiry[: self._count_expired(now)]]

    def count_in_force(self, now: int) -> int:
        return len(self.memories) - self._count_expired(now)

    def _count_expired(self, now: int) -> int:
        return bisect_left(self._by_expiry, (now + 1, ""))

    def _put(self, memory: Memory) -> None:
        old = self._take(memory.id)
        self.memories[memory.id] = memory
        self._by_text[fingerprint(memory.text)] = memory.id
        for order, position in self._positions(memory):
            insort(order, position)
        if memory.vector is None:
            self.without_vector.add(memory.id)
        if memory.proposer or memory.proposal:
            self.waiting.add(memory.id)
        self._bytes += _size(memory)
        if self._index is not None and (
            old is None or (old.text, old.vector) != (memory.text, memory.vector)
        ):
            self._index.put(memory.id, memory.text, memory.vector)

    def _take(self, memory_id: str) -> Memory | None:
        memory = self.memories.pop(memory_id, None)
        if memory is not None:
            # While catching up, the text may already have passed to another memory.
            if self._by_text.get(key := fingerprint(memory.text)) == memory_id:
                del self._by_text[key]
            for order, position in self._positions(memory):
                del order[bisect_left(order, position)]
            self.without_vector.discard(memory_id)
            self.waiting.discard(memory_id)
            self._bytes -= _size(memory)
        return memory

    def _positions(self, memory: Memory) -> Iterator[tuple[list[Position], Position]]:
        yield self._by_creation, (memory.created_at, memory.id)
        yield self._by_update[_group(memory)], (memory.updated_at, memory.id)
        if memory.expires_at is not None:
            yield self._by_expiry, (memory.expires_at, memory.id)


def _size(memory: Memory) -> int:
    return _BYTES_PER_MEMORY + sys.getsizeof(memory.text)


def _group(memory: Memory) -> str:
    if memory.handoff:
        return _HANDOFF
    return _SCOPED if memory.paths else _PINNED if memory.pinned else memory.kind
