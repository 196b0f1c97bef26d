"""Text to search terms, for prose, code, and scripts written without spaces.

Each chunk between spaces gives the stems of its words, and each compound in it as one more term:
`src/getUser.ts` gives src, get, user, ts, getuser, getuser.ts and src/getuser.ts.
"""

import re
import sys
import unicodedata
from array import array
from collections.abc import Iterator
from typing import NamedTuple

import Stemmer

# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul. Korean has spaces, but glues particles to its words.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3041-\u30fa\u30fc-\u30ff"
    "\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003134f"
)
_UNSPACED_RUN = re.compile(f"([{_UNSPACED}]+)")
# Indic vowel signs are part of a word although `\w` leaves them out.
_LETTER = r"(?:[^\W_]|[\u0900-\u0963\u0966-\u0dff])"
_COMPOUND = re.compile(
    rf"(?:(?<![\w-])--?(?=[^\W\d_]))?{_LETTER}+(?:(?:[-./\\:@]|_+|::){_LETTER}+)*(?:(?:\+\+|#)(?![^\W\d]))?"
)
_SEGMENT_BREAK = re.compile(r"[/\\:@]+")
_WORD_BREAK = re.compile(r"[-_]+|(?<=[a-z0-9])(?=[A-Z][a-z])|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_NAME_AND_NUMBER = re.compile(r"([a-z]{3,}|[a-z]\+\+|[a-z](?=\d{3}))(\d+)|(\d+)([a-z]+)")
_CONTRACTION = re.compile(r"(?<=\w)['’](?:s|t|re|ve|ll|d|m)\b", re.IGNORECASE)
_ACCENT = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]")
_MAX_CACHED_CHUNKS = 50_000
_MAX_CACHED_LENGTH = 40

TERM_BITS = 39

# Without its cache the stemmer keeps nothing between calls, so threads can share it.
_stemmer = Stemmer.Stemmer("english", 0)


class Chunk(NamedTuple):
    words: list[str]
    """In lower case and in order. Unspaced scripts give each overlapping pair of characters."""
    compounds: list[str]
    """Identifiers, paths and flags, in one spelling whatever their case convention."""
    characters: list[str]
    """The single characters of unspaced runs, since one can be a word."""


def fold(text: str) -> str:
    """Without accents and width variants."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text)))


def split_chunk(text: str) -> Chunk:
    if text.isascii() and text.isalpha() and text[1:].islower():
        return Chunk([text.lower()], [], [])
    chunk = Chunk([], [], [])
    for position, run in enumerate(_UNSPACED_RUN.split(_CONTRACTION.sub("", fold(text)))):
        if position % 2 == 0:
            for compound in _COMPOUND.findall(run):
                _add_compound(chunk, compound)
        elif len(run) == 1:
            chunk.words.append(run)
        else:
            chunk.words.extend(map(str.__add__, run, run[1:]))
            chunk.characters.extend(run)
    return chunk


def spellings(text: str) -> Iterator[str]:
    """Each word or compound outside unspaced scripts, as it is written."""
    return (
        match[0] for match in _COMPOUND.finditer(_UNSPACED_RUN.sub(" ", _CONTRACTION.sub("", fold(text))))
    )


def _add_compound(chunk: Chunk, compound: str) -> None:
    if compound.isalpha() and compound[1:].islower():
        chunk.words.append(compound.casefold())
        return
    wholes = [compound] if compound.startswith("-") else []
    for whole in _nested(compound.lstrip("-")):
        if "." in whole or _SEGMENT_BREAK.search(whole):
            wholes.append(whole)
            continue
        words = [word.casefold() for word in _WORD_BREAK.split(whole) if word]
        if len(words) > 1:
            wholes.append(whole)
        for word in words:
            if numbered := _NAME_AND_NUMBER.fullmatch(word):
                chunk.words.extend(filter(None, numbered.groups()))
                wholes.append(word)
            else:
                chunk.words.append(word)
    chunk.compounds.extend(dict.fromkeys(map(one_spelling, wholes)))


def _nested(compound: str) -> Iterator[str]:
    """A path, then its segments, then the names between their dots."""
    segments = _SEGMENT_BREAK.split(compound)
    if len(segments) > 1:
        yield compound
    for segment in segments:
        yield segment
        if "." in segment:
            yield from segment.split(".")


def one_spelling(compound: str) -> str:
    """The same for snake_case, kebab-case and camelCase. A flag keeps its dashes, and a short one its case."""
    name = compound.lstrip("-")
    dashes = compound[: len(compound) - len(name)]
    if dashes and len(name) == 1:
        return compound
    return dashes + name.replace("_", "").replace("-", "").replace("\\", "/").casefold()


def stem(word: str) -> str:
    return str(_stemmer.stemWord(word)) if word.isascii() and word.isalpha() else word


def term_of(word: str) -> int:
    """A word's number within this process. Numbers take a tenth of the memory that strings would."""
    return hash(stem(word)) & ((1 << TERM_BITS) - 1)


class Analysis(NamedTuple):
    terms: bytes
    """Every term, as 64-bit integers."""
    sequence: tuple[int, ...]
    """The terms of the words alone, in order."""
    names: tuple[str, ...]
    """What a query might abbreviate or misspell."""


class _Analyses(dict[str, Analysis]):
    """Most chunks recur, so indexing a text is mostly dictionary look-ups."""

    def __missing__(self, text: str) -> Analysis:
        words, compounds, characters = split_chunk(text)
        sequence = tuple(map(term_of, words))
        terms = array("q", (*sequence, *map(term_of, compounds), *map(term_of, characters)))
        names = tuple(sys.intern(name) for name in words + compounds if 3 < len(name) <= 40)
        analysis = Analysis(terms.tobytes(), sequence, names)
        if len(text) <= _MAX_CACHED_LENGTH:
            if len(self) >= _MAX_CACHED_CHUNKS:
                self.clear()
            self[text] = analysis
        return analysis


_analyses = _Analyses()


def analyse(text: str) -> list[Analysis]:
    """One analysis for each chunk of the text."""
    return list(map(_analyses.__getitem__, text.split()))
