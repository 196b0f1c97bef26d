"""Text that is in a rules file without being a rule."""

import re

from hermit.rules_files.inline import is_only_images
from hermit.wording.directives import heads_bans, is_order
from hermit.wording.sentences import is_sentence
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
    r"layout|"
    r"template|approach|signature|syntax|schema|form|way)s?|looks? like(?: this)?|(?:shown |see )below|is|"
    r"are)$",
    re.I,
)


def why_left_out(source: str, text: str, heading: str) -> str | None:
    """`source` is a block as written, `text` the same without markup."""
    if source.startswith("@") and all(_IMPORT.fullmatch(word) for word in source.split()):
        return "@import (Hermit cannot see the file it names)"
    if _ANCHOR_LINK.fullmatch(source) or (_CONTENTS.fullmatch(heading) and not is_sentence(text)):
        return "table of contents"
    if _OPENER.fullmatch(text):
        return "stock opening line"
    return "image" if is_only_images(source) else None


def says_nothing_without_code(lead_in: str) -> bool:
    words = word_count(lead_in)
    if words <= 14 and "`" not in lead_in and _POINTS_AT_CODE.search(lead_in):
        return True
    if _SHOWS_CODE.search(lead_in) or _BREAKS_OFF.search(lead_in):
        still_instructs = "`" in lead_in or heads_bans(lead_in) or is_order(lead_in)
        return words <= (5 if still_instructs else 9)
    return words <= 3 and "`" not in lead_in and not is_order(lead_in) and not _SAYS_WHEN.search(lead_in)
