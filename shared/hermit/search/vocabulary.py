"""The words a project uses, for completing a prefix and correcting a typo."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import filterfalse

# A project of logs or hashes has no end of words. Those past the limit are found only by exact spelling.
_MAX_WORDS = 100_000
_MIN_PREFIX = 3
_MIN_MISSPELT = 5
_MAX_ALTERNATIVES = 8


class Vocabulary:
    def __init__(self) -> None:
        self._words: set[str] = set()
        self.by_start: defaultdict[str, list[str]] = defaultdict(list)
        self.by_end: defaultdict[tuple[str, int], list[str]] = defaultdict(list)

    @property
    def nbytes(self) -> int:
        return 150 * len(self._words)

    def add(self, words: Iterable[str]) -> None:
        if len(self._words) < _MAX_WORDS:
            for word in filterfalse(self._words.__contains__, words):
                self._words.add(word)
                self.by_start[word[:_MIN_PREFIX]].append(word)
                if word.isalpha():
                    self.by_end[word[-2:], len(word)].append(word)


def completions(vocabularies: Sequence[Vocabulary], prefix: str) -> list[str]:
    """The shortest words that go on from the prefix. One number is never short for another."""
    if len(prefix) < _MIN_PREFIX or (prefix[-1].isdigit() and len(prefix) < 7):
        return []
    found = {word for word in _starting_like(vocabularies, prefix) if word.startswith(prefix)} - {prefix}
    return sorted(found, key=lambda word: (len(word), word))[:_MAX_ALTERNATIVES]


def corrections(vocabularies: Sequence[Vocabulary], typo: str) -> list[str]:
    """Words one slip away. Codes are left alone: E4012 is not a misspelling of E4013."""
    if len(typo) < _MIN_MISSPELT or not typo.isalpha():
        return []
    # One slip leaves either the start or the end of a word as it was.
    lengths = range(len(typo) - 1, len(typo) + 2)
    found = {word for word in _starting_like(vocabularies, typo) if len(word) in lengths}
    for key in [(typo[-2:], length) for length in lengths]:
        found.update(*[vocabulary.by_end.get(key, ()) for vocabulary in vocabularies])
    letters = set(typo)
    close = (word for word in found if len(letters.symmetric_difference(word)) <= 2)
    return sorted(word for word in close if _one_slip_apart(typo, word))[:_MAX_ALTERNATIVES]


def _starting_like(vocabularies: Sequence[Vocabulary], word: str) -> set[str]:
    start = word[:_MIN_PREFIX]
    return set[str]().union(*[vocabulary.by_start.get(start, ()) for vocabulary in vocabularies])


def _one_slip_apart(typo: str, word: str) -> bool:
    """A letter left out, added, swapped with the next or, in a long word, replaced."""
    same = next((at for at in range(len(typo)) if typo[at] != word[at : at + 1]), len(typo))
    typed, meant = typo[same:], word[same:]
    if len(typed) != len(meant):
        return typed[1:] == meant or typed == meant[1:]
    swapped = typed[:2] == meant[1::-1] and typed[2:] == meant[2:]
    # Replacing a letter of a short word mostly gives another real word: "batch", "match", "patch".
    return bool(typed) and (swapped or (len(typo) > _MIN_MISSPELT + 1 and typed[1:] == meant[1:]))
