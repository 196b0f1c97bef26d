"""What a memory asserts, as far as its wording shows. Cosines cannot tell: opposites are the closest."""

import re
from functools import cached_property, lru_cache
from typing import NamedTuple

from hermit.conflicts.turns_of_phrase import CHANGE, REJECTION
from hermit.search.query import is_filler
from hermit.search.terms import fold, term_of, tokens
from hermit.wording.directives import NEGATIONS, is_ban, is_must, is_order
from hermit.wording.paths import is_path
from hermit.wording.vocabulary import Vocabulary

_MAX_CHUNKS = 128
_MAX_LABELS = 5

_IDLE = re.compile("an?|the|is|are|be|we|our|you|please|always|must|should|do")
_OPERATOR = re.compile(r"[<>≤≥≠]|!=|(?<!\w)-(?:\d|[A-Za-z]\b)")
_NUMBER = re.compile(
    r"\d.*|one|two|three|four|five|six|seven|eight|nine|ten|once|twice|(?:hour|dai|night|week|month)ly"
)
_UNITS = "second minute hour day week month year ms kb mb gb percent"
# Any rule can be put with any of these, so they say nothing of its subject.
_PLAIN = """always never must may need require use used using run go goes keep kept done made live get via
through new now old longer instead change move replace switch stop please only every each rather"""
_EMPTY_TERMS = frozenset(map(term_of, f"{_UNITS} {_PLAIN}".split()))
_LABEL = re.compile(r"[^:\n]{1,80}:\s+(?=\S)")
_DENIALS = NEGATIONS | Vocabulary("stop omit skip without disable disabled off false")
_RULINGS = Vocabulary("""
should may can_be prefer prefers preferred allowed welcome acceptable fine ok okay optional
instead_of rather_than statt require belong belongs
""")
_PUNCTUATION = ".,:;!?()[]{}<>\"'`*"


class Word(NamedTuple):
    term: int
    is_name: bool
    """A tool, command or identifier: written as code, or with a capital that grammar does not explain."""
    is_number: bool


class Assertion:
    """A text is its headings, each ending in a colon, and a body. Cues are looked for when asked about."""

    def __init__(self, text: str) -> None:
        self._text = fold(text).replace("’", "'")
        self._labels: list[str] = []
        start = 0
        while (found := _LABEL.match(self._text, start)) and len(self._labels) < _MAX_LABELS:
            self._labels.append(found[0])
            start = found.end()
        self.heading, self._body = self._text[:start], self._text[start:]
        words, wording = _read(self._body)
        self.needs_heading = bool(self._labels) and len(topic(words)) < 2 and len(words) < 3
        """It is little more than a value, such as a list's item, so its last heading joins its words."""
        label = _read(self._labels[-1])[0] if self._labels else []
        self.label = {word.term for word in label}
        """The terms of its last heading."""
        named = label if self.needs_heading else []
        self.words = [word._replace(is_name=False) for word in named] + words
        """Without filler."""
        self.wording = [word.term for word in named] + wording
        """All that could bear on its meaning, in order."""
        self.terms = frozenset(word.term for word in words + _read(self.heading)[0])

    @cached_property
    def file(self) -> str | None:
        """The file that it opens with, and so is a note on."""
        parts = (part.split(maxsplit=1) for part in (self._body, *reversed(self._labels)))
        return next(filter(is_path, (part[0].strip(_PUNCTUATION) for part in parts if part)), None)

    @cached_property
    def rejected(self) -> list[set[int]]:
        """The terms of each thing that it forbids, or prefers another to."""
        clauses = REJECTION.finditer(self._body.lower())
        return [{word.term for word in _read(clause["what"])[0]} for clause in clauses]

    @cached_property
    def negated(self) -> bool:
        """A short heading can do it too: "Don't: …"."""
        parts = [self._body, *(label for label in self._labels[-1:] if len(label.split()) <= 4)]
        return any(map(_DENIALS.found_in, parts))

    @cached_property
    def rules(self) -> bool:
        """It allows or prefers something, which is how a change of mind is often put."""
        return _RULINGS.found_in(self._body)

    @cached_property
    def prescribes(self) -> bool:
        return self.rules or any(judge(self._body) for judge in (is_ban, is_must, is_order))

    @cached_property
    def tells_of_change(self) -> bool:
        return bool(CHANGE.search(self._text.lower()))

    @cached_property
    def may_be_news(self) -> bool:
        """Only its "now" tells of a change, as in "The app now has a dark mode", which undoes nothing."""
        return not self.prescribes and not CHANGE.search(self._text.lower().replace("now", ""))


def topic(words: list[Word]) -> list[int]:
    return [word.term for word in words if not word.is_name and not word.is_number]


def _read(text: str) -> tuple[list[Word], list[int]]:
    """A text's words and its wording."""
    words: list[Word] = []
    wording: list[int] = []
    opens_sentence, in_code, previous = True, False, ""
    chunks = text.split()
    for chunk in chunks[:_MAX_CHUNKS]:
        is_marked = in_code or previous in ("use", "uses", "using")
        own_words, own_wording = _read_chunk(chunk[: 4 * _MAX_CHUNKS], opens_sentence, is_marked)
        words += own_words
        wording += own_wording
        in_code ^= chunk.count("`") % 2 == 1
        opens_sentence, previous = chunk[-1] in ".!?:#", chunk.lower()
    return words, wording + [hash(chunk) for chunk in chunks[_MAX_CHUNKS:]]


@lru_cache(maxsize=8192)
def _read_chunk(chunk: str, opens_sentence: bool, is_marked: bool) -> tuple[list[Word], list[int]]:
    bare = chunk.strip(_PUNCTUATION)
    is_marked = is_marked or "`" in chunk or bare[opens_sentence:] != bare[opens_sentence:].lower()
    words, wording = [], []
    for token in tokens(bare):
        is_identifier = bool(token.compounds) and not bare.replace("-", "").isalpha()
        # GitHub and MySQL are one word each.
        for word in token.compounds if token.compounds and bare.isalpha() else token.words:
            term, is_number = term_of(word), bool(_NUMBER.fullmatch(word))
            # In a script without spaces, a Latin word is a name.
            is_name = is_marked or is_identifier or (word.isascii() and not bare.isascii())
            if not _IDLE.fullmatch(word):
                wording.append(term)
            if not is_filler(word) and term not in _EMPTY_TERMS:
                words.append(Word(term, is_name and not is_number, is_number))
    return words, wording + [hash(operator) for operator in _OPERATOR.findall(chunk)]
