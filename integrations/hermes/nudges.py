"""Rare reminders to save. Hermes has its own for the built-in memory, so these cover what that does not."""

import re

_MESSAGES_APART = 10
_LONG_STRETCH = 60
_CORRECTION = re.compile(
    r"^(?:no|nope|wrong)\s*[,.!:;—-].*\b(?:use|always|never|instead)\b.* "
    r"|\b(?:i (?:already )?told you|from now on|you should(?:n['’]?t| not) have)\b",
    re.IGNORECASE,
)
_CORRECTED = "Hermit: if this correction will hold in later sessions, save it with hermit_remember."
_UNFINISHED = (
    "Hermit: if this work may outlast the session, save where it stands with hermit_remember's handoff."
)


class Nudges:
    def __init__(self) -> None:
        self._messages_since = _MESSAGES_APART
        self._unsaved_calls = 0

    def for_message(self, message: str) -> str:
        self._messages_since += 1
        if self._messages_since < _MESSAGES_APART or not _CORRECTION.search(message.strip()[:400]):
            return ""
        self._messages_since = 0
        return _CORRECTED

    def for_tool(self) -> str:
        self._unsaved_calls += 1
        return _UNFINISHED if self._unsaved_calls == _LONG_STRETCH else ""

    def saved(self) -> None:
        self._unsaved_calls = 0
