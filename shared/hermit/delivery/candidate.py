"""A memory that may be handed over, with what delivery works out from its text when that is first needed."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from hermit.delivery.actions import actions_of
from hermit.delivery.standing import CHECKS, Cues, commands_in, cues_in
from hermit.delivery.token_count import count_tokens
from hermit.memories.memory import IMPORT_MODEL, Memory
from hermit.wording.paths import named_paths
from hermit.wording.sentences import points_back, split_labels
from hermit.wording.suspicion import suspicion
from hermit.wording.vocabulary import words_of

NOTES_ON_FILES = ("file", "lesson")


def is_imported(memory: Memory) -> bool:
    return memory.model == IMPORT_MODEL or memory.source is not None


def globs_of(memory: Memory) -> tuple[str, ...]:
    """Its scope or, for a note on files, the paths that it names, which may start below the root."""
    if memory.paths or memory.kind not in NOTES_ON_FILES:
        return memory.paths
    paths = _subjects(memory.text) if is_imported(memory) else named_paths(memory.text)
    return tuple(f"**/{path}" if "/" in path else path for path in paths)


def _subjects(text: str) -> Iterator[str]:
    """A rules file's top folders would come with every file, and its asides with the wrong ones."""
    rule = split_labels(text)[1]
    for path in named_paths(rule):
        is_file, is_subject = "." in path.rpartition("/")[2], path in rule.split()[0]
        if (is_subject or cues_in(text).directs) if is_file else ("/" in path and f"{path}/" in rule):
            yield path


@dataclass(frozen=True, eq=False)
class Candidate:
    memory: Memory

    @property
    def is_imported(self) -> bool:
        return is_imported(self.memory)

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
        """With half of its labels, which it may come to share."""
        return count_tokens(self.parts[1]) + count_tokens("".join(self.parts[0])) // 2

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(word for word in words_of(self.parts[1]) if len(word) > 2)

    @cached_property
    def commands(self) -> frozenset[str]:
        return frozenset(commands_in(self.memory.text))

    @cached_property
    def checks(self) -> frozenset[str]:
        return CHECKS.words.intersection(words_of(" ".join(self.commands)))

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
        return (self.cues.directs or bool(self.cues.under_rules)) if self.is_imported else self.cues.is_firm

    @cached_property
    def globs(self) -> tuple[str, ...]:
        return globs_of(self.memory)
