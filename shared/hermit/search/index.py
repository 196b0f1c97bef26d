"""One project's memories, ready to be searched and updated in place."""

from array import array
from itertools import chain

import numpy as np

from hermit.search.postings import Postings
from hermit.search.terms import analyse
from hermit.search.vectors import VectorTable
from hermit.search.vocabulary import Vocabulary

_BYTES_PER_MEMORY = 200
_MIN_VACANT_TO_COMPACT = 32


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
        slot = len(self.ids)
        self.vectors.put(slot, vector)
        chunks = analyse(text)
        terms = b"".join([chunk.terms for chunk in chunks])
        self.postings.add(slot, terms)
        self.vocabulary.add(chain.from_iterable([chunk.names for chunk in chunks]))
        self.ids.append(id)
        self.texts.append(text)
        self.lengths.append(len(terms) // 8 + 1)
        self.remove(id)
        self._slots[id] = len(self.ids) - 1

    def remove(self, id: str) -> None:
        """Take a memory out, if it is there."""
        slot = self._slots.pop(id, None)
        if slot is None:
            return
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
