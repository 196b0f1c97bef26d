"""The server's text, made ready for a host. No I/O."""

import re
from collections.abc import Iterable

# Claude Code swaps anything past 10,000 characters for a short preview.
MAX_BYTES = 9500

_CUT = "(The rest did not fit; call hermit_context for it.)"
# Controls, line separators, bidirectional overrides and lone surrogates.
_ACTIVE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
# It is followed by one of its own level or above, by the closing line, or by nothing.
_EMPTY_HEADING = re.compile(r"^(##+) .*(?:\n(?=\(|(?!\1#)#)|\n?\Z)", re.MULTILINE)
_NAMED_AS_MISSING = 3


def plain(text: str) -> str:
    return _ACTIVE.sub(" ", text)


def fitted(text: str) -> str:
    """Cut between memories, never within one."""
    if len(data := text.encode()) <= MAX_BYTES:
        return text
    room = data[: MAX_BYTES - len(_CUT)].decode(errors="ignore")
    end = max((found.start() for found in re.finditer(r"\n(?=\S)", room)), default=0)
    return f"{room[:end]}\n{_CUT}"


def without(text: str, lines: Iterable[str]) -> str:
    """And without the headings that this leaves with nothing under them."""
    for line in lines:
        text, emptied = f"{text}\n".replace(f"{line}\n", "", 1), 1
        while emptied:
            text, emptied = _EMPTY_HEADING.subn("", text)
        text = text.rstrip("\n")
    return text


def with_missing(line: str, paths: list[str]) -> str:
    if not paths:
        return line
    # After a block it gets a line of its own, so that it cannot be taken for part of a command.
    gap = "\n    " if "\n" in line else " "
    return f"{line}{gap}(missing in this checkout: {', '.join(paths[:_NAMED_AS_MISSING])})"
