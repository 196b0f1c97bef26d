"""What Hermit did on this machine, as counts by day and the ids of memories that came up."""

import time
from collections import Counter
from collections.abc import Iterable
from typing import Literal, NamedTuple

from hermit_cli.machine.kept import KEPT_DAYS, Kept

What = Literal[
    "sessions", "givenAtStart", "givenAtWork", "held", "answered", "fixes", "noticed", "saved", "carriedOn"
]
_MOST_IDS = 5000


class Counted(NamedTuple):
    totals: Counter[str]
    came_up: set[str]
    first_day: int | None
    """In days since 1970."""


def count(what: What, number: int = 1, came_up: Iterable[str] = ()) -> None:
    """`came_up` has the ids of memories that a prompt, a file or a command called for."""
    if not number:
        return
    today = _today()
    oldest = today - KEPT_DAYS["counts"]
    with Kept("counts", "counts").changing() as document:
        days = {day: counts for day, counts in document.get("days", {}).items() if int(day) > oldest}
        counts = days.setdefault(str(today), {})
        counts[what] = counts.get(what, 0) + number
        ids = document.get("ids", {}) | dict.fromkeys(came_up, today)
        newest = sorted(ids.items(), key=lambda each: each[1])[-_MOST_IDS:]
        document.update(days=days, ids={key: day for key, day in newest if day > oldest})


def counted_in(days: int) -> Counted:
    document, oldest = Kept("counts", "counts").read(), _today() - days
    recent = {int(day): counts for day, counts in document.get("days", {}).items() if int(day) > oldest}
    came_up = {key for key, day in document.get("ids", {}).items() if day > oldest}
    return Counted(sum(map(Counter, recent.values()), Counter()), came_up, min(recent, default=None))


def _today() -> int:
    return int(time.time() // (24 * 3600))
