"""Bringing the index up to date. Each transcript is one transaction, so an interrupted run loses little."""

import hashlib
import sqlite3
from contextlib import suppress
from pathlib import Path

from hermit.redaction import redact
from hermit.times import SECOND, parse_time, to_datetime
from hermit_cli.history.events import opened
from hermit_cli.history.index import Covers
from hermit_cli.history.records import Reading, Replay, Rewind, Turn
from hermit_cli.history.transcripts import Transcript, records_in, storable

# More is a pasted log, not prose.
_MAX_CHARACTERS = 40_000
# Enough for a secret that starts within the limit to be seen whole.
_OVERLAP = 8000
_MARKED_BYTES = 256


def index_transcript(index: sqlite3.Connection, transcript: Transcript, covers: Covers) -> None:
    """Of a conversation outside `covers`, only the folder is noted."""
    (folder, reading), name = opened(transcript), transcript.name
    is_covered = covers(name, folder)
    with index:
        index.execute("BEGIN IMMEDIATE")
        index.execute(
            "INSERT OR IGNORE INTO transcripts (name, host, read_to) VALUES (?, ?, 0)",
            (name, transcript.host.name),
        )
        row, offset, mark = index.execute(
            "SELECT id, read_to, mark FROM transcripts WHERE name = ?", (name,)
        ).fetchone()
        if is_covered:
            if not transcript.grows or mark != _mark(transcript, offset):
                index.execute("DELETE FROM turns WHERE transcript = ?", (row,))
                offset = 0
            offset = _read(index, row, transcript, reading, offset)
            mark = _mark(transcript, offset)
        stamp = transcript.stamp if is_covered else None
        index.execute(
            "UPDATE transcripts SET folder = ?, stamp = ?, read_to = ?, mark = ? WHERE id = ?",
            (folder, stamp, offset, mark, row),
        )


def _read(index: sqlite3.Connection, row: int, transcript: Transcript, reading: Reading, offset: int) -> int:
    at = _written(transcript.modified // 10**9 * SECOND)
    is_replay = False
    for record, end in records_in(transcript, offset):
        for fact in reading.facts_in(record):
            if isinstance(fact, Rewind):
                named = "SELECT id FROM turns WHERE transcript = ?1 AND key = ?2"
                index.execute(
                    f"DELETE FROM turns WHERE transcript = ?1 AND id >= ({named})", (row, storable(fact.key))
                )
            elif isinstance(fact, Replay):
                is_replay = fact.is_on
            elif isinstance(fact, Turn) and (fact.text or fact.key):
                with suppress(ValueError):
                    at = _written(parse_time(str(fact.at)))
                _add(index, row, fact, at, is_replay=is_replay)
        offset = end
    return offset


def _add(index: sqlite3.Connection, row: int, turn: Turn, at: str, *, is_replay: bool) -> None:
    text = redact(storable(turn.text[: _MAX_CHARACTERS + _OVERLAP])).text
    if len(turn.text) > _MAX_CHARACTERS + _OVERLAP:
        text = text[: max(len(text) - _OVERLAP, 0)]
    key, place = turn.key and storable(turn.key), None
    if key and (
        earlier := index.execute(
            "SELECT id FROM turns WHERE transcript = ? AND key = ?", (row, key)
        ).fetchone()
    ):
        (place,) = earlier
        index.execute("DELETE FROM turns WHERE id = ?", earlier)
    said_before = "SELECT 1 FROM turns WHERE transcript = ? AND text = ?"
    if is_replay and text and index.execute(said_before, (row, text)).fetchone():
        text = ""
    index.execute("INSERT INTO turns VALUES (?, ?, ?, ?, ?, ?)", (place, row, key, turn.role, at, text))


def _mark(transcript: Transcript, offset: int) -> str:
    """Of the file's start and of what was last read. It differs if the host has rewritten the file."""
    with Path(transcript.path).open("rb") as file:
        start = file.read(length := min(offset, _MARKED_BYTES))
        file.seek(offset - length)
        return hashlib.sha256(start + file.read(length)).hexdigest()[:16]


def _written(moment: int) -> str:
    return f"{to_datetime(moment):%Y-%m-%dT%H:%M:%SZ}"
