"""Reading a command's input, which may have no end."""

import sys
from typing import IO

from hermit.errors import TooLarge

_CHUNK = 1 << 20


def read_at_most(limit: int, advice: str, stream: IO[bytes] | None = None) -> bytes:
    """All of stdin, or of `stream`. Reading stops as soon as there is more than `limit`."""
    stream, chunks, room = stream or sys.stdin.buffer, [], limit + 1
    while chunk := stream.read(min(room, _CHUNK)):
        chunks.append(chunk)
        if not (room := room - len(chunk)):
            raise TooLarge(f"The input is over {limit:,} bytes. {advice}")
    return b"".join(chunks)
