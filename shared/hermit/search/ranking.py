"""The memories that answer a query, best first. docs/search.md gives the reasoning."""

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
from hermit.search.terms import fold
from hermit.search.vectors import Slots, unpack

# Scores are on the scale of a cosine.
_BM25_WEIGHT = 0.2
_IDENTIFIER_WEIGHT = 1.0
_VERBATIM_BONUS = 0.2
_TYPICALITY_PENALTY = 0.6
_TAIL_SHARE = 0.5
_SHORTLIST = 20

# The nothing-found rule.
_CHANCE_COSINE = 0.18
_CHANCE_PER_TENFOLD = 0.04
_MAX_CHANCE_COSINE = 0.28
_FLOOR_BY_WORDS = 0.4
_COVERAGE_EVIDENCE = 0.4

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
    keywords = match_keywords(corpus, terms)
    near = closeness(corpus, unpack(vector), keywords.coverage)
    scores = near.estimates + _BM25_WEIGHT * keywords.bm25 + _IDENTIFIER_WEIGHT * keywords.identifiers**2

    candidates = corpus.kept(best_first(scores, _related(corpus, keywords, near)), keep)
    shortlist = np.fromiter(islice(candidates, _SHORTLIST), np.int64)
    if not len(shortlist):
        return []
    scores[shortlist] += _verbatim_bonus(corpus, shortlist, query, keywords)
    reach = _TAIL_SHARE * scores[shortlist].max()
    # A memory that resembles the whole project is near every query, so its nearness says less.
    specific = scores[shortlist] - _TYPICALITY_PENALTY * near.trust[shortlist] * corpus.typicality(shortlist)
    leaders = [
        slot for slot in shortlist[np.argsort(-specific, kind="stable")].tolist() if scores[slot] >= reach
    ]
    found = chain(leaders, takewhile(lambda slot: scores[slot] >= reach, candidates))
    return [
        Match(corpus.id(slot), bool(scores[slot] >= 0.55), float(scores[slot]))
        for slot in islice(found, limit)
    ]


def _related(corpus: Corpus, keywords: Keywords, near: Closeness) -> Slots:
    """The slots with more evidence than chance would give. The more memories, the luckier the luckiest."""
    chance = min(_CHANCE_COSINE + _CHANCE_PER_TENFOLD * math.log10(corpus.size), _MAX_CHANCE_COSINE)
    floor = _FLOOR_BY_WORDS + near.trust * (chance + near.noise - _FLOOR_BY_WORDS)
    evidence = near.estimates + _COVERAGE_EVIDENCE * keywords.coverage**2
    plainly_there = (keywords.coverage > 2 / 3) | (keywords.identifiers > 1 / 5)
    return np.flatnonzero((evidence >= floor) | plainly_there)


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
