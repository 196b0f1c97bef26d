"""Redaction that can be followed through parsing.

While a file is read, each secret is a run of a noncharacter, as long as `[redacted]`. It cannot be taken
for a link, and it tells a secret that we replaced from a `[redacted]` that the author wrote.
"""

import re
import unicodedata

from hermit.redaction import REDACTED, redact, strip_invisible
from hermit.wording.directives import heads_bans
from hermit.wording.sentences import sentences, shorten
from hermit.wording.vocabulary import word_count

LONGEST_LABEL = 160

_MASK_CHARACTER = "\ufdd0"
_MASK = _MASK_CHARACTER * len(REDACTED)
_AUTHORS_OWN = "\ufdd1"
_MASK_RUN = re.compile(f"{_MASK_CHARACTER}{{1,{len(_MASK)}}}")
_LINE_END = re.compile("\r\r?\n|[\r\x0b\x0c\x85\u2028\u2029]")
_NAMED_PART = re.compile(r"(.{3,60}?)(?:: |：| [-–—] )")
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]{0,30}m")
_SPACE = re.compile("[\xa0\u1680\u2000-\u200a\u202f\u205f]")
_UNSTORABLE = re.compile(f"[\ud800-\udfff{_MASK_CHARACTER}{_AUTHORS_OWN}]")
# Normalising takes quadratic time on a long run of accents, so it is done a stretch at a time.
_STRETCH = re.compile(r".{1,600}(?:\s|\Z)|.{600}", re.S)


def tidy(text: str) -> str:
    """The same text whichever editor saved it: plain line ends and spaces, whole accents, nothing hidden."""
    text = strip_invisible(_COLOUR_CODE.sub("", _LINE_END.sub("\n", text)))
    if text.isascii():
        return text
    text = _UNSTORABLE.sub("\ufffd", _SPACE.sub(" ", text))
    return "".join(unicodedata.normalize("NFC", stretch) for stretch in _STRETCH.findall(text))


def mask(text: str) -> str:
    """`text` with its secrets masked, and every other line still at its own number."""
    redacted = redact(reveal(text.replace(REDACTED, REDACTED + _AUTHORS_OWN)))
    parts = redacted.text.split(REDACTED + _AUTHORS_OWN)
    masked = REDACTED.join(part.replace(REDACTED, _MASK) for part in parts).replace(_AUTHORS_OWN, "")
    return _with_lines_restored(masked, text) if masked.count("\n") < text.count("\n") else masked


def _with_lines_restored(masked: str, original: str) -> str:
    """Puts empty lines after each secret that took up several."""
    first, *rest = masked.split(_MASK)
    pieces, position, owed = [first], len(first), 0
    for index, piece in enumerate(rest, 1):
        start = len(original) - len(piece) if index == len(rest) else original.find(piece, position)
        if start < 0:
            return masked
        owed += original.count("\n", position, start)
        position = start + len(piece)
        if "\n" in piece:
            piece, owed = piece.replace("\n", "\n" * (owed + 1), 1), 0
        pieces.append(piece)
    return _MASK.join(pieces) + "\n" * owed


def is_masked(text: str) -> bool:
    return _MASK_CHARACTER in text


def reveal(text: str) -> str:
    return _MASK_RUN.sub(REDACTED, text) if is_masked(text) else text


def short_label(text: str) -> str:
    """Redacted before it is cut, since half a secret is no longer recognised."""
    return shorten(mask(text), LONGEST_LABEL) if len(text) > LONGEST_LABEL else text


def gist(parent: str) -> str:
    """What a long parent is shortened to, since each child repeats it."""
    if len(parent) > 100:
        parent = sentences(mask(parent))[0]
    if len(parent) > 100 and (named := _NAMED_PART.match(parent)) and not heads_bans(parent):
        parent = named[1] if named[1].count("`") % 2 == 0 and word_count(named[1]) > 1 else parent
    return parent.rstrip(".。;, ")


def cut_point(text: str, start: int, limit: int) -> int:
    """Where to cut `text[start:]` at or before `limit`: at a space if one is near, never inside a mask."""
    space = text.rfind(" ", (start + limit) // 2, limit)
    if space > start:
        return space + 1
    kept = text[start:limit]
    return limit - (len(kept) - len(kept.rstrip(_MASK_CHARACTER))) % len(_MASK)
