"""Several indexes read as one, so that rarity and scores mean the same in all of them."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hermit.search.index import Index
from hermit.search.postings import counts_of, slots_of, term_bounds, terms_of
from hermit.search.vectors import Floats, Slots, legibility_shares

Keep = Callable[[str], bool]
Scores = NDArray[np.float64]


class Matches(NamedTuple):
    """Parallel arrays, with an entry for each term in each memory that holds it."""

    terms: Slots
    """Positions in the list of terms that was asked for."""
    slots: Slots
    counts: Slots


class Corpus:
    """Numbers the slots of its indexes consecutively. Valid until one of them changes."""

    def __init__(self, indexes: Sequence[Index]) -> None:
        self.indexes = [index for index in indexes if index.ids]
        *self._starts, self.slot_count = accumulate((len(index.ids) for index in self.indexes), initial=0)
        self.lengths = np.frombuffer(b"".join([index.lengths for index in self.indexes]), np.float32)
        self.size = int(np.count_nonzero(self.lengths))
        self.legibility = legibility_shares(b"".join([index.vectors.legibility for index in self.indexes]))

    def id(self, slot: int) -> str:
        index, local = self._locate(slot)
        return index.ids[local]

    def text(self, slot: int) -> str:
        index, local = self._locate(slot)
        return index.texts[local]

    def directions(self, slots: Slots) -> Floats:
        return np.array([index.vectors.rows()[local] for index, local in map(self._locate, slots.tolist())])

    def cosines(self, direction: Floats) -> Floats:
        return np.concatenate([block for index in self.indexes for block in index.vectors.cosines(direction)])

    def matches(self, terms: list[int]) -> Matches:
        """Where these distinct terms occur."""
        bounds = term_bounds(terms)
        found = [b"".join(index.postings.find(bounds)) for index in self.indexes]
        postings = np.frombuffer(b"".join(found), np.int64)
        slots = slots_of(postings) + np.repeat(self._starts, [len(part) // 8 for part in found])
        if self.size < self.slot_count:
            occupied = self.lengths[slots] > 0
            postings, slots = postings[occupied], slots[occupied]
        order = np.argsort(terms)
        positions = order[np.array(terms, np.int64)[order].searchsorted(terms_of(postings))]
        return Matches(positions, slots, counts_of(postings))

    def kept(self, slots: Iterator[int], keep: Keep | None) -> Iterator[int]:
        return slots if keep is None else (slot for slot in slots if keep(self.id(slot)))

    def _locate(self, slot: int) -> tuple[Index, int]:
        position = bisect_right(self._starts, slot) - 1
        return self.indexes[position], slot - self._starts[position]


def best_first(scores: Scores, slots: Slots, batch: int = 64) -> Iterator[int]:
    """These slots by falling score, the later slot first on a tie. Sorts little more than is read."""
    while len(slots):
        among = scores[slots]
        leading = among >= np.partition(among, -min(batch, len(slots)))[-min(batch, len(slots))]
        yield from slots[leading][np.argsort(among[leading], kind="stable")[::-1]].tolist()
        slots, batch = slots[~leading], batch * 8
