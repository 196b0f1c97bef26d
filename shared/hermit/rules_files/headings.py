"""The context that headings and XML-like tags give to the text under them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from hermit.rules_files.findings import Draft, Findings
from hermit.rules_files.masking import mask, short_label
from hermit.wording.directives import heads_bans
from hermit.wording.sentences import changes_meaning, is_sentence, limits_scope, sentences, without_colon
from hermit.wording.vocabulary import word_count

_NUMBERING = re.compile(
    r"(?:\d{1,2}(?:\.\d{1,2})*[.)、]|\d{1,2}(?:\.\d{1,2})+(?= [A-Z])|"
    r"[IVX]{1,4}\.(?= )|[一二三四五六七八九十]+、)(?!\d) *"
)
_FILE_NAME = re.compile(
    r"`?(?:(?:claude|agents?|gemini|readme|memory|user|copilot-instructions)(?:\.local)?\.(?:mdc?|txt)|"
    r"\.?(?:cursor|windsurf|cline)rules|gemini added memories)`?(?: file)?(?:$| ?[:—–-] )",
    re.I,
)
_VAGUE = re.compile(
    r"(?:(?:key|general|important|common|basic|other|additional|content|format) )?"
    r"(?:rules?|overview|notes?|examples?|usage|general|details|"
    r"summary|guidelines|steps|why|how|rationale|exceptions?|dos?|don['’]?ts?|good|bad|always|never|avoid|"
    r"requirements|purpose|options|problem|solution|best practices|conventions|commands|setup|configuration)",
    re.I,
)
_VAGUE_TAG = re.compile(
    r".*(?:rules?|instructions?|context|prompt|guidelines?|reminder)|important|critical|system|note|item|"
    r"content|section|text|description|details|div|p|span|center|[uo]l|li|t[rdh]|table|t?body|thead|html",
    re.I,
)
_CONDITION = re.compile(r"\b(if|when|unless|for|scope|name|title|paths?|globs?|applyTo)=([\"'])(.*?)\2")
_DECORATION = ("So", "Sk", "Mn", "Me", "Cf", "Zs")
_DEEPEST_TAG = 8


def heading_text(text: str) -> str:
    """Without emoji, numbering or a final colon. A cross stays if nothing else says "do not"."""
    text = text.rstrip("#").rstrip() if text.rstrip("#").endswith(" ") else text
    bare = _undecorated(text[3:] if text[1:3] == "\ufe0f\u20e3" else text)
    if numbering := _NUMBERING.match(bare):
        bare = _undecorated(bare[numbering.end() :])
    bare = without_colon(bare)
    return without_colon(text) if heads_bans(text) and not heads_bans(bare) else bare


def _undecorated(text: str) -> str:
    symbols = {c for c in set(text) if not c.isascii() and unicodedata.category(c) in _DECORATION}
    # A combining mark may be the last letter's vowel; only the emoji selector is decoration.
    letters = {c for c in symbols if unicodedata.category(c) == "Mn" and c != "\ufe0f"}
    return text.strip("".join(symbols - letters) + " ")


def _is_rule(heading: str) -> bool:
    words = word_count(heading)
    return words > 12 or (words > 1 and any(is_sentence(sentence) for sentence in sentences(heading)))


@dataclass(slots=True)
class _Heading:
    level: int
    line: int
    text: str
    above: tuple[str, ...]
    labels: tuple[str, ...]
    # One of several `#` lines in a row, which is how plain-text files write comments.
    stacked: bool
    used: bool = False
    has_subheadings: bool = False


@dataclass(slots=True)
class _Tag:
    name: str
    label: str
    is_condition: bool
    outer_headings: list[_Heading]


class Headings:
    def __init__(self, headings: Iterable[tuple[int, str]], found: Findings) -> None:
        listed = list(headings)
        self._found = found
        self._repeats = Counter(text for _, text in listed)
        top = min((level for level, _ in listed), default=0)
        self._title_level = top if top == 1 and sum(level == top for level, _ in listed) == 1 else 0
        self._open: list[_Heading] = []
        self._tags: list[_Tag] = []

    @property
    def titles(self) -> list[str]:
        return [heading.text[:200] for heading in self._open]

    def use(self) -> tuple[str, ...]:
        """The labels for a rule at this point in the file."""
        labels = self._open[-1].labels if self._open else ()
        for heading in self._open:
            heading.used = heading.used or heading.text in labels
        for tag in self._tags:
            if tag.is_condition or (tag.label and tag.outer_headings[-1:] == self._open[-1:]):
                labels += (tag.label,)
        return labels

    def open(self, level: int, line: int, text: str) -> None:
        stacked = bool(self._open) and (self._open[-1].level, self._open[-1].line) == (level, line - 1)
        while self._open and self._open[-1].level >= level:
            self._close()
        if name := _FILE_NAME.match(text):
            text = text[name.end() :]
        above = self._open[-1].labels if self._open else ()
        if self._open:
            self._open[-1].has_subheadings = True
        labels = (*self._inherited(text), short_label(text)) if text else above
        self._open.append(_Heading(level, line, text, above, labels, stacked))

    def _inherited(self, text: str) -> list[str]:
        """The outer headings that this one cannot be understood without."""
        inherited: list[str] = []
        for outer in reversed(self._open):
            ambiguous = self._repeats[text] > 1 or _VAGUE.fullmatch(text)
            is_title = outer.level == self._title_level
            needed = changes_meaning(outer.text) if is_title else ambiguous or limits_scope(outer.text)
            if needed and outer.text:
                inherited.insert(0, outer.labels[-1])
                text = outer.text[:200]
        return inherited[-3:]

    def _close(self) -> None:
        heading = self._open.pop()
        if heading.used or not heading.text:
            return
        states = ": " in heading.text and (heading.stacked or not heading.has_subheadings)
        if states or _is_rule(heading.text):
            self._found.drafts.append(Draft(heading.text, heading.above, heading.line))
        elif not heading.has_subheadings:
            self._found.omit("heading with no rule under it", heading.line, heading.text)

    def open_tag(self, tag: str, line: int) -> None:
        name = tag.split()[0]
        if len(self._tags) == _DEEPEST_TAG:
            self._found.omit("tag", line, f"<{tag}>")
            return
        conditions = ["unless " * (key == "unless") + said for key, _, said in _CONDITION.findall(tag[:2000])]
        words = re.sub(r"[_-]", " ", name)
        if heads_bans(words):
            conditions.append(words)
        label = ", ".join(conditions) or ("" if _VAGUE_TAG.fullmatch(name) else words)
        self._tags.append(_Tag(name, short_label(mask(label)), bool(conditions), self._open.copy()))

    def close_tag(self, name: str) -> None:
        while any(tag.name == name for tag in self._tags):
            tag = self._tags.pop()
            while self._open and self._open[-1] not in tag.outer_headings:
                self._close()
            if tag.name == name:
                break

    def finish(self) -> None:
        while self._open:
            self._close()
