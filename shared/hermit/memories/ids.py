"""Short ids. A pointer from each id to its project makes them unique, and finds a memory by id alone."""

import re
import secrets

from hermit.errors import InvalidRequest
from hermit.storage import keys
from hermit.storage.items import Key

ID_PATTERN = "[0-9a-f]{8,16}"


def new_memory_id() -> str:
    return secrets.token_hex(4)


def parse_memory_id(text: str) -> str:
    if not (memory_id := _bare(text)):
        raise InvalidRequest("A memory's id is 8 hex digits, such as 3f9a1c2e: the start of its line.")
    return memory_id


def pointer_hint(text: object) -> list[Key]:
    """The pointer that a call is about to need, if the text is an id at all."""
    memory_id = _bare(text) if isinstance(text, str) else None
    return [keys.memory_pointer(memory_id)] if memory_id else []


def _bare(text: str) -> str | None:
    match = re.fullmatch(rf"\[?({ID_PATTERN})\]?", text.strip().lower())
    return match[1] if match else None
