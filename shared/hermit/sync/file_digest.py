"""Tells whether a rules file has changed since its import. The command line uses it too."""

import hashlib

from hermit.redaction import redact


def file_digest(text: str) -> str:
    """Of the redacted text, so that whoever can list the sources cannot test guesses at a password."""
    lines = filter(None, (line.rstrip() for line in text.splitlines()))
    return hashlib.sha256(redact("\n".join(lines)).text.encode()).hexdigest()[:16]
