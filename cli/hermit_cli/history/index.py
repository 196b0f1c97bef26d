"""The index: a SQLite file that only its user can read, and searching it."""

import json
import os
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from hermit.errors import NotFound, Unavailable
from hermit_cli.history.words import any_of, spaced

# Whether the user asked about a transcript, by its name and its conversation's folder.
Covers = Callable[[str, str], bool]

# A new number has every transcript that still exists read again.
_VERSION = 2
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS transcripts (
    id INTEGER PRIMARY KEY, name TEXT UNIQUE, host TEXT, folder TEXT, stamp TEXT, read_to INTEGER, mark TEXT
);
CREATE TABLE IF NOT EXISTS turns (
    id INTEGER PRIMARY KEY, transcript INTEGER, key TEXT, role TEXT, at TEXT, text TEXT
);
CREATE INDEX IF NOT EXISTS turns_in_order ON turns (transcript, id, at);
CREATE INDEX IF NOT EXISTS turns_by_key ON turns (transcript, key) WHERE key IS NOT NULL;
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5 (
    text, content = '', tokenize = 'porter unicode61 remove_diacritics 2'
);
CREATE TRIGGER IF NOT EXISTS added AFTER INSERT ON turns BEGIN
    INSERT INTO words (rowid, text) VALUES (new.id, spaced(new.text));
END;
CREATE TRIGGER IF NOT EXISTS removed AFTER DELETE ON turns BEGIN
    INSERT INTO words (words, rowid, text) VALUES ('delete', old.id, spaced(old.text));
END;
UPDATE transcripts SET mark = NULL, stamp = '0' || stamp;
PRAGMA user_version = {_VERSION};
COMMIT;
"""
_SAID = """
SELECT turns.id, host, at, role, folder, text FROM turns JOIN transcripts ON transcripts.id = transcript
"""


class Said(NamedTuple):
    id: int
    host: str
    at: str
    role: str
    folder: str
    text: str


@contextmanager
def opened(path: Path) -> Iterator[sqlite3.Connection]:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    # SQLite gives its journal the mode of the file itself.
    os.close(os.open(path, os.O_CREAT | os.O_RDWR, 0o600))
    path.chmod(0o600)
    try:
        with closing(sqlite3.connect(path, timeout=60, isolation_level=None)) as index:
            index.create_function("spaced", 1, spaced, deterministic=True)
            index.executescript("PRAGMA trusted_schema = ON; PRAGMA secure_delete = ON")
            if index.execute("PRAGMA user_version").fetchone()[0] < _VERSION:
                index.executescript(_SCHEMA)
            yield index
    except sqlite3.Error as error:
        raise Unavailable(
            f"The index {path} failed: {error}. `hermit history --clear` starts it anew."
        ) from error


def clear(path: Path) -> bool:
    existed = path.exists()
    for file in (path, path.with_name(f"{path.name}-journal")):
        file.unlink(missing_ok=True)
    return existed


def remove(index: sqlite3.Connection, names: Sequence[str]) -> None:
    named = "SELECT id FROM transcripts WHERE name IN (SELECT value FROM json_each(?))"
    with index:
        index.execute("BEGIN IMMEDIATE")
        had_turns = index.execute(
            f"DELETE FROM turns WHERE transcript IN ({named})", [json.dumps(names)]
        ).rowcount
        index.execute(f"DELETE FROM transcripts WHERE id IN ({named})", [json.dumps(names)])
        if had_turns:
            # Until its parts are merged, the index of words only notes that these are deleted.
            index.execute("INSERT INTO words (words) VALUES ('optimize')")


def search(
    index: sqlite3.Connection, terms: Sequence[str], names: Sequence[str], since: str, limit: int
) -> list[Said]:
    """Within the named transcripts, best first. A resumed conversation's repeats are given once."""
    query = """
        SELECT turns.id FROM words CROSS JOIN turns ON turns.id = words.rowid
        WHERE words MATCH ? AND at >= ?
          AND transcript IN (SELECT id FROM transcripts WHERE name IN (SELECT value FROM json_each(?)))
        ORDER BY bm25(words), at DESC LIMIT ?
    """
    found: dict[tuple[str, str], Said] = {}
    for (turn,) in index.execute(query, (any_of(terms), since, json.dumps(names), 5 * limit)).fetchall():
        said = Said(*index.execute(f"{_SAID} WHERE turns.id = ?", (turn,)).fetchone())
        found.setdefault((said.at, said.text), said)
    return list(found.values())[:limit]


def around(index: sqlite3.Connection, turn: int, each_side: int) -> list[Said]:
    if not (row := index.execute("SELECT transcript FROM turns WHERE id = ?", (turn,)).fetchone()):
        raise NotFound(f"The index has no turn #{turn}. Search again for its number.")
    within = f"{_SAID} WHERE transcript = ? AND text != '' AND turns.id"
    before = index.execute(f"{within} < ? ORDER BY turns.id DESC LIMIT ?", (*row, turn, each_side)).fetchall()
    after = index.execute(f"{within} >= ? ORDER BY turns.id LIMIT ?", (*row, turn, each_side + 1)).fetchall()
    return [Said(*each) for each in (*reversed(before), *after)]
