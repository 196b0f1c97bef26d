"""What a conversation has been given, kept between runs of the hook. It holds no prompt, output or memory."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from hermit_cli.machine.kept import Kept, digest

KIND, KEPT_DAYS = "conversations", 7
ANY_VERSION = 0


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
        and errors that need no second request, and `held` the guards that have had their say."""
        self.known_before_delegating: dict[str, Any] | None = None

    def forget(self) -> None:
        """As the model has, when its conversation was cleared or compacted."""
        self.known, self.known_before_delegating, self.is_owed_context = _nothing_known(), None, True

    def has(self, memory_id: str, version: int) -> bool:
        return self.known["given"].get(memory_id) in (version, ANY_VERSION)


class Conversation:
    def __init__(self, conversation_id: str) -> None:
        self._id, self._kept = conversation_id, Kept(KIND, conversation_id)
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
            yield self.state


def _nothing_known() -> dict[str, Any]:
    return {"given": {}, "passed": {}, "asked": [], "held": {}}
