"""The rules files in front of an agent, and which imported memories they make needless or untrue."""

from collections.abc import Collection, Mapping
from hashlib import blake2b
from typing import NamedTuple


class ChangedFile(NamedTuple):
    """A file that differs from what was imported."""

    states: Collection[str]
    """The `rule_mark` of each rule that it has now."""
    has_moved_on: bool
    """It came after the imported text. Otherwise it is an older one, and lacks a rule by no one's choice."""
    dropped: Collection[str] = ()
    """Those that an older or diverged one has itself removed."""


class RulesFiles(NamedTuple):
    loaded: Collection[str] = ()
    """The sources that the host has read itself."""
    changed: Mapping[str, ChangedFile] = {}

    def leaves_out(self, source: str | None, text: str) -> bool:
        if not (file := self.changed.get(source or "")):
            return source in self.loaded
        if (mark := rule_mark(text)) in file.states:
            return source in self.loaded
        has_moved = any(mark in other.states for other in self.changed.values())
        return not has_moved and (file.has_moved_on or mark in file.dropped)


def rule_mark(text: str) -> str:
    """Stands for a rule's words, so that text which is not committed need not leave the machine."""
    return blake2b("".join(text.replace("`", "").split()).encode(), digest_size=5).hexdigest()
