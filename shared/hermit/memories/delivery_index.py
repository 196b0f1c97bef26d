"""The orders and maps that delivery needs of one project, updated in place as its memories change."""

import re
from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from typing import Any

from hermit.memories.cards import Card, globs_of, is_imported, stands
from hermit.memories.memory import Memory
from hermit.memories.standing import split_labels, weigh

_WILD = re.compile(r"[][*?{}]")
_SLASH_IN_BRACES = re.compile(r"\{[^{}]*/")
_ANYWHERE = ""
_PER_NAME = 500
_MAX_CARDS = 3000
_BYTES_PER_CARD = 3000
_BYTES_PER_ENTRY = 150


class DeliveryIndex:
    """It holds ids and says nothing of who may see them, or when: callers read each through a view."""

    def __init__(self) -> None:
        self.by_source: defaultdict[str, set[str]] = defaultdict(set)
        self.file_notes: list[tuple[int, str]] = []
        """Unscoped notes that name paths, oldest first."""
        # Apart, so that no number of saves can push a file's rules out of reach, nor the reverse.
        self._rules: dict[bool, list[tuple[float, int, str]]] = {True: [], False: []}
        self._by_name: defaultdict[str, list[tuple[int, str]]] = defaultdict(list)
        self._loose: defaultdict[str, list[tuple[int, str]]] = defaultdict(list)
        self._cards: dict[str, Card] = {}
        self._entries = 0

    @property
    def nbytes(self) -> int:
        return _BYTES_PER_ENTRY * self._entries + _BYTES_PER_CARD * len(self._cards)

    def add(self, memory: Memory) -> None:
        if memory.source:
            self.by_source[memory.source].add(memory.id)
        for order, entry in self._places(memory):
            insort(order, entry)
            self._entries += 1

    def discard(self, memory: Memory) -> None:
        self._cards.pop(memory.id, None)
        if memory.source:
            self.by_source[memory.source].discard(memory.id)
        for order, entry in self._places(memory):
            del order[bisect_left(order, entry)]
            self._entries -= 1

    def card(self, memory: Memory) -> Card:
        card = self._cards.get(memory.id)
        if card is None or card.memory is not memory:
            if len(self._cards) >= _MAX_CARDS:
                self._cards.clear()
            card = self._cards[memory.id] = Card(memory)
        return card

    def likeliest_rules(self, *, imported: bool) -> Iterator[str]:
        return (memory_id for _, _, memory_id in self._rules[imported])

    def latest_loose(self, kind: str) -> Iterator[str]:
        """Those under no imported heading, newest first."""
        return (memory_id for _, memory_id in reversed(self._loose[kind]))

    def near(self, path: str) -> Iterator[str]:
        """Those whose globs may match this path, with repeats."""
        return chain.from_iterable(map(self.under, (*path.split("/"), _ANYWHERE)))

    def under(self, name: str) -> Iterator[str]:
        """The newest whose globs have this as their last plain name."""
        return (memory_id for _, memory_id in self._by_name.get(name, [])[-_PER_NAME:])

    def _places(self, memory: Memory) -> Iterator[tuple[list[Any], tuple[Any, ...]]]:
        if memory.handoff:
            return
        position = memory.updated_at, memory.id
        globs = globs_of(memory) + (globs_of(memory.proposal) if memory.proposal else ())
        for key in set(map(_key, globs)):
            yield self._by_name[key], position
        if memory.paths:
            return
        if globs:
            yield self.file_notes, position
        if memory.pinned or memory.retired:
            return
        weight, imported = weigh(memory.text).weight, is_imported(memory)
        if not imported or not split_labels(memory.text)[0]:
            yield self._loose[memory.kind], position
        if imported or stands(memory, weight):
            yield self._rules[imported], (-weight, memory.created_at, memory.id)


def _key(glob: str) -> str:
    """A name that every path under the glob has."""
    if _SLASH_IN_BRACES.search(glob):
        return _ANYWHERE
    return next((part for part in reversed(glob.split("/")) if part and not _WILD.search(part)), _ANYWHERE)
