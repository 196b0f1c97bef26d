"""Changing one value in a JSON settings file, leaving its comments and layout as they are."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

Place = Sequence[str | int]

_STRING = r'("(?:[^"\\]|\\.)*")'
_COMMENT = re.compile(rf"{_STRING}|//[^\r\n]*|/\*.*?\*/|\ufeff", re.DOTALL)
_LAST_COMMA = re.compile(rf"{_STRING}|,(?=\s*[\]}}])")
_SEPARATORS = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder()


class _Member(NamedTuple):
    key: str | int
    start: int
    value_start: int
    end: int


def parse(text: str) -> Any:
    return json.loads(_bare(text))


def put(text: str, place: Place, value: object, *, escape_slashes: bool = False) -> str:
    """Makes what is missing on the way. An index past the end appends."""

    def written(value: object, depth: int) -> str:
        plain = json.dumps(value, indent=_indent(text), ensure_ascii=False)
        plain = plain.replace("//", r"\/\/") if escape_slashes else plain
        return plain.replace("\n", _new_line(text, depth))

    bare = _bare(text)
    start = bare.index("{")
    for depth, key in enumerate(place):
        members, close = _members(bare, start)
        if not (member := _named(members, key)):
            for inner in reversed(place[depth + 1 :]):
                value = [value] if isinstance(inner, int) else {inner: value}
            name = "" if isinstance(key, int) else f"{json.dumps(key)}: "
            return _append(text, members, close, name + written(value, depth + 1), depth)
        start, end = member.value_start, member.end
    return text[:start] + written(value, len(place)) + text[end:]


def remove(text: str, place: Place) -> str:
    bare, uncommented = _bare(text), _blanked(_COMMENT, text)
    start = bare.index("{")
    for key in place:
        members, close = _members(bare, start)
        member = _named(members, key)
        assert member
        opening, start = start, member.value_start
    assert member
    before, after = text[: member.start], text[member.end :]
    if not (text[opening + 1 : member.start] + text[member.end : close]).strip():
        return text[: opening + 1] + text[close:]
    following = uncommented[member.end : close]
    if following.lstrip().startswith(","):
        comma = following.index(",")
        after = after[:comma] + after[comma + 1 :]
    elif len(members) > 1:
        comma = uncommented.rindex(",", 0, member.start)
        before = before[:comma] + before[comma + 1 :]
    # The line break that ends a comment has to stay, unless another follows.
    comments = (found for found in _COMMENT.finditer(before) if found[0].startswith("//"))
    end = len(before.rstrip())
    ends_a_comment = any(found.end() >= end for found in comments) and not after.startswith(("\r", "\n"))
    return (before if ends_a_comment else before.rstrip()) + after


def _append(text: str, members: list[_Member], close: int, written: str, depth: int) -> str:
    before = text[:close].rstrip()
    gap = text[len(before) : close]
    if not members:
        gap = _new_line(text, depth)
    elif "," not in _blanked(_COMMENT, text)[(end := members[-1].end) : close]:
        before = f"{before[:end]},{before[end:]}"
    else:
        written += ","  # The file ends its lists with a comma.
    return before + _new_line(text, depth + 1) + written + gap + text[close:]


def _members(bare: str, start: int) -> tuple[list[_Member], int]:
    """Those of the object or array that opens at `start`, and where it closes."""
    members: list[_Member] = []
    position = _next_token(bare, start + 1)
    while bare[position] not in "]}":
        key, value_start = len(members), position
        if bare[start] == "{":
            key, key_end = _DECODER.raw_decode(bare, position)
            value_start = _next_token(bare, key_end)
        end = _DECODER.raw_decode(bare, value_start)[1]
        members.append(_Member(key, position, value_start, end))
        position = _next_token(bare, end)
    return members, position


def _named(members: list[_Member], key: str | int) -> _Member | None:
    """Of two with one name, parsers take the last."""
    return next((member for member in reversed(members) if member.key == key), None)


def _next_token(bare: str, position: int) -> int:
    skipped = _SEPARATORS.match(bare, position)
    return skipped.end() if skipped else position


def _new_line(text: str, depth: int) -> str:
    return ("\r\n" if "\r\n" in text else "\n") + _indent(text) * depth


def _indent(text: str) -> str:
    found = re.search(r'\n([ \t]+)"', text)
    return found[1] if found else "  "


def _bare(text: str) -> str:
    """Strict JSON of the same length, so that a position in it is a position in the text."""
    return _blanked(_LAST_COMMA, _blanked(_COMMENT, text))


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda found: found[1] or re.sub(r"[^\n]", " ", found[0]), text)
