"""Where a file and a person disagree about a memory."""

from dataclasses import dataclass
from typing import Literal

from hermit.memories.memory import Memory

Reason = Literal["forgotten", "corrected", "expired", "saved_by_hand", "removed", "not_allowed", "unclaimed"]

_EXPLANATIONS = {
    "forgotten": "This looks like an edit of a rule that was forgotten, so it stays out.",
    "corrected": "The file has changed a rule that a person had corrected. The correction stays.",
    "expired": "The file has changed a rule that has expired. It stays expired.",
    "saved_by_hand": "The new wording is saved. The old one was saved by hand too, so it stays.",
    "removed": "The rule has left the file, but a person had corrected it, so it stays.",
    "not_allowed": "It is pinned or waits for approval, so changing it takes a team owner.",
    "unclaimed": "An earlier import of this name saved it, perhaps from another file, so it stays.",
}


@dataclass(frozen=True)
class Clash:
    """A memory that stays as it is, although its file says otherwise."""

    source: str
    reason: Reason
    memory: Memory | None
    text: str | None = None
    """What the file says, unless the rule has left it."""

    @property
    def explanation(self) -> str:
        return _EXPLANATIONS[self.reason]
