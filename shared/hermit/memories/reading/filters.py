"""Narrowing a list or a search by what is known about a memory."""

import re
from dataclasses import dataclass

from hermit.errors import InvalidRequest
from hermit.memories.changes import check_kind
from hermit.memories.memory import Memory
from hermit.times import parse_time

# In a query string, the + of a time's offset arrives as a space unless it was escaped.
_LOST_PLUS = re.compile(r"(?<=:[0-9]{2}) (?=[0-9]{2}:[0-9]{2}$)")


@dataclass(frozen=True)
class Filters:
    """None means "any"."""

    kind: str | None = None
    pinned: bool | None = None
    since: int | None = None
    source: str | None = None
    model: str | None = None
    expired: bool | None = None

    def admit(self, memory: Memory, now: int) -> bool:
        return (
            self.kind in (None, memory.kind)
            and self.pinned in (None, memory.pinned)
            and (self.since is None or memory.updated_at >= self.since)
            and self.source in (None, memory.source)
            and self.model in (None, memory.model)
            and self.expired in (None, memory.has_expired(now))
        )


def parse_filters(
    kind: str | None = None,
    pinned: bool | None = None,
    since: str | None = None,
    source: str | None = None,
    model: str | None = None,
    expired: bool | None = None,
) -> Filters:
    try:
        moment = parse_time(_LOST_PLUS.sub("+", since.strip())) if since else None
    except ValueError:
        raise InvalidRequest(
            "`since` must be a date (2030-01-31) or a time (2030-01-31T17:00:00Z)."
        ) from None
    return Filters(check_kind(kind), pinned, moment, source or None, model or None, expired)
