"""A project's memories as an AGENTS.md.

Each memory is one bullet on one line. Whatever Markdown would act on is escaped, except plain code
spans: their contents are inert, and an agent reading the file must see commands as they are typed.
"""

import re
from collections.abc import Sequence
from typing import Protocol

MARKER = "<!-- hermit-export 1 -->"
PIN = " <!-- pinned -->"
SECTIONS = {
    "decision": "## Decisions",
    "preference": "## Preferences",
    "fact": "## Facts",
    "file": "## Files",
    "procedure": "## Procedures",
    "lesson": "## Lessons",
    "note": "## Notes",
}

_CODE_SPAN = r"(?:(?<![^ ])|(?<= \())`[^`\x00-\x1f\x7f-\x9f]++`(?!`)"
_ACTIVE = re.compile(
    rf"({_CODE_SPAN})|[`*\[\]<\x00-\x1f\x7f-\x9f]|\\(?![A-Za-z0-9])|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|"
    # `@path` makes some agents load a file.
    r"~(?!/)|(?<=\S)~|(?<!\w)@|^[#>+=-]"
)
_LIST_NUMBER = re.compile(r"^(\d+)([.)])(?= |$)")
_ESCAPED = re.compile(rf"({_CODE_SPAN})|\\([!-/:-@\[-`{{-~])|&lt;|&#(\d{{1,3}});")


class ExportedLine(Protocol):
    @property
    def text(self) -> str: ...
    @property
    def kind(self) -> str: ...
    @property
    def pinned(self) -> bool: ...


def render_markdown(project: str, memories: Sequence[ExportedLine]) -> str:
    """Grouped by kind, pinned memories first. Pages of one export can be joined end to end."""
    bullets: dict[str, list[str]] = {kind: [] for kind in SECTIONS}
    for memory in sorted(memories, key=lambda memory: not memory.pinned):
        bullets[memory.kind].append(f"- {escape(memory.text)}{PIN if memory.pinned else ''}")
    sections = [f"{SECTIONS[kind]}\n\n" + "\n".join(lines) for kind, lines in bullets.items() if lines]
    return "\n\n".join([f"# {escape(project)}", MARKER, *sections]) + "\n"


def escape(text: str) -> str:
    return _LIST_NUMBER.sub(r"\1\\\2", _ACTIVE.sub(_escaped, " ".join(text.split())))


def _escaped(match: re.Match[str]) -> str:
    if match[1]:
        return match[1]
    if match[0] == "<":
        return "&lt;"
    return "\\" + match[0] if match[0].isprintable() else f"&#{ord(match[0])};"


def unescape(line: str) -> str:
    return _ESCAPED.sub(lambda match: match[1] or match[2] or (chr(int(match[3])) if match[3] else "<"), line)
