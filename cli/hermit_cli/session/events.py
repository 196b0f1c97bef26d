"""What happens in a session, in words that belong to no host."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

Kind = Literal["start", "subagent", "prompt", "before", "after", "compaction", "end"]
"""`before` and `after` are a tool call's."""
ToolKind = Literal["shell", "read", "edit", "delegate", "other"]


class Edit(NamedTuple):
    path: str
    old: str
    new: str
    is_whole: bool = False
    """It replaces whatever the file holds, so `old` is empty."""


class ToolCall(NamedTuple):
    name: str = ""
    kind: ToolKind = "other"
    command: str = ""
    folder: str = ""
    """Where it runs, if that is not the event's folder."""
    files: Sequence[str] = ()
    """As its arguments or its patch name them."""
    edits: Sequence[Edit] = ()
    is_detached: bool = False
    """It runs in the background, so its result does not say how it ends."""

    @property
    def is_powershell(self) -> bool:
        return self.name.lower() == "powershell"


class Event(NamedTuple):
    kind: Kind
    name: str
    """The host's own word, which an answer repeats."""
    conversation: str
    """A subagent has its own. Empty if the host names none."""
    folder: Path
    given: dict[str, Any]
    """The host's input, for that host's file alone to read."""
    is_heard: bool = True
    """Whether context in the answer reaches the model. What a host would drop must not count as given."""
    is_subagent: bool = False
    parent: str = ""
    """The conversation that started this subagent, where the host says."""
    source: str = ""
    """Why a session starts: `startup`, `resume`, `clear` or `compact`."""
    prompt: str = ""
    """Only what the person typed."""
    limit: int | None = None
    """The most memories that a prompt may bring."""
    call: ToolCall = ToolCall()
    outcome: Literal["succeeded", "failed", "stopped", None] = None
    """`stopped` is a call that was refused, cancelled or interrupted."""
    output: str = ""


class Said(NamedTuple):
    context: str = ""
    """For the model."""
    notice: str = ""
    """For the user."""
    hold: str = ""
    """The reason for denying a tool call."""
