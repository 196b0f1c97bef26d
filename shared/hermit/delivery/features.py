"""What delivery works out from one memory's text, each part when it is first needed."""

from dataclasses import dataclass, field
from functools import cached_property

from hermit.delivery.token_count import count_tokens
from hermit.memories.formatting import context_line
from hermit.memories.memory import IMPORT_MODEL, Memory
from hermit.search.query import is_filler
from hermit.wording.paths import named_paths
from hermit.wording.standing import Standing, commands_in, gist, split_labels, weigh, words_of
from hermit.wording.suspicion import suspicion

NOTES_ON_FILES = ("file", "lesson")
_LINES_KEPT = 6
_SUBJECT_LENGTHS = range(5, 20)
_GENERIC = frozenset(
    """always never every under instead should needs takes holds lives keeps makes decided first still
    through without uses using used while other their since until usually""".split()  # noqa: SIM905
)
# Being written in a rules file is evidence in itself.
_LEAST_WEIGHT = {True: 0.5, False: 1.1}


def is_imported(memory: Memory) -> bool:
    return memory.model == IMPORT_MODEL or memory.source is not None


def globs_of(memory: Memory) -> tuple[str, ...]:
    """Its scope or, for a note on files, the paths that it names, which may start below the root."""
    if memory.paths or memory.kind not in NOTES_ON_FILES:
        return memory.paths
    return tuple(f"**/{path}" if "/" in path else path for path in named_paths(memory.text))


@dataclass(frozen=True)
class Card:
    memory: Memory
    _lines: dict[tuple[str, str | None], tuple[str, int]] = field(default_factory=dict, compare=False)

    def line(self, text: str, by: str | None) -> tuple[str, int]:
        """Its line with this text and author, and the tokens that it takes."""
        if (text, by) not in self._lines:
            if len(self._lines) == _LINES_KEPT:
                self._lines.clear()
            line = context_line(self.memory, text=text, by=by)
            self._lines[text, by] = line, count_tokens(line)
        return self._lines[text, by]

    @cached_property
    def parts(self) -> tuple[tuple[str, ...], str]:
        """Its labels, and the rest."""
        return split_labels(self.memory.text) if is_imported(self.memory) else ((), self.memory.text)

    @cached_property
    def topic(self) -> str:
        return "".join(self.parts[0][:1]).strip().removesuffix(":")

    @cached_property
    def gist(self) -> str:
        return gist(self.parts[1])

    @cached_property
    def tokens(self) -> int:
        """With a part of its labels, which it may come to share."""
        return count_tokens(self.gist) + count_tokens("".join(self.parts[0])) // 2

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(word for word in words_of(self.gist) if len(word) > 2)

    @cached_property
    def subjects(self) -> list[str]:
        """The words that may say what it is about."""
        words = (word for word in self.words if len(word) in _SUBJECT_LENGTHS and word.isalpha())
        return sorted(word for word in words if word not in _GENERIC and not is_filler(word))

    @cached_property
    def commands(self) -> frozenset[str]:
        return frozenset(commands_in(self.memory.text))

    @cached_property
    def standing(self) -> Standing:
        return weigh(self.memory.text)

    @cached_property
    def is_suspect(self) -> bool:
        return suspicion(self.memory.text) is not None

    @cached_property
    def is_rule(self) -> bool:
        return self.standing.weight >= _LEAST_WEIGHT[is_imported(self.memory)] and not self.is_suspect

    @cached_property
    def globs(self) -> tuple[str, ...]:
        return globs_of(self.memory)

    @cached_property
    def mentions(self) -> list[str]:
        return named_paths(self.memory.text)
