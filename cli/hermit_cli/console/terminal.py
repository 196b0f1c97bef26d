"""What the client commands print. Results go to stdout, remarks and progress to stderr."""

import json
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import click

# Controls, line separators, bidirectional overrides and lone surrogates.
_ACTIVE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_ID_IN_TEXT = re.compile(r"\[( ?[0-9a-f]{8,16} ?)\]", re.IGNORECASE)


def inert(line: str) -> str:
    """Text is data: it cannot start a line of its own, or give the terminal an order."""
    return _ACTIVE.sub(lambda found: " " if found[0].isspace() else _spelled(found), line)


def say(*lines: str) -> None:
    for line in lines:
        click.echo(inert(line))


def remark(line: str) -> None:
    click.echo(inert(line), err=True)


def as_json(value: object) -> str:
    return _ACTIVE.sub(_spelled, json.dumps(value, ensure_ascii=False))


def say_json(value: object) -> None:
    # As bytes: JSON is UTF-8, whatever the console's encoding.
    click.echo(as_json(value).encode())


def memory_lines(memory: Mapping[str, Any], *, with_project: bool = False) -> list[str]:
    """The first starts with its id, and any others are indented."""
    details = [
        memory["kind"],
        memory.get("match") == "weak" and "weak match",
        memory.get("handoff") and "handoff" + (f" on {memory['branch']}" if memory.get("branch") else ""),
        with_project and f"in {memory['project']}",
        memory["pinned"] and "pinned",
        memory["updatedAt"][:10],
        memory.get("paths") and f"only in {', '.join(memory['paths'])}",
        memory["expiresAt"] and f"until {memory['expiresAt'][:10]}",
        memory.get("awaitsApproval") and "awaits approval",
        memory.get("suggestedBy") and f"by {memory['author']['login']} · unapproved",
    ]
    shown = f"({' · '.join(detail for detail in details if detail)})"
    first, *rest = _ID_IN_TEXT.sub(r"(\1)", memory["text"]).expandtabs(4).splitlines() or [""]
    first, *rest = [first, *rest, shown] if rest else [f"{first} {shown}"]
    rest += [f"guard: {guard}" for guard in memory.get("guards", ())]
    return [f"[{memory['id']}] {first}", *(f"    {line}" for line in rest)]


def memory_line(memory: Mapping[str, Any]) -> str:
    return " ".join(" ".join(memory_lines(memory)).split())


def counted(number: int, one: str = "memory", many: str = "memories") -> str:
    return f"{number:,} {one if number == 1 else many}"


@contextmanager
def progress(label: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
    """Yields a function that adds to the count. Only a terminal sees it, and it is wiped at the end."""
    done = 0

    def draw(text: str) -> None:
        if sys.stderr.isatty():
            click.echo(f"\r\x1b[K{inert(text)}", err=True, nl=False)

    def advance(count: int) -> None:
        nonlocal done
        done += count
        draw(f"{label}: {done:,}" + (f" of {total:,}" if total else ""))

    advance(0)
    try:
        yield advance
    finally:
        draw("")


def _spelled(found: re.Match[str]) -> str:
    return f"\\u{ord(found[0]):04x}"
