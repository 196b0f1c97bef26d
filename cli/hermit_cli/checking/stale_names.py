"""The symbols, make targets and package scripts that a memory names, and where code defines them. No I/O."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from typing import NamedTuple

SYMBOL, TARGET, SCRIPT = "symbol", "make target", "package script"

_CODE_SPAN = re.compile(r"`[^`\n]+`")
_IDENTIFIER = re.compile(r"(?<![\w/@$-])[A-Za-z_]\w{3,80}+(?![\w/-]|\.[a-z]{1,4}\b(?![(_]))", re.ASCII)
_NO_ENGLISH_WORD = re.compile(r"[A-Za-z0-9]_[A-Za-z]|[a-z][A-Z]")
_OPTIONS = r"(?: +(?:(?:-C|-f|-F|-w|--filter|--prefix|--dir|--cwd|workspace) +\S+|-\S+|\w+=\S*))*"
_MAKE = re.compile(rf"(?<![\w.-])make{_OPTIONS} +(\w[\w./-]*(?: +\w[\w./-]*+(?!=))*)", re.ASCII)
_RUN = re.compile(
    rf"\b(?:p?npm|yarn|bun){_OPTIONS} +(?:run(?:-script)?{_OPTIONS} +|"
    r"(?!(?:install|add|remove|publish|version|pack|audit|update|upgrade|link|init|exec|ci)\b(?!:)))"
    r"(\w(?:[\w:.-]*\w)?)(?![\w:<{*-]*[<{*])",
    re.ASCII,
)
_SAYS_IT_IS_GONE = re.compile(
    r"\b(?:removed|deleted|dropped|renamed|replace[sd]|retired|deprecated|obsolete|gone|no longer|"
    r"used to be|former(?:ly)?|previously|was called|(?:is|are) now|instead of|there is no)\b",
    re.I,
)
_CLAUSE = r"(?:`[^`\n]*`|[^,;:.()—`\n]|[.(]\S)*+"
# "Call `a`, not `b`", "Prefer `a` to `b`" and "Never call `b`; use `a`" all stay true when `b` has gone.
_REJECTED = re.compile(
    rf"(?:(?:[,;(—–]| -| and| but) ?(?:not|never)(?= `| \w+[_A-Z(]| make | p?npm )|"
    rf"\brather than\b|\bover(?= `)){_CLAUSE}|"
    rf"(?P<kept>[Pp]refer `[^`\n]*` )to {_CLAUSE}|"
    rf"\b(?i:never|do not|don['’]t|avoid) {_CLAUSE}(?=[,;:.—] ?(?i:use|call|run|prefer)\b)"
)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[A-Z`])")

_DEFINITION = re.compile(
    r"\b(?:def|class|function\*?|func(?: \([^()]*\))?|fn|fun|type|interface|struct|enum|trait|module|record|"
    r"protocol|macro_rules!|define) +(?:self\.)?(\w+)"
    r"|^(?:export |pub(?:\(\w+\))? )?(?:const|let|var|val|static) (\w+)"
    r"|^([A-Z_][A-Z0-9_]+)(?:: [^=]+)? ?= "
    r"|^\s*(?!return|else|new|await)(?:[\w<>\[\],*&:?]+ +)*?[*&]?(\w+)\([^();]*\)(?::? [\w<>\[\]|, ]+)? ?\{$"
    r"|^\s*(?:public|private|protected|internal) [^=(]*?(\w+) ?[(={]",
    re.ASCII,
)
_RULE = re.compile(r"([^\s#:=][^#:=]*)::?(?![:=])")
_VARIABLE = re.compile(r"^[\w ]+[:?+]?=((?:.*\\\n)*.*)", re.M)
_JSON_COMMAND = re.compile(r'"([\w:.-]+)": *"(?![\^~<>=*\d])')
_MAKEFILE = re.compile(r"(?:^|/)(?:GNUm|[Mm])akefile(?:\.\w+)?$|\.mk$")
_PROSE_FILE = re.compile(
    r"\.(?:mdx?|mdc|markdown|rst|txt|adoc)$|(?:^|/)(?:\.\w+rules|CHANGE\w*|NEWS|README)$"
)


class Name(NamedTuple):
    kind: str
    name: str


def claims_in(text: str) -> str:
    """Without what says that something is gone, or is not to be used, which stays true when it has gone."""
    sentences = _SENTENCE_END.split(_REJECTED.sub(r"\g<kept>", text))
    return "\n".join(each for each in sentences if not _SAYS_IT_IS_GONE.search(each))


def names_in(text: str) -> list[Name]:
    """Candidates only: the "sure" of "make sure" is among them."""
    return list(dict.fromkeys(_names(claims_in(text))))


def _names(text: str) -> Iterator[Name]:
    quoted = {span[0].strip("`").partition(".")[0] for span in _CODE_SPAN.finditer(text)}
    for command in _MAKE.finditer(text):
        is_typed = text[command.start() - 1 : command.start()] in ("`", "\n")
        # In a sentence, the words after the first are the sentence's.
        for target in command[1].split()[: None if is_typed else 1]:
            yield Name(TARGET, target.rstrip("."))
    yield from (Name(SCRIPT, command[1]) for command in _RUN.finditer(text))
    for word in _IDENTIFIER.finditer(text):
        is_class = word[0][0].isupper() and word[0] in quoted
        if is_class or _NO_ENGLISH_WORD.search(word[0]) or text.startswith("(", word.end()):
            yield Name(SYMBOL, word[0])


def is_code_file(path: str) -> bool:
    """A rules file or a changelog goes on naming what the code has lost."""
    return not _PROSE_FILE.search(path) or path.endswith("CMakeLists.txt")


def defined_by(path: str, line: str) -> set[Name]:
    if _MAKEFILE.search(path) and (rule := _RULE.match(line)):
        return {Name(TARGET, target) for target in rule[1].split()}
    if _is_package(path):
        return {Name(SCRIPT, script) for script in _JSON_COMMAND.findall(line)}
    return {Name(SYMBOL, found[found.lastindex or 0]) for found in _DEFINITION.finditer(line[:300])}


def found_in(path: str, text: str, wanted: Iterable[Name]) -> set[Name]:
    """Any use of a symbol counts, since it may have moved to a library or be generated."""
    words = set(re.findall(r"\w+", text, re.ASCII))
    targets = _targets(text) if _MAKEFILE.search(path) else set()
    scripts = _scripts(text) if _is_package(path) else set()
    return {
        each
        for each in wanted
        if (each.kind == SYMBOL and each.name in words)
        or (each.kind == SCRIPT and each.name in scripts)
        or (each.kind == TARGET and any(fnmatchcase(each.name, target) for target in targets))
    }


def _targets(makefile: str) -> set[str]:
    """As globs: `test-%` and `test-$(SUITE)` make many targets."""
    rules = (_RULE.match(line) for line in makefile.replace("\\\n", " ").splitlines())
    targets = {re.sub(r"%|\$[({].*", "*", each) for rule in rules if rule for each in rule[1].split()}
    listed = " ".join(_VARIABLE.findall(makefile)).split() if "*" in targets else []
    return {*targets, *listed} - {"*"}


def _scripts(package: str) -> set[str]:
    """With the packages, whose programs yarn and pnpm run in the same way."""
    with suppress(ValueError, TypeError, AttributeError):
        sections = (
            json.loads(package).get(key, ()) for key in ("scripts", "dependencies", "devDependencies")
        )
        return {name for section in sections for name in section}
    return set(_JSON_COMMAND.findall(package))


def _is_package(path: str) -> bool:
    return path.rpartition("/")[2] == "package.json"
