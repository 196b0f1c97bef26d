"""What a caller asks to store, checked and redacted. Nothing else is compared, embedded or written."""

import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, time

from hermit.errors import InvalidRequest
from hermit.memories.memory import KINDS, MAX_CHARACTERS
from hermit.redaction import Redacted, redact
from hermit.times import from_datetime

MAX_MODEL = 100
MAX_FILENAME = 255
NEVER = "never"

_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True)
class Draft:
    """None means "not given". For `expires_at`, None is also "never", so `sets_expiry` tells which."""

    text: str | None = None
    kind: str | None = None
    pinned: bool | None = None
    model: str | None = None
    sets_expiry: bool = False
    expires_at: int | None = None
    redacted: bool = False


def draft(
    text: str | None = None,
    kind: str | None = None,
    pinned: bool | None = None,
    model: str | None = None,
    expires: str | None = None,
) -> Draft:
    cleaned = None if text is None else clean_text(text)
    return Draft(
        text=cleaned.text if cleaned else None,
        kind=check_kind(kind),
        pinned=pinned,
        model=clean_label(model, "model", MAX_MODEL),
        sets_expiry=bool(expires),
        expires_at=parse_expiry(expires) if expires else None,
        redacted=bool(cleaned and cleaned.changed),
    )


def clean_text(text: str) -> Redacted:
    check_unicode(text, "text")
    text = text.strip().replace("\r\n", "\n")
    _check_length(text, "")
    cleaned = redact(text)
    if not cleaned.text.strip():
        raise InvalidRequest("`text` is empty. Give the fact to remember.")
    _check_length(cleaned.text, " once its secrets are replaced by [redacted]")
    return Redacted(cleaned.text.strip(), cleaned.changed)


def clean_label(label: str | None, field: str, limit: int) -> str | None:
    """A model's or a file's name, as one line."""
    if label is None:
        return None
    check_unicode(label, field)
    if len(label) > limit:
        raise InvalidRequest(f"`{field}` holds at most {limit} characters; this has {len(label):,}.")
    return redact(" ".join(label.split())).text.strip()[:limit] or None


def check_kind(kind: str | None) -> str | None:
    if not kind:
        return None
    if kind.strip().lower() not in KINDS:
        raise InvalidRequest(f"`kind` must be one of {', '.join(KINDS)}.")
    return kind.strip().lower()


def check_unicode(text: str, field: str) -> None:
    if _SURROGATE.search(text):
        raise InvalidRequest(f"`{field}` holds a lone surrogate, which is not valid Unicode.")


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
            written = datetime.combine(date.fromisoformat(written), time(23, 59, 59)).isoformat()
        return parse_time(written)
    except ValueError:
        raise InvalidRequest(
            f"`expires` must be a date (2030-01-31), a time (2030-01-31T17:00:00Z) or `{NEVER}`, "
            "in the years 1971 to 9998."
        ) from None


def _check_length(text: str, when: str) -> None:
    if len(text) > MAX_CHARACTERS:
        raise InvalidRequest(
            f"A memory holds at most {MAX_CHARACTERS:,} characters; this has {len(text):,}{when}. "
            "Shorten it, or save it as several."
        )
