"""Which memories hold which terms: sorted runs of integers, each packing a term, a slot and a count.

A posting costs eight bytes however large the vocabulary grows. It keeps the low 40 bits of its term, enough
to tell millions of words apart. New postings wait until the next look-up, then become a small run that is
merged with runs of its own size, so a write never re-sorts the whole index.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from hermit.search.vectors import Slots

_COUNT_BITS = 4
_SLOT_BITS = 20
_TERM_SHIFT = _SLOT_BITS + _COUNT_BITS
_MAX_COUNT = (1 << _COUNT_BITS) - 1
_MAX_WAITING_BYTES = 1 << 20
_SMALL_RUN = 1 << 13
# A merge copies both runs, so their size bounds the pause and the memory that it takes.
_LARGE_RUN = 1 << 20

Packed = NDArray[np.int64]


def term_bounds(terms: list[int]) -> Packed:
    """The lowest and highest posting that each term can have, in turn."""
    lowest = np.array(terms, np.int64) << _TERM_SHIFT
    return np.stack([lowest, lowest | ((1 << _TERM_SHIFT) - 1)], axis=1).ravel()


def slots_of(postings: Packed) -> Slots:
    return (postings >> _COUNT_BITS) & ((1 << _SLOT_BITS) - 1)


def counts_of(postings: Packed) -> Packed:
    return postings & _MAX_COUNT


class Postings:
    def __init__(self) -> None:
        self._runs: list[Packed] = []
        self._waiting = bytearray()
        self._waiting_slots: list[int] = []
        self._waiting_lengths: list[int] = []

    @property
    def nbytes(self) -> int:
        return len(self._waiting) + sum(run.nbytes for run in self._runs)

    def add(self, slot: int, terms: bytes) -> None:
        self.add_many([slot], [terms])

    def add_many(self, slots: Sequence[int], all_terms: Sequence[bytes]) -> None:
        self._waiting += b"".join(all_terms)
        self._waiting_slots += slots
        self._waiting_lengths += [len(terms) // 8 for terms in all_terms]
        if len(self._waiting) > _MAX_WAITING_BYTES:
            self._sort_waiting()

    def runs(self) -> list[Packed]:
        if self._waiting:
            self._sort_waiting()
        return self._runs

    def retain(self, slots: Slots, slot_count: int) -> None:
        """Keep only these slots, given in ascending order, and number them from zero."""
        self._sort_waiting()
        renumbered = np.full(slot_count, -1)
        renumbered[slots] = np.arange(len(slots))
        for position, run in enumerate(self._runs):
            old = slots_of(run)
            new = renumbered[old]
            self._runs[position] = (run + ((new - old) << _COUNT_BITS))[new >= 0]

    def _sort_waiting(self) -> None:
        slots = np.repeat(np.array(self._waiting_slots, np.int64), self._waiting_lengths)
        terms = np.frombuffer(self._waiting, np.int64)
        run, counts = np.unique(terms << _TERM_SHIFT | slots << _COUNT_BITS, return_counts=True)
        run |= np.minimum(counts, _MAX_COUNT)
        while self._runs and len(self._runs[-1]) < min(max(4 * len(run), _SMALL_RUN), _LARGE_RUN):
            run = np.concatenate([self._runs.pop(), run])
            run.sort(kind="stable")
        self._runs.append(run)
        self._waiting, self._waiting_slots, self._waiting_lengths = bytearray(), [], []
