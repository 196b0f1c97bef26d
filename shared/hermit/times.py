"""Time as Hermit stores it: whole microseconds since the epoch, in UTC."""

import re
import time
from datetime import UTC, date, datetime, timedelta

from hermit.errors import InvalidRequest

SECOND = 1_000_000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR
NEVER = "never"

# Generous, as "last week" may mean the seven days or the week before them.
_DAYS_BACK = {"today": 1, "yesterday": 2, "week": 14, "recently": 14, "lately": 14, "month": 62}
_TIME_WORDS = r"(?i)\b(?:(?:last|this|past) |(?!week|month))(week|month|today|yesterday|recently|lately)\b"
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def system_clock() -> int:
    return time.time_ns() // 1000


def to_datetime(moment: int) -> datetime:
    return _EPOCH + timedelta(microseconds=moment)


def from_datetime(moment: datetime) -> int:
    return (moment - _EPOCH) // timedelta(microseconds=1)


def rfc3339(moment: int) -> str:
    return to_datetime(moment).isoformat().replace("+00:00", "Z")


def month_of(moment: int) -> str:
    return f"{to_datetime(moment):%Y-%m}"


def ttl(moment: int) -> int:
    """The value of an item's `ttl`. DynamoDB removes items days late, so code checks expiry too."""
    return moment // SECOND


def age(moment: int, now: int) -> str:
    for unit, letter in ((365 * DAY, "y"), (30 * DAY, "mo"), (DAY, "d"), (HOUR, "h"), (MINUTE, "m")):
        if now - moment >= unit:
            return f"{(now - moment) // unit}{letter} ago"
    return "just now"


def start_of_month(moment: int) -> int:
    return from_datetime(to_datetime(moment).replace(day=1, hour=0, minute=0, second=0, microsecond=0))


def start_of_next_month(moment: int) -> int:
    return start_of_month(start_of_month(moment) + 32 * DAY)


def parse_time(written: str) -> int:
    """An RFC 3339 time, taken as UTC if it names no zone. Raises ValueError."""
    moment = datetime.fromisoformat(written.upper())
    if not 1971 <= moment.year < 9999:
        raise ValueError("year out of range")
    return from_datetime(moment if moment.tzinfo else moment.replace(tzinfo=UTC))


def parse_expiry(written: str) -> int | None:
    written = written.strip()
    if written.lower() == NEVER:
        return None
    try:
        if len(written) <= len("2000-01-01"):
            # "Until Friday" includes Friday.
            written = f"{date.fromisoformat(written)}T23:59:59"
        return parse_time(written)
    except ValueError:
        raise InvalidRequest(
            f"Say when it expires as a date (2030-01-31), a time (2030-01-31T17:00:00Z) or `{NEVER}`, "
            "in the years 1971 to 9998.",
            field="expires",
        ) from None


def split_time_words(question: str, now: int) -> tuple[str, str | None]:
    """The question without words such as "last week", and the date from which they ask, if it has any."""
    if not (span := re.search(_TIME_WORDS, question)):
        return question, None
    since = to_datetime(now - _DAYS_BACK.get(span[1].lower(), 1) * DAY)
    return question.replace(span[0], " "), f"{since:%Y-%m-%d}"
