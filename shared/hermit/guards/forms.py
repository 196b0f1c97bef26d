"""The five forms in which a guard is written."""

import re
from collections.abc import Iterable

from hermit.errors import InvalidRequest
from hermit.globs import parse_globs

MAX_GUARDS = 10
MAX_GUARD_LENGTH = 200
FORMS = "`run WORDS`, `run WORDS without WORDS`, `run WORDS before WORDS`, `edit GLOB` or `write TEXT`"

_CONDITIONS = ("without", "before")
_QUOTING = frozenset("'\"\\")
_SPECIAL = _QUOTING | set("`|&;<>()")


class Guard:
    """For `edit` and `write`, the one word is the glob or the text."""

    __slots__ = ("action", "condition", "others", "words")

    def __init__(self, line: str) -> None:
        """Raises ValueError, with what is wrong, for a line in none of the forms."""
        action, _, rest = line.strip().partition(" ")
        self.action, rest = action.lower(), rest.strip()
        self.words, self.condition, self.others = [rest], "", list[str]()
        if self.action not in ("run", "edit", "write"):
            raise ValueError("it does not start with run, edit or write")
        if self.action == "run":
            self._read_command(rest)
        elif len(rest) > 1 and rest[0] == rest[-1] and rest[0] in "`'\"" and rest[0] not in rest[1:-1]:
            self.words = [rest[1:-1]]
        if not "".join(self.words).strip(" " if self.action == "edit" else "* "):
            raise ValueError(f"it does not say what to hold after `{self.action}`")

    def _read_command(self, text: str) -> None:
        self.words = words = []
        for written in _written_words(text):
            if written not in _CONDITIONS:
                words.append(written if _QUOTING.isdisjoint(written) else _unquoted(written))
            elif self.condition:
                raise ValueError("it has more than one `without` or `before`")
            else:
                self.condition, words = written, self.others
        programs = self.words[:1] + (self.others[:1] if self.condition == "before" else [])
        if any(name[:1] in "-" for name in programs):
            raise ValueError("a command must start with its program")
        if self.condition and not self.others:
            raise ValueError(f"no words follow `{self.condition}`")


def parse_guards(lines: str | Iterable[str]) -> tuple[str, ...]:
    """Guards as they are stored, from a list or from text with one to a line. `none` alone means none."""
    given = lines.strip().split("\n", MAX_GUARDS * 10) if isinstance(lines, str) else list(lines)
    written = list(filter(None, map(str.strip, given)))
    if len(written) > MAX_GUARDS or any(len(line) > MAX_GUARD_LENGTH for line in written):
        raise InvalidRequest(f"A memory has up to {MAX_GUARDS} guards of {MAX_GUARD_LENGTH} characters each.")
    if [line.lower() for line in written] == ["none"]:
        return ()
    return tuple(dict.fromkeys(_normalised(line, number) for number, line in enumerate(written, 1)))


def _normalised(line: str, number: int) -> str:
    try:
        line = line.replace("\t", " ")
        if not line.isprintable():
            raise ValueError("it holds a line break or an invisible character")
        guard = Guard(line)
        if guard.action == "edit":
            _check_glob(guard.words[0])
    except ValueError as error:
        # By its number: the line has not been redacted yet.
        raise InvalidRequest(
            f"Guard {number} does not parse: {error}. Write {FORMS}, such as `run git push --force*`."
        ) from None
    rest = line.partition(" ")[2].strip()
    return f"{guard.action} {' '.join(_written_words(rest)) if guard.action == 'run' else rest}"


def _check_glob(glob: str) -> None:
    """Either kind would be saved, and then never hold."""
    if re.match(r"~|\.\./|/(?:home|Users)/|[A-Za-z]:[/\\]", glob):
        raise ValueError("`edit` names files from the top of the repository")
    if len(parse_globs(glob)) > 1:
        raise ValueError("`edit` takes one glob")


def _written_words(text: str) -> list[str]:
    if _SPECIAL.isdisjoint(text):
        return text.split()
    # Models put commands in backticks, which mean nothing else in a guard.
    words: list[str] = re.findall(r"""(?:'[^']*'|"(?:[^"\\]|\\.)*"|\\.|[^ '"\\`|&;<>()])+|[^ `]""", text)
    if any(word in "|&;<>()" for word in words):
        raise ValueError("`run` names one command, with no pipe, list or redirection")
    if any(word in "'\"\\" for word in words):
        raise ValueError("a quotation is not closed")
    return words


def _unquoted(word: str) -> str:
    import shlex

    return "".join(shlex.split(word))
