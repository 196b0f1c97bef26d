"""Reads a command line as a POSIX shell does, and runs nothing. Hooks load it, so it imports little.

Variables and globs stay as they were written. Text that a shell would refuse is read as far as it goes.
No library serves: a quiet hook has no time to load tree-sitter, and bashlex refuses many real commands.
"""

import re

from hermit.guards.wrappers import POWERSHELLS, SHELLS, WRAPPING, program, script_start, wrapper_length

# Reading stops at either limit, and what was read until then counts. A step is a command, a quoted
# piece or a substitution. The length of quoted text and of here-documents costs nothing.
MAX_STEPS = 100_000
MAX_DEPTH = 40
_MAX_FOLDER = 1_000

_KEYWORDS = frozenset(("!", "{", "}", "if", "then", "elif", "else", "fi", "while", "until", "do", "done"))
_SPECIAL = _KEYWORDS | WRAPPING | {"case", "esac", "for", "select", "function", "eval", "cd", "pushd", "popd"}
# Any words that need no unquoting, and the operator after them: most commands are one match.
_PLAIN = re.compile(
    r"""((?:[ \t\r]*+[^\s'"\\$`;&|()<>#][^\s'"\\$`;&|()<>]*+(?![^ \t\r\n;&|)]))*+)(?:[ \t\r]|\\\r?\n)*+"""
    r"(?:#[^\n]*+)?(?:(\d{0,9}(?:<<[<-]?|[<>]&|>[>|]|<>|[<>](?!\())|&>>?)"
    r"|(;;&?|;&|&&|\|[|&]?|\(\(|\( *\)|[;&()\n]|\Z))?"
)
_BARE = re.compile(r"""[^ \t\r\n'"\\$`;&|()<>]*""")
_IN_QUOTES = re.compile(r"""(?:[^"\\$`]++|\\[^"\\$`\n]|\$(?![({]))*+""")
_IN_BRACKETS = re.compile(r"""[^'"\\$`(){}]*""")
_ESCAPED_UNTIL = r"(?s)(?:[^\\{0}]++|\\.)*+"


class Command:
    """One simple command. Its words are unquoted, and start with the program."""

    __slots__ = ("folder", "input", "redirections", "words", "wrappers")

    def __init__(self, words: list[str], redirections: list[tuple[str, str]], folder: str) -> None:
        self.words = words
        # Outermost first: `CI=1 sudo -E make` has ["CI=1"] and ["sudo", "-E"].
        self.wrappers: tuple[list[str], ...] = ()
        # Each an operator and its target, such as ("2>", "errors.log"). Only files are listed.
        self.redirections = redirections
        # Where an earlier `cd` in the text has led, or "".
        self.folder = folder
        # Its here-document or here-string.
        self.input = ""


def commands(text: str, *, is_powershell: bool = False) -> list[Command]:
    """Every simple command, in the order in which they run. One that only redirects has no words."""
    reader = _Reader(_from_powershell(text) if is_powershell else text)
    try:  # noqa: SIM105  contextlib takes a millisecond to import.
        reader.read_list()
    except _PastLimit:
        pass
    return reader.found


def _from_powershell(text: str) -> str:
    from hermit.guards.powershell import as_posix

    return as_posix(text)


class _PastLimit(Exception):
    pass


class _Reader:
    def __init__(self, text: str) -> None:
        self.found: list[Command] = []
        self._text, self._at = text, 0
        self._steps = self._depth = 0
        self._folder = ""
        self._wrappers: tuple[list[str], ...] = ()
        # Here-documents whose text starts on the next line: command, delimiter, operator, whether it expands.
        self._awaited: list[tuple[Command, str, str, bool]] = []

    def read_list(self) -> None:
        """Up to the end, or past the `)` that closes a substitution."""
        text, folders, skipping = self._text, [self._folder], ""
        command = Command([], [], "")
        while True:
            self._spend()
            found = _PLAIN.match(text, self._at)
            assert found  # Every part is optional.
            plain, redirection, operator = found.groups()
            self._at = found.end()
            command.words += plain.split()
            if redirection:
                self._redirect(command, redirection)
            elif operator is None:
                command.words.append(self._word())
            elif operator == "((":
                self._at -= 2
                self._piece()
            else:
                # In `name () {…}` the name is no command.
                if (command.words or command.redirections) and not (operator[1:] and operator[0] == "("):
                    skipping = self._finish(command, skipping)
                command = Command([], [], "")
                if operator == "\n":
                    self._read_documents()
                elif operator in (";;", ";&", ";;&"):
                    skipping = "case"
                elif skipping == "case" and operator:
                    skipping = "" if operator == ")" else skipping
                elif operator == "(":
                    folders.append(self._folder)
                elif operator in (")", ""):
                    self._folder = folders.pop()
                    if not (folders and operator):
                        return

    def _finish(self, command: Command, skipping: str) -> str:
        """Returns what the next words belong to, if not to a command: a `case` pattern, or a `[[` test."""
        words, start = command.words, 0
        # The usual command needs none of what follows, and a line may have thousands.
        if words and words[0].isalpha() and words[0] not in _SPECIAL and not skipping:
            command.wrappers, command.folder = self._wrappers, self._folder
            self.found.append(command)
            return ""
        while start < len(words) and (words[start] in _KEYWORDS or words[start].endswith("()")):
            start += 1
        first = words[start] if start < len(words) else ""
        if first == "esac":
            return ""
        if "[[" in (skipping, first):
            return "" if "]]" in words else "[["
        if "case" in (skipping, first):
            return "case"
        if first not in ("for", "select"):
            del words[: start + 3 if first == "function" else start]
            if words or command.redirections:
                self._add(command)
        return ""

    def _add(self, command: Command) -> None:
        words, wrappers = command.words, self._wrappers
        while words and len(wrappers) < MAX_DEPTH and (length := wrapper_length(words)):
            self._spend(1 + len(words) // 20)
            words, wrappers = words[length:], (*wrappers, words[:length])
        command.words, command.wrappers, command.folder = words, wrappers, self._folder
        if words and 0 < (start := script_start(words)) < len(words):
            command.words, command.wrappers = [], (*wrappers, words[:start])
            script = words[start] if program(words[0]) in SHELLS else " ".join(words[start:])
            is_powershell = program(words[0]) in POWERSHELLS
            self._read_script(_from_powershell(script) if is_powershell else script, command.wrappers)
            if not command.redirections:
                return
        elif words and words[0] in ("cd", "pushd", "popd"):
            target = words[-1] if words[1:] else "~"
            is_whole = target.startswith(("/", "~", "$")) or not 0 < len(self._folder) < _MAX_FOLDER
            self._spend(3)
            self._folder = target if is_whole else f"{self._folder}/{target}"
        self.found.append(command)

    def _redirect(self, command: Command, operator: str) -> None:
        while self._text.startswith((" ", "\t"), self._at):
            self._spend()
            self._at += 1
        start, kind = self._at, operator.lstrip("0123456789")
        target = self._word()
        if kind == "<<<":
            command.input = target
        elif kind in ("<<", "<<-"):
            self._awaited.append((command, target, kind, target == self._text[start : self._at]))
        elif not (kind.endswith("&") and (target.isdigit() or target == "-")):
            command.redirections.append((operator, target))

    def _read_documents(self) -> None:
        awaited, self._awaited = self._awaited, []
        for command, delimiter, operator, expands in awaited:
            command.input = self._document(delimiter, "\t" if operator == "<<-" else "")
            if len(command.words) == 1 and program(command.words[0]) in SHELLS:
                self._read_script(command.input, (*command.wrappers, command.words))
            elif expands and ("$(" in command.input or "`" in command.input):
                self._read_script(command.input, self._wrappers, is_document=True)

    def _document(self, delimiter: str, indent: str) -> str:
        text, start = self._text, self._at
        while self._at < len(text) and (at := text.find(delimiter, self._at)) >= 0:
            self._spend()
            line_start = text.rfind("\n", 0, at) + 1
            self._at = text.find("\n", at) + 1 or len(text)
            line = text[line_start : self._at].lstrip(indent).rstrip("\r\n")
            if line == delimiter:
                return text[start:line_start]
            if self._depth and line.startswith(f"{delimiter})"):
                self._at = at + len(delimiter)
                return text[start:line_start]
        self._at = len(text)
        return text[start:]

    def _read_script(
        self, script: str, wrappers: tuple[list[str], ...], *, is_document: bool = False
    ) -> None:
        self._spend(1 + len(script) // 20)
        outer = self._text, self._at, self._wrappers, self._awaited
        self._text, self._at, self._wrappers, self._awaited = script, 0, wrappers, []
        self._depth += 1
        if is_document:
            while self._at < len(script):
                self._quoted()
        else:
            self.read_list()
        self._depth -= 1
        self._text, self._at, self._wrappers, self._awaited = outer

    def _word(self) -> str:
        text, parts = self._text, []
        while True:
            parts.append(self._take(_BARE))
            mark = text[self._at : self._at + 1]
            if mark in " \t\r\n;&|)" or (mark in "<>" and not text.startswith("(", self._at + 1)):
                return "".join(parts)
            parts.append(self._piece())

    def _piece(self) -> str:
        """Reads the quotation, escape or expansion that starts here, and returns it as part of a word."""
        text, start = self._text, self._at
        mark, following = text[start], text[start + 1 : start + 2]
        self._at += 1
        self._depth += 1
        piece = None
        if mark == "'":
            self._at = text.find("'", self._at) + 1 or len(text) + 1
            piece = text[start + 1 : self._at - 1]
        elif mark == '"':
            piece = self._quoted()
        elif mark == "\\":
            self._at += 1
            piece = following.strip("\n")
        elif mark == "`":
            self._read_script(re.sub(r"\\([`$\\])", r"\1", self._escaped_until("`")), self._wrappers)
        elif mark + following == "$'":
            self._at += 1
            piece = self._escaped_until("'")
        elif mark == "(" or text.startswith("$((", start):
            self._at += mark == "$"
            self._brackets(")")
        elif mark + following == "${":
            self._at += 1
            self._brackets("}")
        elif following == "(":
            self._at += 1
            awaited, self._awaited = self._awaited, []
            self.read_list()
            self._awaited = awaited
        self._depth -= 1
        self._at = min(self._at, len(text))
        return text[start : self._at] if piece is None else piece

    def _quoted(self) -> str:
        parts = [self._take(_IN_QUOTES)]
        while self._text[self._at : self._at + 1] not in '"':
            parts += self._piece(), self._take(_IN_QUOTES)
        self._at += 1
        return "".join(parts)

    def _brackets(self, closer: str) -> None:
        """Arithmetic, an array or `${…}`: data, but for the substitutions inside."""
        while True:
            self._take(_IN_BRACKETS)
            mark = self._text[self._at : self._at + 1]
            if mark in "{})" or (mark == "(" and closer == "}"):
                self._at += len(mark)
                if mark in closer:
                    return
            else:
                self._piece()

    def _escaped_until(self, closer: str) -> str:
        inside = self._take(re.compile(_ESCAPED_UNTIL.format(closer)))
        self._at += 1
        return inside

    def _take(self, pattern: re.Pattern[str]) -> str:
        self._spend()
        found = pattern.match(self._text, self._at)
        assert found  # Each matches the empty text too.
        self._at = found.end()
        return found[0]

    def _spend(self, steps: int = 1) -> None:
        self._steps += steps
        if self._steps > MAX_STEPS or self._depth > MAX_DEPTH:
            raise _PastLimit
