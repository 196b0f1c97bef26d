"""What a query asks for: its terms, and how much each one matters."""

import re
from dataclasses import dataclass, field

from hermit.search.terms import Token, term_of, tokens
from hermit.wording.talk import FILLER

_MAX_WORDS = 128
_MINOR_WEIGHT = 0.2

# Japanese writes its grammar in hiragana; the rest are Chinese and Korean particles and question words.
_GRAMMAR = re.compile(
    "[\u3041-\u309f的了是吗呢么怎什哪何该们这那很]|.[은는을를에요다까니야게]|무엇|어떻|어디|언제"
)


@dataclass
class Term:
    word: str
    weight: float
    essential: bool = False
    """Part of what was asked: not filler, and not a second form of other terms."""
    identifier: bool = False
    """A whole name, path, flag or code."""
    parts: list[int] = field(default_factory=list)
    """The terms of the words that an identifier is made of."""


def is_filler(word: str) -> bool:
    return word in FILLER or (not word.isascii() and bool(_GRAMMAR.search(word)))


def leading_tokens(text: str) -> list[Token]:
    """Enough of a text to know what it is about, at a bounded cost."""
    found: list[Token] = []
    room = _MAX_WORDS
    for chunk in text.split()[:_MAX_WORDS]:
        for token in tokens(chunk[: 4 * _MAX_WORDS]):
            found.append(Token(*(column[:room] for column in token)))
            room -= len(token.words)
            if room <= 0:
                return found
    return found


def query_terms(text: str) -> dict[int, Term]:
    found = leading_tokens(text)
    words = [word for token in found for word in token.words]
    essential = [word for word in words if not is_filler(word)] or words
    terms = {term_of(word): Term(word, 1, essential=True) for word in essential}
    for token in found:
        for compound in token.compounds:
            terms.setdefault(term_of(compound), Term(compound, 1))
        for word in token.words + token.fragments:
            terms.setdefault(term_of(word), Term(word, _MINOR_WEIGHT))
        if token.compounds or (token.words and _is_code(token.words[0])):
            whole = terms[term_of((token.compounds or token.words)[0])]
            whole.identifier = True
            whole.parts = [term_of(word) for word in token.words] if token.compounds else []
    return terms


def _is_code(word: str) -> bool:
    """E4012, 8080, c++: anything but a plain word or a small number."""
    return word.isascii() and not word.isalpha() and (len(word) > 2 or not word.isdigit())
