"""Sentences and titles: telling them apart, splitting and shortening them."""

import re

from hermit.wording.directives import heads_bans, is_order

CJK = "\u3000-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uffef"
COLONS = (":", "：")

_CJK_CHARACTER = re.compile(f"[{CJK}]")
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


def word_count(text: str) -> int:
    """Chinese and Japanese have no spaces; about two characters make a word."""
    return len(text.split()) + (0 if text.isascii() else len(_CJK_CHARACTER.findall(text)) // 2)


def has_words(text: str) -> bool:
    return _WORD_CHARACTER.search(text) is not None


def ends_sentence(text: str) -> bool:
    text = text.rstrip("*_\"'”’)）」 ")
    return text.endswith((".", "!", "?", "。", "！", "？")) and not text.endswith(("e.g.", "i.e.", " vs."))


def is_sentence(text: str) -> bool:
    if ends_sentence(text):
        return not text.endswith(("?", "？"))
    return is_order(text) or (_STATEMENT.search(text) is not None and not _QUESTION_WORD.match(text))


def is_title(text: str) -> bool:
    return len(text) <= 70 and word_count(text) <= 7 and ": " not in text and not is_sentence(text)


def changes_meaning(label: str) -> bool:
    """A ban, or a list of what is not built yet."""
    return heads_bans(label) or _UNFINISHED.search(label) is not None


def limits_scope(label: str) -> bool:
    return changes_meaning(label) or _CONDITION.match(label) is not None


def without_colon(text: str) -> str:
    return text.rstrip(":： ")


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
