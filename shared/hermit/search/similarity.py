"""Memories that may repeat or contradict one another."""

from typing import NamedTuple

import numpy as np

from hermit.search.corpus import Keep
from hermit.search.index import Index
from hermit.search.ranking import rank


class Pair(NamedTuple):
    first: str
    second: str
    near_duplicate: bool


def similar(
    index: Index, text: str, vector: bytes | None, *, limit: int = 3, keep: Keep | None = None
) -> list[str]:
    return rank([index], text, vector, limit=limit, keep=keep)


def review_pairs(index: Index, *, limit: int = 50, keep: Keep | None = None) -> list[Pair]:
    rows, ids = index.vectors.rows()[-1000:], index.ids[-1000:]
    cosines = np.triu(rows @ rows.T, 1)
    pairs = [Pair(ids[a], ids[b], bool(cosines[a, b] > 0.9)) for a, b in np.argwhere(cosines > 0.7)[:1000]]
    return [pair for pair in pairs if not keep or (keep(pair.first) and keep(pair.second))][:limit]
