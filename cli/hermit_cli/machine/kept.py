"""Small JSON documents in the state folder, which only their user can read.

Hooks run in parallel and may be killed. SQLite gives the lock and the all-or-nothing write on every system.
"""

# The modules behind sqlite3 and hashlib. Those also load datetime and OpenSSL, a tenth of a quiet hook.
import _sqlite3 as sqlite3
import json
import os
import time
from _blake2 import blake2b
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any, Literal

from hermit_cli.machine.folders import state_folder

Kind = Literal[
    "conversations", "watchlists", "checkouts", "guards", "branches", "sessions", "fixes", "counts", "places",
    "decided", "pages",
]  # fmt: skip
KEPT_DAYS: dict[Kind, int] = {
    "conversations": 7,
    **dict.fromkeys(["watchlists", "checkouts", "guards", "branches", "sessions"], 30),
    **dict.fromkeys(["fixes", "counts"], 90),
    "places": 365,
}
"""Since a document's last use. The other kinds hold a person's decisions, which stand."""


def digest(text: str) -> str:
    return blake2b(text.encode(errors="replace"), digest_size=8).hexdigest()


class Kept:
    """Where nothing can be written, or `key` is empty, the document lasts as long as this object."""

    def __init__(self, kind: Kind, key: str = "", *, name: str = "") -> None:
        self.name = digest(key) if key else name
        """One document may point to another by this, which does not give the key away."""
        self._is_pointed_at = not key
        self._path = state_folder() / kind / f"{self.name}.db" if self.name else None
        self.document: dict[str, Any] = {}
        self.is_kept = False
        """Whether the last change reached the disk."""

    def read(self) -> dict[str, Any]:
        with self.changing():
            return self.document

    @contextmanager
    def changing(self) -> Iterator[dict[str, Any]]:
        """It holds the lock, so make no request meanwhile."""
        database, before = self._locked()
        self.is_kept = False
        if not database:
            yield self.document
            return
        with closing(database):
            yield self.document
            with suppress(sqlite3.Error):
                if (after := json.dumps(self.document)) != before:
                    database.execute("REPLACE INTO state (rowid, json) VALUES (1, ?)", [after])
                    database.commit()
                self.is_kept = True

    def _locked(self) -> tuple[sqlite3.Connection | None, str]:
        if not self._path or (self._is_pointed_at and not os.path.exists(self._path)):  # noqa: PTH110
            return None, ""
        try:
            for folder in (self._path.parents[1], self._path.parent):
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            # Following a pointer is no use, or it would keep a document past its time.
            if not self._is_pointed_at:
                self._path.touch(mode=0o600)
            database = sqlite3.connect(self._path, timeout=1, isolation_level=None)
        except (OSError, sqlite3.Error):
            return None, ""
        try:
            database.execute("PRAGMA synchronous = OFF")
            database.execute("BEGIN IMMEDIATE")
            database.execute("CREATE TABLE IF NOT EXISTS state (json)")
            [stored] = database.execute("SELECT json FROM state").fetchone() or ["{}"]
            self.document.update(json.loads(stored))
        except (sqlite3.DatabaseError, ValueError) as error:
            database.close()
            if not isinstance(error, sqlite3.OperationalError):
                self._path.unlink(missing_ok=True)
            return None, ""
        return database, stored


def remove_old() -> None:
    for kind, days in KEPT_DAYS.items():
        for path in (state_folder() / kind).glob("*.db*"):
            with suppress(OSError):
                if path.stat().st_mtime < time.time() - days * 24 * 3600:
                    path.unlink()
