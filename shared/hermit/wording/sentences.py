"""Sentences and titles: telling them apart, splitting and shortening them."""

import re

from hermit.wording.directives import heads_bans, is_order
from hermit.wording.vocabulary import word_count

COLONS = (":", "：")

# A masked secret, which `masking` writes with U+FDD0, counts as a word.
_WORD_CHARACTER = re.compile(r"[^\W_]|\ufdd0")
_STATEMENT = re.compile(r"\s(?:must|should|shall|never|always|cannot|is|are|will|has|uses|requires)\s", re.I)
_QUESTION_WORD = re.compile(r"(?:what|why|how|who|where|when|if|things)\b", re.I)
_UNFINISHED = re.compile(
    r"\b(?:left to \w+|what['’]?s (?:left|next|missing)|to-?dos?|to do$|roadmap|backlog|planned|"
    r"upcoming|wish ?list|next steps|in progress|proposed|ideas|yet to|(?:still )?to be (?:built|done|"
    r"implemented)|"
    r"future(?:$| (?:work|plans?|features?|ideas|\w+ments|considerations))|"
    r"(?:remaining|pending|outstanding|open|missing)(?:$| (?:work|tasks?|items?|features?))|"
    r"unfinished|unimplemented|geplant|pendientes?|à faire)\b|待办|待完成|待实现|未完成|未実装|今後|планы",
    re.I,
)
_CONDITION = re.compile(
    r"(?:when|whenever|if|unless|before|after|while|during|only|for)\b|.*\bonly\W*$", re.I
)
_SENTENCE_END = re.compile(r"[.!?][\"'”’)\]]{0,2}\s+(?![a-z])|[。！？]+[」』）]?\s*")
_ABBREVIATION = re.compile(r"(?:\b(?:e\.g|i\.e|vs|cf|approx|incl|Mr|Mrs|Dr|No|z\. ?B|bzw|[A-Za-z])|^\d+)$")
_MAX_LABELS = 3
_SHORT_LEAD_IN = 30
_LONGEST_LABEL = 620
_LABEL = r"(?:[^:`\n]++|`[^`\n]*+`|:(?=\S))++:[ \n](?=\s*\S)"
# In "Always do so. Exception: …", the colon is the last word's alone.
_ENDS_IN_ASIDE = r"[.!。] \w+(?: \w+)?: $"
_OPENS_WITH_BAN = r"(?i)\W*(?:never|do not|don['’]t|avoid|no)\b"
_POINTS_BACK = (
    r"(?i)(?:th(?:is|ese)(?! (?:project|repo\w*|codebase|file|document|package|library|app\w*|section)\b)"
    r"|that|those|its?|they|or|and|but|then|also|otherwise|however|instead|except|exceptions?(?=:)"
    r"|why|reason|rationale|for example|e\.g|(?:keep|ensure|prevent|provide|enable|allow|avoid)s)\b"
    r"|これ[はにら]|それ|ただし|例外[:：]|なお|また、|理由|但是?|否则|这样|这[是会]"
)


def has_words(text: str) -> bool:
    return _WORD_CHARACTER.search(text) is not None


def ends_sentence(text: str) -> bool:
    text = text.rstrip("*_\"'”’)）」 ")
    return text.endswith((".", "!", "?", "。", "！", "？")) and not text.endswith(("e.g.", "i.e.", " vs."))


def is_sentence(text: str) -> bool:
    if ends_sentence(text):
        return not text.endswith(("?", "？"))
    # In Chinese and Japanese a title, such as "使用方法", is spelled as an order is.
    text = re.sub(r"^\W{1,4}", "", text)
    is_spaced_order = is_order(text.encode("ascii", "replace").decode())
    return is_spaced_order or (_STATEMENT.search(text) is not None and not _QUESTION_WORD.match(text))


def is_title(text: str) -> bool:
    return len(text) <= 70 and word_count(text) <= 7 and ": " not in text and not is_sentence(text)


def changes_meaning(label: str) -> bool:
    """A ban, or a list of what is not built yet."""
    return heads_bans(label) or _UNFINISHED.search(label) is not None


def is_condition(label: str) -> bool:
    return _CONDITION.match(label) is not None


def limits_scope(label: str) -> bool:
    return changes_meaning(label) or is_condition(label)


def without_colon(text: str) -> str:
    return text.rstrip(":： ")


def split_labels(text: str, most: int = _MAX_LABELS) -> tuple[tuple[str, ...], str]:
    """The headings and lead-ins before an imported rule, each with its colon, and the rule itself."""
    labels: list[str] = []
    while len(labels) < most and (label := re.match(_LABEL, text)) and len(label[0]) <= _LONGEST_LABEL:
        rest = text[label.end() :]
        # A line under `Never:` says the opposite without it, so so short a lead-in is part of the rule.
        if len(label[0]) <= _SHORT_LEAD_IN and heads_bans(label[0]) and not re.match(_OPENS_WITH_BAN, rest):
            break
        if re.search(_ENDS_IN_ASIDE, label[0]):
            break
        labels.append(label[0])
        text = rest
    return tuple(labels), text


def points_back(text: str) -> bool:
    """It means little without the line before it, as "Otherwise, ask" does."""
    return re.match(_POINTS_BACK, text) is not None


def sentences(text: str) -> list[str]:
    """Joined again, the pieces are the text. `3.12`, `e.g.` and `app.py` end nothing."""
    pieces, start, seen, backticks = [], 0, 0, 0
    for end in _SENTENCE_END.finditer(text):
        backticks += text.count("`", seen, end.start())
        seen = end.start()
        abbreviated = text[seen] == "." and _ABBREVIATION.search(text, max(start, seen - 8), seen)
        if backticks % 2 == 0 and not abbreviated:
            pieces.append(text[start : end.end()])
            start = end.end()
    return [*pieces, text[start:]] if start < len(text) else pieces


def shorten(text: str, limit: int) -> str:
    """Keeps both ends, because a "not" or an "except" is as often last as first."""
    if len(text) <= limit:
        return text
    head, tail = text[: limit * 3 // 5], text[-(limit * 2 // 5 - 3) :]
    head, tail = head.rpartition(" ")[0] or head, tail.partition(" ")[2] or tail
    if head.count("`") % 2:
        head += "`"
    if tail.count("`") % 2:
        tail = "`" + tail
    return f"{head} … {tail}"
