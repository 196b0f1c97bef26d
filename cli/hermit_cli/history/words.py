"""From a question to an FTS5 query, and from a turn to the passage that answers it."""

import re
import unicodedata
from collections.abc import Sequence

_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0002ffff"
_UNSPACED_RUN = re.compile(f"([{_UNSPACED}]+)")
_WORD = re.compile(r"[^\s\"'’`?!,;:()\[\]{}<>*，。？！、]+")
# Words of the asking, not of what is asked about.
_ASKING = """
a about again agree agreed an and any are as at be by can conclude decide decided decision did discuss
discussed do does for from had has have how i in is it me my of on or our s said say so talk talked tell
that the there this to us was we were what when where which who why with you
"""
_MAX_TERMS = 32
_PASSAGE_CHARACTERS = 320


def spaced(text: str) -> str:
    """FTS5 splits at spaces, so each character of a script that has none becomes a word."""
    if text.isascii():
        return text
    return _UNSPACED_RUN.sub(lambda run: f" {' '.join(run[0])} ", unicodedata.normalize("NFKC", text))


def terms_of(question: str) -> list[str]:
    """Its words, and in scripts without spaces each pair of neighbours."""
    terms: list[str] = []
    for word in _WORD.findall(unicodedata.normalize("NFKC", question).lower()):
        for place, part in enumerate(_UNSPACED_RUN.split(word)):
            pairs = [part[start : start + 2] for start in range(max(len(part) - 1, 1))]
            terms += pairs if place % 2 else [part.strip(".-_")]
    terms = [term for term in dict.fromkeys(terms) if any(character.isalnum() for character in term)]
    asking = _ASKING.split()
    return ([term for term in terms if term not in asking] or terms)[:_MAX_TERMS]


def any_of(terms: Sequence[str]) -> str:
    """Each is quoted, so that nothing typed is taken for FTS5's own syntax. `auth` finds `authentication`."""
    return " OR ".join(f'"{spaced(term)}"' + "*" * (term.isascii() and len(term) > 3) for term in terms)


def passage(text: str, terms: Sequence[str]) -> str:
    """The stretch of the turn that holds the most of the terms."""
    flat = " ".join(text.split())
    stems = [re.escape(term[: max(4, len(term) - 3)]) for term in terms]
    found = [
        (match.start(), match[0].lower()) for match in re.finditer("|".join(stems), flat, re.IGNORECASE)
    ][:200]

    def held_from(start: int) -> int:
        return len({stem for place, stem in found if start <= place < start + _PASSAGE_CHARACTERS * 3 // 4})

    first = max((place for place, _ in found), key=held_from, default=0)
    start = max(min(first - _PASSAGE_CHARACTERS // 4, len(flat) - _PASSAGE_CHARACTERS), 0)
    if start:
        start = flat.find(" ", start, first) + 1 or start
    end = start + _PASSAGE_CHARACTERS
    return "…" * (start > 0) + flat[start:end] + "…" * (end < len(flat))
