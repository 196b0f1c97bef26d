"""The first pass over a Markdown file: sets aside front matter, fenced code and comments."""

import re
from textwrap import dedent
from typing import NamedTuple

from hermit.rules_files.boilerplate import are_fenced_rules
from hermit.rules_files.findings import Findings
from hermit.rules_files.front_matter import find_front_matter, read_settings
from hermit.rules_files.inline import blank_code
from hermit.rules_files.shell_blocks import commands_in
from hermit.wording.sentences import COLONS
from hermit.wording.vocabulary import word_count

_QUOTE = re.compile(r"( *)(?:>(?![=\d]) ?)++")
_FENCE = re.compile(r"( *(?:[-*+] +|\d{1,3}[.)] +)?)(`{3,}+(?!.*`)|~{3,}+(?!.*~)) *(.*)")
_LINK_DEFINITION = re.compile(r" *\[([^\[\]^]+)\]: +<?([^\s<>]*[/.#][^\s<>]*+)>?(?: +[\"(].*)?")
_ACTIVITY = re.compile(r"^ *<((?:\w+-)?mem(?:ory)?-context)>(?:(?!-context>).)*?</\1>", re.M | re.S)
_TITLE = re.compile(r"^ *#{1,6} +(.+)")
_LONGEST_LINK_TARGET = 500
_SHORTEST_LEAD_IN = 3
_LONGEST_SAMPLE = 400
_MARKDOWN = ("markdown", "md", "mdc")
# A prompt or a template may show a code block of its own, in a fence no shorter than the outer one.
_MAY_NEST = (*_MARKDOWN, "", "text", "txt", "plaintext")


class Line(NamedTuple):
    number: int
    indent: int
    text: str
    is_code: bool = False
    commands: tuple[str, ...] = ()


class _Fence(NamedTuple):
    indent: int
    mark: str
    info: str


class Source:
    def __init__(self, text: str, found: Findings, commands: bool) -> None:
        self.found, self.keeps_commands = found, commands
        text = _ACTIVITY.sub(self._drop_activity, text) if "-context>" in text else text
        self.written = [row.expandtabs(4).rstrip() for row in text.split("\n")]
        self.rows = [_unquoted(row) for row in self.written]
        self.links: dict[str, str] = {}
        self.fences = {
            index: _Fence(len(match[1]), match[2], match[3].lower())
            for index, row in enumerate(self.rows)
            if ("```" in row or "~~~" in row) and (match := _FENCE.fullmatch(row))
        }
        self._drop_front_matter()
        self._unwrap_pasted_file()
        self.closable = self._closable_fences()
        self.fences_nest = True
        self.last_comment_end = max((i for i, row in enumerate(self.rows) if "-->" in row), default=-1)

    def read(self) -> list[Line]:
        """The lines left to read, with one `is_code` line for each code block. It also fills in `links`."""
        lines, index = [], 0
        while index < len(self.rows):
            if index in self.fences and (code := self._read_code(index)):
                lines.append(Line(index + 1, self.fences[index].indent, "", True, code[0]))
                index = code[1] + 1
                continue
            row, number = self.rows[index], index + 1
            indent = len(row) - len(row.lstrip())
            if "<!--" in row:
                row, index = self._without_comments(index)
                if not row.strip():
                    index += 1
                    continue
            if "]: " in row and (link := _LINK_DEFINITION.fullmatch(row[:_LONGEST_LINK_TARGET])):
                self.links[link[1].lower()] = link[2]
                self.found.omit("link definition", number, row)
                row = ""
            lines.append(Line(number, indent, row.strip()))
            index += 1
        return lines

    def _drop_activity(self, block: re.Match[str]) -> str:
        line = block.string.count("\n", 0, block.start()) + 1
        self.found.omit("a memory tool's record of past work", line, block[0])
        return "\n" * block[0].count("\n")

    def _drop_front_matter(self) -> None:
        end, settings = find_front_matter(self.rows)
        if end:
            start = next(i for i, row in enumerate(self.rows) if row)
            read_settings(settings, self.found)
            self.found.omit("front matter", start + 1, "\n".join(self.rows[start + 1 : end - 1]))
            self.rows[:end] = [""] * end
            self.fences = {index: fence for index, fence in self.fences.items() if index >= end}

    def _unwrap_pasted_file(self) -> None:
        """A file copied from a chat comes inside one ```markdown fence."""
        marks = list(self.fences)
        if len(marks) < 2 or self.fences[marks[0]].info not in _MARKDOWN:
            return
        first, second, last = marks[0], marks[1], marks[-1]
        closes_early = second != last and self.fences[second][1:] == (self.fences[first].mark, "")
        if not closes_early and not any(self.rows[:first]) and not any(self.rows[last + 1 :]):
            for index in (first, last):
                self.rows[index] = ""
                del self.fences[index]
            self._drop_front_matter()

    def _closable_fences(self) -> set[int]:
        closable, longest = set(), {"`": 0, "~": 0}
        for index, fence in reversed(self.fences.items()):
            if longest[fence.mark[0]] >= len(fence.mark):
                closable.add(index)
            if not fence.info:
                longest[fence.mark[0]] = max(longest[fence.mark[0]], len(fence.mark))
        return closable

    def _read_code(self, start: int) -> tuple[tuple[str, ...], int] | None:
        """The commands to keep from the block, and its last row. None if it is to be read as rules."""
        end = self._closing_fence(start) if start in self.closable else None
        reason = "code block"
        if end is None:
            # A forgotten fence must not swallow every rule after it.
            reason = "code block that is never closed"
            end = next((i for i in range(start, len(self.rows)) if not self.rows[i]), len(self.rows))
        # Outside a quotation, a `>` in code is a prompt or a redirection.
        rows = (self.written if self.written[start] == self.rows[start] else self.rows)[start + 1 : end]
        info = self.fences[start].info
        lead_in = next(filter(None, reversed(self.rows[max(start - 2, 0) : start])), "").rstrip("*")
        typed = commands_in(info, rows)
        commands = typed or _sample(lead_in, rows)
        if commands and self.keeps_commands:
            return commands, end
        if not typed and end in self.fences and info in _MAY_NEST and are_fenced_rules(lead_in, rows):
            # Its headings become titles that end with it, and leave the headings around it alone.
            inside = [_TITLE.sub(r"**\1**", row) for row in self.rows[start + 1 : end]]
            self.rows[start : end + 1] = ["", *inside, "" if inside == self.rows[start + 1 : end] else "***"]
            del self.fences[start], self.fences[end]
            return None
        self.found.omit(reason, start + 1, "\n".join(rows), bool(commands))
        return (), end

    def _closing_fence(self, start: int) -> int | None:
        opening = self.fences[start]
        nests, depth, inner_end = self.fences_nest and opening.info in _MAY_NEST, 0, 0
        for index in range(start + 1, len(self.rows)):
            fence = self.fences.get(index)
            if fence and fence.mark.startswith(opening.mark):
                if not fence.info and depth == 0:
                    opens_another = self.rows[index - 1][-1:] in ("", ":") and opening.info not in _MARKDOWN
                    return inner_end if inner_end and opens_another else index
                if nests:
                    depth += 1 if fence.info else -1
                    inner_end = inner_end or (0 if fence.info else index)
        self.fences_nest = False
        return self._closing_fence(start) if nests else None

    def _without_comments(self, index: int) -> tuple[str, int]:
        """The text around the comments that start on this row, and the row where the last one ends."""
        kept, position = [], 0
        row, searched = self.rows[index], blank_code(self.rows[index])
        while (start := searched.find("<!--", position)) >= 0:
            end, number = row.find("-->", start + 2), index + 1
            # In the middle of a sentence, an opener with no end on its line is being talked about.
            if end < 0 and (index >= self.last_comment_end or row[position:start].strip()[-1:].isalpha()):
                break
            kept.append(row[position:start])
            comment = []
            while end < 0:
                comment.append(row[start:])
                index, start = index + 1, 0
                row, searched = self.rows[index], blank_code(self.rows[index])
                end = row.find("-->")
            position = end + 3
            self.found.omit("comment", number, "\n".join([*comment, row[start:position]]))
        return "".join(kept) + row[position:], index


def _sample(lead_in: str, rows: list[str]) -> tuple[str, ...]:
    """A short block that ends a sentence, as after "Name branches like this:", is part of that rule."""
    code = dedent("\n".join(filter(None, rows)))
    is_sentence = lead_in.endswith(COLONS) and word_count(lead_in) >= _SHORTEST_LEAD_IN
    # A rule is whole without its examples, which would cost tokens in every context.
    is_needed = is_sentence and "example" not in lead_in.lower()
    return (code,) if is_needed and 0 < len(code) <= _LONGEST_SAMPLE else ()


def _unquoted(row: str) -> str:
    quote = _QUOTE.match(row)
    return (quote[1] + row[quote.end() :]).rstrip() if quote else row
