"""The memories that answer a query, best first."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from hermit.search.corpus import Corpus, Keep, best_first
from hermit.search.index import Index
from hermit.search.query import match_keywords, query_terms
from hermit.search.vectors import unpack


def rank(
    indexes: Sequence[Index], query: str, vector: bytes | None, *, limit: int, keep: Keep | None = None
) -> list[str]:
    corpus, terms, meaning = Corpus(indexes), query_terms(query), unpack(vector)
    if not corpus.size or not terms or limit < 1:
        return []
    keywords = match_keywords(corpus, terms)
    scores = 0.2 * keywords.scores / (keywords.scores.max() or 1)
    related = keywords.coverage >= 0.3
    if meaning:
        cosines = corpus.cosines(meaning.direction)
        scores += np.where(corpus.legibility > 0, cosines, 0.6 * keywords.coverage)
        related |= cosines >= 0.6 - 0.35 * meaning.legibility
    slots = corpus.kept(best_first(scores, np.flatnonzero(related)), keep)
    return [corpus.id(slot) for slot in islice(slots, limit)]
