"""Runs every finder over a text and replaces what they find."""

import re
from typing import NamedTuple

from hermit.redaction.assignments import find_labelled
from hermit.redaction.commands import find_in_commands
from hermit.redaction.invisible import strip_invisible
from hermit.redaction.nearby import find_near_credentials
from hermit.redaction.private_keys import find_private_keys
from hermit.redaction.providers import find_provider_tokens
from hermit.redaction.spans import blank_out
from hermit.redaction.tables import find_in_tables
from hermit.redaction.wallets import find_seed_phrases, find_wallet_keys

_FINDERS = (
    find_provider_tokens,
    find_private_keys,
    find_wallet_keys,
    find_seed_phrases,
    find_in_commands,
    find_labelled,
    find_in_tables,
)

# A replacement can bring a label within reach of another value, so the result is read again. Real text
# settles on the second reading; the limit stops a crafted chain from taking quadratic time.
_MAX_READINGS = 6

_CONTINUATION = re.compile(r"\\\r?\n")


class Redacted(NamedTuple):
    text: str
    changed: bool


def redact(text: str) -> Redacted:
    """Strip hidden characters, then replace each secret. `changed` says whether there was a secret."""
    text = strip_invisible(text)
    changed = False
    for _ in range(_MAX_READINGS):
        cleaned = blank_out(text, [span for view in _views(text) for find in _FINDERS for span in find(view)])
        # Last, since it knows least well where a secret starts and ends.
        cleaned = blank_out(cleaned, find_near_credentials(cleaned))
        if cleaned == text:
            break
        text, changed = strip_invisible(cleaned), True
    return Redacted(text, changed)


def _views(text: str) -> set[str]:
    """The text, and the same with continued shell lines joined. Positions are the same in both."""
    return {text, _CONTINUATION.sub(lambda found: " " * len(found[0]), text)}
