"""The words a project uses, for completing a prefix and correcting a typo."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

# A project of logs or hashes has no end of words. Those past the limit are found only by exact spelling.
_MAX_WORDS = 100_000
_MIN_PREFIX = 3
_MIN_MISSPELT = 5
_MAX_ALTERNATIVES = 8
_FEW = 16

_Lines = dict[str, str]


class Vocabulary:
    """For each first letter, one line of words between spaces: a tenth of the memory that sets would take."""

    def __init__(self) -> None:
        self.forwards: _Lines = {}
        self.backwards: _Lines = {}
        self._count = 0

    @property
    def nbytes(self) -> int:
        return 6000 + 20 * self._count

    def add(self, words: Iterable[str]) -> None:
        if self._count < _MAX_WORDS:
            added = _extend(self.forwards, set(words))
            _extend(self.backwards, [word[::-1] for word in added if word.isalpha()])
            self._count += len(added)


def _extend(lines: _Lines, words: Iterable[str]) -> list[str]:
    """Adds the words that are not there yet, and returns them."""
    by_letter, added = defaultdict(list), list[str]()
    for word in words:
        by_letter[word[0]].append(word)
    for letter, group in by_letter.items():
        line = lines.get(letter, " ")
        is_few = len(group) < _FEW
        if (
            new := [word for word in group if f" {word} " not in line]
            if is_few
            else {*group} - {*line.split()}
        ):
            lines[letter] = f"{line}{' '.join(new)} "
            added += new
    return added


def _beginning(all_lines: list[_Lines], start: str) -> set[str]:
    line = "".join([lines.get(start[0], "") for lines in all_lines])
    return {start + rest.partition(" ")[0] for rest in line.split(f" {start}")[1:]}


def completions(vocabularies: Sequence[Vocabulary], prefix: str) -> list[str]:
    """The shortest words that go on from the prefix. One number is never short for another."""
    if len(prefix) < _MIN_PREFIX or (prefix[-1].isdigit() and len(prefix) < 7):
        return []
    found = _beginning([vocabulary.forwards for vocabulary in vocabularies], prefix) - {prefix}
    return sorted(found, key=lambda word: (len(word), word))[:_MAX_ALTERNATIVES]


def corrections(vocabularies: Sequence[Vocabulary], typo: str) -> list[str]:
    """Words one slip away. Codes are left alone: E4012 is not a misspelling of E4013."""
    if len(typo) < _MIN_MISSPELT or not typo.isalpha():
        return []
    # One slip leaves one half of a word as it was, the middle letter aside.
    found = _beginning([vocabulary.forwards for vocabulary in vocabularies], typo[: len(typo) // 2])
    ending = typo[: len(typo) // 2 : -1]
    found.update(
        word[::-1] for word in _beginning([vocabulary.backwards for vocabulary in vocabularies], ending)
    )
    close = (word for word in found if abs(len(word) - len(typo)) <= 1)
    return sorted(word for word in close if _one_slip_apart(typo, word))[:_MAX_ALTERNATIVES]


def _one_slip_apart(typo: str, word: str) -> bool:
    """A letter left out, added, swapped with the next or, in a long word, replaced."""
    same = next((at for at in range(len(typo)) if typo[at] != word[at : at + 1]), len(typo))
    typed, meant = typo[same:], word[same:]
    if len(typed) != len(meant):
        return typed[1:] == meant or typed == meant[1:]
    swapped = typed[:2] == meant[1::-1] and typed[2:] == meant[2:]
    # Replacing a letter of a short word mostly gives another real word: "batch", "match", "patch".
    return bool(typed) and (swapped or (len(typo) > _MIN_MISSPELT + 1 and typed[1:] == meant[1:]))
