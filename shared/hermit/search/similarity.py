"""Memories that may repeat or contradict one another. Only a reader can tell which."""

import math
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from hermit.search.closeness import TRUSTED_LEGIBILITY, closeness
from hermit.search.corpus import Corpus, Keep, Scores, best_first
from hermit.search.index import Index
from hermit.search.keywords import match_keywords
from hermit.search.query import Term, is_filler, leading_tokens, query_terms
from hermit.search.terms import term_of
from hermit.search.vectors import Floats, Meaning, Slots, VectorTable, unpack

# A correction often shares only its subject with the old fact, so a rare word in common lowers the bar.
_CLOSE = 0.5
_CLOSE_WITH_RARE_WORD = 0.3
_COVERAGE_WEIGHT = 0.3
_TAIL_SHARE = 0.6

# Nobody asked about these pairs, so the tidy-up list wants more evidence than a save does.
_REVIEW_MARGIN = 0.1
_MAX_COMPARED = 10_000
_MAX_EXAMINED = 500
_MAX_EXAMINED_BY_WORDS = 200
_BLOCK_ROWS = 256

# Two corrections share these words without sharing a subject.
_CHANGE_WORDS = "always change instead longer move never new now old replace switch use"
_CHANGE_TERMS = frozenset(map(term_of, _CHANGE_WORDS.split()))
# These make the same words say something else.
_PIVOT_WORDS = "after always before cannot didn doesn don from instead isn never no not over than without won"
_PIVOTS = frozenset(_PIVOT_WORDS.split())


class Pair(NamedTuple):
    first: str
    """The one that was put earlier."""
    second: str
    near_duplicate: bool


class _Candidate(NamedTuple):
    closeness: float
    earlier: int
    later: int


def similar(
    index: Index, text: str, vector: bytes | None, *, limit: int = 3, keep: Keep | None = None
) -> list[str]:
    """Ids of the memories that a text may repeat or contradict, likeliest first.

    If the text is in the index already, leave its own id out with `keep`.
    """
    corpus, terms = Corpus([index]), _subject_terms(text)
    if not corpus.size or not terms or limit < 1:
        return []
    scores, suspects = _suspects(corpus, terms, unpack(vector))
    slots = list(islice(corpus.kept(best_first(scores, suspects), keep), limit))
    return [corpus.id(slot) for slot in slots if scores[slot] >= _TAIL_SHARE * scores[slots[0]]]


def review_pairs(index: Index, *, limit: int = 50, keep: Keep | None = None) -> list[Pair]:
    """Each memory with its closest earlier one, where they look like copies or rivals. Closest first."""
    corpus = Corpus([index])
    slots = np.fromiter(corpus.kept(iter(np.flatnonzero(corpus.lengths).tolist()), keep), np.int64)
    if len(slots) < 2 or limit < 1:
        return []
    legible = corpus.legibility[slots] >= TRUSTED_LEGIBILITY
    candidates = [
        *islice(_pairs_by_meaning(corpus, index.vectors, slots[legible][-_MAX_COMPARED:]), limit),
        *_pairs_by_words(corpus, slots[~legible][-_MAX_EXAMINED_BY_WORDS:], slots),
    ]
    pairs = dict.fromkeys((pair.earlier, pair.later) for pair in sorted(candidates, reverse=True))
    return [
        Pair(corpus.id(earlier), corpus.id(later), _say_the_same(corpus.text(earlier), corpus.text(later)))
        for earlier, later in islice(pairs, limit)
    ]


def _subject_terms(text: str) -> dict[int, Term]:
    """What a text is about. Its numbers are left out: they are what a correction changes."""
    terms = query_terms(text)
    subject = {
        key: Term(term.word, 1, term.essential)
        for key, term in terms.items()
        if term.weight == 1 and key not in _CHANGE_TERMS and not term.word.isdigit()
    }
    return subject or terms


def _suspects(
    corpus: Corpus, terms: dict[int, Term], meaning: Meaning | None, margin: float = 0
) -> tuple[Scores, Slots]:
    coverage = match_keywords(corpus, terms, respell=False).coverage
    near = closeness(corpus, meaning, coverage)
    scores = near.estimates + _COVERAGE_WEIGHT * coverage
    bar = np.full(corpus.slot_count, _CLOSE)
    bar[_sharing_rare_word(corpus, terms)] = _CLOSE_WITH_RARE_WORD
    return scores, np.flatnonzero(scores >= bar + margin + _luck(corpus) + near.trust * near.noise / 2)


def _luck(corpus: Corpus) -> float:
    """Among more memories, some come closer by chance."""
    return min(0.05 * math.log10(corpus.size), 0.15)


def _sharing_rare_word(corpus: Corpus, terms: dict[int, Term]) -> Slots:
    """Slots that hold one of the terms that few memories hold."""
    found, _ = corpus.matches(list(terms))
    rare = np.bincount(found.positions, minlength=len(terms)) <= max(5, corpus.size // 50)
    return found.slots[rare[found.positions]]


def _pairs_by_meaning(corpus: Corpus, vectors: VectorTable, slots: Slots) -> Iterator[_Candidate]:
    nearest = sorted(_nearest_earlier(vectors.directions(slots), slots), reverse=True)
    margin = _REVIEW_MARGIN + _luck(corpus)
    for pair in nearest[:_MAX_EXAMINED]:
        if pair.closeness >= _CLOSE + margin:
            yield pair
        elif pair.closeness >= _CLOSE_WITH_RARE_WORD + margin:
            terms = _subject_terms(corpus.text(pair.later))
            if terms and pair.earlier in _sharing_rare_word(corpus, terms):
                yield pair


def _nearest_earlier(rows: Floats, slots: Slots) -> Iterator[_Candidate]:
    """A block at a time: the whole table of cosines would take 400 MB at 10,000 memories."""
    for start in range(1, len(rows), _BLOCK_ROWS):
        end = min(start + _BLOCK_ROWS, len(rows))
        cosines = rows[start:end] @ rows[:end].T
        cosines[:, start:] = np.tril(cosines[:, start:], -1)
        nearest = slots[cosines.argmax(axis=1)].tolist()
        yield from map(_Candidate, cosines.max(axis=1).tolist(), nearest, slots[start:end].tolist())


def _pairs_by_words(corpus: Corpus, slots: Slots, among: Slots) -> Iterator[_Candidate]:
    for slot in slots.tolist():
        if terms := _subject_terms(corpus.text(slot)):
            scores, suspects = _suspects(corpus, terms, None, _REVIEW_MARGIN)
            others = suspects[np.isin(suspects, among) & (suspects != slot)]
            for other in islice(best_first(scores, others), 1):
                yield _Candidate(float(scores[other]), min(slot, other), max(slot, other))


def _say_the_same(one: str, other: str) -> bool:
    """One adds little to the other and changes nothing. Cosines cannot tell: opposites are the closest."""
    shorter, longer = sorted((_claim(one), _claim(other)), key=len)
    if any(word in _PIVOTS for word in shorter + longer):
        return list(map(term_of, shorter)) == list(map(term_of, longer))
    held = set(map(term_of, shorter))
    added = [word for word in longer if term_of(word) not in held]
    only_adds = held <= set(map(term_of, longer))
    return only_adds and 3 * len(added) <= len(longer) and all(word.isalpha() for word in added)


def _claim(text: str) -> list[str]:
    # Grammar in other scripts stays, since it may be a negation.
    words = [word for chunk in text.split() for token in leading_tokens(chunk) for word in token.words]
    return [word for word in words if word in _PIVOTS or not (word.isascii() and is_filler(word))]
