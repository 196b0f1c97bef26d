"""How close in meaning each memory is to a text: by the model where it is trusted, else by words."""

from typing import NamedTuple

import numpy as np

from hermit.search.corpus import Corpus, Scores
from hermit.search.vectors import Floats, Meaning

# The model's word is taken in full for a text that is at least this legible.
TRUSTED_LEGIBILITY = 0.5
# A typical cosine for a memory that holds every word of the query.
_FULL_COVERAGE_COSINE = 0.8


class Closeness(NamedTuple):
    estimates: Scores
    """On the scale of a cosine, for every slot."""
    trust: Floats
    """How much of each estimate comes from the model, from 0 to 1."""
    noise: float
    """How much of the model's cosine may come from spelling alone."""


def trust_in(corpus: Corpus, meaning: Meaning) -> Floats:
    trust: Floats = np.minimum(corpus.legibility / np.float32(TRUSTED_LEGIBILITY), 1)
    return trust * np.float32(min(meaning.legibility / TRUSTED_LEGIBILITY, 1))


def closeness(corpus: Corpus, meaning: Meaning | None, coverage: Scores) -> Closeness:
    by_words = _FULL_COVERAGE_COSINE * np.sqrt(coverage)
    if meaning is None:
        return Closeness(by_words, np.zeros(corpus.slot_count, np.float32), 0)
    cosines = corpus.cosines(meaning.direction)
    trust = trust_in(corpus, meaning)
    # A text in a language that the model half reads is close to everything else in that language.
    background = max(float(cosines.sum()) / corpus.size, 0)
    noise = (1 - meaning.legibility) * (0.15 + background)
    return Closeness(by_words + trust * (cosines - by_words), trust, noise)
