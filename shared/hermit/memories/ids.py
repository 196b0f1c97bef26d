"""Short ids. A pointer from each id to its project makes them unique, and finds a memory by id alone."""

import re
import secrets
from collections.abc import Sequence
from typing import TypeVar

from hermit.errors import InvalidRequest, TooLarge
from hermit.storage import keys
from hermit.storage.items import Key

ID_PATTERN = "[0-9a-f]{8,16}"
# Up to three items each, in one transaction with the head and the charge.
MAX_AT_ONCE = 30

T = TypeVar("T")


def new_memory_id() -> str:
    return secrets.token_hex(4)


def parse_memory_id(text: str) -> str:
    if not (memory_id := as_memory_id(text)):
        raise InvalidRequest("A memory's id is 8 hex digits, such as 3f9a1c2e: the start of its line.")
    return memory_id


def check_count(listed: Sequence[T], field: str) -> Sequence[T]:
    if not listed:
        raise InvalidRequest(f"`{field}` is empty.")
    if len(listed) > MAX_AT_ONCE:
        raise TooLarge(f"`{field}` holds at most {MAX_AT_ONCE} at once; this has {len(listed):,}.")
    return listed


def pointer_hint(text: object) -> list[Key]:
    """The pointer that a call is about to need, if the text is an id at all."""
    memory_id = as_memory_id(text) if isinstance(text, str) else None
    return [keys.memory_pointer(memory_id)] if memory_id else []


def as_memory_id(text: str) -> str | None:
    match = re.fullmatch(rf"\[?({ID_PATTERN})\]?", text.strip().lower())
    return match[1] if match else None
