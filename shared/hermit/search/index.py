"""One project's memories, ready to be searched and updated in place."""

from array import array
from collections.abc import Iterable, Sequence
from itertools import islice

import numpy as np

from hermit.search.postings import Postings
from hermit.search.terms import analyse_many
from hermit.search.vectors import VectorTable
from hermit.search.vocabulary import Vocabulary

_BYTES_PER_MEMORY = 200
_MIN_VACANT_TO_COMPACT = 32
_BATCH = 16_384


class Index:
    """Each memory has a slot. Removing or rewording it leaves the slot vacant until the next compaction.

    Not thread-safe, even for searching: a search first sorts in what was put since the last one.
    """

    def __init__(self) -> None:
        self.ids: list[str] = []
        self.texts: list[str] = []
        self.lengths = array("f")
        """Terms in each slot, plus one. Zero marks a vacant slot."""
        self.postings = Postings()
        self.vectors = VectorTable()
        self.vocabulary = Vocabulary()
        self._slots: dict[str, int] = {}

    @property
    def nbytes(self) -> int:
        """Roughly what the index holds, apart from the texts, which it shares with its caller."""
        parts = self.postings.nbytes + self.vectors.nbytes + self.vocabulary.nbytes
        return parts + _BYTES_PER_MEMORY * len(self.ids)

    def put(self, id: str, text: str, vector: bytes | None) -> None:
        """Add a memory, or replace the one with this id."""
        slot = self._slots.get(id)
        if slot is not None and self.texts[slot] == text:
            self.vectors.put(slot, vector)
            return
        self._append([id], [text], [vector])
        if slot is not None:
            self._vacate(slot)

    def put_many(self, memories: Iterable[tuple[str, str, bytes | None]]) -> None:
        """Like `put` for each (id, text, vector), and far quicker for those that are new."""
        remaining = iter(memories)
        while batch := list(islice(remaining, _BATCH)):
            ids, texts, vectors = zip(*batch, strict=True)
            if len(set(ids)) == len(ids) and self._slots.keys().isdisjoint(ids):
                self._append(ids, texts, vectors)
            else:
                for memory in batch:
                    self.put(*memory)

    def remove(self, id: str) -> None:
        """Take a memory out, if it is there."""
        slot = self._slots.pop(id, None)
        if slot is not None:
            self._vacate(slot)

    def _append(self, ids: Sequence[str], texts: Sequence[str], vectors: Sequence[bytes | None]) -> None:
        slots = range(len(self.ids), len(self.ids) + len(ids))
        self.vectors.put_many(slots, vectors)
        all_terms, names = analyse_many(texts)
        self.postings.add_many(slots, all_terms)
        self.vocabulary.add(names)
        self.ids += ids
        self.texts += texts
        self.lengths.fromlist([len(terms) // 8 + 1 for terms in all_terms])
        self._slots.update(zip(ids, slots, strict=True))

    def _vacate(self, slot: int) -> None:
        self.texts[slot] = ""
        self.lengths[slot] = 0
        self.vectors.put(slot, None)
        if len(self.ids) - len(self._slots) > max(_MIN_VACANT_TO_COMPACT, len(self._slots) // 4):
            self._compact()

    def _compact(self) -> None:
        occupied = np.flatnonzero(self.lengths)
        self.postings.retain(occupied, len(self.ids))
        self.vectors.retain(occupied)
        slots = occupied.tolist()
        self.ids = [self.ids[slot] for slot in slots]
        self.texts = [self.texts[slot] for slot in slots]
        self.lengths = array("f", [self.lengths[slot] for slot in slots])
        self._slots = {id: slot for slot, id in enumerate(self.ids)}
