"""How well each memory's words answer a query: BM25, with prefixes, typos and identifiers."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from hermit.search.corpus import Corpus, Matches, Scores
from hermit.search.jargon import other_words, peers
from hermit.search.query import Term
from hermit.search.terms import bare_forms, term_of
from hermit.search.vectors import Slots
from hermit.search.vocabulary import completions, corrections

# BM25's k1 and b.
_SATURATION = 1.2
_LENGTH_PENALTY = 0.5
_RESPELT_STRENGTH = 0.7
_BARE_STRENGTH = 0.9
_JARGON_STRENGTH = 0.8
_MAX_RESPELT = 4
_SHORT_QUERY = 3


class Keywords(NamedTuple):
    """Each has a figure for every slot. The shares run from 0 to 1."""

    bm25: Scores
    """About 1 for each word that no other memory has."""
    coverage: Scores
    """How much of what was asked is there, rare words counting for more."""
    identifiers: Scores
    """How much of the query is identifiers that are there whole."""


class _StandIn(NamedTuple):
    """A term whose presence counts for another."""

    term: int
    position: int
    strength: float


def match_keywords(
    corpus: Corpus,
    terms: dict[int, Term],
    *,
    respell: bool = True,
    with_peers: bool = False,
    least_size: int = 0,
) -> Keywords:
    exact, unread = corpus.matches(list(terms))
    frequencies = np.bincount(exact.positions, minlength=len(terms))
    stand_ins = list(_unsplit_spellings(terms, frequencies.tolist()))
    stand_ins += _other_forms(terms, bare_forms, _BARE_STRENGTH)
    if with_peers:
        stand_ins += _other_forms(terms, peers, _JARGON_STRENGTH)
    if respell:
        stand_ins += _other_forms(terms, other_words, _JARGON_STRENGTH)
        stand_ins += _respellings(corpus, terms, (frequencies + unread).tolist())
    (positions, slots, repeats), strengths = _with_stand_ins(corpus, exact, stand_ins)

    size = max(corpus.size, least_size)
    rarity = _rarity(size, np.bincount(positions, minlength=len(terms)))
    weights = rarity * ~unread * [term.weight for term in terms.values()]
    relative_lengths = corpus.lengths[slots] * (corpus.size / corpus.lengths.sum())
    damping = _SATURATION * (1 - _LENGTH_PENALTY + _LENGTH_PENALTY * relative_lengths)
    bm25 = _sum_by_slot(corpus, slots, weights[positions] * strengths * repeats / (repeats + damping))

    # Even a word that every memory holds is part of what was asked.
    shares = (1 + rarity) * ~unread * [term.essential for term in terms.values()]
    coverage = _sum_by_slot(corpus, slots, shares[positions] * strengths) / (shares.sum() or 1)
    return Keywords(
        bm25 * (1 + _SATURATION) / _rarity(size, np.ones(1, np.int64)),
        coverage,
        _identifiers(corpus, terms, exact, rarity),
    )


def _sum_by_slot(corpus: Corpus, slots: Slots, amounts: Scores) -> Scores:
    return np.bincount(slots, amounts, corpus.slot_count).astype(np.float64, copy=False)


def _rarity(size: int, frequencies: Slots) -> Scores:
    """Inverse document frequency. A word that is nowhere counts like one that occurs once."""
    rarity: Scores = np.log((size + 1) / (np.maximum(frequencies, 1) + 0.5))
    return rarity


def _identifiers(corpus: Corpus, terms: dict[int, Term], exact: Matches, rarity: Scores) -> Scores:
    is_identifier = np.array([term.identifier for term in terms.values()])
    if not is_identifier.any():
        return np.zeros(corpus.slot_count)
    parts = {part for term in terms.values() for part in term.parts}
    asked = [term.identifier or (term.essential and key not in parts) for key, term in terms.items()]
    shares = rarity * is_identifier / rarity[asked].sum()
    return _sum_by_slot(corpus, exact.slots, shares[exact.positions])


def _unsplit_spellings(terms: dict[int, Term], frequencies: list[int]) -> Iterator[_StandIn]:
    """A memory that says "github" holds both halves of a query's "GitHub"."""
    positions = {key: position for position, key in enumerate(terms)}
    for (key, term), frequency in zip(terms.items(), frequencies, strict=True):
        if frequency and term.word.isalnum():
            yield from (_StandIn(key, positions[part], 1) for part in term.parts)


def _other_forms(
    terms: dict[int, Term], forms_of: Callable[[str], list[str]], strength: float
) -> Iterator[_StandIn]:
    for position, (key, term) in enumerate(terms.items()):
        if term.weight == 1:
            others = dict.fromkeys(map(term_of, forms_of(term.word)))
            yield from (_StandIn(other, position, strength) for other in others if other != key)


def _respellings(corpus: Corpus, terms: dict[int, Term], frequencies: list[int]) -> Iterator[_StandIn]:
    """Completions and corrections of unknown words. A short query's known words are completed too."""
    vocabularies = [index.vocabulary for index in corpus.indexes]
    positions = {key: position for position, key in enumerate(terms)}
    is_short = sum(term.essential for term in terms.values()) <= _SHORT_QUERY
    doubtful = [
        (position, term)
        for position, term in enumerate(terms.values())
        if term.weight == 1 and (is_short or not frequencies[position])
    ]
    for position, term in doubtful[:_MAX_RESPELT]:
        words = completions(vocabularies, term.word)
        if not frequencies[position]:
            words += corrections(vocabularies, term.word)
        for key in set(map(term_of, words)) - terms.keys():
            for stands_for in (position, *(positions[part] for part in term.parts)):
                yield _StandIn(key, stands_for, _RESPELT_STRENGTH)


def _with_stand_ins(corpus: Corpus, exact: Matches, stand_ins: list[_StandIn]) -> tuple[Matches, Scores]:
    """All matches and their strengths. A memory matches a term once, by its exact spelling if it has that."""
    if not stand_ins:
        return exact, np.ones(len(exact.slots))
    keys, positions, strengths = zip(*stand_ins, strict=True)
    more, _ = corpus.matches(list(keys))
    stands_for = np.array(positions)[more.positions]
    pairs, first = np.unique(stands_for * corpus.slot_count + more.slots, return_index=True)
    matched = np.zeros((max(positions) + 1) * corpus.slot_count, bool)
    exact_pairs = exact.positions * corpus.slot_count + exact.slots
    matched[exact_pairs[exact_pairs < len(matched)]] = True
    new = first[~matched[pairs]]
    added = (stands_for[new], more.slots[new], more.repeats[new])
    return (
        Matches(*(np.concatenate(columns) for columns in zip(exact, added, strict=True))),
        np.concatenate([np.ones(len(exact.slots)), np.array(strengths)[more.positions[new]]]),
    )
