"""What a command line is for, as far as telling a second try from other work needs it."""

import re
from functools import lru_cache

from hermit.guards.shell import Command, commands
from hermit.guards.wrappers import program

_LOOKS = (
    "[ awk cat cd column cut date diff du echo env fd file find grep head jq less ls lsof nl od pgrep"
    " printenv printf ps pwd rg sed sleep sort stat tail tee test tr tree true type uniq wc which xxd"
)
_LOOKING_SUBCOMMANDS = "blame branch diff grep list log ls ls-files remote rev-parse show status view"
_FRAME = ("echo", "head", "tail", "tee")
_CHECK = r"test|spec\b|lint|check\b|verify|\b(?:vet|tsc|mypy|clippy|ci)\b"


class Line:
    def __init__(self, text: str) -> None:
        self.text = text
        every = [command for command in commands(text) if command.words]
        unframed = [command for command in every if command.words[0] not in _FRAME] or every
        acting = [command for command in every if not only_looks(command)]
        self.only_looks = not acting
        main = acting or [command for command in unframed if command.words[0] != "cd"] or every
        self.core = [[command.folder, *_words(command)] for command in main]
        """Without what only leads up to the job or trims its output. Two lines with one core do the same."""
        self.setting = [(command.folder, command.wrappers) for command in main]
        self.words = {word for command in unframed for word in _words(command)}
        self.pieces = set(re.findall(r"(?<![\w.-])[\w-]+", " ".join(self.words)))
        self.has_arguments = any(command.words[1:] for command in main)
        self.heads = {(program(each.words[0]), *filter(str.isalpha, each.words[1:2])) for each in main}
        """Each program with its subcommand."""
        self.programs = {head[0] for head in self.heads}
        self.is_check = any(re.search(_CHECK, " ".join(command.words[:4])) for command in acting)
        self.is_filtered = any(command.words[0] in ("grep", "rg", "wc") for command in every)


@lru_cache(maxsize=64)
def read(text: str) -> Line:
    return Line(text)


def _words(command: Command) -> list[str]:
    return [*(word for wrapper in command.wrappers for word in wrapper), *command.words]


def only_looks(command: Command) -> bool:
    name, *rest = command.words
    if program(name) in _LOOKS.split():
        writes = any(operator in (">", ">>") and to != "/dev/null" for operator, to in command.redirections)
        return not writes and not (name == "sed" and any(word.startswith("-i") for word in rest))
    subcommands = rest[2:4] if rest[:1] == ["-C"] else rest[:2]
    return bool({"--help", "--version"} & set(rest) or set(_LOOKING_SUBCOMMANDS.split()) & set(subcommands))
