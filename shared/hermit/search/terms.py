"""Text to search terms, for prose, code, and scripts written without spaces.

Each chunk between spaces gives the stems of its words, and each compound in it as one more term:
`src/getUser.ts` gives src, get, user, ts, getuser, getuser.ts and src/getuser.ts.
"""

import re
import struct
import unicodedata
from array import array
from collections.abc import Sequence
from functools import lru_cache
from operator import add
from typing import NamedTuple

import Stemmer

# Scripts with no spaces to split on are cut into overlapping pieces. Korean has spaces, but glues
# particles to its words. Where a character is only a sound, it takes three to mean something.
_IN_PAIRS = ("\u3005\u3400-\u9fff\U00020000-\U0003134f", "\u3041-\u309f", "\uac00-\ud7af")
_IN_THREES = ("\u30a1-\u30fa\u30fc-\u30ff", "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff")
_UNSPACED_RUN = re.compile("({})".format("|".join(f"[{script}]+" for script in _IN_PAIRS + _IN_THREES)))
_PHONETIC = re.compile(f"[{''.join(_IN_THREES)}]")
# Indic vowel signs are part of a word although `\w` leaves them out.
_LETTER = r"(?:[^\W_]++|[\u0900-\u0963\u0966-\u0dff])"
_COMPOUND = re.compile(
    rf"(?:(?<![\w-])--?(?=[^\W\d_]))?{_LETTER}+(?:(?:[-./\\:@]|_+|::){_LETTER}+)*(?:(?:\+\+|#)(?![^\W\d]))?"
)
_SEGMENT_BREAK = re.compile(r"[/\\:@]+")
_WORD_BREAK = re.compile(r"[-_]+|(?<=[a-z0-9])(?=[A-Z][a-z])|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_NAME_AND_NUMBER = re.compile(r"([a-z]+(?:\+\+|#)?)(\d+)|(\d+)([a-z]+)")
_CONTRACTION = re.compile(r"(?<=\w)['’](?:s|t|re|ve|ll|d|m)\b", re.IGNORECASE)
_ACCENT = re.compile("[\u0300-\u036f\u0591-\u05c7\u0640\u064b-\u065f\u0670]")
# These have no plain form in Unicode, but people type them as if they had.
_PLAIN_LETTERS = str.maketrans(
    dict(zip("ıłŁøØđĐħĦ", "ilLoOdDhH", strict=True)) | {"æ": "ae", "Æ": "Ae", "œ": "oe", "Œ": "Oe"}
)
# Hebrew and Arabic attach "and", "the" and prepositions to a word, which may also just begin that way.
_ATTACHED = re.compile("(?=[א-ת])(ו)?(כש|ש)?([בכלמ])?(ה)?|([وف])?([بكل])?(ال|(?<=ل)ل)?")
_OUTER_PUNCTUATION = ".,:;!?()[]{}<>\"'`*"
_TERM = struct.Struct("q")
_MIN_BARE = 3
_MAX_CACHED_CHUNKS = 50_000
_MAX_CACHED_LENGTH = 40

# Without its cache a stemmer keeps nothing between calls, so threads can share it.
_english = Stemmer.Stemmer("english", 0)
_russian = Stemmer.Stemmer("russian", 0)
_arabic = Stemmer.Stemmer("arabic", 0)


class Token(NamedTuple):
    """A word, a compound of words, or a run of an unspaced script. All but short flags are in lower case."""

    words: list[str]
    compounds: list[str]
    """Identifiers, paths and flags, the whole token first, in one spelling for every case convention."""
    fragments: list[str]
    """Parts of words that may be words themselves: python in python3, a single Han character."""


def fold(text: str) -> str:
    """Without accents and width variants."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text))).translate(
        _PLAIN_LETTERS
    )


def is_unspaced(text: str) -> bool:
    return not text.isascii() and _UNSPACED_RUN.search(text) is not None


def tokens(chunk: str) -> list[Token]:
    """The tokens of a piece of text that has no spaces."""
    if chunk.isascii() and chunk.isalnum() and chunk[1:] == chunk[1:].lower():
        words = [chunk.lower()]
        return [Token(words, [], [] if chunk.isalpha() else _fragments(words))]
    runs = [chunk] if chunk.isascii() else _UNSPACED_RUN.split(fold(chunk))
    found: list[Token] = []
    for position, run in enumerate(runs):
        if position % 2:
            found.append(_unspaced_token(run))
        elif run:
            found += map(_compound_token, _compounds(run))
    return found


def _compounds(run: str) -> list[str]:
    return _COMPOUND.findall(_CONTRACTION.sub("", run) if "'" in run or "’" in run else run)


def _unspaced_token(run: str) -> Token:
    width = 3 if _PHONETIC.match(run) else 2
    if len(run) < width:
        return Token([run], [], [])
    pairs = list(map(add, run, run[1:]))
    return Token(pairs, [], list(run)) if width == 2 else Token(list(map(add, pairs, run[2:])), [], pairs)


def _compound_token(compound: str) -> Token:
    if compound.isdigit() or (compound.isalpha() and (compound.islower() or compound.istitle())):
        return Token([compound.casefold()], [], [])
    name = compound.lstrip("-")
    segments = _SEGMENT_BREAK.split(name)
    wholes = [compound] * (name != compound) + [name] * (len(segments) > 1)
    words: list[str] = []
    for segment in segments:
        if "." in segment:
            wholes.append(segment)
        for piece in segment.split("."):
            if piece.isalnum() and piece.islower():
                words.append(piece.casefold())
                continue
            parts = [word.casefold() for word in _WORD_BREAK.split(piece) if word]
            words += parts
            if len(parts) > 1:
                wholes.append(piece)
    return Token(words, [*dict.fromkeys(map(_one_spelling, wholes))], _fragments(words))


def _fragments(words: list[str]) -> list[str]:
    found: list[str] = []
    for word in words:
        if word.isalpha():
            found += bare_forms(word)
        elif numbered := _NAME_AND_NUMBER.fullmatch(word):
            found += [part for part in numbered.groups() if part and len(part) > 1]
    return found


def bare_forms(word: str) -> list[str]:
    """What a Hebrew or Arabic word may be without the small words that are attached to its front."""
    if word.isascii() or not (attached := _ATTACHED.match(word)):
        return []
    return [word[end:] for _, end in attached.regs[1:] if 0 < end <= len(word) - _MIN_BARE]


def _one_spelling(compound: str) -> str:
    """The same for snake_case, kebab-case and camelCase. A flag keeps its dashes, and -R its case."""
    name = compound.lstrip("-")
    dashes = compound[: len(compound) - len(name)]
    if dashes and len(name) == 1:
        return compound
    return dashes + name.replace("_", "").replace("-", "").replace("\\", "/").casefold()


def _stem(word: str) -> str:
    stemmer = (
        _english
        if word < "а"
        else _russian
        if word < "\u0460"
        else _arabic
        if "ء" <= word < "\u0700"
        else None
    )
    return str(stemmer.stemWord(word)) if stemmer and word.isalpha() else word


@lru_cache(maxsize=_MAX_CACHED_CHUNKS // 4)
def term_of(word: str) -> int:
    """A word's number within this process. Numbers take a tenth of the memory that strings would."""
    return hash(_stem(word))


class Analysis(NamedTuple):
    terms: bytes
    """Every term, as 64-bit integers."""
    names: tuple[str, ...]
    """What a query might abbreviate or misspell."""


def _analyse_chunk(text: str) -> Analysis:
    if text.isascii() and text.isalpha() and text[1:].islower():
        word = text.lower()
        return Analysis(_TERM.pack(term_of(word)), (word,) if 3 < len(word) <= _MAX_CACHED_LENGTH else ())
    terms = array("q")
    names: list[str] = []
    for words, compounds, fragments in tokens(text):
        if words and not words[0].isascii() and _UNSPACED_RUN.match(words[0]):
            # These have no stems and no other spellings, and there are two for each character.
            terms.fromlist([*map(hash, words), *map(hash, fragments)])
        else:
            terms.fromlist([*map(term_of, words + compounds + fragments)])
            names += [name for name in words + compounds if 3 < len(name) <= _MAX_CACHED_LENGTH]
    return Analysis(terms.tobytes(), tuple(names))


class _Analyses(dict[str, Analysis]):
    """Most chunks recur, so indexing a text is mostly dictionary look-ups."""

    def __missing__(self, text: str) -> Analysis:
        bare = text.strip(_OUTER_PUNCTUATION)
        analysis = _analyse_chunk(text) if bare == text else self[bare]
        if len(text) <= _MAX_CACHED_LENGTH:
            if len(self) >= _MAX_CACHED_CHUNKS:
                self.clear()
            self[text] = analysis
        return analysis


_analyses = _Analyses()


class _Batch(dict[str, bytes]):
    """The terms of each chunk met so far, and the names in any of them."""

    def __init__(self) -> None:
        self.names: list[str] = []

    def __missing__(self, chunk: str) -> bytes:
        self[chunk], names = _analyses[chunk]
        self.names += names
        return self[chunk]


def analyse_many(texts: Sequence[str]) -> tuple[list[bytes], list[str]]:
    """Each text's terms, and the names in any of them."""
    batch = _Batch()
    return [b"".join(map(batch.__getitem__, text.split())) for text in texts], batch.names
