"""One project's memories in an instance's memory, and what calls derive from them.

Each derived thing is built by the first call that needs it and then updated in place, so that no warm call's
time grows with the size of the project, and a cold one pays only for what it uses.
"""

import sys
import threading
from bisect import bisect_left, bisect_right, insort
from collections.abc import Iterable, Iterator, Mapping
from operator import attrgetter
from typing import TYPE_CHECKING, Protocol, TypeVar, cast

from hermit.memories.formatting import fingerprint
from hermit.memories.memory import KINDS, Memory
from hermit.memories.rows import Row

if TYPE_CHECKING:
    from hermit.search.index import Index

Position = tuple[int, str]

_PINNED, _SCOPED, _HANDOFF = _OWN_GROUPS = "pinned", "scoped", "handoff"
_BYTES_PER_PROJECT = 5000
_BYTES_PER_MEMORY = 1400


class Follower(Protocol):
    """Something derived from a project's memories, kept up to date in place."""

    def add(self, memory: Memory) -> None: ...

    def discard(self, memory: Memory) -> None: ...

    @property
    def nbytes(self) -> int: ...


F = TypeVar("F", bound=Follower)


class CachedProject:
    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.revision = 0
        self.memories: dict[str, Memory] = {}
        self.row_revisions: dict[str, int] = {}
        """The revision that each memory's row carries."""
        self.without_vector: set[str] = set()
        self.waiting: set[str] = set()
        """Those that wait for approval, or have a change that does."""
        self.unsettled: set[str] = set()
        """What an owner has to approve or reject: suggestions too, which everyone sees meanwhile."""
        self.guarded: set[str] = set()
        """Those that have guards, or a waiting change that does."""
        self.damaged: set[str] = set()
        """The ids of rows that do not open. They are in nothing else here."""
        self.doubted: set[str] = set()
        """Those that a write failed to replace, to be read again in case this copy was the reason."""
        self._followers: dict[type, Follower] = {}
        self._index: Index | None = None
        self._bytes = _BYTES_PER_PROJECT

    @property
    def nbytes(self) -> int:
        derived = sum(follower.nbytes for follower in list(self._followers.values()))
        return self._bytes + derived + (self._index.nbytes if self._index is not None else 0)

    @property
    def index(self) -> "Index":
        """Built by the first search, so that other calls never import numpy."""
        if self._index is None:
            from hermit.search.index import Index

            index = Index()
            index.put_many(map(attrgetter("id", "text", "vector"), self._by_age()))
            self._index = index
        return self._index

    def follower(self, kind: type[F]) -> F:
        """Built on first use, oldest memory first, then told of every change."""
        if kind not in self._followers:
            made = kind()
            for memory in self._by_age():
                made.add(memory)
            self._followers[kind] = made
        return cast(F, self._followers[kind])

    def apply(self, revision: int, stored: Iterable[Memory] = (), removed: Iterable[str] = ()) -> None:
        for memory_id in removed:
            self.damaged.discard(memory_id)
            self.row_revisions.pop(memory_id, None)
            if self._take(memory_id) and self._index is not None:
                self._index.remove(memory_id)
        for memory in stored:
            if memory.id not in self.memories:
                self._put(memory, None)
            elif memory != self.memories[memory.id]:
                self._put(memory, self._take(memory.id))
        self.revision = revision

    def take_in(self, revision: int, found: Mapping[str, Row | None]) -> list[str]:
        """Applies what was read, where None is a row that is gone. Returns the ids of the damaged."""
        opened, gone = [], []
        for memory_id, row in found.items():
            if row and row.memory:
                opened.append(row.memory)
                self.row_revisions[memory_id] = row.revision
            else:
                gone.append(memory_id)
        self.apply(revision, opened, gone)
        damaged = [memory_id for memory_id in gone if found[memory_id]]
        self.damaged.update(damaged)
        self.doubted.clear()
        return damaged

    def with_text(self, text: str) -> Memory | None:
        """Never a handoff: two people may hand off in the same words."""
        return self.memories.get(self.follower(_Texts).ids.get(fingerprint(text), ""))

    def newest_first(self, before: Position | None = None) -> Iterator[Memory]:
        order = self.follower(_Orders).by_creation
        end = bisect_left(order, before) if before else len(order)
        return (self.memories[order[place][1]] for place in reversed(range(end)))

    def oldest_first(self, after: Position | None = None) -> Iterator[Memory]:
        order = self.follower(_Orders).by_creation
        start = bisect_right(order, after) if after else 0
        return (self.memories[order[place][1]] for place in range(start, len(order)))

    def latest_of_kind(self, kind: str, now: int) -> Iterator[Memory]:
        """Those in force and not pinned, scoped or a handoff, the most recently written first."""
        order = self.follower(_Orders).by_update[kind]
        memories = (self.memories[memory_id] for _, memory_id in reversed(order))
        return (memory for memory in memories if not memory.has_expired(now))

    def latest_pinned(self, now: int) -> Iterator[Memory]:
        return self.latest_of_kind(_PINNED, now)

    def latest_scoped(self, now: int) -> Iterator[Memory]:
        return self.latest_of_kind(_SCOPED, now)

    def latest_handoffs(self, now: int) -> Iterator[Memory]:
        return self.latest_of_kind(_HANDOFF, now)

    def expired(self, now: int) -> list[Memory]:
        order = self.follower(_Orders).by_expiry
        return [self.memories[memory_id] for _, memory_id in order[: self._count_expired(now)]]

    def count_in_force(self, now: int) -> int:
        return len(self.memories) - self._count_expired(now)

    def _count_expired(self, now: int) -> int:
        return bisect_left(self.follower(_Orders).by_expiry, (now + 1, ""))

    def _by_age(self) -> list[Memory]:
        return sorted(self.memories.values(), key=attrgetter("created_at", "id"))

    def _put(self, memory: Memory, old: Memory | None) -> None:
        self.damaged.discard(memory.id)
        self.memories[memory.id] = memory
        for follower in self._followers.values():
            follower.add(memory)
        if memory.vector is None:
            self.without_vector.add(memory.id)
        if memory.proposer or memory.proposal:
            self.waiting.add(memory.id)
        if memory.is_unsettled:
            self.unsettled.add(memory.id)
        if memory.guards or (memory.proposal and memory.proposal.guards):
            self.guarded.add(memory.id)
        self._bytes += _size(memory)
        if self._index is not None and (
            old is None or (old.text, old.vector) != (memory.text, memory.vector)
        ):
            self._index.put(memory.id, memory.text, memory.vector)

    def _take(self, memory_id: str) -> Memory | None:
        memory = self.memories.pop(memory_id, None)
        if memory is not None:
            for follower in self._followers.values():
                follower.discard(memory)
            for ids in (self.without_vector, self.waiting, self.unsettled, self.guarded):
                ids.discard(memory_id)
            self._bytes -= _size(memory)
        return memory


class _Texts:
    def __init__(self) -> None:
        self.ids: dict[bytes, str] = {}

    @property
    def nbytes(self) -> int:
        return 100 * len(self.ids)

    def add(self, memory: Memory) -> None:
        if not memory.handoff:
            self.ids[fingerprint(memory.text)] = memory.id

    def discard(self, memory: Memory) -> None:
        # While catching up, the text may already have passed to another memory.
        if self.ids.get(key := fingerprint(memory.text)) == memory.id:
            del self.ids[key]


class _Orders:
    def __init__(self) -> None:
        self.by_creation: list[Position] = []
        self.by_update: dict[str, list[Position]] = {group: [] for group in (*KINDS, *_OWN_GROUPS)}
        self.by_expiry: list[Position] = []

    @property
    def nbytes(self) -> int:
        return 130 * len(self.by_creation)

    def add(self, memory: Memory) -> None:
        for order, position in self._positions(memory):
            insort(order, position)

    def discard(self, memory: Memory) -> None:
        for order, position in self._positions(memory):
            del order[bisect_left(order, position)]

    def _positions(self, memory: Memory) -> Iterator[tuple[list[Position], Position]]:
        yield self.by_creation, (memory.created_at, memory.id)
        yield self.by_update[_group(memory)], (memory.updated_at, memory.id)
        if memory.expires_at is not None:
            yield self.by_expiry, (memory.expires_at, memory.id)


def _size(memory: Memory) -> int:
    return _BYTES_PER_MEMORY + sum(map(sys.getsizeof, (memory.text, *memory.guards)))


def _group(memory: Memory) -> str:
    if memory.handoff:
        return _HANDOFF
    return _SCOPED if memory.paths else _PINNED if memory.pinned else memory.kind
