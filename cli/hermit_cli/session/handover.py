"""Memories as the text that a host is given."""

import re
import time
from collections.abc import Sequence
from pathlib import Path

from hermit.delivery.layout import Shown, set_out
from hermit_cli.session.deadline import until
from hermit_cli.session.missing import missing_paths

# Of the longest answer, this leaves room for what was learned.
MAX_BYTES = 8500

# Controls, line separators, bidirectional overrides and lone surrogates.
_ACTIVE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_CHECKING_SECONDS = 0.7
_NAMED_AS_MISSING = 3


def plain(text: str) -> str:
    return _ACTIVE.sub(" ", text)


def fitted(
    opening: Sequence[str], memories: list[Shown], closing: Sequence[str], room: int
) -> tuple[str, list[Shown]]:
    """The text, and the memories that are in it. It is cut between memories, pins last, and says so."""
    kept = list(memories)
    while True:
        left = len(memories) - len(kept)
        cut = [f"({left} more did not fit; call hermit_context for them.)"] if left else []
        text = plain("\n".join([*opening, *set_out(kept), *closing, *cut]))
        if len(text.encode()) <= room or not kept:
            return text, kept
        kept.remove(next((each for each in reversed(kept) if each.why != "Pinned"), kept[-1]))


def with_missing_paths(memories: list[Shown], root: Path, deadline: float) -> list[Shown]:
    mentions = [path for memory in memories for path in memory.mentions]
    missing = until(
        min(deadline, time.monotonic() + _CHECKING_SECONDS), lambda: missing_paths(root, mentions)
    )
    return [_noting(memory, [path for path in memory.mentions if path in missing]) for memory in memories]


def _noting(memory: Shown, paths: list[str]) -> Shown:
    # After a block it gets a line of its own, so that it cannot be taken for part of a command.
    gap = "\n    " if "\n" in memory.line else " "
    note = f"{gap}(missing in this checkout: {', '.join(paths[:_NAMED_AS_MISSING])})"
    return memory._replace(line=memory.line + note) if paths else memory
