"""What a conversation has been given. It is kept between runs of the hook, as ids, globs and counts."""

import json
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from hashlib import blake2b
from pathlib import Path

from hermit_cli.machine.folders import state_folder

_KEPT_SECONDS = 7 * 24 * 3600


class State:
    def __init__(self) -> None:
        self.has_started = False
        self.folder = ""
        """Where in the checkout the session began. Later events name where a command ran."""
        self.project = ""
        """A digest of the name of the project that `scopes` came from."""
        self.is_owed_context = False
        """The start's context was lost or never came, so the next event brings it."""
        self.given: dict[str, str] = {}
        """Ids, each with a digest of its line if it came in the context."""
        self.scopes: dict[str, list[str]] = {}
        """The globs of memories that wait for a matching file, by id."""
        self.has_unlisted_scopes = False
        self.asked: list[str] = []
        """Digests of the paths and errors that need no second request."""
        self.failures = 0
        self.failed_at = 0.0
        self.transcript_read = 0
        self.prompts = 0
        self.unsaved_calls = 0
        self.nudges: dict[str, int] = {}
        """The number of the prompt at which each kind was last given."""

    def forget(self) -> None:
        """As the model has, when its conversation was cleared or compacted."""
        self.given, self.scopes, self.asked, self.has_unlisted_scopes = {}, {}, [], False
        self.is_owed_context = True


class Conversation:
    def __init__(self, conversation_id: str) -> None:
        self._id = conversation_id
        self._state = State()

    def digest(self, text: str) -> str:
        """Mixed with the conversation's id, which is not stored, so that the file confirms no guess."""
        return blake2b(f"{self._id}\n{text}".encode(errors="replace"), digest_size=8).hexdigest()

    @contextmanager
    def changing(self) -> Iterator[State]:
        """Hooks run in parallel, so each change holds the file's lock. No request is made meanwhile.

        Where nothing can be kept, the state lasts for this run: a repeat is better than no memory.
        """
        if not (database := self._locked()):
            yield self._state
            return
        with closing(database):
            yield self._state
            with suppress(sqlite3.Error):
                database.execute(
                    "REPLACE INTO state (rowid, json) VALUES (1, ?)", [json.dumps(vars(self._state))]
                )
                database.commit()

    def _locked(self) -> sqlite3.Connection | None:
        if not self._id:
            return None
        path = _folder() / f"{self.digest('')}.db"
        try:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.touch(mode=0o600)
            database = sqlite3.connect(path, timeout=1, isolation_level=None)
        except (OSError, sqlite3.Error):
            return None
        try:
            database.execute("PRAGMA synchronous = OFF")
            database.execute("BEGIN IMMEDIATE")
            database.execute("CREATE TABLE IF NOT EXISTS state (json)")
            for (stored,) in database.execute("SELECT json FROM state"):
                vars(self._state).update(json.loads(stored))
        except sqlite3.OperationalError:
            database.close()
            return None
        except sqlite3.DatabaseError:
            database.close()
            path.unlink(missing_ok=True)
            return None
        return database


def remove_old_conversations() -> None:
    """By age and not at a session's end, as a session may be resumed, and many end without a word."""
    for path in _folder().glob("*.db*"):
        with suppress(OSError):
            if path.stat().st_mtime < time.time() - _KEPT_SECONDS:
                path.unlink()


def _folder() -> Path:
    return state_folder() / "conversations"
