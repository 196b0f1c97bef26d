"""Memories that may repeat or contradict one another. Only a reader can tell which."""

import math
from collections.abc import Callable, Iterator
from functools import cache
from itertools import islice
from typing import NamedTuple

import numpy as np

from hermit.conflicts.assertions import Assertion
from hermit.conflicts.rivalry import collide, on_different_files, plainly_contradict, say_the_same
from hermit.search.closeness import TRUSTED_LEGIBILITY, closeness
from hermit.search.corpus import Corpus, Keep, Scores, best_first
from hermit.search.index import Index
from hermit.search.keywords import match_keywords
from hermit.search.query import Term, query_terms
from hermit.search.terms import term_of
from hermit.search.vectors import Floats, Meaning, Slots, unpack

_COVERAGE_WEIGHT = 0.4
_WORTH_READING = 0.3
_READ_FOR_A_SAVE = 5
# A note that tells of a change often shares only its subject with the old rule.
_SAME_SUBJECT = 0.36
_LUCK_PER_TENFOLD = 0.08
_TAIL_SHARE = 0.55

# Nobody asked about these pairs, so Review wants more evidence than a save does.
_REVIEW_MARGIN = 0.05
_NEIGHBOURS = 3
_MAX_COMPARED = 10_000
_MAX_COMPARED_BY_WORDS = 500
_MAX_READ = 6000
_BLOCK_ROWS = 256

# Two corrections share these words without sharing a subject.
_CHANGE_WORDS = "always change instead longer move never new now old replace switch use"
_CHANGE_TERMS = frozenset(map(term_of, _CHANGE_WORDS.split()))

PairTest = Callable[[str, str], bool]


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
    """Ids of the memories that a text likely outdates or repeats, likeliest first.

    If the text is in the index already, leave its own id out with `keep`.
    """
    corpus, terms = Corpus([index]), _subject_terms(text)
    if not corpus.size or not terms or limit < 1:
        return []
    near, scores = _nearness(corpus, terms, unpack(vector))
    worth_reading = corpus.kept(best_first(scores, np.flatnonzero(scores >= _WORTH_READING)), keep)
    slots, new = list(islice(worth_reading, _READ_FOR_A_SAVE)), Assertion(text)
    outdated = _on_the_subject(corpus, scores, slots)
    if not new.tells_of_change:
        # A ruling that tells of no change may still overturn the one memory that is closest to it.
        outdated = [slot for slot in outdated[:1] if new.rules and near[slot] >= _SAME_SUBJECT]

    def is_named(slot: int) -> bool:
        old = Assertion(corpus.text(slot))
        if slot in outdated and (near[slot] >= _SAME_SUBJECT or not new.may_be_news):
            return not on_different_files(old, new) or bool(old.file and old.file in text)
        return collide(old, new, float(near[slot]))

    return [corpus.id(slot) for slot in islice(filter(is_named, slots), limit)]


def review_pairs(
    index: Index,
    *,
    limit: int = 50,
    keep: Keep | None = None,
    written_together: PairTest = lambda first, second: False,
    is_settled: PairTest = lambda first, second: False,
) -> list[Pair]:
    """Memories that look like copies or rivals, closest first. Each is paired with one earlier one at most.

    Of two that were `written_together`, as the lines of one file are, neither is a correction of the other.
    """
    corpus = Corpus([index])
    slots = np.fromiter(corpus.kept(iter(np.flatnonzero(corpus.lengths).tolist()), keep), np.int64)
    if len(slots) < 2 or limit < 1:
        return []
    legible = corpus.legibility[slots] >= TRUSTED_LEGIBILITY
    by_meaning = slots[legible][-_MAX_COMPARED:]
    candidates = {
        *_nearest_earlier(index.vectors.directions(by_meaning), by_meaning),
        *_nearest_by_words(corpus, slots[~legible][-_MAX_COMPARED_BY_WORDS:], slots),
    }
    assertion = cache(lambda slot: Assertion(corpus.text(slot)))
    pairs: dict[int, Pair] = {}
    for near, earlier, later in sorted(candidates, reverse=True)[:_MAX_READ]:
        if later not in pairs and len(pairs) < limit:
            ids = corpus.id(earlier), corpus.id(later)
            if _belong_in_review(
                assertion(earlier), assertion(later), near, written_together(*ids)
            ) and not is_settled(*ids):
                pairs[later] = Pair(*ids, say_the_same(assertion(earlier), assertion(later)))
    return list(pairs.values())


def _belong_in_review(old: Assertion, new: Assertion, near: float, written_together: bool) -> bool:
    if on_different_files(old, new):
        return False
    if say_the_same(old, new):
        # Under two headings, one sentence may be two rules.
        return old.terms == new.terms or (
            not written_together and (old.terms < new.terms or new.terms < old.terms)
        )
    if plainly_contradict(old, new):
        return True
    is_correction = (
        new.tells_of_change and near >= _SAME_SUBJECT + _REVIEW_MARGIN and not old.terms.isdisjoint(new.terms)
    )
    return not written_together and (is_correction or collide(old, new, near - _REVIEW_MARGIN))


def _subject_terms(text: str) -> dict[int, Term]:
    """What a text is about. Its numbers are left out: they are what a correction changes."""
    terms = query_terms(text)
    subject = {
        key: Term(term.word, 1, term.essential)
        for key, term in terms.items()
        if term.weight == 1 and key not in _CHANGE_TERMS and not term.word.isdigit()
    }
    return subject or terms


def _nearness(corpus: Corpus, terms: dict[int, Term], meaning: Meaning | None) -> tuple[Scores, Scores]:
    """How close each memory is, and that with credit for the words that it shares."""
    coverage = match_keywords(corpus, terms, respell=False, with_peers=True).coverage
    near = closeness(corpus, meaning, coverage)
    estimates = near.estimates - near.trust * near.noise / 2
    return estimates, estimates + _COVERAGE_WEIGHT * coverage


def _on_the_subject(corpus: Corpus, scores: Scores, slots: list[int]) -> list[int]:
    # Among more memories than a rules file has, some come closer by chance.
    bar = _SAME_SUBJECT + _LUCK_PER_TENFOLD * math.log10(max(corpus.size / 100, 1))
    return [slot for slot in slots if scores[slot] >= max(bar, _TAIL_SHARE * scores[slots[0]])]


def _nearest_earlier(rows: Floats, slots: Slots) -> Iterator[_Candidate]:
    """A block at a time: the whole table of cosines would take 400 MB at 10,000 memories."""
    for start in range(1, len(rows), _BLOCK_ROWS):
        end = min(start + _BLOCK_ROWS, len(rows))
        cosines = rows[start:end] @ rows[:end].T
        cosines[:, start:] = np.tril(cosines[:, start:], -1)
        for _ in range(_NEIGHBOURS):
            nearest = np.arange(end - start), cosines.argmax(axis=1)
            found = map(
                _Candidate, cosines[nearest].tolist(), slots[nearest[1]].tolist(), slots[start:end].tolist()
            )
            yield from (candidate for candidate in found if candidate.closeness >= _WORTH_READING)
            cosines[nearest] = 0


def _nearest_by_words(corpus: Corpus, slots: Slots, among: Slots) -> Iterator[_Candidate]:
    for slot in slots.tolist():
        if terms := _subject_terms(corpus.text(slot)):
            near, _ = _nearness(corpus, terms, None)
            others = among[(near[among] >= _WORTH_READING) & (among != slot)]
            for other in islice(best_first(near, others), _NEIGHBOURS):
                yield _Candidate(float(near[other]), min(slot, other), max(slot, other))
