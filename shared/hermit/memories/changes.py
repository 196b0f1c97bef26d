"""What a caller asks to store, checked and redacted. Nothing else is compared, embedded or written."""

import re
from dataclasses import dataclass

from hermit.errors import InvalidRequest
from hermit.memories.memory import KINDS, MAX_CHARACTERS
from hermit.redaction import Redacted, redact
from hermit.times import parse_expiry

MAX_MODEL = 100
MAX_FILENAME = 255

_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True)
class Changes:
    """None means "not given". For `expires_at`, None is also "never", so `sets_expiry` tells which."""

    text: str | None = None
    kind: str | None = None
    pinned: bool | None = None
    model: str | None = None
    sets_expiry: bool = False
    expires_at: int | None = None
    redacted: bool = False


def parse_changes(
    text: str | None = None,
    kind: str | None = None,
    pinned: bool | None = None,
    model: str | None = None,
    expires: str | None = None,
) -> Changes:
    cleaned = None if text is None else clean_text(text)
    return Changes(
        text=cleaned.text if cleaned else None,
        kind=check_kind(kind),
        pinned=pinned,
        model=clean_detail(model, "model", MAX_MODEL),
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


def clean_detail(label: str | None, field: str, limit: int) -> str | None:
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


def _check_length(text: str, when: str) -> None:
    if len(text) > MAX_CHARACTERS:
        raise InvalidRequest(
            f"A memory holds at most {MAX_CHARACTERS:,} characters; this has {len(text):,}{when}. "
            "Shorten it, or save it as several."
        )
