"""Where a page ended. A cursor names a position, so it survives edits and deletions around it."""

import re

from hermit.errors import InvalidRequest
from hermit.memories.cache.project import Position
from hermit.memories.ids import ID_PATTERN
from hermit.memories.memory import Memory

MAX_LIMIT = 200


def cursor_at(memory: Memory) -> str:
    return f"{memory.created_at}-{memory.id}"


def parse_position(cursor: str | None) -> Position | None:
    if not cursor:
        return None
    if not (match := re.fullmatch(rf"([0-9]{{1,20}})-({ID_PATTERN})", cursor)):
        raise _invalid()
    return int(match[1]), match[2]


def parse_offset(cursor: str | None) -> int:
    """A search has no fixed order, so its cursor is a count."""
    if cursor and not re.fullmatch("[0-9]{1,12}", cursor):
        raise _invalid()
    return int(cursor or 0)


def _invalid() -> InvalidRequest:
    return InvalidRequest(
        "That cursor came from no page of this list. Start from the first page.", field="cursor"
    )


def check_limit(limit: int) -> int:
    if not 1 <= limit <= MAX_LIMIT:
        raise InvalidRequest(f"`limit` must be from 1 to {MAX_LIMIT}.")
    return limit
