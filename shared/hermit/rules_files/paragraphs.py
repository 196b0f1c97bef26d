"""Tells hard-wrapped text from one rule per line, and code or a folder tree from prose."""

import re
from collections.abc import Sequence
from itertools import pairwise
from statistics import median

from hermit.rules_files.inline import blank_code, is_bold
from hermit.rules_files.lines import Line
from hermit.wording.directives import is_order
from hermit.wording.sentences import COLONS, ends_sentence, is_title
from hermit.wording.vocabulary import CJK

_CJK = re.compile(f"[{CJK}]")
_UNFINISHED = re.compile(
    r"(?:[,，、(（&+=—–→的和或与をはがにのて]|\b(?:a|an|the|and|or|but|of|to|in|on|at|by|for|with|from|as|is|are|be|not|"
    r"that|than|via|use|see|e\.g\.|i\.e\.|und|oder|der|die|das|den|dem|mit|von|für|eine?[nmr]?))$"
)
_REFERS_BACK = re.compile(
    r"(?:It|Its|This|That|These|Those|They|Otherwise|But|However|Then|So|Instead|Except|Unless|Because|"
    r"Therefore|And|Or|For example|If (?:so|not))\b"
)
_FIELD = re.compile(r"\*\*[^*]{1,60}(?:[:：]\*\*|\*\*[:：])|[A-Z][\w /-]{0,30}: \S|[A-Z][A-Z0-9_]+=")
_LONE_IMPORT = re.compile(r"@\S+")
_CODE = re.compile(
    r"(?:[{}]|\);|[\])}][,;)]+|=>)$|^(?:import .*['\";]$|from \S+ import |(?:def|class) \w+.*[:{]$|"
    r"(?:const|let|var) \w+ ?[=:]|return\b.*;$|</?\w[^>]*>$)"
)
_COMMAND = re.compile(r"\$ |[a-z./][\w./-]*(?: [^A-Z]*)?$|.*(?:\w\(| = | --?\w)")
_PROSE_WORD = re.compile(r"\b(?:the|an?|to|of|is|are|be|not|with|when|before|after|always|never|should)\b")
_TREE_ENTRY = re.compile(r"([ │├└─|`+-]*+)([\w.@\[\]()*/-]++)(?: +(?:#|//|←|<-|-|—) *(.*))?")
_RUN_ON_NUMBER = re.compile(r"(?<=[.!?。)`*]) ?(\d{1,3})\. (?=\S)")
_RUN_ON_BULLET = re.compile(r"(?<=[a-z)][.!?])- (?=[A-Z*])")
_WRAP_COLUMNS = range(55, 125)


def wrap_column(lines: Sequence[Line]) -> int | None:
    """Where the file's author wraps text, if they do."""
    widths = [
        _width(line)
        for line, following in pairwise(lines)
        if _width(line) in _WRAP_COLUMNS and following.text[:1].islower() and not ends_sentence(line.text)
    ]
    return int(median(widths)) if widths else None


def split_rules(lines: Sequence[Line], column: int | None) -> list[list[Line]]:
    """A paragraph's lines, grouped by the rule that they belong to."""
    groups = [[lines[0]]]
    if len(lines) == 1:
        return groups
    listed = not any(line.text[0].islower() for line in lines) and (
        len(lines) > 2 or not ends_sentence(lines[-1].text)
    )
    jotted = lines[0].text[0].islower() or (len(lines) > 2 and all(len(line.text) < 30 for line in lines))
    lowercase_list = jotted and sum(is_order(line.text) for line in lines) * 2 > len(lines)
    punctuated = lines[-1].text.endswith(tuple("。！？："))
    for previous, line in pairwise(lines):
        opens = len(groups[-1]) == 1
        own_order = lowercase_list and is_order(line.text) and not _UNFINISHED.search(previous.text[-12:])
        if own_order or _starts_rule(previous, line, column, listed, opens, punctuated):
            groups.append([])
        groups[-1].append(line)
    return groups


def _starts_rule(
    previous: Line, line: Line, column: int | None, listed: bool, opens: bool, punctuated: bool
) -> bool:
    before, text = previous.text, line.text
    full = column is not None and column - 4 <= _width(previous) + len(text.split()[0]) <= column + 30
    if before.rstrip("*").endswith(COLONS):
        return not full
    if _LONE_IMPORT.fullmatch(before) or (_LONE_IMPORT.fullmatch(text) and ends_sentence(before)):
        return True
    if _UNFINISHED.search(before[-12:]):
        return False
    if opens and is_bold(before) and not text[0].islower():
        return True
    if _FIELD.match(text) and (not full or text.startswith("**")):
        return True
    if text[0] in "(（" or _REFERS_BACK.match(text):
        return False
    if _CJK.match(before[-1]):
        # Such text wraps anywhere, so only a full stop further on shows that a sentence is still open.
        width = len(before) + len(_CJK.findall(before))
        return ends_sentence(before) or not punctuated or width not in _WRAP_COLUMNS
    if text[0].islower():
        return False
    if full and not (listed and is_order(text)):
        return False
    if ends_sentence(before) or (opens and is_title(before) and before.istitle()):
        return True
    return listed or is_order(text)


def _width(line: Line) -> int:
    return line.indent + len(line.text)


def join_lines(texts: Sequence[str]) -> str:
    pieces = [texts[0]]
    for before, text in pairwise(texts):
        # A final backslash is Markdown's hard line break.
        pieces[-1] = pieces[-1].removesuffix("\\") if before.endswith((" \\", ".\\")) else pieces[-1]
        pieces.append(text if _CJK.match(before[-1:]) and _CJK.match(text) else " " + text)
    return "".join(pieces)


def split_run_on(text: str, number: int | None) -> list[str]:
    """The items of a list whose line breaks were lost: `Log in UTC.2. Retry twice.`"""
    if number is None:
        return _RUN_ON_BULLET.split(text)
    items: list[str] = []
    start = 0
    marks = list(_RUN_ON_NUMBER.finditer(blank_code(text)))
    for mark in marks:
        # In "Python 3.2. Then" the 2 is a version's, unless the list is already known to run on.
        in_version = mark[0][0] != " " and text[max(mark.start() - 2, 0)].isdigit()
        if int(mark[1]) == number + 1 and (items or not in_version):
            items.append(text[start : mark.start()])
            start, number = mark.end(), number + 1
    return [*items, text[start:]]


def is_code(lines: Sequence[Line], indented: bool) -> bool:
    """Whether lines outside any fence are code. Indentation alone is often just layout."""
    texts = [blank_code(line.text[:300]) for line in lines]
    coded = sum(_CODE.search(text) is not None and len(_PROSE_WORD.findall(text)) < 2 for text in texts)
    if texts[0].startswith("# ") or (coded * 2 >= len(lines) and (indented or len(lines) > 1)):
        return True
    return indented and all(
        _COMMAND.match(text) and "`" not in text and not _reads_as_prose(text) for text in texts
    )


def _reads_as_prose(text: str) -> bool:
    return ends_sentence(text) or (is_order(text) and " -" not in text) or bool(_PROSE_WORD.search(text))


def folder_tree(lines: Sequence[Line]) -> str | None:
    """A drawn or indented folder tree as a list of whole paths, since a memory has no indentation."""
    if len(lines) < 3 or not any(line.text.endswith("/") or "─" in line.text for line in lines):
        return None
    entries = [
        _TREE_ENTRY.fullmatch(" " * line.indent + line.text) for line in lines if line.text.strip("│| ")
    ]
    parents: list[tuple[int, str]] = []
    paths: list[str] = []
    for entry in entries:
        if entry is None:
            return None
        while parents and parents[-1][0] >= len(entry[1]):
            parents.pop()
        path = f"{parents[-1][1].rstrip('/')}/{entry[2]}" if parents else entry[2]
        if len(path) > 200:
            return None
        if parents and paths[-1] == parents[-1][1]:
            paths.pop()
        parents.append((len(entry[1]), path))
        paths.append(f"{path} ({entry[3]})" if entry[3] else path)
    return ", ".join(paths)
