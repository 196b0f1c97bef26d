"""Counting tokens without knowing the model. The count leans high, since a budget is a promise."""

import math
import re
from collections.abc import Sequence

# Roughly where tokenizers cut ASCII: a common word, a few capitals or digits, any other mark.
_ASCII_PIECE = re.compile(r"[A-Z]?[a-z]{1,8}|[A-Z]{1,3}|[0-9]{1,3}|#{1,5}|[!-~]")
_CJK = re.compile("[\u3000-\u30ff\u4e00-\u9fff]")


def count_tokens(line: str) -> int:
    """For a line with its line break, or for several."""
    pieces = len(_ASCII_PIECE.findall(line))
    if not line.isascii():
        # Half a token per byte: 1 for Cyrillic or an accent, 2 for an emoji. Chinese and Japanese rules
        # take 0.6 to 1.14 a character with OpenAI's tokenizers, so they get 1.15 and not 1.5.
        wide_bytes = len(line.encode()) - len(line.encode("ascii", "ignore"))
        pieces += math.ceil(wide_bytes / 2 - 0.35 * len(_CJK.findall(line)))
    return max(pieces + 1 + 2 * line.count("\n"), (len(line) + 4) // 4)


def count_all(lines: Sequence[str]) -> int:
    return sum(map(count_tokens, lines))


def fitting(lines: Sequence[str], room: int) -> list[str]:
    return [line for end, line in enumerate(lines, 1) if count_all(lines[:end]) <= room]
