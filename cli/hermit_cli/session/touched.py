"""The files that a tool call touches, whether by an argument, a patch or a shell command."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from hermit_cli.session.events import Event

_MAX_FILES = 20
_MAX_WORDS = 300
_PATH_FIELDS = ("file_path", "notebook_path", "absolute_path", "target_file", "path", "paths", "include")
_PATCHED = r"(?m)^(?:\*\*\* (?:(?:Add|Update|Delete) File|Move to): |\+\+\+ b/)([^\t\r\n]+)"
_HERE_DOCUMENT = r"""(?s)<<-? *['"]?(\w+)['"]?([^\n]*)\n.*?(?:\n\t*\1\b|\Z)"""
_WORD = r"""(?:'[^']*'|"[^"]*"|\\ |[^\s'"|&;<>()=`])+"""
_LIKE_A_FILE = r"[^\s*?$:]{0,200}[/\\][^\s*?$:/]{1,100}\.\w+"


def touched_files(event: Event) -> list[str]:
    """From the top of the checkout. Files outside it are left out."""
    files = (_within(event.root, path) for path in _named(event))
    return list(islice(dict.fromkeys(filter(None, files)), _MAX_FILES))


def _named(event: Event) -> Iterator[Path]:
    arguments = event.tool_input
    asked = (arguments.get(field) for field in ("workdir", "dir_path", "working_directory", "cwd"))
    folder = event.folder / next((each for each in asked if isinstance(each, str)), "")
    for field in _PATH_FIELDS:
        values = value if isinstance(value := arguments.get(field), list) else [value]
        yield from (folder / each for each in values if isinstance(each, str) and "*" not in each)
    command = event.command
    line = re.sub(_HERE_DOCUMENT, r"\2", command.partition("*** Begin Patch")[0])
    before = ""
    for found in islice(re.finditer(_WORD, line), _MAX_WORDS):
        word = re.sub(r"""['"]|\\(?= )|::.*|:\d+(?::\d+)?$""", "", found[0])
        if before == "cd":
            folder /= word
        # A bare word must be a file: `make test` does not touch the folder `test`.
        elif re.fullmatch(_LIKE_A_FILE, word) or os.path.isfile(folder / word):  # noqa: PTH113  It never raises.
            yield folder / word
        before = word
    yield from (folder / path.strip() for path in re.findall(_PATCHED, command))


def _within(root: Path, path: Path) -> str | None:
    with suppress(ValueError, OSError):
        # The folder alone is resolved: a rule is about a link's own name, not its target's.
        return "/".join((path.parent.resolve() / path.name).relative_to(root).parts)
    return None
