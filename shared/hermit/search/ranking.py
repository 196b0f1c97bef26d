"""The memories that answer a query, best first.

A score is the cosine, plus a little for BM25 as a share of the best, more for identifiers that are there
whole, and a little for the query as it was typed. Projects that are searched together are scored as one.
"""

import math
import re
from collections.abc import Sequence
from itertools import chain, islice, takewhile
from typing import NamedTuple

import numpy as np

from hermit.search.closeness import Closeness, closeness
from hermit.search.corpus import Corpus, Keep, Scores, best_first
from hermit.search.index import Index
from hermit.search.keywords import Keywords, match_keywords
from hermit.search.query import query_terms
from hermit.search.terms import fold, is_unspaced
from hermit.search.vectors import Slots, unpack

# Scores are on the scale of a cosine.
_BM25_WEIGHT = 0.2
_IDENTIFIER_WEIGHT = 1.0
_VERBATIM_BONUS = 0.2
_TYPICALITY_PENALTY = 0.5
_LENGTH_BONUS = 0.03
_TAIL_SHARE = 0.45
_SHORTLIST = 30
_OTHER_LANGUAGE = 0.25
_UNSPACED_COVERAGE = 0.08

# Beside a memory that clears a bar, others need only this share of it.
_COMPANY = 0.65


class _Bar(NamedTuple):
    """A score says which memory answers best. A bar says whether it answers at all."""

    coverage_weight: float
    for_one: float
    per_tenfold: float
    """Among more memories, the luckiest is luckier."""
    at_most: float
    by_words: float
    """Its height where the model is not trusted."""

    def cleared(self, corpus: Corpus, keywords: Keywords, near: Closeness) -> Scores:
        """Each memory's evidence, as a share of what it takes."""
        evidence = near.estimates + self.coverage_weight * keywords.coverage + keywords.identifiers**2
        by_model = min(self.for_one + self.per_tenfold * math.log10(corpus.size), self.at_most) + near.noise
        return evidence / (self.by_words + near.trust * (by_model - self.by_words))


_RELATED = _Bar(coverage_weight=0.3, for_one=0.16, per_tenfold=0.04, at_most=0.29, by_words=0.43)
_STRONG = _Bar(coverage_weight=0.6, for_one=0.43, per_tenfold=0.08, at_most=0.65, by_words=0.85)

_WORD_CHARACTER = re.compile(r"[a-z0-9_+#]")


class Match(NamedTuple):
    id: str
    strong: bool
    score: float
    """On the scale of a cosine, and higher for an identifier or an exact phrase."""


def rank(
    indexes: Sequence[Index], query: str, vector: bytes | None, *, limit: int, keep: Keep | None = None
) -> list[str]:
    return [match.id for match in matches(indexes, query, vector, limit=limit, keep=keep)]


def matches(
    indexes: Sequence[Index], query: str, vector: bytes | None, *, limit: int, keep: Keep | None = None
) -> list[Match]:
    """The memories related to the query, which may be none. With no vector, words alone decide.

    The order does not depend on `limit`. `keep` is asked about related memories only, best first, until
    there are enough.
    """
    corpus, terms = Corpus(indexes), query_terms(query)
    if not corpus.size or not terms or limit < 1:
        return []
    # A tool's name alone looks that tool up. In a question, another that does its job may be the answer.
    keywords = match_keywords(corpus, terms, with_peers=len(terms) > 1)
    meaning = unpack(vector)
    near = closeness(corpus, meaning, keywords.coverage)
    bm25 = keywords.bm25 / (keywords.bm25.max() or 1)
    scores = near.estimates + _BM25_WEIGHT * bm25 + _IDENTIFIER_WEIGHT * keywords.identifiers**2
    related = _RELATED.cleared(corpus, keywords, near)
    related[(keywords.coverage > 0.4) | (keywords.identifiers > 1 / 5)] = 1
    if is_unspaced(query):
        # Many of its pairs of characters straddle two words, so even the answer has few of them.
        related[keywords.coverage > _UNSPACED_COVERAGE] = 1
    if meaning:
        # A question in another language can share only its technical terms with a memory in English.
        related[(keywords.coverage > 0) & (corpus.legibility > meaning.legibility + _OTHER_LANGUAGE)] = 1

    candidates = corpus.kept(best_first(scores, np.flatnonzero(related >= _COMPANY)), keep)
    shortlist = np.fromiter(islice(candidates, _SHORTLIST), np.int64)
    if not (related[shortlist] >= 1).any():
        return []
    scores[shortlist] += _verbatim_bonus(corpus, shortlist, query, keywords)
    reach = _TAIL_SHARE * scores[shortlist].max()
    leaders = shortlist[np.argsort(-_refined(corpus, shortlist, scores, near), kind="stable")]
    leaders = leaders[scores[leaders] >= reach]

    strength = np.maximum(_STRONG.cleared(corpus, keywords, near), keywords.coverage > 0.99)
    # A single letter answers nothing, however close the model finds it.
    strength[[slot for slot in leaders.tolist() if len(corpus.text(slot).encode()) < 2]] = 0
    needed = _COMPANY if (strength[leaders] >= 1).any() else 1
    found = chain(leaders.tolist(), takewhile(lambda slot: scores[slot] >= reach, candidates))
    return [
        Match(corpus.id(slot), bool(strength[slot] >= needed), float(scores[slot]))
        for slot in islice(found, limit)
    ]


def _refined(corpus: Corpus, slots: Slots, scores: Scores, near: Closeness) -> Scores:
    """Without two habits of the model.

    A memory that resembles the whole project is near every query, and a long one is near none.
    """
    bias = _TYPICALITY_PENALTY * corpus.typicality(slots) - _LENGTH_BONUS * np.log(corpus.lengths[slots])
    refined: Scores = scores[slots] - near.trust[slots] * bias
    return refined


def _verbatim_bonus(corpus: Corpus, slots: Slots, query: str, keywords: Keywords) -> Scores:
    """For memories that hold the query as it was typed: a pasted message, `.env`, one spelling of a name."""
    phrase = _plain(query).strip("\"'`? ")
    bonus = np.zeros(len(slots))
    for position in np.flatnonzero(keywords.coverage[slots] > 0.99).tolist():
        if _holds_phrase(_plain(corpus.text(slots[position])), phrase):
            bonus[position] = _VERBATIM_BONUS
    return bonus


def _plain(text: str) -> str:
    return " ".join(fold(text).casefold().split())


def _holds_phrase(text: str, phrase: str) -> bool:
    start = text.find(phrase)
    while start >= 0:
        end = start + len(phrase)
        if not _WORD_CHARACTER.search(text[max(start - 1, 0) : start] + text[end : end + 1]):
            return True
        start = text.find(phrase, start + 1)
    return False
