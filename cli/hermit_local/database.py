"""The SQLite file: DynamoDB items in their plain JSON form, undelivered messages, and a few notes."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

FORMAT = 1

_SCHEMA = f"""
BEGIN;
CREATE TABLE items (pk TEXT NOT NULL, sk TEXT NOT NULL, ttl INTEGER, item TEXT NOT NULL, UNIQUE (pk, sk));
CREATE INDEX expiring ON items (ttl) WHERE ttl IS NOT NULL;
CREATE TABLE messages (
    id TEXT PRIMARY KEY,
    queue TEXT NOT NULL,
    body TEXT NOT NULL,
    sent_at INTEGER NOT NULL,
    visible_at INTEGER NOT NULL,
    receives INTEGER NOT NULL
);
CREATE TABLE notes (name TEXT PRIMARY KEY, value TEXT NOT NULL);
PRAGMA user_version = {FORMAT};
COMMIT;
"""


class NewerDatabase(Exception):
    """The file was written by a later release."""


class Database:
    """One connection. Hold `lock` to make several calls with nothing in between."""

    def __init__(self, path: Path | None = None, *, may_be_new: bool = True) -> None:
        # SQLite would take an empty file for a new database, and throw away the log beside it.
        if path and not may_be_new and not path.stat().st_size:
            raise sqlite3.DatabaseError("the database file is empty")
        self.lock = threading.RLock()
        self._connection = sqlite3.connect(
            path or ":memory:", timeout=1, isolation_level=None, check_same_thread=False
        )
        try:
            self._prepare(may_be_new)
        except BaseException:
            self.close()
            raise

    def _prepare(self, may_be_new: bool) -> None:
        [(version,)] = self.read("PRAGMA user_version")
        if version > FORMAT:
            raise NewerDatabase
        if version == 0 and not may_be_new:
            raise sqlite3.DatabaseError("the database holds none of Hermit's tables")
        if self.read("PRAGMA quick_check(1)") != [("ok",)]:
            raise sqlite3.DatabaseError("database disk image is malformed")
        # On macOS a plain fsync stops at the drive's cache.
        self._connection.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA secure_delete = ON; PRAGMA fullfsync = ON"
        )
        if version == 0:
            self._connection.executescript(_SCHEMA)
        self.erase_traces()

    def read(self, query: str, *values: object) -> list[Any]:
        with self.lock:
            return self._connection.execute(query, values).fetchall()

    @contextmanager
    def reading(self, query: str, *values: object) -> Iterator[sqlite3.Cursor]:
        with self.lock, closing(self._connection.execute(query, values)) as rows:
            yield rows

    @contextmanager
    def writing(self, *, flush: bool = True) -> Iterator[sqlite3.Connection]:
        """One transaction. It always survives the process's death, and with `flush` a power cut too."""
        with self.lock:
            self._connection.execute(f"PRAGMA synchronous = {'FULL' if flush else 'NORMAL'}")
            self._connection.execute("BEGIN IMMEDIATE")
            with self._connection:
                yield self._connection

    def erase_traces(self) -> None:
        """`secure_delete` zeroes deleted rows in the file, but the write-ahead log keeps older pages."""
        # What was committed stands even if this fails, and the next deletion or start tries again.
        with suppress(sqlite3.OperationalError):
            self.read("PRAGMA wal_checkpoint(TRUNCATE)")

    def note(self, name: str) -> str | None:
        rows = self.read("SELECT value FROM notes WHERE name = ?", name)
        return str(rows[0][0]) if rows else None

    def set_note(self, name: str, value: str) -> None:
        with self.writing() as connection:
            connection.execute("REPLACE INTO notes VALUES (?, ?)", (name, value))

    def copy_to(self, path: Path) -> None:
        with self.lock, closing(sqlite3.connect(path)) as copy:
            self._connection.backup(copy)

    def close(self) -> None:
        with self.lock:
            self._connection.close()
