"""Counts of requests in a minute that starts with its first request.

An instance remembers when each minute started, so that it can count a request without reading first.
That is only a guess: the update's condition decides.
"""

from dataclasses import dataclass

from hermit.storage.actions import PRESENT, Update
from hermit.storage.items import FORMAT_VERSION, Item, Key
from hermit.times import DAY, MINUTE, SECOND, ttl

# Clocks differ a little. A minute that starts later than this means that the clock has been set back.
_SKEW = 10 * SECOND
_MAX_KEPT = 20_000


@dataclass
class Tally:
    key: Key
    start_attribute: str = "minuteStart"
    count_attribute: str = "requests"
    started: int | None = None
    unsent: int = 0

    def read(self, item: Item | None, now: int) -> int:
        """The count in the minute that is running, whose start is noted."""
        self.started = (item or {}).get(self.start_attribute)
        return int(item[self.count_attribute]) if item and self._is_running(now) else 0

    def one_more(self, limit: int, now: int) -> Update:
        """Exact. For an item that exists in its own right, whose last use it also records."""
        change, condition, values = self._adding(1, now, "#lastUsedAt = :now")
        room = f"#{self.count_attribute} < :limit" if self._is_running(now) else PRESENT
        return Update(self.key, change, f"{condition} AND {room}", values | {"limit": limit})

    def several_more(self, amount: int, now: int) -> Update:
        """For an item that holds nothing else, which it creates."""
        change, condition, values = self._adding(amount, now, "#v = :format, #ttl = :ttl")
        return Update(self.key, change, condition, values | {"format": FORMAT_VERSION, "ttl": ttl(now + DAY)})

    def counted(self, now: int) -> None:
        if not self._is_running(now):
            self.started = now

    def _is_running(self, now: int) -> bool:
        return self.started is not None and now - MINUTE < self.started <= now + _SKEW

    def _adding(self, amount: int, now: int, also_set: str) -> tuple[str, str, Item]:
        start, count = f"#{self.start_attribute}", f"#{self.count_attribute}"
        values = {"amount": amount, "now": now, "earliest": now - MINUTE + 1, "latest": now + _SKEW}
        if self._is_running(now):
            return f"SET {also_set} ADD {count} :amount", f"{start} BETWEEN :earliest AND :latest", values
        is_over = f"(attribute_not_exists({start}) OR {start} < :earliest OR {start} > :latest)"
        return f"SET {also_set}, {start} = :now, {count} = :amount", is_over, values


class Tallies:
    def __init__(self) -> None:
        self.by_token: dict[str, tuple[Tally, Tally]] = {}
        """For each token whose last request was let in, the tallies of its credential and its account."""
        self._shared: dict[tuple[Key, str], Tally] = {}

    def shared(self, tally: Tally) -> Tally:
        if len(self._shared) + len(self.by_token) > _MAX_KEPT:
            self._shared, self.by_token = {}, {}
        return self._shared.setdefault((tally.key, tally.count_attribute), tally)
