"""A project's memories as an AGENTS.md.

Each memory is one bullet, with any further lines in a code block. Whatever Markdown would act on is escaped,
except code: it is inert, and an agent reading the file must see commands as they are typed.
"""

import re
from collections.abc import Sequence
from typing import Protocol

from hermit.times import rfc3339

MARKER = "<!-- hermit-export 1 -->"
PIN = " <!-- pinned -->"
EXPIRED = "*Expired memories left out: {}. The JSON export has them.*"
SECTIONS = {
    "decision": "## Decisions",
    "preference": "## Preferences",
    "fact": "## Facts",
    "file": "## Files",
    "procedure": "## Procedures",
    "lesson": "## Lessons",
    "note": "## Notes",
}

_CODE_SPAN = r"(?P<ticks>`{1,3})(?!`)[^\x00-\x1f\x7f-\x9f]+?(?<!`)(?P=ticks)(?!`)"
# A bare address runs to the next space, over the backtick that would have made what follows it code.
_ADDRESS = r"(?P<address>(?i:://|www\.)[^ `]*+`[^ ]*)"
_ACTIVE = re.compile(
    r"[`*\[\]<\x00-\x1f\x7f-\x9f]|\\(?![A-Za-z0-9])|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|"
    # `@path` makes some agents load a file.
    r"~(?!/)|(?<=\S)~|(?<!\w)@|^[#>+=-]"
)
_CODE_OR_ACTIVE = re.compile(rf"(?<!`)(?P<code>{_CODE_SPAN})|{_ADDRESS}|{_ACTIVE.pattern}")
_LIST_NUMBER = re.compile(r"^(\d+)([.)])(?= |$)")
_ESCAPED = re.compile(rf"(?P<kept>{_CODE_SPAN})|\\(?P<mark>[!-/:-@\[-`{{-~])|&lt;|&#(?P<number>\d{{1,3}});")


class ExportedLine(Protocol):
    """It may also have `paths` and `expires_at`."""

    @property
    def text(self) -> str: ...
    @property
    def kind(self) -> str: ...
    @property
    def pinned(self) -> bool: ...


def render_markdown(project: str, memories: Sequence[ExportedLine], expired: int = 0) -> str:
    """Grouped by kind, pinned memories first. Pages of one export can be joined end to end."""
    bullets: dict[str, list[str]] = {kind: [] for kind in SECTIONS}
    for memory in sorted(memories, key=lambda memory: not memory.pinned):
        bullets[memory.kind].append(_bullet(memory))
    sections = [f"{SECTIONS[kind]}\n\n" + "\n".join(lines) for kind, lines in bullets.items() if lines]
    notice = [EXPIRED.format(expired)] if expired else []
    return "\n\n".join([f"# {escape(project)}", MARKER, *notice, *sections]) + "\n"


def _bullet(memory: ExportedLine) -> str:
    first, *rest = lines = memory.text.strip().splitlines() or [""]
    if rest and not first.endswith((":", ".", "：", "。")):
        first, rest = "", lines
    bullet = f"- {escape(first)}".rstrip() + _limits(memory) + (PIN if memory.pinned else "")
    if not rest:
        return bullet
    fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", memory.text)))
    return "\n".join([bullet, *(f"  {line}".rstrip() for line in (fence, *rest, fence))])


def _limits(memory: ExportedLine) -> str:
    limits = []
    if paths := getattr(memory, "paths", ()):
        limits.append("only in " + ", ".join(f"`{glob.replace('`', '?')}`" for glob in paths))
    if expires_at := getattr(memory, "expires_at", None):
        limits.append(f"until {rfc3339(expires_at).removesuffix('T23:59:59Z')}")
    return f" *({' · '.join(limits)})*" if limits else ""


def escape(text: str) -> str:
    return _LIST_NUMBER.sub(r"\1\\\2", _CODE_OR_ACTIVE.sub(_unless_code, " ".join(text.split())))


def _unless_code(match: re.Match[str]) -> str:
    return match["code"] or (_ACTIVE.sub(_escaped, match[0]) if match["address"] else _escaped(match))


def _escaped(match: re.Match[str]) -> str:
    if match[0] == "<":
        return "&lt;"
    return "\\" + match[0] if match[0].isprintable() else f"&#{ord(match[0])};"


def unescape(line: str) -> str:
    def plain(match: re.Match[str]) -> str:
        return match["kept"] or match["mark"] or (chr(int(match["number"])) if match["number"] else "<")

    return _ESCAPED.sub(plain, line)
