"""The second pass: groups lines into headings, items, paragraphs, rows and tags.

Rules files are only roughly Markdown. They indent for layout, and mix in YAML, XML tags and source
code, all of which a CommonMark parser would hand back as opaque code or HTML.
"""

import re
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import pairwise

from hermit.rules_files import paragraphs, tables
from hermit.rules_files.findings import Findings
from hermit.rules_files.lines import Line
from hermit.rules_files.shell_blocks import commands_in
from hermit.wording.directives import heads_bans
from hermit.wording.sentences import COLONS, ends_sentence, has_words, is_title
from hermit.wording.vocabulary import word_count


class Shape(Enum):
    HEADING = auto()
    ITEM = auto()
    PARAGRAPH = auto()
    KEY = auto()
    ROW = auto()
    CODE = auto()
    BREAK = auto()
    TAG = auto()
    END_TAG = auto()


@dataclass(slots=True)
class Block:
    shape: Shape
    line: int
    indent: int = 0
    text: str = ""
    level: int = 0
    # An item's place in a numbered list, counted from 1, or else 0.
    position: int = 0
    follows_directly: bool = False
    commands: tuple[str, ...] = ()
    is_unticked: bool = False


_HEADING = re.compile(r"(#{1,6})(?: +|$|(?<=##)(?=\w)|(?=[^\x00-\x7f]|[A-Z][a-z]+(?: |$)))(.*)")
_ITEM = re.compile(
    r"(?:(?:[-*+–—]|(\d{1,3})[.)]|\((?:\d{1,2})\)|[a-z]\))(?: +|$)|[•◦▪▫‣●○■·・⁃\uf0b7] *|"
    r"(\d{1,3})(?:[、．）]|\.(?=[^\x00-\x7f]|[A-Z][a-z]|\*\*)) *|"
    r"-(?=[A-Z][a-z]+ |[^\x00-\x7f])|(?=\[[ xX]\] |[✅❌]))"
    r"(?:[-*>] +)?(?:\[[ xX]\](?: +|$))?"
)
_BREAK = re.compile(r"[-*_=─━═][-*_=─━═ ]{2,}")
_UNDERLINE = re.compile(r"={2,}|-{2,}")
_ALERT = re.compile(r"\[![A-Za-z]+\][+-]? *|:::+ *\w*$")
_KEY = re.compile(r"(?:[a-z_][\w.-]{0,60}|[A-Za-z]+_\w+|\"[^\"]{1,60}\"):(?: |$)")
_TAG = re.compile(r"<(/?)([A-Za-z][\w:-]*+)((?: [^<>]*+)?)/?> *")
_LAST_TAG = re.compile(r"</([A-Za-z][\w:-]*+)>$")
_END_TAGS = re.compile(r"</([A-Za-z][\w:-]*+)>")
_INLINE_TAGS = frozenset(["a", "b", "i", "u", "em", "strong", "code", "kbd"])
_TITLE_TAGS = {"summary": 7, "h1": 1, "h2": 2, "h3": 3, "h4": 4, "h5": 5, "h6": 6}
_DECLARATION = re.compile(r"(?:export )?(?:(?:const|let|var) )?(\w+)(?:: [\w\[\]]+)? ?= ?(?:[\[{`(]|\"\"\")")
_STRING = re.compile(r"([\"'])((?:(?!\1)[^\\]|\\.)++)\1(,?)")
_COMMENT_LEVEL = 7


class Scanner:
    def __init__(self, lines: list[Line], found: Findings, commands: bool) -> None:
        self.lines, self.found, self.keeps_commands = lines, found, commands
        self.blocks: list[Block] = []
        self.column = paragraphs.wrap_column(lines)
        self.paired_tags = {name for line in lines for name in _END_TAGS.findall(line.text)} - _INLINE_TAGS
        # The paragraph or item being gathered.
        self.open: list[Line] = []
        self.marker: re.Match[str] | None = None
        self.columns: list[str] | None = None
        self.in_data = False
        self.margin = 0
        # A `#` this far in is a comment in indented code.
        self.code_indent = next((line.indent for line in lines if line.text), 0) + 4

    def scan(self) -> list[Block]:
        for line, following in pairwise([*self.lines, Line(0, 0, "")]):
            is_deep = line.indent >= self.code_indent
            if not is_deep and self.open and self.open[0].text.startswith("# "):
                self._flush()
            if line.is_code:
                self._add(Shape.CODE, line)
            elif is_deep and line.text.startswith("# ") and not _ITEM.match(following.text):
                self._flush()
                self.open.append(line)
            elif line.text.startswith("<") or line.text.endswith(">"):
                self._read_tagged(line)
            else:
                self._read(line)
        self._flush()
        return self.blocks

    def _add(self, shape: Shape, line: Line, text: str = "", level: int = 0) -> None:
        self._flush()
        self.blocks.append(Block(shape, line.number, line.indent, text, level, commands=line.commands))
        if shape in (Shape.HEADING, Shape.TAG, Shape.KEY):
            self.margin = line.indent + (0 if shape is Shape.HEADING else 4)
            self.in_data, self.code_indent = shape is Shape.KEY, self.margin + 4

    def _read_tagged(self, line: Line) -> None:
        position, level = 0, 0
        while tag := _TAG.match(line.text, position):
            alone = tag.end() == len(line.text) and not self.open
            if tag[2] in _INLINE_TAGS or not (tag[2] in self.paired_tags or alone):
                break
            position, level = tag.end(), _TITLE_TAGS.get(tag[2], level)
            if tag[1]:
                self._add(Shape.END_TAG, line, tag[2])
            elif tag[2] not in self.paired_tags:
                self.found.omit("tag", line.number, tag[0])
            elif tag[2] not in _TITLE_TAGS:
                self._add(Shape.TAG, line, tag[2] + tag[3])
        text, closed = line.text[position:], list[str]()
        while (tag := _LAST_TAG.search(text[-80:])) and tag[1] in self.paired_tags and len(closed) < 8:
            if f"<{tag[1]}" in text:
                break
            text = text[: -len(tag[0])].rstrip()
            closed.append(tag[1])
        if level and text:
            self._add(Shape.HEADING, line, text, level)
        else:
            self._read(line._replace(text=f"- {text}" if text and "li" in closed else text))
        for name in reversed(closed):
            self._add(Shape.END_TAG, line, name)

    def _read(self, line: Line) -> None:
        if line.text.startswith(("[!", ":::")) and (alert := _ALERT.match(line.text)):
            self._flush()
            line = line._replace(text=line.text[alert.end() :])
        if line.text.startswith(("// ", "/* ")):
            line = self._uncommented(line)
        text = line.text
        if self._read_table(line):
            return
        if not text:
            self._flush()
        elif not has_words(text):
            self._read_punctuation(line)
        elif heading := _HEADING.match(text):
            self._add(Shape.HEADING, line, heading[2], len(heading[1]))
        elif (marker := _ITEM.match(text)) and not self._is_wrapped(marker):
            self._flush()
            self.open, self.marker = [line], marker
        elif not self._read_data(line):
            self.open.append(line)

    def _is_wrapped(self, marker: re.Match[str]) -> bool:
        """Whether a sentence merely wraps before a dash or a number, as in "listens on port / 80. Then"."""
        if not self.open or self.open[-1].text.endswith((".", *COLONS)):
            return False
        above = self.open[-1].text
        if marker[0].startswith(("–", "—")):
            return self.marker[0][:1] != marker[0][0] if self.marker else len(above) > 55
        return not self.marker and int(marker[1] or 0) > 1 and len(above) > 55 and above[-1].islower()

    def _uncommented(self, line: Line) -> Line:
        text = line.text[3:].removesuffix("*/").strip()
        if not self.open and is_title(text) and text[:1].isupper() and not text.endswith(COLONS):
            self._add(Shape.HEADING, line, text, _COMMENT_LEVEL)
            text = ""
        return line._replace(text=text)

    def _read_table(self, line: Line) -> bool:
        if "|" not in line.text or (self.columns is not None and _ITEM.match(line.text)):
            self.columns = None
            return False
        if tables.is_rule_line(line.text):
            header = self.open.pop().text if self.open and "|" in self.open[-1].text else ""
            self._flush()
            self.columns = tables.column_names(tables.cells(header)) if header else self.columns or []
        elif self.columns is not None:
            self._add(Shape.ROW, line, tables.row_text(self.columns, tables.cells(line.text)))
        return self.columns is not None

    def _read_punctuation(self, line: Line) -> None:
        if _UNDERLINE.fullmatch(line.text) and self._is_underlined_title(line.text[0]):
            title = self.open.pop()
            self._add(Shape.HEADING, title, title.text, 1 if line.text[0] == "=" else 2)
        elif _BREAK.fullmatch(line.text) or line.text in ("];", "]", "`;", "`", '"""'):
            self._add(Shape.BREAK, line)
        elif self.open and not self.marker and line.text[0] in "│{}()]":
            self.open.append(line)
        else:
            self._flush()

    def _is_underlined_title(self, underline: str) -> bool:
        if len(self.open) != 1 or self.marker:
            return False
        text = self.open[0].text
        return underline == "=" or (word_count(text) <= 10 and not ends_sentence(text) and ": " not in text)

    def _read_data(self, line: Line) -> bool:
        """Reads a line of YAML, or of rules dressed as source code."""
        if declaration := _DECLARATION.fullmatch(line.text):
            self._flush()
            named = bool(self.blocks) and self.blocks[-1].shape is Shape.HEADING
            if not named or heads_bans(declaration[1]):
                self._add(Shape.PARAGRAPH, line, declaration[1] + ":")
            self.in_data = True
        elif (string := _STRING.fullmatch(line.text)) and (self.in_data or (string[3] and not self.open)):
            self._add(Shape.ITEM, line, string[2].replace("\\" + string[1], string[1]))
            self.in_data = True
        elif _KEY.match(line.text) and (self.in_data or not self.open):
            self._add(Shape.KEY, line, line.text)
        else:
            return False
        return True

    def _flush(self) -> None:
        lines, marker = self.open, self.marker
        self.open, self.marker = [], None
        if lines and marker:
            lines = self._add_item(lines, marker)
        if lines:
            self._add_paragraphs(lines)

    def _add_item(self, lines: list[Line], marker: re.Match[str]) -> list[Line]:
        """Adds the item, and returns the lines after it that are not its own."""
        first, own = lines[0], 1
        if len(lines) > 1:
            if lines[1].indent <= first.indent or first.text.rstrip("*").endswith(COLONS):
                own = len(paragraphs.split_rules(lines, self.column)[0])
            while own < len(lines) and lines[own].indent > first.indent:
                own += 1
        text = paragraphs.join_lines([first.text[marker.end() :], *(line.text for line in lines[1:own])])
        number = marker[1] or marker[2]
        self.margin = first.indent + marker.end()
        position = max(int(number), 1) if number else 0
        # Markdown lets every item be numbered "1.".
        if position == 1 and self.blocks and self.blocks[-1].indent == first.indent:
            position += self.blocks[-1].position
        for offset, item in enumerate(paragraphs.split_run_on(text.strip(), int(number) if number else None)):
            block = Block(Shape.ITEM, first.number, first.indent, item, is_unticked="[ ]" in marker[0])
            self.blocks.append(replace(block, position=position + offset if number else 0))
        return lines[own:]

    def _add_paragraphs(self, lines: list[Line]) -> None:
        first = lines[0]
        if tree := paragraphs.folder_tree(lines):
            self.blocks.append(Block(Shape.ROW, first.number, first.indent, tree))
        elif paragraphs.is_code(lines, indented=first.indent >= self.margin + 4):
            rows = [" " * line.indent + line.text for line in lines]
            commands = commands_in("", rows)
            kept = commands if self.keeps_commands else ()
            if not kept:
                self.found.omit("code block", first.number, "\n".join(rows), bool(commands))
            self.blocks.append(Block(Shape.CODE, first.number, first.indent, commands=kept))
        else:
            self.margin = first.indent
            self.in_data = self.in_data and first.indent > 0
            for group in paragraphs.split_rules(lines, self.column):
                text, head = paragraphs.join_lines([line.text for line in group]), group[0]
                self.blocks.append(
                    Block(Shape.PARAGRAPH, head.number, head.indent, text, follows_directly=head is not first)
                )
