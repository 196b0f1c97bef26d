"""Fitting memories into a budget of tokens."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice, zip_longest

from hermit.memories.cached_project import CachedProject
from hermit.memories.formatting import context_line
from hermit.memories.memory import Memory
from hermit.memories.token_count import count_tokens

PINNED = "## Pinned"
HEADINGS = {
    "decision": "## Decisions",
    "preference": "## Preferences",
    "fact": "## Facts",
    "lesson": "## Lessons",
    "procedure": "## Procedures",
    "file": "## Files",
    "note": "## Notes",
}

# A long line that does not fit should not shut out short ones behind it, but the search must end.
_MISSES = 12
# No line has fewer tokens: its id, two brackets, a word and the line break.
_SHORTEST_LINE = 5


@dataclass(frozen=True)
class Shown:
    id: str
    line: str
    why: str
    mentions: Sequence[str]


def heading_by_kind(memory: Memory) -> str:
    return PINNED if memory.pinned else HEADINGS[memory.kind]


@dataclass
class Digest:
    room: int
    heading_of: Callable[[Memory], str] = heading_by_kind
    used: int = 0
    chosen: dict[str, Memory] = field(default_factory=dict)
    _headings: set[str] = field(default_factory=set)

    def add(self, memory: Memory) -> bool:
        if memory.id in self.chosen:
            return True
        heading = self.heading_of(memory)
        cost = count_tokens(context_line(memory)) + (
            0 if heading in self._headings else count_tokens(heading)
        )
        if self.used + cost > self.room:
            return False
        self.used += cost
        self.chosen[memory.id] = memory
        self._headings.add(heading)
        return True

    def fill(self, memories: Iterable[Memory]) -> None:
        misses = 0
        for memory in memories:
            misses += not self.add(memory)
            if misses == _MISSES:
                return

    def lines(self) -> list[str]:
        """Oldest first under each heading, so imported rules keep their order and news comes last."""
        sections: dict[str, list[str]] = {heading: [] for heading in (PINNED, *HEADINGS.values())}
        for memory in sorted(self.chosen.values(), key=lambda memory: (memory.updated_at, memory.id)):
            sections.setdefault(self.heading_of(memory), []).append(context_line(memory))
        return [line for heading, lines in sections.items() if lines for line in (heading, *lines)]


def whole(cached: CachedProject, room: int, now: int) -> Digest | None:
    """Everything in force, if it fits."""
    if cached.count_in_force(now) * _SHORTEST_LINE > room:
        return None
    digest = Digest(room)
    return (
        digest
        if all(map(digest.add, chain(cached.latest_pinned(now), newest_of_each_kind(cached, now))))
        else None
    )


def newest_of_each_kind(cached: CachedProject, now: int, at_most: int | None = None) -> Iterator[Memory]:
    """The kinds take turns, so that a flood of notes cannot crowd out the few decisions."""
    rounds = zip_longest(*(islice(cached.latest_of_kind(kind, now), at_most) for kind in HEADINGS))
    return (memory for memories in rounds for memory in memories if memory)
