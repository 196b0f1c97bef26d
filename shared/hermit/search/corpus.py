"""Several indexes read as one, so that rarity and scores mean the same in all of them."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hermit.search.index import Index
from hermit.search.postings import counts_of, slots_of, term_bounds
from hermit.search.vectors import Floats, Slots

Keep = Callable[[str], bool]
Scores = NDArray[np.float64]

# A long text holds many common words. They say the least and cost the most, so they are the ones left unread.
_POSTINGS_BUDGET = 20_000


class Matches(NamedTuple):
    """Parallel arrays, with an entry for each term in each memory that holds it."""

    positions: Slots
    """Which term, by its position among those asked for."""
    slots: Slots
    repeats: Slots


class Corpus:
    """Numbers the slots of its indexes consecutively. Valid until one of them changes."""

    def __init__(self, indexes: Sequence[Index]) -> None:
        self.indexes = [index for index in indexes if index.ids]
        *self._starts, self.slot_count = accumulate((len(index.ids) for index in self.indexes), initial=0)
        self.lengths = np.frombuffer(b"".join([index.lengths for index in self.indexes]), np.float32)
        self.size = int(np.count_nonzero(self.lengths))
        self._tables = [index.vectors for index in self.indexes]
        for table in self._tables:
            table.settle()
        self.legibility = np.frombuffer(
            b"".join([table.legibility.data for table in self._tables]), np.float32
        )
        self._scales = np.frombuffer(b"".join([table.scales.data for table in self._tables]), np.float32)
        runs = [index.postings.runs() for index in self.indexes]
        self._runs = list(chain.from_iterable(runs))
        self._run_starts = np.array(self._starts, np.int64).repeat([len(own) for own in runs])

    def id(self, slot: int) -> str:
        index, local = self._locate(slot)
        return index.ids[local]

    def text(self, slot: int) -> str:
        index, local = self._locate(slot)
        return index.texts[local]

    def typicality(self, slots: Slots) -> Scores:
        """How much closer than average each of these memories is to all the others."""
        count = max(np.count_nonzero(self.legibility), 1)
        centre = np.array([table.total for table in self._tables]).sum(axis=0) / count
        rows = np.array([index.vectors.rows[local] for index, local in map(self._locate, slots.tolist())])
        typicality: Scores = np.vecdot(rows, centre) * self._scales[slots] - centre.dot(centre)
        return typicality

    def cosines(self, direction: Floats) -> Floats:
        products = [block for table in self._tables for block in table.products(direction)]
        cosines: Floats = np.concatenate(products) * self._scales
        return cosines

    def matches(self, terms: list[int]) -> tuple[Matches, NDArray[np.bool_]]:
        """Where these terms occur, and which of them were too common to read."""
        bounds = term_bounds(terms)
        edges = np.array([run.searchsorted(bounds) for run in self._runs], np.int64).reshape(
            -1, len(terms), 2
        )
        sizes = edges[:, :, 1] - edges[:, :, 0]
        unread = _over_budget(sizes.sum(axis=0))
        sizes[:, unread] = 0
        runs, positions = sizes.nonzero()
        views = [run.data for run in self._runs]
        spans = zip(runs.tolist(), *edges[runs, positions].T.tolist(), strict=True)
        postings = np.frombuffer(b"".join([views[run][start:end] for run, start, end in spans]), np.int64)
        slots = slots_of(postings) + self._run_starts.repeat(sizes.sum(axis=1))
        found = Matches(positions.repeat(sizes[runs, positions]), slots, counts_of(postings))
        if self.size < self.slot_count:
            occupied = self.lengths[slots] > 0
            found = Matches(*(column[occupied] for column in found))
        return found, unread

    def kept(self, slots: Iterator[int], keep: Keep | None) -> Iterator[int]:
        return slots if keep is None else (slot for slot in slots if keep(self.id(slot)))

    def _locate(self, slot: int) -> tuple[Index, int]:
        position = bisect_right(self._starts, slot) - 1
        return self.indexes[position], slot - self._starts[position]


def _over_budget(frequencies: Slots) -> NDArray[np.bool_]:
    order = frequencies.argsort()
    spent_before = frequencies[order].cumsum() - frequencies[order]
    over = np.empty(len(order), bool)
    over[order] = spent_before > _POSTINGS_BUDGET
    return over


def best_first(scores: Scores, slots: Slots, batch: int = 64) -> Iterator[int]:
    """These slots by falling score, the later slot first on a tie. Sorts little more than is read."""
    while len(slots):
        among = scores[slots]
        leading = among >= np.partition(among, -min(batch, len(slots)))[-min(batch, len(slots))]
        yield from slots[leading][np.argsort(among[leading], kind="stable")[::-1]].tolist()
        slots, batch = slots[~leading], batch * 8
