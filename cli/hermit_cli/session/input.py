"""The host's JSON on stdin, read in bounded memory however much of it there is."""

import json
import os
import re
import sys
from contextlib import suppress
from typing import Any

# A longer string keeps its start and its end, which is where a command's files and an error's cause are.
_LONGEST_STRING = 1_100_000
_MAX_KEPT = 4_000_000
_CHUNK = 65_536
_WITHIN_STRING = re.compile(rb'(?:[^"\\]++|\\u\w{4}|\\[^u])*+')
_LONGEST_ESCAPE = 6


class Input:
    def __init__(self) -> None:
        self._kept = bytearray()
        self._unread = b""
        self._length: int | None = None
        """Of the string that is being read, if any."""
        self._ending: list[bytes] = []

    def read(self) -> dict[str, Any]:
        """Stops at the end of the JSON, as a host may leave stdin open."""
        while not sys.stdin.isatty() and (chunk := os.read(0, _CHUNK)):
            # Past the limit it is still drained, or the host would see a broken pipe.
            if len(self._kept) > _MAX_KEPT or len(self._unread) > _LONGEST_ESCAPE:
                continue
            self._take(self._unread + chunk)
            if self._length is None and chunk.rstrip().endswith(b"}"):
                with suppress(ValueError):
                    return dict(json.loads(self._kept.decode("utf-8-sig", "replace")))
        raise ValueError("It is not a JSON object.")

    def is_the_start(self) -> bool:
        """With no input this is the start hook, which a tool call that was cut short must not become."""
        return not self._kept.lstrip().startswith(b"{")

    def _take(self, data: bytes) -> None:
        at, self._unread = 0, b""
        while at < len(data):
            if self._length is None:
                end = data.find(b'"', at) + 1
                self._kept += data[at : end or None]
                self._length, at = 0 if end else None, end or len(data)
                continue
            piece = found[0] if (found := _WITHIN_STRING.match(data, at)) else b""
            if self._length < _LONGEST_STRING:
                self._kept += piece
            else:
                self._ending = [*self._ending[-1:], piece]
            self._length, at = self._length + len(piece), at + len(piece)
            if not data.startswith(b'"', at):
                self._unread = data[at:]
                return
            self._kept += b"".join(self._ending) + b'"'
            self._length, self._ending, at = None, [], at + 1
