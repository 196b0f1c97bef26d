"""What a query asks for, and how well each memory's words answer it (BM25)."""

import re
from typing import NamedTuple

import numpy as np

from hermit.search.corpus import Corpus, Scores
from hermit.search.terms import split_chunk, term_of
from hermit.search.vocabulary import completions, corrections

_SATURATION = 1.2
_LENGTH_PENALTY = 0.5
_MAX_TERMS = 256
_MAX_RESPELT = 4
_SHORT_QUERY = 3
# What a term counts for, beside 1 for a plain word.
_MINOR = 0.2
_RESPELT = 0.7

_FILLER_WORDS = """
a about after again all also am an and any are as at be because been before being but by can could did didn do
does doesn doing don for from had has have having he her here him his how i if in into is isn it its just me
my no nor not of on or our out over s she should so some such than that the their them then there these they
this those to too up us very was we were what when where which while who whom why will with would you your
"""
FILLER = frozenset(_FILLER_WORDS.split())
# Japanese writes its grammar in hiragana.
_GRAMMAR = re.compile("[\u3041-\u309f]")


class Term(NamedTuple):
    word: str
    weight: float
    essential: bool
    """Whether it is part of what was asked, and not filler or a second form of other terms."""


class Keywords(NamedTuple):
    scores: Scores
    """BM25 for each slot."""
    coverage: Scores
    """The share of the query's essential terms in each slot, the rare ones counting for more."""
    rarity: dict[int, float]
    """Each term's inverse document frequency, times its weight."""


def query_terms(text: str) -> dict[int, Term]:
    chunks = [split_chunk(chunk) for chunk in text.split()[:_MAX_TERMS]]
    words = [word for chunk in chunks for word in chunk.words][:_MAX_TERMS]
    essential = {word for word in words if word not in FILLER and not _GRAMMAR.search(word)} or set(words)
    found = [Term(word, 1 if word in essential else _MINOR, word in essential) for word in words]
    found += [Term(compound, 1, False) for chunk in chunks for compound in chunk.compounds]
    found += [Term(character, _MINOR, False) for chunk in chunks for character in chunk.characters]
    terms: dict[int, Term] = {}
    for term in found[: 2 * _MAX_TERMS]:
        terms.setdefault(term_of(term.word), term)
    return terms


def rarity_of(frequencies: Scores, size: int) -> Scores:
    return np.log1p((size - frequencies + 0.5) / (frequencies + 0.5))


def match_keywords(corpus: Corpus, terms: dict[int, Term]) -> Keywords:
    asked = list(terms.values())
    positions, slots, counts = corpus.matches(list(terms))
    strengths = np.ones(len(slots))
    alternatives = _alternatives(corpus, terms, np.bincount(positions, minlength=len(asked)).tolist())
    if alternatives:
        more = corpus.matches(list(alternatives))
        stands_for = np.array(list(alternatives.values()))[more.terms]
        # Each memory counts once for a term, by its exact spelling if it has that.
        pairs = stands_for * corpus.slot_count + more.slots
        shared = np.zeros(len(asked), bool)
        shared[stands_for] = True
        exact = (positions * corpus.slot_count + slots)[shared[positions]]
        first = np.unique(np.concatenate([exact, pairs]), return_index=True)[1] - len(exact)
        first = first[first >= 0]
        positions = np.concatenate([positions, stands_for[first]])
        slots = np.concatenate([slots, more.slots[first]])
        counts = np.concatenate([counts, np.ones(len(first), np.int64)])
        strengths = np.concatenate([strengths, np.full(len(first), _RESPELT)])
    frequencies = np.bincount(positions, minlength=len(asked))
    rarity = rarity_of(np.maximum(frequencies, 1), corpus.size) * [term.weight for term in asked]
    relative_lengths = corpus.lengths[slots] * (corpus.size / corpus.lengths.sum())
    damping = _SATURATION * (1 - _LENGTH_PENALTY + _LENGTH_PENALTY * relative_lengths)
    gains = rarity[positions] * strengths * counts * (_SATURATION + 1) / (counts + damping)
    shares = rarity * [term.essential for term in asked]
    shares /= shares.sum() or 1
    return Keywords(
        np.bincount(slots, gains, corpus.slot_count),
        np.bincount(slots, shares[positions] * strengths, corpus.slot_count),
        dict(zip(terms, rarity.tolist(), strict=True)),
    )


def _alternatives(corpus: Corpus, terms: dict[int, Term], frequencies: list[int]) -> dict[int, int]:
    """Completions and corrections of the query's words, each with the position of the word it stands for."""
    vocabularies = [index.vocabulary for index in corpus.indexes]
    is_short = sum(term.essential for term in terms.values()) <= _SHORT_QUERY
    doubtful = [
        (position, term.word)
        for position, term in enumerate(terms.values())
        if term.weight == 1 and (is_short or not frequencies[position])
    ]
    alternatives = {}
    for position, word in doubtful[:_MAX_RESPELT]:
        found = completions(vocabularies, word)
        if not frequencies[position]:
            found += corrections(vocabularies, word)
        alternatives |= {term: position for term in map(term_of, found) if term not in terms}
    return alternatives
