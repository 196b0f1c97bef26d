"""Where a conversation stopped: the files that it changed, and how its last commands ended.

A quiet tool call adds to this, so it is kept with the conversation's state, and loads no redactor.
"""

import time
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from hermit_cli.learning.keeping import is_plain, portable, relative, shortened

if TYPE_CHECKING:
    from hermit.guards.shell import Command

_FILES = 8
_COMMANDS = 4
_LENGTH = 120

Stop = dict[str, Any]
"""`session`, `host`, `at`, `files`, and `commands`, each with whether it failed."""


def add(stop: Stop, files: Sequence[str], commands: Sequence[tuple[str, bool]]) -> None:
    stop["files"] = [*(file for file in stop["files"] if file not in files), *files][-_FILES:]
    earlier = [each for each in stop["commands"] if each[0] not in dict(commands)]
    stop["commands"] = [*earlier, *commands][-_COMMANDS:]


def gist(commands: "Sequence[Command]", root: str) -> str:
    """Of each command, only as many of its first words as cannot hold a secret."""
    parts = []
    for command in commands[:3]:
        words = [word for wrapper in command.wrappers for word in wrapper if "=" not in word]
        kept: list[str] = []
        for written in words + command.words[:20]:
            word = relative(portable(written[:500], root))
            is_kept = " " not in word and is_plain(" ".join([*kept, word]))
            kept.append(word if is_kept else "…")
            if not is_kept:
                break
        parts.append(" ".join(kept))
    return "; ".join(part for part in parts if part != "…")


def told(stops: list[Stop]) -> str:
    """Of one session's conversations, oldest first."""
    whole: Stop = stops[-1] | {"files": [], "commands": []}
    for stop in stops:
        add(whole, stop["files"], stop["commands"])
    files = ", ".join(shortened(file, _LENGTH) for file in whole["files"])
    lines = [
        f"Hermit: The last session on this branch ({whole['host']}, {_age(whole['at'])}) stopped here.",
        *([f"    Files changed: {files}"] if files else []),
        *(
            f"    {'Failed' if failed else 'Passed'}: {shortened(line, _LENGTH)}"
            for line, failed in whole["commands"]
        ),
    ]
    return "\n".join(lines)


def _age(moment: float) -> str:
    for unit, seconds in (("day", 24 * 3600), ("hour", 3600), ("minute", 60)):
        if (number := int((time.time() - moment) // seconds)) > 0:
            return f"{number} {unit}{'s' * (number > 1)} ago"
    return "just now"
