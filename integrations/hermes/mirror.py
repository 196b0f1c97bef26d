"""Copies Hermes's writes to MEMORY.md and USER.md into Hermit, where only this user sees them.

Hermes names the entry to replace or remove by a fragment of its text, which may match anyone's memory.
So the mirror never searches Hermit: it changes only a memory that it created and nobody has edited since.
"""

import logging
import threading
from pathlib import Path

from .launcher import Failure, Launcher
from .ledger import Entry, Ledger

_FILES = {"memory": "MEMORY.md", "user": "USER.md"}
_SEPARATOR = "\n§\n"
# Hermit is up, and turned down this entry. After any other failure it may work later.
_REFUSED = (400, 403, 404, 409, 413)

logger = logging.getLogger(__name__)
# For the whole process: a gateway runs many providers on one ledger.
_sending = threading.Lock()


class Mirror:
    def __init__(self, launcher: Launcher, server: str, project: str, hermes_home: Path) -> None:
        self._launcher = launcher
        self._project = project
        self._folder = hermes_home / "memories"
        self._ledger = Ledger(hermes_home / "hermit-mirror.db", server)

    def record(self, action: str, target: str, content: str, fragment: str) -> None:
        """Notes a write, without the network."""
        if target not in _FILES:
            return
        entries = {entry.text: entry for entry in self._ledger.entries() if entry.target == target}
        named = [
            entry
            for text, entry in entries.items()
            if text and (fragment in text if fragment else text == content)
        ]
        old = named[0] if len(named) == 1 and action != "add" else None
        is_new = action != "remove" and content and content not in entries
        if old and is_new:
            self._ledger.rewrite(old, content)
        elif old and (action == "remove" or content not in ("", old.text)):
            self._ledger.rewrite(old, None)
        elif is_new:
            self._ledger.add(target, "@me" if target == "user" else self._project, content)

    def release_missing(self) -> None:
        """Lets go of entries that left the files unannounced, or a later fragment could match one of them."""
        for entry in self._ledger.entries():
            path = self._folder / _FILES[entry.target]
            if entry.text is not None and path.exists():
                kept = path.read_text(encoding="utf-8", errors="replace").split(_SEPARATOR)
                if entry.text not in map(str.strip, kept):
                    self._ledger.drop(entry)

    def send(self) -> None:
        """In order. What an outage holds back stays in the ledger for the next call."""
        with _sending:
            try:
                for entry in self._ledger.entries():
                    if entry.text is None or entry.text != entry.sent:
                        self._send(entry)
            except Failure as error:
                logger.info("Built-in memory will be mirrored later. %s", error)

    def _send(self, entry: Entry) -> None:
        copy = (entry.memory_id, entry.version) if entry.memory_id else None
        try:
            note = {"key": entry.key, "project": entry.project, "text": entry.text, "model": "hermes"}
            copy = self._launcher.ask("copy", copy=copy, **note)
        except Failure as failure:
            if failure.status not in _REFUSED:
                raise
            logger.warning("A write to %s was not mirrored: %s", _FILES[entry.target], failure)
        if entry.text is None:
            self._ledger.drop(entry)
        else:
            self._ledger.mark_sent(entry, *(copy or (None, None)))
