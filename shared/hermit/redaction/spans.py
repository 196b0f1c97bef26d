"""Where the secrets in a text are, and what takes their place."""

from collections.abc import Iterable

REDACTED = "[redacted]"

Span = tuple[int, int]


def blank_out(text: str, spans: Iterable[Span]) -> str:
    """Put one marker in place of each group of spans that touch or overlap."""
    pieces: list[str] = []
    done = 0
    for start, end in sorted(spans):
        if start > done or not pieces:
            pieces += (text[done:start], REDACTED)
        done = max(done, end)
    return "".join(pieces) + text[done:]


def line_before(text: str, position: int, reach: int) -> str:
    """Up to `reach` characters of the same line. The bound keeps time linear on one long line."""
    return text[max(0, position - reach) : position].rpartition("\n")[2]
