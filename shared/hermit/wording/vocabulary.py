"""Lists of words, and whether a text has one. The lists need no compiling, so they load at once."""

import re
from functools import lru_cache

CJK = "\u3000-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uffef"
# Chinese and Japanese have no spaces, Korean glues endings to its words, and a mark is no word.
_UNSPACED_FROM = "\u2600"
_TO_SPACES = str.maketrans('!"#$%&()*+,-./:;<=>?@[\\]^_`{|}~', " " * 31, "'")


class Vocabulary:
    """Written in lower case, without apostrophes, and with `_` for the space in a phrase."""

    def __init__(self, listed: str) -> None:
        self._listed = listed
        entries = listed.split()
        self._unspaced = [entry for entry in entries if max(entry) >= _UNSPACED_FROM]
        self._phrases = [f" {entry.replace('_', ' ')} " for entry in entries if "_" in entry]
        self.words = frozenset(entry for entry in entries if "_" not in entry)

    def __or__(self, other: "Vocabulary") -> "Vocabulary":
        return Vocabulary(f"{self._listed} {other._listed}")

    def found_in(self, text: str) -> bool:
        words, spaced = _read(text)
        return (
            not self.words.isdisjoint(words)
            or any(map(spaced.__contains__, self._phrases))
            or (not text.isascii() and any(map(text.__contains__, self._unspaced)))
        )


def words_of(text: str) -> list[str]:
    """In lower case, with "don't" as `dont`. A Latin word amid Chinese or Japanese is one of its own."""
    text = text.lower().replace("’", "").translate(_TO_SPACES)
    return text.split() if text.isascii() else re.findall(r"[^\W\u2600-\uffff]+|\w[^\Wa-z]*", text)


def word_count(text: str) -> int:
    """About two characters of Chinese or Japanese make a word."""
    return len(text.split()) + (0 if text.isascii() else len(re.findall(f"[{CJK}]", text)) // 2)


@lru_cache(maxsize=16)
def _read(text: str) -> tuple[list[str], str]:
    words = words_of(text)
    return words, f" {' '.join(words)} "
