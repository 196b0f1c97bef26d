"""Whether a command line, or the text of an edit, is what a guard describes."""

import re
from collections.abc import Iterator, Sequence

from hermit.globs import applies
from hermit.guards.arguments import arguments_of, required_by, subcommand_of
from hermit.guards.forms import Guard
from hermit.guards.shell import Command, commands
from hermit.guards.wrappers import program

# With one of these a command does nothing.
_HARMLESS = frozenset(("--help", "--version", "--dry-run"))
_RUN_TOOLS = ("pnpm", "yarn", "bun")
_OWN_COMMANDS = ("install", "rm", "ls", "env", "patch", "test")
_MOST_SHARED = 50


class Line:
    """A command line, read once for any number of guards."""

    def __init__(self, text: str, *, is_powershell: bool = False) -> None:
        self.commands = commands(text, is_powershell=is_powershell)
        # For each program and subcommand, the commands that run it, as themselves or in a wrapper.
        self._runs: dict[str, dict[str, list[tuple[int, int]]]] = {}
        self._read: dict[tuple[str, str], tuple[str, list[list[str]]]] = {}
        for place, command in enumerate(self.commands):
            for layer, words in enumerate(_layers(command)):
                if words:
                    runs = self._runs.setdefault(name := program(words[0]), {})
                    runs.setdefault(subcommand_of(words, name), []).append((place, layer))

    def held_by(self, guard: Guard) -> list[Command]:
        """The commands that a `run` guard holds, if no earlier line has met its `before`."""
        places = list(self.places_of(guard.words))
        if places and guard.condition == "before":
            met_at = min(self.places_of(guard.others), default=len(self.commands))
            places = [place for place in places if place <= met_at]
        found = [self.commands[place] for place in places]
        return [each for each in found if guard.condition != "without" or not _has(each, guard.others)]

    def places_of(self, words: list[str]) -> Iterator[int]:
        """Which of the commands run the first word, with the others among their arguments."""
        pattern = program(words[0])
        names = [name for name in self._runs if _fits(pattern, name)] if "*" in pattern else [pattern]
        for name in filter(self._runs.__contains__, names):
            wanted, subcommand = required_by(words, name), subcommand_of(words, name)
            for each in self._runs[name] if not subcommand or "*" in subcommand else [subcommand]:
                for place, layer in self._with_arguments(name, each, wanted):
                    if _is_program(words[0], self.commands[place], layer):
                        yield place

    def _with_arguments(self, name: str, subcommand: str, wanted: list[str]) -> list[tuple[int, int]]:
        runs = self._runs[name].get(subcommand, [])
        if (name, subcommand) not in self._read:
            each = [arguments_of(_words(self.commands[place], layer), name) for place, layer in runs]
            self._read[name, subcommand] = "\n".join(set().union(*each)), each
        everything, each = self._read[name, subcommand]
        # Most guards end here, so that many guards and many commands do not multiply.
        if not all(piece in everything for word in wanted for piece in word.split("*")):
            return []
        harmless = _HARMLESS.difference(wanted)
        pairs = zip(runs, each, strict=True)
        return [run for run, given in pairs if _all_among(wanted, given) and harmless.isdisjoint(given)]


def holds_command(guard: str, command: str) -> bool:
    """Whether a stored guard would hold this command line at the start of a conversation."""
    parsed = Guard(guard)
    return parsed.action == "run" and bool(Line(command).held_by(parsed))


def holds_edit(guard: str, paths: Sequence[str], file: str, added: str = "") -> bool:
    """`paths` are the memory's, and `file` is named from the top of the repository."""
    parsed = Guard(guard)
    text = parsed.words[0]
    if parsed.action == "edit":
        return applies([text.removeprefix("./")], file)
    return parsed.action == "write" and times_written(text, added) > 0 and (not paths or applies(paths, file))


def times_written(text: str, content: str) -> int:
    """How often a `write` guard's text is there. `print(` is not in `pprint(`, nor `: any` in `: anyone`."""
    # A star that stands alone, as in `import *`, is itself.
    pieces = [piece for piece in re.split(r"(?<=\S)\*+|\*+(?=\S)", text) if piece] if "*" in text else [text]
    if not all(piece in content for piece in pieces):
        return 0
    patterns = [re.escape(piece) for piece in pieces]
    if text[0].isalnum():
        patterns[0] = rf"(?<!\w){patterns[0]}"
    if text[-1].islower():
        patterns[-1] += "(?![a-z])"
    if len(patterns) == 1:
        return len(re.findall(patterns[0], content))
    return len(re.findall("(?m)^" + "".join(f"(?>.*?{pattern})" for pattern in patterns), content))


def _layers(command: Command) -> tuple[list[str], ...]:
    """Its wrappers, itself, and the tool that it runs, as `pnpm prisma studio` does."""
    words = command.words
    if words and words[0] in _RUN_TOOLS and (tool := subcommand_of(words, words[0])) in words:
        return (*command.wrappers, words, [] if tool in _OWN_COMMANDS else words[words.index(tool) :])
    return (*command.wrappers, words)


def _words(command: Command, layer: int) -> list[str]:
    """A wrapper's arguments include the command that it runs."""
    if layer >= len(command.wrappers):
        return _layers(command)[layer]
    # Thousands of commands may share one wrapper.
    return [word for words in command.wrappers[layer:] for word in words[:_MOST_SHARED]] + command.words


def _is_program(wanted: str, command: Command, layer: int) -> bool:
    """`script/test` is not the shell's `test`, and `python3` is not `python2`."""
    given = _layers(command)[layer][0]
    if "/" in (path := wanted.removeprefix("./")):
        return _fits(f"*/{path.lstrip('/')}", f"/{command.folder}/{given.removeprefix('./')}")
    return not path[-1:].isdigit() or given.rpartition("/")[2].startswith(path) or "*" in path


def _has(command: Command, wanted: list[str]) -> bool:
    layers = [words for words in (*command.wrappers, command.words) if words]
    programs, own = [words[0].rpartition("/")[2] for words in layers], layers[-1]
    name = program(own[0])
    return _all_among(wanted, _words(command, 0) + programs) or _all_among(
        arguments_of([*own[:2], *wanted], name), arguments_of(own, name)
    )


def _all_among(patterns: list[str], words: list[str]) -> bool:
    return all(
        any(_fits(pattern, word) for word in words) if "*" in pattern else pattern in words
        for pattern in patterns
    )


def _fits(pattern: str, word: str) -> bool:
    """Of a pattern with at least one star."""
    first, *middle, last = pattern.split("*")
    if not word.startswith(first):
        return False
    at = len(first)
    for piece in middle:
        if (at := word.find(piece, at)) < 0:
            return False
        at += len(piece)
    return word.endswith(last, at)
