"""A memory as the one line that an agent reads, and the way back from a pasted line to its text."""

import hashlib
import re
import unicodedata

from hermit.memories.ids import ID_PATTERN
from hermit.memories.memory import KINDS, Memory
from hermit.redaction import REDACTED
from hermit.times import age, to_datetime

_ID_IN_TEXT = re.compile(rf"\[( ?{ID_PATTERN} ?)\]", re.IGNORECASE)
_BRACKETS = re.compile(r"[][()]")
# Around a word, backticks are Markdown. After `=`, or within a word, they may be the shell's.
_CODE_SPAN = re.compile(r"(?<![\w=`])`([^`]+)`(?![\w`])", re.ASCII)
_PASTED = re.compile(rf"(?:[-*] )?\[(?P<id>{ID_PATTERN})\] (?P<rest>.+)", re.DOTALL)
_DETAILS = re.compile(rf" \((?:(?:{'|'.join(KINDS)}) · [^()]*|until [0-9-]{{10}})\)$")


def one_line(text: str) -> str:
    """Text is data: it cannot start a line of its own, or show something that passes for an id."""
    flat = " ".join(text.split())
    return _ID_IN_TEXT.sub(r"(\1)", flat) if "[" in flat else flat


def fingerprint(text: str) -> bytes:
    """Equal for exact duplicates. It is kept in memory only, never stored."""
    plain = one_line(unicodedata.normalize("NFC", _CODE_SPAN.sub(r"\1", text)))
    return hashlib.blake2b(plain.encode(), digest_size=16).digest()


def context_line(memory: Memory) -> str:
    until = f" ({_until(memory.expires_at)})" if memory.expires_at else ""
    return f"[{memory.id}] {one_line(memory.text)}{until}"


def detailed_line(memory: Memory, now: int, project: str | None = None) -> str:
    writer = memory.author_login + (f" via {memory.model}" if memory.model else "")
    details = [
        memory.kind,
        project and f"in {project}",
        memory.pinned and "pinned",
        age(memory.updated_at, now),
        writer,
        memory.source,
        memory.version > 1 and f"v{memory.version}",
        memory.expires_at is not None and _until(memory.expires_at),
    ]
    written = " · ".join(detail for detail in details if detail).replace(REDACTED, "…")
    shown = one_line(_BRACKETS.sub("", written))
    return f"[{memory.id}] {one_line(memory.text)} ({shown})"


def read_pasted_line(text: str) -> tuple[str, str] | None:
    """The id and the text of something that looks like one of our lines."""
    line = _PASTED.fullmatch(text)
    return (line["id"], _DETAILS.sub("", line["rest"]).strip() or line["rest"]) if line else None


def _until(moment: int) -> str:
    return f"until {to_datetime(moment):%Y-%m-%d}"
