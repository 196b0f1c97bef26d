"""A memory as the lines that an agent reads, and the way back from pasted lines to its text."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable

from hermit.memories.ids import ID_PATTERN
from hermit.memories.memory import KINDS, Memory
from hermit.redaction import REDACTED
from hermit.times import age, to_datetime

# Deep enough that Markdown takes no further line for a heading or a list.
INDENT = "    "
AWAITING = "awaits approval"
UNAPPROVED = "unapproved"

_ID_IN_TEXT = re.compile(rf"\[( ?{ID_PATTERN} ?)\]", re.IGNORECASE)
# In details, parentheses stay only where they enclose one word, as in the folder `(shop)`.
_ENCLOSED = r"\([^\s()<>]*\)"
_STRAY_BRACKETS = re.compile(rf"({_ENCLOSED})|[()<>]")
_DETAIL = rf"(?:[^()\n]|{_ENCLOSED})"
# Around a word, backticks are Markdown. After `=`, or within a word, they may be the shell's.
_CODE_SPAN = re.compile(r"(?<![\w=`])`([^`]+)`(?![\w`])", re.ASCII)
_PASTED = re.compile(rf"(?:[-*] )?\[(?P<id>{ID_PATTERN})\] (?P<rest>.+)", re.DOTALL)
_LIMIT = rf"until [0-9-]{{10}}|by \S+|only in {_DETAIL}+|{AWAITING}|{UNAPPROVED}"
_OURS = rf"(?:{'|'.join(KINDS)}) · {_DETAIL}*|(?:{_LIMIT})(?: · {_DETAIL}*)?"
_DETAILS = re.compile(rf"\s+\((?:{_OURS})\)(?:\n{INDENT}guard: .*)*$")
_DOTS = "·•∙⋅‧・"
_DOT = re.compile(rf"\s?[{_DOTS}]\s?")
_LIKE_DETAILS = re.compile(
    rf"""[(（](?:
        [^()\n·]*\ ·\ [^()\n]*[)）]
        |(?:{"|".join(KINDS)}|pinned|by\ [^\s()]{{1,64}}?)\s?[{_DOTS}](?:[^()）]|\([^()]*\))*+[)）]
        |(?:(?:pinned\ )?by\ (?!default|design|hand)[^\s()]+|awaits\ approval)[)）](?=[.\s]*$|\ \()
    )""",
    re.VERBOSE | re.MULTILINE,
)
_TAG = re.compile(
    r"<(?P<closing>\s?/\s?)?(?P<name>[a-z|][\w:|.-]*+)(?P<rest>[^<>\n]{0,200}+)(?P<end>>?)", re.I
)
_WRAPPER = re.compile(
    r"system.*|.*(?:reminder|[_-]context|instructions|[_-]hook|[_-]results?|_calls?)|hermit.*|human|assistant|\|.*"
)
_HTML = frozenset("a body button div form head html li p script span style table template title".split())  # noqa: SIM905


def one_line(text: str) -> str:
    return _as_data(" ".join(text.split()))


def indented(text: str) -> str:
    """The text with its own line breaks. Every line after the first is indented, so none passes for ours."""
    lines = [line.rstrip() for line in text.strip().splitlines()]
    return one_line(text) if len(lines) < 2 else _as_data(f"\n{INDENT}".join(lines))


def fingerprint(text: str) -> bytes:
    """Equal for exact duplicates. Line breaks and indentation count, as in a command or YAML.

    It is kept in memory only: a plain hash would let anyone with the table test a guess.
    """
    plain = _as_data(unicodedata.normalize("NFC", _CODE_SPAN.sub(r"\1", text) if "`" in text else text))
    lines = [line for line in plain.strip().splitlines() if line.strip()]
    is_wrapped_prose = all(line[0].isalnum() for line in lines)
    layout = (" " if is_wrapped_prose else "\n").join(
        line[: -len(line.lstrip())] + " ".join(line.split()) for line in lines
    )
    return hashlib.blake2b(layout.encode(), digest_size=16).digest()


def context_line(memory: Memory, *, text: str | None = None, by: str | None = None) -> str:
    """`text` stands in for the memory's own, as when a heading says part of it. `by` names its author."""
    by = by or (memory.suggester and memory.author_login)
    details = [by and f"by {by}", *_limits(memory)]
    return _with_details(memory.id, text or memory.text, details)


def detailed_line(memory: Memory, now: int, project: str | None = None, *, weak: bool = False) -> str:
    details = [
        memory.kind,
        weak and "weak match",
        memory.handoff and "handoff" + (f" on {memory.branch}" if memory.branch else ""),
        project and f"in {project}",
        memory.pinned and "pinned",
        age(memory.updated_at, now),
        memory.author_login + (f" via {memory.model}" if memory.model else ""),
        memory.source,
        memory.version > 1 and f"v{memory.version}",
        *_limits(memory),
    ]
    return "\n".join([_with_details(memory.id, memory.text, details), *guard_lines(memory)])


def guard_lines(memory: Memory) -> list[str]:
    return [f"{INDENT}guard: {_as_data(guard)}" for guard in memory.guards]


def read_pasted_line(text: str) -> tuple[str, str] | None:
    """The id and the text of something that looks like one of our lines."""
    if not (line := _PASTED.fullmatch(text)):
        return None
    rest = _DETAILS.sub("", line["rest"]).strip() or line["rest"]
    return line["id"], rest.replace(f"\n{INDENT}", "\n")


def is_excerpt(shown: str, text: str) -> bool:
    """Whether it is the text as a context may show it: under its heading, or shortened with an ellipsis."""
    rest, pieces = one_line(text), [piece.strip() for piece in one_line(shown).split("…")]
    if len(pieces) == 1:
        return f": {rest}".endswith(f": {pieces[0]}")
    for piece in filter(None, pieces):
        _, found, rest = rest.partition(piece)
        if not found:
            return False
    return any(pieces)


def _limits(memory: Memory) -> list[str | None]:
    return [
        f"only in {', '.join(memory.paths)}" if memory.paths else None,
        f"until {to_datetime(memory.expires_at):%Y-%m-%d}" if memory.expires_at else None,
        AWAITING if memory.awaits_approval else memory.suggester and UNAPPROVED,
    ]


def _with_details(memory_id: str, text: str, details: Iterable[str | bool | None]) -> str:
    shown = indented(text)
    written = " · ".join(detail for detail in details if isinstance(detail, str) and detail)
    if not written:
        return f"[{memory_id}] {shown}"
    # After a block they get a line of their own, so that they cannot be taken for part of a command.
    gap = f"\n{INDENT}" if "\n" in shown else " "
    written = _as_data(_STRAY_BRACKETS.sub(r"\1", " ".join(written.replace(REDACTED, "…").split())))
    return f"[{memory_id}] {shown}{gap}({written})"


def _as_data(text: str) -> str:
    """Text cannot show an id or details of ours, nor open or close the wrapper that a host puts round it."""
    if "[" in text:
        text = _ID_IN_TEXT.sub(r"(\1)", text)
    if "(" in text or "（" in text:
        text = _LIKE_DETAILS.sub(lambda like: f'"{_DOT.sub(", ", like[0][1:-1])}"', text)
    return _TAG.sub(_harmless_tag, text) if "<" in text else text


def _harmless_tag(tag: re.Match[str]) -> str:
    name = tag["name"].lower()
    closes_its_own = name in _HTML or f"<{tag['name']}" in tag.string[: tag.start()]
    is_tag = not tag["rest"].startswith("/") or tag["rest"] == "/"  # `wc </etc/hosts` is the shell's.
    if is_tag and (_WRAPPER.fullmatch(name) or (tag["closing"] and tag["end"] and not closes_its_own)):
        return f"‹{tag[0][1:].removesuffix('>')}{tag['end'] and '›'}"
    return tag[0]
