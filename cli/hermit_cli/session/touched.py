"""The files that a tool call touches, whether by an argument, a patch or a shell command."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING

from hermit_cli.machine.checkout import Checkout
from hermit_cli.session.events import Event

if TYPE_CHECKING:
    from hermit.guards.shell import Command

_MAX_FILES = 100
_MAX_WORDS = 300
_LONGEST_PATH = 1000
_LIKE_A_FILE = r"[^\s*?$:]{0,200}[/\\][^\s*?$:/]{1,100}\.\w+"


def touched_files(event: Event, commands: "Sequence[Command]", home: Checkout) -> dict[Checkout, list[str]]:
    found: dict[Checkout, list[str]] = {}
    for path in islice(dict.fromkeys(_named(event, commands)), _MAX_FILES):
        for checkout, name in places_of(path, home):
            found.setdefault(checkout, []).append(name)
    return found


def places_of(path: Path, home: Checkout) -> Iterator[tuple[Checkout, str]]:
    """A file's own checkout decides. One in a submodule is also part of the repository around it."""
    with suppress(ValueError, OSError):
        # The folder alone is resolved: a rule is about a link's own name, not its target's.
        path = Path(os.path.realpath(path.parent), path.name)
        own = Checkout.around(path.parent)
        checkouts = [own] if own.git_folder else []
        if own.repository != home.repository and (home.git_folder or not checkouts):
            checkouts.append(home)
        for checkout in checkouts:
            if (name := checkout.name_of(path)) and len(name) <= _LONGEST_PATH and name.isprintable():
                yield checkout, name


def _named(event: Event, commands: "Sequence[Command]") -> Iterator[Path]:
    folder = event.folder / event.call.folder
    yield from (folder / file for file in event.call.files if len(file) <= _LONGEST_PATH)
    words = (
        (command.folder, word)
        for command in commands
        for word in chain((target for _, target in command.redirections), command.words)
        if len(word) <= _LONGEST_PATH
    )
    # A file may as well be named last in a long command as first.
    distinct = list(dict.fromkeys(words))
    for within, word in distinct[:_MAX_WORDS] + distinct[_MAX_WORDS:][-_MAX_WORDS:]:
        word = re.sub(r"^[\w-]+=|::.*|:\d+(?::\d+)?$", "", word) if ":" in word or "=" in word else word
        path = Path(os.path.join(folder, within, word))  # noqa: PTH118  Path's own joining is slow.
        # A bare word must be a file: `make test` does not touch the folder `test`.
        if os.path.isfile(path) or ("." in word and re.fullmatch(_LIKE_A_FILE, word)):  # noqa: PTH113
            yield path
