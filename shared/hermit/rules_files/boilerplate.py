"""Text that is in a rules file without being a rule."""

import re
from collections.abc import Sequence
from itertools import compress

from hermit.rules_files.inline import blank_code, is_only_images
from hermit.wording.directives import heads_bans, is_ban, is_must, is_order
from hermit.wording.sentences import ends_sentence, is_sentence
from hermit.wording.vocabulary import word_count

_IMPORT = re.compile(r"@(?:[~.]{0,2}/\S+|\.\w[\w./-]*|[\w./-]+\.[A-Za-z]{1,5}|[A-Z]{4,})")
_ANCHOR_LINK = re.compile(r"(?:[\d.]+ )?\**\[[^\[\]]+\]\(#[^()]*\)\**")
_CONTENTS = re.compile(r"table of contents|toc", re.I)
_OPENER = re.compile(
    r"This (?:file|document) (?:provides|contains|gives) (?:guidance|instructions|context) (?:to|for) "
    r"(?:(?!\. |;).){1,160}\b(?:repository|repo|codebase|project)\.?"
)
_SHOWS_CODE = re.compile(r"\b(?:examples?|following|like (?:this|so)|as follows|these|here|e\.g)\b", re.I)
_SAYS_WHEN = re.compile(r"\w (?:before|after|first)\b")
_BREAKS_OFF = re.compile(r"\b(?:run|use|prefer|using|via|with)$", re.I)
_POINTS_AT_CODE = re.compile(
    r"\b(?:(?:following|same|this|these|below|common|standard) (?:\w+ )?(?:pattern|format|structure|shape|"
    r"layout|template|approach|signature|syntax|schema|form|way)s?|looks? like(?: this)?|(?:shown|see) below|"
    r"is|are)$",
    re.I,
)
_DATE_STAMP = re.compile(
    r"\W*(?:(?:last[ _-]?)?(?:updated?|modified|reviewed|revised|edited|generated)(?:[ _]?(?:at|on|date))?|"
    r"最[終后後]更新(?:日|时间)?|更新(?:日期?|时间))[:：]? ?(?:\d{1,2} )?(?:[a-z]{3,9}\.? )?"
    r"(?=.*\d{4})\d[\d\WTZ年月日]*(?:UTC)?",
    re.I,
)
_POINTER = re.compile(
    r"(?:(?:please )?(?:see|read|follow|refer to) )?`?@?[\w./-]{0,100}"
    r"(?:AGENTS|CLAUDE|GEMINI|-instructions)\.md`?"
    r"(?: \(\S+\))?(?: for (?:\w+ ){0,3}(?:details|instructions|guid\w+|rules|information))?\.?",
    re.I,
)
_FORMALITY = re.compile(
    r"\b(?:code of conduct|contributor (?:covenant|licen[cs]e)|CLA|you agree|be licen[cs]ed|thank(?:s| you)|"
    r"(?:welcome|love|looking forward) (?:\w+ ){0,5}contributions|contributions are \w* ?welcome)\b",
    re.I,
)
_FORMAL_HEADING = re.compile(
    r"licen[cs](?:e|ing)|legal|copyright|acknowledge?ments?|attribution|thanks?(?: you)?|sponsors?|"
    r".*(?:conduct|covenant|licen[cs]e agreement|\bCLA\b|community guidelines).*",
    re.I,
)
_IS_PRACTICE = re.compile(r"header|SPDX|dependenc|sign.?off|signed-off", re.I)
_IS_SPECIMEN = re.compile(
    r"\b(?:examples?|e\.g|templates?|samples?|outputs?|prints?|errors?|warnings?|messages?|prompts?|formats?|"
    r"contents?|paste|bad|wrong|like)\b",
    re.I,
)
_IS_CODE = re.compile(r"[{};]$|[=|]|^[<>]|^\w+\(|```|^\w*(?i:error|warning|fatal):")
_FOR_EXAMPLE = re.compile(
    r"(?:[,;.(]| [-–—])? ?\b(?:for example|for instance|e\.g\.?|such as|like (?:this|so))\W*$", re.I
)


def why_left_out(source: str, text: str, headings: Sequence[str], is_page: bool) -> str | None:
    """`source` is a block as written, `text` the same without markup."""
    is_formal = is_page and (_FORMALITY.search(text) or any(map(_FORMAL_HEADING.fullmatch, headings)))
    if is_formal and not _IS_PRACTICE.search(text):
        return "licence, conduct or thanks"
    if _DATE_STAMP.fullmatch(text[:100]):
        return "date of the file"
    if source.startswith("@") and all(_IMPORT.fullmatch(word) for word in source.split()):
        return "@import (Hermit cannot see the file it names)"
    if _ANCHOR_LINK.fullmatch(source) or (
        _CONTENTS.fullmatch("".join(headings[-1:])) and not is_sentence(text)
    ):
        return "table of contents"
    if _OPENER.fullmatch(text):
        return "stock opening line"
    return "image" if is_only_images(source) else None


def is_pointer(text: str, is_whole_file: bool) -> bool:
    """It only sends its reader to another rules file, as a link does that was checked out as text."""
    return bool(_POINTER.fullmatch(text) or (is_whole_file and re.fullmatch(r"[\w./-]+\.mdc?", text)))


def are_fenced_rules(lead_in: str, rows: Sequence[str]) -> bool:
    """Whether a block that names no programming language mostly tells its reader what to do."""
    lines = [row.strip() for row in rows if row.strip()[:1] not in ("", "#")]
    if _IS_SPECIMEN.search(lead_in) or any(_IS_CODE.search(blank_code(line)) for line in lines):
        return False
    # A lone order that is neither listed nor ended is more often a prompt to type.
    told = (is_ban(line) or is_must(line) or line[0] in "-*" or ends_sentence(line) for line in lines)
    bare = (line.lstrip("-*+0123456789.) ") for line in lines)
    return sum(map(_directs, compress(bare, told))) * 2 >= len(lines) > 0


def _directs(text: str) -> bool:
    return word_count(text) > 1 and (is_order(text) or is_ban(text) or is_must(text))


def rule_over_code(lead_in: str, is_bullet: bool) -> str:
    """What the line above a skipped block still says. `is_bullet` if no colon makes it a label."""
    words, has_code = word_count(lead_in), "`" in lead_in
    if _SHOWS_CODE.search(lead_in) or _BREAKS_OFF.search(lead_in):
        is_whole = words > (5 if has_code or heads_bans(lead_in) or is_order(lead_in) else 9)
    else:
        is_whole = bool(words > 3 or has_code or is_order(lead_in) or _SAYS_WHEN.search(lead_in))
    if is_whole and (words > 14 or has_code or not _POINTS_AT_CODE.search(lead_in)):
        return lead_in
    rule = _FOR_EXAMPLE.sub("", lead_in)
    if word_count(rule) < 2 or any(each.search(rule) for each in (_SHOWS_CODE, _BREAKS_OFF, _POINTS_AT_CODE)):
        return ""
    return rule if is_bullet or _directs(rule) or rule.endswith(" only") else ""
