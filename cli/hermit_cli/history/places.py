"""Which conversations are a repository's own."""

import hashlib
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from hermit_cli.history.transcripts import Transcript, find_transcripts
from hermit_cli.machine.checkout import Checkout
from hermit_cli.machine.kept import Kept, digest
from hermit_cli.machine.repository import checkouts_of

_MOST_REMEMBERED = 20_000


class Place:
    """A repository with all its worktrees or, outside one, a folder.

    It remembers its conversations, so that they stay its own when it is moved or a worktree is removed.
    """

    def __init__(self, folder: Path) -> None:
        checkout = Checkout.around(folder)
        self.roots = list(map(str, checkouts_of(checkout.root)))
        # A host may name a folder only by its hash.
        self._hashes = {hashlib.sha256(os.fsencode(root)).hexdigest() for root in self.roots}
        self._prefixes = tuple(root.rstrip(os.sep) + os.sep for root in self.roots)
        self.identity = _identity(Path(checkout.repository))
        self._kept = Kept("places", self.identity)
        self._own = set(self._kept.read().get("own", ()))

    def has(self, name: str, folder: str) -> bool:
        """Of a transcript's name, and the folder of its conversation."""
        return (
            folder in self._hashes
            or (folder + os.sep).startswith(self._prefixes)
            or digest(name) in self._own
        )

    def remember(self, names: Iterable[str]) -> None:
        if new := [each for each in map(digest, names) if each not in self._own]:
            with self._kept.changing() as document:
                document["own"] = [*document.get("own", ()), *new][-_MOST_REMEMBERED:]

    def transcripts(self) -> list[Transcript]:
        """Oldest first."""
        from hermit_cli.history.events import opened

        found = []
        for transcript in find_transcripts():
            with suppress(OSError):
                if digest(transcript.name) in self._own or self.has(transcript.name, opened(transcript)[0]):
                    found.append(transcript)
        self.remember(transcript.name for transcript in found)
        return found


def _identity(git_folder: Path) -> str:
    """It survives a move. A deleted folder's number is used again, but not with this file's time."""
    try:
        return f"{git_folder.stat().st_ino} {(git_folder / 'description').stat().st_mtime_ns}"
    except OSError:
        return str(git_folder)
