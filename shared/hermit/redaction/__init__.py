"""Keeps secrets and hidden characters out of everything Hermit stores."""

from hermit.redaction.invisible import strip_invisible
from hermit.redaction.replace import Redacted, redact
from hermit.redaction.spans import REDACTED

__all__ = ["REDACTED", "Redacted", "redact", "strip_invisible"]
