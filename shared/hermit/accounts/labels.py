"""The names of keys and connected apps, which later stand beside memories and on pages."""

import re

from hermit.redaction import redact

MAX_LABEL_LENGTH = 80

# Enough for any secret that starts within a label to be seen whole.
_READ_AT_MOST = 4000
_NOT_TEXT = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff]")


def clean_label(name: str) -> str:
    """One line with no secret and nothing hidden in it. The caller decides what to do about its length."""
    return " ".join(redact(_NOT_TEXT.sub("", name[:_READ_AT_MOST])).text.split())
