"""What a memory asserts, as far as its wording shows. Cosines cannot tell: opposites are the closest."""

import re
from functools import lru_cache
from typing import NamedTuple

from hermit.search.cues import CHANGE, NEGATION, PRESCRIPTION, REJECTION
from hermit.search.query import is_filler
from hermit.search.terms import fold, term_of, tokens

_MAX_CHUNKS = 128

_IDLE = re.compile("an?|the|is|are|be|we|our|you|please|always|must|should|do")
_OPERATOR = re.compile(r"[<>≤≥≠]|!=|(?<!\w)-(?:\d|[A-Za-z]\b)")
_NUMBER = re.compile(
    r"\d.*|one|two|three|four|five|six|seven|eight|nine|ten|once|twice|(?:hour|dai|night|week)ly"
)
_UNITS = "second minute hour day week month year ms kb mb gb percent"
# Any rule can be put with any of these, so they say nothing of its subject.
_PLAIN = """always never must may need require use used using run go goes keep kept done made live get via through
new now old longer instead change move replace switch stop please only every each rather"""
_EMPTY_TERMS = frozenset(map(term_of, f"{_UNITS} {_PLAIN}".split()))
_LABEL = re.compile(r"[^:\n]{1,80}:(?:\s+|$)")
_FILE = re.compile(r"(?:[\w.@-]*/)*[\w.-]*\w\.[a-z]{1,5}|(?:[\w.@-]+/)+[\w.@-]*")
_PUNCTUATION = ".,:;!?()[]{}<>\"'`*"


class Word(NamedTuple):
    term: int
    is_name: bool
    """A tool, command or identifier: written as code, or with a capital that grammar does not explain."""
    is_number: bool


class Claim(NamedTuple):
    words: list[Word]
    """Without filler, and without the headings that stand before it."""
    terms: frozenset[int]
    """With its headings."""
    wording: list[int]
    """All that could bear on its meaning, in order."""
    heading: str
    needs_heading: bool
    """It is little more than a value, such as an item of a list."""
    file: str | None
    """The file that it opens with, and so is a note on."""
    rejected: list[frozenset[int]]
    """The terms of each thing that it forbids or prefers another to."""
    negated: bool
    prescribes: bool
    tells_of_change: bool


def claim_of(text: str) -> Claim:
    text = fold(text).replace("’", "'")
    starts = [0]
    while len(starts) < 6 and (label := _LABEL.match(text, starts[-1])) and label.end() < len(text):
        starts.append(label.end())
    parts = [text[start:end] for start, end in zip(starts, [*starts[1:], None], strict=True)]
    body, (words, wording) = parts[-1].lower(), _read(parts[-1])
    labels = [_read(label)[0] for label in parts[:-1]]
    needs_heading = bool(labels) and len(topic(words)) < 2 and len(words) < 3
    if needs_heading:
        words = [word._replace(is_name=False) for word in labels[-1]] + words
        wording = [word.term for word in labels[-1]] + wording
    openings = (part.split(maxsplit=1)[0].strip(_PUNCTUATION) for part in reversed(parts) if part.strip())
    return Claim(
        words,
        frozenset(word.term for some in (words, *labels) for word in some),
        wording,
        text[: starts[-1]],
        needs_heading,
        next(filter(_FILE.fullmatch, openings), None),
        [frozenset(word.term for word in _read(found["what"])[0]) for found in REJECTION.finditer(body)],
        any(
            NEGATION.search(part.lower())
            for part in parts[-2:]
            if part is parts[-1] or len(part.split()) <= 4
        ),
        bool(PRESCRIPTION.search(body)),
        bool(CHANGE.search(text.lower())),
    )


def topic(words: list[Word]) -> list[int]:
    return [word.term for word in words if not word.is_name and not word.is_number]


def _read(text: str) -> tuple[list[Word], list[int]]:
    """A text's words and its wording."""
    words, wording = [], []
    opens_sentence, in_code, previous = True, False, ""
    chunks = text.split()
    for chunk in chunks[:_MAX_CHUNKS]:
        bare = chunk.strip(_PUNCTUATION)
        is_marked = in_code or "`" in chunk or previous in ("use", "uses", "using")
        has_capital = bare[opens_sentence:] != bare[opens_sentence:].lower()
        for word, term, is_content, is_identifier in _words_of(bare[: 4 * _MAX_CHUNKS]):
            if not _IDLE.fullmatch(word):
                wording.append(term)
            if is_content:
                is_number = bool(_NUMBER.fullmatch(word))
                words.append(
                    Word(term, (is_marked or has_capital or is_identifier) and not is_number, is_number)
                )
        if not chunk.isalpha():
            wording += map(hash, _OPERATOR.findall(chunk))
        in_code ^= chunk.count("`") % 2 == 1
        opens_sentence, previous = chunk[-1] in ".!?:#" or not bare, bare.lower()
    return words, wording + [hash(chunk) for chunk in chunks[_MAX_CHUNKS:]]


@lru_cache(maxsize=4096)
def _words_of(chunk: str) -> list[tuple[str, int, bool, bool]]:
    """Each word, its term, whether it says anything of a subject, and whether it is part of an identifier."""
    return [
        (
            word,
            term_of(word),
            not is_filler(word) and term_of(word) not in _EMPTY_TERMS,
            # In a script without spaces, a Latin word is a name.
            (bool(token.compounds) and not chunk.replace("-", "").isalpha())
            or (word.isascii() and not chunk.isascii()),
        )
        for token in tokens(chunk)
        for word in (token.compounds if token.compounds and chunk.isalpha() else token.words)
    ]
