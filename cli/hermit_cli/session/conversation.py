"""What a conversation has been given, kept between runs of the hook. It holds no prompt, output or memory."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from time import time
from typing import Any

from hermit_cli.machine.kept import Kept, digest

_CONTEXT = "context"


class State:
    def __init__(self) -> None:
        self.began_in = ""
        """The session's folder. Later events name where a command ran."""
        self.is_subagent = False
        self.is_owed_context = True
        """It is new, or its context was lost or never came, so the next event that is heard brings it."""
        self.visited: list[str] = []
        """Digests of the repositories whose watchlist has been loaded."""
        self.with_call: list[str] = []
        """A digest of the last command that brought memories before it ran, and then their ids."""
        self.searches = 0
        self.failures = 0
        self.failed_at = 0.0
        self.host_notes: dict[str, Any] = {}
        self.met: list[str] = []
        """The `before` guards whose second command has succeeded since the last edit."""
        self.learning: dict[str, Any] = {}
        self.known = _nothing_known()
        """What the model has seen, and so loses with its context. `given` and `passed` map ids to versions:
        those handed over, and those that the server had no call to send. `asked` has digests of paths
        and errors that need no second request, and `held` the guards that have had their say.
        A memory that the agent fetched shows no version, so `given` has the time of that, as a float."""
        self.known_before_delegating: dict[str, Any] | None = None
        self.on_the_way: dict[str, Any] = {}
        """For each run that has yet to answer: when it is due, and the marks that it has made."""

    def forget(self) -> None:
        """As the model has, when its conversation was cleared or compacted."""
        self.known, self.known_before_delegating, self.is_owed_context = _nothing_known(), None, True

    def has(self, memory_id: str, version: int) -> bool:
        given = self.known["given"].get(memory_id)
        return given == version or isinstance(given, float)

    def marks(self) -> set[tuple[str, str, object]]:
        """All that counts as told."""
        marks: set[tuple[str, str, object]] = set() if self.is_owed_context else {(_CONTEXT, "", None)}
        for part, told in self.known.items():
            marks.update((part, key, told[key] if isinstance(told, dict) else None) for key in told)
        return marks

    def take_back_overdue(self) -> None:
        """A run that was killed, or missed its deadline, has told the model nothing."""
        for run in [run for run, (due, _) in self.on_the_way.items() if due < time()]:
            for part, key, _ in self.on_the_way.pop(run)[1]:
                if part == _CONTEXT:
                    self.is_owed_context = True
                elif isinstance(told := self.known[part], dict):
                    told.pop(key, None)
                elif key in told:
                    told.remove(key)


class Conversation:
    def __init__(self, conversation_id: str, seconds: float = 0) -> None:
        """What this run marks as told stands only if it has `answered` within `seconds`."""
        self._run, self._due = f"{os.getpid()} {time()}", time() + seconds
        self._id, self._kept = conversation_id, Kept("conversations", conversation_id)
        self.name = self._kept.name
        self.state = State()
        """As of the last change."""
        self._kept.document = vars(self.state)

    @property
    def is_kept(self) -> bool:
        """If not, the state lasts for this run alone: a memory may be repeated, and no call may be held."""
        return self._kept.is_kept

    def digest(self, text: str) -> str:
        """Mixed with the conversation's id, which is not stored, so that the file confirms no guess."""
        return digest(f"{self._id}\n{text}")

    @contextmanager
    def changing(self) -> Iterator[State]:
        with self._kept.changing():
            before = self.state.marks()
            yield self.state
            if made := self.state.marks() - before:
                self.state.on_the_way.setdefault(self._run, [self._due, []])[1].extend(made)

    def answered(self) -> None:
        if self._run in self.state.on_the_way:
            with self._kept.changing():
                self.state.on_the_way.pop(self._run, None)


def _nothing_known() -> dict[str, Any]:
    return {"given": {}, "passed": {}, "asked": [], "held": {}}
