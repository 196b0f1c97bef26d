"""Memories as they are handed over, and setting them out as text. Hooks import this, so it stays light."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple


class Shown(NamedTuple):
    id: str
    line: str
    why: str
    mentions: Sequence[str]
    under: Sequence[str]
    """The headings above it, outermost first."""
    version: int


def with_headings(memories: Iterable[Shown]) -> Iterator[str | Shown]:
    """Each heading comes once, before the first memory under it."""
    above: tuple[str, ...] = ()
    for memory in memories:
        yield from (
            heading for end, heading in enumerate(memory.under, 1) if tuple(memory.under[:end]) != above[:end]
        )
        yield memory
        # A rule is itself the heading of those nested in it.
        above = (*memory.under, memory.line)


def set_out(memories: Iterable[Shown]) -> list[str]:
    return [part if isinstance(part, str) else part.line for part in with_headings(memories)]
