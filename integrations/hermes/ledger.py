"""Which of Hermes's built-in entries became which memory, and what Hermit has yet to hear.

SQLite, because several Hermes processes share one home.
"""

import sqlite3
import uuid
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

_TABLE = """CREATE TABLE IF NOT EXISTS entries (
    key TEXT PRIMARY KEY, target TEXT, project TEXT, text TEXT, sent TEXT, memory_id TEXT, version INTEGER,
    server TEXT
)"""
_SELECT = "SELECT key, target, project, text, sent, memory_id, version FROM entries WHERE server = ?"


class Entry(NamedTuple):
    key: str
    target: str
    project: str
    text: str | None
    """None once Hermes has removed it."""
    sent: str | None
    memory_id: str | None
    """None unless the mirror created the memory."""
    version: int | None


class Ledger:
    def __init__(self, path: Path, server: str) -> None:
        self._path = path
        self._server = server

    def entries(self) -> list[Entry]:
        rows = self._run(f"{_SELECT} ORDER BY rowid", self._server) if self._path.exists() else []
        return [Entry(*row) for row in rows]

    def add(self, target: str, project: str, text: str) -> None:
        insert = "INSERT INTO entries (key, target, project, text, server) VALUES (?, ?, ?, ?, ?)"
        self._run(insert, uuid.uuid4().hex, target, project, text, self._server)

    def rewrite(self, entry: Entry, text: str | None) -> None:
        self._run("UPDATE entries SET text = ? WHERE key = ?", text, entry.key)

    def mark_sent(self, entry: Entry, memory_id: str | None, version: int | None) -> None:
        update = "UPDATE entries SET sent = ?, memory_id = ?, version = ? WHERE key = ?"
        self._run(update, entry.text, memory_id, version, entry.key)

    def drop(self, entry: Entry) -> None:
        self._run("DELETE FROM entries WHERE key = ?", entry.key)

    def _run(self, statement: str, *values: object) -> list[Any]:
        self._path.touch(mode=0o600)
        with closing(sqlite3.connect(self._path, timeout=1)) as database, database:
            database.execute("PRAGMA secure_delete = ON")
            database.execute(_TABLE)
            return database.execute(statement, values).fetchall()
