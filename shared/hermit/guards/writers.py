"""The files that a command line changes, where its words leave no doubt."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from hermit.guards.shell import Command
from hermit.guards.wrappers import program

_TYPING = ("echo", "printf", "cat", "tee")
_CMDLETS = ("Set-Content", "Add-Content", "Out-File", "Remove-Item")
_WRITERS = frozenset(("tee", "sed", "perl", "rm", "touch", "mv", "cp", "git", *_CMDLETS))


class Change(NamedTuple):
    file: str
    added: str = ""
    removed: str = ""
    is_whole: bool = False
    """It replaces whatever the file holds, which `removed` does not show."""
    is_by_hand: bool = True
    """Not so for removing or copying a file, or for a program's output, which may be how it is generated."""


def changes_by(commands: Iterable[Command]) -> Iterator[Change]:
    """Each file is named from where the line starts."""
    piped = ""
    for command in commands:
        name = program(command.words[0]) if command.words else ""
        if name in ("echo", "printf"):
            piped = " ".join(command.words[1:])
        else:
            piped = command.input or (piped if name == "tee" else "")
        if command.redirections or name in _WRITERS:
            for change in _changes(command, name, piped):
                if change.file and not change.file.startswith(("$", "~", "`", "/dev/")):
                    is_placed = change.file.startswith("/") or not command.folder
                    yield change if is_placed else change._replace(file=f"{command.folder}/{change.file}")


def _changes(command: Command, name: str, text: str) -> Iterator[Change]:
    for operator, target in command.redirections:
        if ">" in operator:
            is_typed = name in _TYPING and operator[0] != "2"
            yield Change(target, text * is_typed, is_whole=">>" not in operator, is_by_hand=is_typed)
    words = command.words[1:]
    if name == "git":
        if words[:1] not in (["rm"], ["mv"]) or "--cached" in words:
            return
        name, *words = words
    options = [word for word in words if word.startswith("-")]
    operands = [word for word in words if word and not word.startswith("-")]
    if name == "tee":
        is_whole = not {"-a", "--append"} & set(options)
        yield from (Change(file, text, is_whole=is_whole, is_by_hand=bool(text)) for file in operands)
    elif name in ("sed", "perl") and any(_is_in_place(option) for option in options):
        scripts = {word for option, word in pairwise(words) if option[:1] == "-" and option[-1] in "ef"}
        yield from (Change(file) for file in operands[not scripts :] if file not in scripts)
    elif name in _CMDLETS:
        named = [word for option, word in pairwise(words) if option.endswith("Path")]
        yield from (Change(file, is_by_hand=name.endswith("Content")) for file in named or operands[:1])
    elif name in ("rm", "touch", "mv") or (name == "cp" and "-t" not in options):
        yield from (Change(file, is_by_hand=False) for file in operands[-1 if name == "cp" else 0 :])


def _is_in_place(option: str) -> bool:
    return option.startswith("--in-place") or option.lstrip("-0Enprsl").startswith("i")
