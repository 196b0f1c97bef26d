"""Counting tokens without knowing the model. The count leans high, since a budget is a promise."""

import re

# Roughly where tokenizers cut ASCII: a common word, a few capitals or digits, any other mark.
_ASCII_PIECE = re.compile(r"[A-Z]?[a-z]{1,8}|[A-Z]{1,3}|[0-9]{1,3}|#{1,5}|[!-~]")


def count_tokens(line: str) -> int:
    """For a line with its line break, or for several."""
    pieces = len(_ASCII_PIECE.findall(line))
    if not line.isascii():
        # Half a token per byte: 1 for Cyrillic or an accent, 1.5 for CJK, 2 for an emoji.
        wide_bytes = len(line.encode()) - len(line.encode("ascii", "ignore"))
        pieces += (wide_bytes + 1) // 2
    return max(pieces + 1 + 2 * line.count("\n"), (len(line) + 4) // 4)
