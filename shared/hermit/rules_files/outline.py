"""The last pass: gives each rule the lead-ins and parents without which it would change its meaning."""

import re
from collections.abc import Mapping
from itertools import pairwise

from hermit.rules_files import field_names
from hermit.rules_files.blocks import Block, Scanner, Shape
from hermit.rules_files.boilerplate import is_pointer, rule_over_code, why_left_out
from hermit.rules_files.findings import Draft, Findings
from hermit.rules_files.headings import Headings, heading_text
from hermit.rules_files.inline import is_bold, plain_text
from hermit.rules_files.joining import joined
from hermit.rules_files.lines import Source
from hermit.rules_files.masking import LONGEST_LABEL, gist, is_masked, short_label
from hermit.rules_files.scopes import LISTED, Role, Scope, Style, holds
from hermit.wording.directives import heads_bans
from hermit.wording.sentences import (
    COLONS,
    changes_meaning,
    ends_sentence,
    has_words,
    is_sentence,
    is_title,
    sentences,
    without_colon,
)
from hermit.wording.vocabulary import word_count

_POINTS_AHEAD = re.compile(r"\b(?:following|below|as follows|these|folgende\w*)\b|以下|如下|次の", re.I)
# Under such a label an item's number is part of what it says.
_RANKS = re.compile(r"\b(?:order(?! to\b)|precedence|priorities|sequence|ranked)\b", re.I)
_ADMONITION = re.compile(r"\W{0,3}(?:note|tip|warning|caution|important):?", re.I)
_SETTING = re.compile(r"\"?([\w .-]{1,60})\"?:(?: +(.*))?")
_BLOCK_SCALARS = ("|", ">", "|-", ">-", "|+", "[", "{")
_MOST_LABELS = 6
_LONGEST_JOINED = 400


def read_markdown(text: str, found: Findings, commands: bool = False) -> None:
    source = Source(text, found, commands)
    lines, links = source.read(), source.links
    start = len(found.drafts)
    _Outline(Scanner(lines, found, commands).scan(), links, found).read()
    found.drafts[start:] = joined(sorted(found.drafts[start:], key=lambda draft: draft.line or 0))


class _Outline:
    def __init__(self, blocks: list[Block], links: Mapping[str, str], found: Findings) -> None:
        self.blocks, self.links, self.found = blocks, links, found
        headings = [block for block in blocks if block.shape is Shape.HEADING]
        for block in headings:
            block.text = heading_text(plain_text(block.text, links))
        self.headings = Headings(((block.level, block.text) for block in headings), found)
        self.scopes: list[Scope] = []
        self.previous = Block(Shape.BREAK, 0)
        self.command_labels: tuple[str, ...] = ()

    def read(self) -> None:
        for block, following in pairwise([*self.blocks, Block(Shape.BREAK, 0)]):
            if block.shape in (*LISTED, Shape.PARAGRAPH, Shape.KEY):
                self._read_text(block, following)
            elif block.shape is Shape.CODE:
                self._read_code(block, following)
            else:
                self._read_boundary(block)
            self.previous = block
        self._close_all()
        self.headings.finish()

    def _read_boundary(self, block: Block) -> None:
        # `<li>` and `<rule>` wrap single items, which stay under their lead-in.
        if block.shape in (Shape.HEADING, Shape.BREAK) or block.text.split()[0] not in ("ul", "ol", "li"):
            self._close_all()
        if block.shape is Shape.HEADING:
            self.headings.open(block.level, block.line, block.text)
        elif block.shape is Shape.TAG:
            self.headings.open_tag(block.text, block.line)
        elif block.shape is Shape.END_TAG:
            self.headings.close_tag(block.text)

    def _read_code(self, block: Block, following: Block) -> None:
        if block.commands:
            self._emit_commands(block)
        if self.scopes:
            scope = self.scopes[-1]
            scope.has_code = True
            if scope.role is Role.LEAD_IN and not scope.has_list and following.shape is not Shape.CODE:
                self._close()

    def _emit_commands(self, block: Block) -> None:
        above, drafts = self.previous, self.found.drafts
        is_label = any(scope.pending and scope.block is above for scope in self.scopes[-1:])
        if above.shape is Shape.CODE and above.commands:
            labels = self.command_labels
        elif not _introduces(above, block):
            outer = [s for s in self.scopes if s.role is not Role.PARENT or s.block.indent < block.indent]
            labels = self._use(outer)
        elif drafts and drafts[-1].line == above.line and not is_label:
            # The lead-in is a rule in its own right.
            rule = drafts[-1]
            labels = (*rule.labels, short_label(_lead_in_to_code(rule.body)))
            if len(block.commands) == 1 and len(rule.body) <= _LONGEST_JOINED:
                drafts[-1] = rule._replace(body=_with_commands(rule.body, block.commands[0]))
                self.command_labels = labels
                return
        else:
            labels = self._use(self.scopes)
        self.command_labels = labels
        drafts += [
            Draft(_with_commands("", piece), labels, block.line, "procedure", is_code="\n" in piece)
            for piece in block.commands
        ]

    def _read_text(self, block: Block, following: Block) -> None:
        text = field_names.unquoted(plain_text(block.text, self.links))
        if reason := why_left_out(block.text, text, self.headings.titles, self.found.is_page):
            self.found.omit(reason, block.line, block.text)
        elif block.shape is Shape.PARAGRAPH and not self.scopes and is_pointer(text, len(self.blocks) == 1):
            self.found.omit("pointer to another rules file", block.line, block.text)
        elif not has_words(text):
            return
        elif block.shape is Shape.KEY or (block.shape is Shape.ITEM and self._is_setting(block, text)):
            self._read_setting(block, text)
        elif block.shape is Shape.ITEM:
            # Without its box, unfinished work would read as fact.
            self._read_item(block, f"[ ] {text}" if block.is_unticked else text, following)
        elif block.shape is Shape.PARAGRAPH:
            self._read_paragraph(block, text, following)
        else:
            self._enter(block)
            self._emit(block, text)

    def _is_setting(self, block: Block, text: str) -> bool:
        in_data = bool(self.scopes) and any(scope.block.shape is Shape.KEY for scope in self.scopes[-3:])
        return in_data and block.text[0].islower() and _SETTING.fullmatch(text) is not None

    def _read_setting(self, block: Block, text: str) -> None:
        self._enter(block)
        setting = _SETTING.fullmatch(text)
        if setting is None:
            self._emit(block, text)
            return
        key, value = setting[1], field_names.unquoted(setting[2] or "")
        if not value or value in _BLOCK_SCALARS:
            self._open(Role.PARENT, block, key if field_names.is_telling(key) else "", pending=key)
        elif reason := field_names.machinery(key, value):
            self.found.omit(reason, block.line, block.text)
        elif key == "type" and block.shape is Shape.ITEM and value.isidentifier():
            self.found.omit("switch", block.line, block.text)
        elif key in field_names.NAMING_KEYS and block.shape is Shape.ITEM:
            self._open(Role.PARENT, block, value, pending=value)
        else:
            self._emit(block, f"{key}: {value}" if field_names.is_telling(key) else value)

    def _read_item(self, block: Block, text: str, following: Block) -> None:
        self._enter(block, introduces=text.endswith(COLONS))
        has_children = following.indent >= block.indent + 2 and following.shape is not Shape.HEADING
        if text.endswith(COLONS):
            self._open_lead_in(Role.PARENT, block, text, following)
        elif (is_bold(block.text) or (has_children and word_count(text) <= 3)) and not is_sentence(text):
            self._open(Role.PARENT, block, text, pending=text)
        else:
            self._emit(block, text)
            if has_children:
                self._open(Role.PARENT, block, gist(text))

    def _read_paragraph(self, block: Block, text: str, following: Block) -> None:
        bold, before_list = is_bold(block.text), following.shape in LISTED
        style = Style(bold, word_count(text) <= 4)
        if _ADMONITION.fullmatch(text) and following.shape is Shape.PARAGRAPH:
            # It labels the one paragraph after it, as a long lead-in does.
            self._enter(block)
            self._open(Role.LEAD_IN, block, without_colon(text), pending=text)
        elif text.endswith(COLONS):
            self._enter(block, style, introduces=True)
            self._open_lead_in(Role.LEAD_IN, block, text, following, style)
        elif _is_pseudo_heading(block, text, following):
            self._enter(block, style, introduces=True, is_section=True)
            self._open(Role.SECTION, block, heading_text(text), pending=text, style=style)
        elif before_list and (lead_in := _unmarked_lead_in(text, following.line == block.line + 1)):
            self._enter(block, style, introduces=True)
            self._emit(block, text)
            self._open(Role.LEAD_IN, block, lead_in, style=style)
        else:
            self._enter(block)
            self._emit(block, text)

    def _open_lead_in(
        self, role: Role, block: Block, text: str, following: Block, style: Style | None = None
    ) -> None:
        text = without_colon(text)
        *earlier, last = sentences(text) or [text]
        if not earlier:
            label = heading_text(text) if style == Style(bold=True, short=True) else text
            self._open(role, block, label, pending=text, style=style)
            return
        # The sentences before the lead-in are rules in their own right.
        least_indent = block.indent + (2 if role is Role.PARENT else 0)
        labels_list = following.shape is Shape.ITEM and following.indent >= least_indent
        is_skipped = following.shape is Shape.CODE and not following.commands
        dangles = is_skipped and word_count(last) <= 3 and not rule_over_code(last, is_bullet=False)
        only_labels = labels_list and len(last) <= 80
        self._emit(block, "".join(earlier) if dangles or only_labels else text)
        if dangles:
            self.found.omit("label of a code block", block.line, last)
            return
        if len(text) > LONGEST_LABEL:
            text = last if word_count(last) > 4 else f"{gist(earlier[0])}: {last}"
        self._open(role, block, short_label(text), pending=last if only_labels else "", style=style)

    def _open(
        self, role: Role, block: Block, label: str, pending: str = "", style: Style | None = None
    ) -> None:
        if pending and len(label) > LONGEST_LABEL:
            self._emit(block, pending)
            pending = ""
        labels = self.scopes[-1].labels if self.scopes else ()
        if label:
            labels += (short_label(label),)
        if len(labels) > _MOST_LABELS:
            spare = next((i for i, kept in enumerate(labels) if not changes_meaning(kept)), 0)
            self.found.omit("context nested too deeply to repeat", block.line, labels[spare])
            labels = labels[:spare] + labels[spare + 1 :]
        self.scopes.append(Scope(role, block, labels, pending, style, heads_bans(label)))

    def _enter(
        self, block: Block, style: Style | None = None, introduces: bool = False, is_section: bool = False
    ) -> None:
        """Closes the scopes that this block is outside of."""
        while self.scopes and not holds(self.scopes[-1], block, style, introduces, is_section):
            self._close()
        if self.scopes:
            scope = self.scopes[-1]
            scope.has_list = scope.has_list or block.shape in LISTED
            if scope.first_child is None:
                scope.first_child, scope.child_style = block, style

    def _use(self, scopes: list[Scope]) -> tuple[str, ...]:
        for scope in reversed(scopes):
            if scope.used:
                break
            scope.used = True
        return self.headings.use() + (scopes[-1].labels if scopes else ())

    def _emit(self, block: Block, text: str) -> None:
        labels = self._use(self.scopes)
        rule = Draft(text.strip(), labels, block.line)
        if block.position and labels and _RANKS.search(labels[-1]):
            rule = rule._replace(body=f"{rule.body} (position {block.position})")
        self.found.drafts.append(rule)

    def _close(self) -> None:
        scope = self.scopes.pop()
        if scope.used or not scope.pending:
            return
        under_ban = bool(self.scopes) and self.scopes[-1].is_ban and scope.block.shape is Shape.ITEM
        text, written = scope.pending, scope.block.text
        if scope.has_code and not under_ban:
            is_plain = not (scope.block.position or is_bold(written) or written.endswith(COLONS))
            text = rule_over_code(text, scope.block.shape is Shape.ITEM and is_plain)
        if not text:
            self.found.omit("label of a code block", scope.block.line, scope.pending)
        elif scope.block.shape is Shape.KEY or (scope.first_child and not is_sentence(scope.pending)):
            self.found.omit("label with no text under it", scope.block.line, scope.pending)
        else:
            self._emit(scope.block, text)

    def _close_all(self) -> None:
        while self.scopes:
            self._close()


def _introduces(text: Block, code: Block) -> bool:
    if text.shape is Shape.ITEM:
        ends_open = text.text.rstrip("*").endswith(COLONS) or is_bold(text.text)
        is_next = code.indent == text.indent and (text.position > 0 or code.line == text.line + 1)
        return code.indent > text.indent or ends_open or is_next
    return text.shape in (Shape.PARAGRAPH, Shape.KEY)


def _lead_in_to_code(text: str) -> str:
    *earlier, last = sentences(text)
    if earlier and not heads_bans(earlier[-1]):
        text = last if word_count(last) > 4 else earlier[-1] + last
    return text.rstrip(".。 ")


def _with_commands(lead_in: str, commands: str) -> str:
    if lead_in and not ends_sentence(lead_in):
        lead_in += ":"
    if "\n" in commands:
        return f"{lead_in}\n{commands}" if lead_in else commands
    return f"{lead_in} {commands if '`' in commands else f'`{commands}`'}".strip()


def _is_pseudo_heading(block: Block, text: str, following: Block) -> bool:
    if is_bold(block.text):
        is_name = word_count(text) <= 12 and (": " not in text or following.shape in LISTED)
        return is_name and not is_sentence(text)
    if not is_title(text) or not text[0].isalpha() or text[0].islower() or is_masked(text):
        return False
    if following.shape in LISTED:
        return True
    capitalised = all(word[0].isupper() for word in text.split() if len(word) > 4)
    leads = following.shape is Shape.PARAGRAPH and is_sentence(following.text)
    return capitalised and leads and text.isascii() and not block.follows_directly


def _unmarked_lead_in(text: str, touches_list: bool) -> str | None:
    """The part of a paragraph that introduces the list after it, though no colon says so."""
    last = sentences(text)[-1]
    runs_into_list = touches_list and not ends_sentence(text) and ": " not in text and word_count(text) <= 12
    return last.rstrip(".。 ") if runs_into_list or _POINTS_AHEAD.search(last) else None
