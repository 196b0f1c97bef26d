"""Which memories bear on a prompt or on an error. Nobody asked for them, so silence beats a weak match."""

import re
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from hermit.delivery.features import Card
from hermit.delivery.selection import Selection
from hermit.delivery.work.prompts import error_terms, intent, prompt_terms
from hermit.search.closeness import TRUSTED_LEGIBILITY
from hermit.search.corpus import Corpus, Scores, best_first
from hermit.search.vectors import unpack

Hit = tuple[Selection, Card]

_SHORTLIST = 40
_MOST_READ = 1000
# BM25's k1 and b.
_SATURATION = 1.2
_LENGTH_PENALTY = 0.5
# In a handful of memories a word seems common that is not.
_LEAST_SIZE = 50

# Scores are a cosine plus at most this much for words, half of it for two rare ones.
_WORDS_WEIGHT = 0.7
_WORDS_AT_HALF = 2.0
# Where the model cannot read, words stand in for it.
_WORDS_ALONE = 0.6
_USUAL_COSINE = 0.15

_NEEDED = {"work": 0.3, "statement": 0.45, "remark": 0.6, "question": 0.7}
_FLOOR = 0.3
_TAIL_SHARE = 0.6
_CLEAR_MATCH = 0.8

_ERROR_FLOOR = 0.6
_ERROR_TAIL_SHARE = 0.85
_WORDS_FOR_A_LESSON = 0.8
_WORDS_FOR_OTHERS = 2.5
_TROUBLE = re.compile(
    r"fail|error|exception|crash|\bhang|refus|denied|reject|time[sd]? ?out|not found|missing"
    r"|otherwise|or else|troubleshoot|workaround",
    re.I,
)


class _Evidence(NamedTuple):
    scores: Scores
    words: Scores
    """BM25, where 1 is a word that no other memory has."""


def _evidence(corpus: Corpus, weights: dict[int, float], vector: bytes | None) -> _Evidence:
    (positions, slots, repeats), _ = corpus.matches(list(weights))
    size = max(corpus.size, _LEAST_SIZE)
    frequencies = np.bincount(positions, minlength=len(weights))
    rarity = np.log((size + 1) / (frequencies + 0.5)) / np.log((size + 1) / 1.5)
    lengths = corpus.lengths[slots] * (corpus.size / corpus.lengths.sum())
    damping = _SATURATION * (1 - _LENGTH_PENALTY + _LENGTH_PENALTY * lengths)
    amounts = (rarity * list(weights.values()))[positions] * repeats * (1 + _SATURATION) / (repeats + damping)
    words = np.bincount(slots, amounts, corpus.slot_count).astype(np.float64)
    by_words = words / (words + _WORDS_AT_HALF)
    by_meaning = _WORDS_ALONE * by_words
    if meaning := unpack(vector):
        trust = np.minimum(corpus.legibility / TRUSTED_LEGIBILITY, 1)
        trust *= min(meaning.legibility / TRUSTED_LEGIBILITY, 1)
        cosines = corpus.cosines(meaning.direction)
        # To the model, all texts in a language that it half knows are alike.
        background = max(float(cosines.sum()) / size - _USUAL_COSINE, 0)
        by_meaning += trust * (cosines - background - by_meaning)
    return _Evidence(by_meaning + _WORDS_WEIGHT * by_words, words)


def bearing_on_prompt(
    selections: Sequence[Selection], prompt: str, vector: bytes | None, *, asked: bool
) -> list[Hit]:
    """Best first. An agent that has `asked`, by naming its task, is not taken to be chatting."""
    corpus, weights = _corpus(selections), prompt_terms(prompt)
    if not corpus.size or not weights:
        return []
    scores = _evidence(corpus, weights, vector).scores
    shortlist = _shortlist(corpus, scores, _FLOOR, selections)
    best = scores[shortlist[0][0]] if shortlist else 0
    if not asked and best < _NEEDED[intent(prompt)]:
        return []
    least = _TAIL_SHARE * min(best, _CLEAR_MATCH)
    return [hit for slot, hit in shortlist if scores[slot] >= least]


def bearing_on_error(selections: Sequence[Selection], error: str, vector: bytes | None) -> list[Hit]:
    """The one or two memories that know this failure."""
    corpus, weights = _corpus(selections), error_terms(error)
    if not corpus.size or not weights:
        return []
    scores = _evidence(corpus, weights, vector).scores
    # Every rule on testing shares a word with a failed test command. Only its output tells what went wrong.
    in_output = _evidence(corpus, error_terms(error.partition("\n")[2]) or weights, None).words
    found = [
        (scores[slot], hit)
        for slot, hit in _shortlist(corpus, scores, _ERROR_FLOOR, selections)
        if in_output[slot] >= (_WORDS_FOR_A_LESSON if _tells_of_failure(hit[1]) else _WORDS_FOR_OTHERS)
    ]
    return [hit for score, hit in found[:2] if score >= _ERROR_TAIL_SHARE * found[0][0]]


def _tells_of_failure(card: Card) -> bool:
    return card.memory.kind == "lesson" or bool(_TROUBLE.search(card.memory.text))


def _corpus(selections: Sequence[Selection]) -> Corpus:
    return Corpus([source.view.cached.index for source in selections])


def _shortlist(
    corpus: Corpus, scores: Scores, least: float, selections: Sequence[Selection]
) -> list[tuple[int, Hit]]:
    slots = islice(best_first(scores, np.flatnonzero(scores >= least)), _MOST_READ)
    hits = (
        (slot, (source, card))
        for slot in slots
        for source in selections
        if (card := source.offered(corpus.id(slot)))
    )
    return list(islice(hits, _SHORTLIST))
