"""The server's text, made ready for a host. No I/O."""

import re
from collections.abc import Iterable

# Claude Code swaps anything past 10,000 characters for a short preview.
MAX_BYTES = 9500

_CUT = "(The rest did not fit; call hermit_context for it.)"
# Controls, line separators, bidirectional overrides and lone surrogates.
_ACTIVE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_EMPTY_HEADING = re.compile(r"^##+ .*(?:\n(?=#|\()|\n?\Z)", re.MULTILINE)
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
    shorter = text
    for line in lines:
        shorter = f"{shorter}\n".replace(f"{line}\n", "", 1).removesuffix("\n")
    return text if shorter == text else _EMPTY_HEADING.sub("", shorter).rstrip("\n")


def with_missing(line: str, paths: list[str]) -> str:
    if not paths:
        return line
    # After a block it gets a line of its own, so that it cannot be taken for part of a command.
    gap = "\n    " if "\n" in line else " "
    return f"{line}{gap}(missing in this checkout: {', '.join(paths[:_NAMED_AS_MISSING])})"
