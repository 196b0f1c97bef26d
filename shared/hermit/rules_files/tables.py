"""One line of text for each row of a table."""

import re
from collections.abc import Sequence
from itertools import zip_longest

from hermit.rules_files.inline import blank_code
from hermit.wording.directives import heads_bans
from hermit.wording.sentences import shorten

_RULE_CELL = re.compile(r":?-+:?")
_SEPARATOR = re.compile(r"(?<!\\)\|")
# Under such a header a dash says it all. Under "Use | Avoid" it would lose which is which.
_EXPLAINS = re.compile(
    r"|purpose|descriptions?|meaning|details?|notes?|value|usage|role|summary|contents?|explanation|"
    r"responsibility|what it \w+|beschreibung|zweck|说明|描述|用途|説明",
    re.I,
)
_EMPTY = ("", "-", "–", "—")


def is_rule_line(text: str) -> bool:
    return "|" in text and "-" in text and all(_RULE_CELL.fullmatch(cell) for cell in cells(text))


def cells(row: str) -> list[str]:
    """A pipe that is escaped or inside a code span does not end a cell."""
    cuts = [-1, *(pipe.start() for pipe in _SEPARATOR.finditer(blank_code(row))), len(row)]
    found = [row[cuts[i] + 1 : cuts[i + 1]].strip().replace("\\|", "|") for i in range(len(cuts) - 1)]
    return found[row.startswith("|") : -1 if len(found) > 1 and not found[-1] else None]


def column_names(header: Sequence[str]) -> list[str]:
    names = [shorten(name.strip("*: "), 80) for name in header]
    if len(names) == 2 and _EXPLAINS.fullmatch(names[1]) and not heads_bans(names[0]):
        return []
    return names


def row_text(names: Sequence[str], row: Sequence[str]) -> str:
    filled = [(name, cell) for name, cell in zip_longest(names[: len(row)], row) if cell not in _EMPTY]
    return ("; " if names else " — ").join(f"{name}: {cell}" if name else cell for name, cell in filled)
