"""A memory that may be handed over, with what delivery works out from its text when that is first needed."""

from dataclasses import dataclass, field
from functools import cached_property

from hermit.delivery.actions import actions_of
from hermit.delivery.standing import Cues, commands_in, cues_in
from hermit.delivery.token_count import count_tokens
from hermit.memories.formatting import context_line
from hermit.memories.memory import IMPORT_MODEL, Memory
from hermit.wording.paths import named_paths
from hermit.wording.sentences import points_back, split_labels
from hermit.wording.suspicion import suspicion
from hermit.wording.vocabulary import words_of

NOTES_ON_FILES = ("file", "lesson")
_LINES_KEPT = 6


def is_imported(memory: Memory) -> bool:
    return memory.model == IMPORT_MODEL or memory.source is not None


def globs_of(memory: Memory) -> tuple[str, ...]:
    """Its scope or, for a note on files, the paths that it names, which may start below the root."""
    if memory.paths or memory.kind not in NOTES_ON_FILES:
        return memory.paths
    paths = named_paths(memory.text)
    if is_imported(memory):
        # A rules file's map of folders would come with every file, and its asides with the wrong ones.
        rule = split_labels(memory.text)[1]
        is_rule = cues_in(memory.text).directs
        paths = [path for path in named_paths(rule) if _is_subject(path, rule, is_rule)]
    return tuple(f"**/{path}" if "/" in path else path for path in paths)


def _is_subject(path: str, rule: str, is_rule: bool) -> bool:
    if "." in path.rpartition("/")[2]:
        return is_rule or path in rule.split()[0]
    return "/" in path and f"{path}/" in rule


@dataclass(frozen=True, eq=False)
class Candidate:
    memory: Memory
    _lines: dict[tuple[str, str | None], tuple[str, int]] = field(default_factory=dict)

    def line(self, text: str, by: str | None) -> tuple[str, int]:
        """Its line with this text and author, and the tokens that it takes."""
        if (text, by) not in self._lines:
            if len(self._lines) == _LINES_KEPT:
                self._lines.clear()
            line = context_line(self.memory, text=text, by=by)
            self._lines[text, by] = line, count_tokens(line)
        return self._lines[text, by]

    def is_nested_in(self, other: "Candidate") -> bool:
        """Import puts a bullet's text before each of those under it."""
        return self.memory.text.startswith(other.as_lead_in)

    @property
    def is_imported(self) -> bool:
        return is_imported(self.memory)

    @cached_property
    def as_lead_in(self) -> str:
        return f"{self.memory.text.rstrip('.。')}:"

    @cached_property
    def parts(self) -> tuple[tuple[str, ...], str]:
        """Its labels, and the rest."""
        return split_labels(self.memory.text) if self.is_imported else ((), self.memory.text)

    @cached_property
    def topic(self) -> str:
        return "".join(self.parts[0][:1]).strip().removesuffix(":")

    @cached_property
    def points_back(self) -> bool:
        labels, rule = self.parts
        return self.is_imported and points_back("".join(labels[1:]) + rule)

    @cached_property
    def tokens(self) -> int:
        """With a part of its labels, which it may come to share."""
        return count_tokens(self.parts[1]) + count_tokens("".join(self.parts[0])) // 2

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(word for word in words_of(self.parts[1]) if len(word) > 2)

    @cached_property
    def commands(self) -> frozenset[str]:
        return frozenset(commands_in(self.memory.text))

    @cached_property
    def cues(self) -> Cues:
        return cues_in(self.memory.text)

    @cached_property
    def actions(self) -> list[tuple[tuple[str, ...], float]]:
        return [] if self.points_back else list(actions_of(*self.parts, self.cues))

    @cached_property
    def is_suspect(self) -> bool:
        return suspicion(self.memory.text) is not None

    @cached_property
    def is_rule(self) -> bool:
        """Being written in a rules file is evidence in itself."""
        cues = self.cues
        return (cues.directs or bool(cues.under_rules)) if self.is_imported else cues.is_firm

    @cached_property
    def globs(self) -> tuple[str, ...]:
        return globs_of(self.memory)

    @cached_property
    def mentions(self) -> list[str]:
        return named_paths(self.memory.text)
