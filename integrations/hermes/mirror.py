"""Copies Hermes's writes to MEMORY.md and USER.md into Hermit.

Hermes names the entry to replace or remove by a fragment of its text, which may match anyone's memory.
So the mirror never searches Hermit: it changes only a memory that it created and nobody has edited since.
"""

import hashlib
import logging
import threading
from pathlib import Path

from .ledger import Entry, Ledger
from .privacy import without_secrets
from .project import PROFILE
from .server import Refused, Server, Unavailable

_FILES = {"memory": "MEMORY.md", "user": "USER.md"}
_SEPARATOR = "\n§\n"

logger = logging.getLogger(__name__)
# For the whole process: a gateway runs many providers on one ledger.
_sending = threading.Lock()


class Mirror:
    def __init__(self, server: Server, project: str, hermes_home: Path) -> None:
        self._server = server
        self._project = project
        self._folder = hermes_home / "memories"
        self._ledger = Ledger(hermes_home / "hermit-mirror.db", server.url)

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
            self._ledger.add(target, PROFILE if target == "user" else self._project, content)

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
            except Unavailable as error:
                logger.info("Built-in memory will be mirrored later. %s", error)

    def _send(self, entry: Entry) -> None:
        memory_id, version = entry.memory_id, entry.version
        try:
            if entry.text is None:
                self._forget(entry)
            else:
                text = without_secrets(entry.text)
                memory_id, version = self._correct(entry, text) or self._save(entry, text)
        except Refused as refusal:
            logger.warning("A write to %s was not mirrored: %s", _FILES[entry.target], refusal)
        if entry.text is None:
            self._ledger.drop(entry)
        else:
            self._ledger.mark_sent(entry, memory_id, version)

    def _save(self, entry: Entry, text: str) -> tuple[str | None, int | None]:
        # With the key, a retry after a lost answer still learns that the memory is the mirror's own.
        once = hashlib.sha256(f"{entry.key} {entry.memory_id} {text}".encode(errors="replace")).hexdigest()
        request = ("memories", {"text": text, "model": "hermes"}, {"Idempotency-Key": once})
        try:
            saved = self._server.of_project("POST", entry.project, *request)
        except Refused as refusal:
            if refusal.code != "project_moved" or not refusal.project:
                raise
            saved = self._server.of_project("POST", refusal.project, *request)
        # Version 1, not the reply's: a repeated answer shows the memory as others have since left it.
        return (None, None) if saved["duplicate"] else (saved["memory"]["id"], 1)

    def _correct(self, entry: Entry, text: str) -> tuple[str, int] | None:
        """None if the text has to be saved as a memory of its own."""
        if not entry.memory_id:
            return None
        try:
            changes = {"text": text, "version": entry.version}
            memory = self._server.api("PATCH", f"/memories/{entry.memory_id}", changes)["memory"]
        except Refused as refusal:
            if refusal.code == "duplicate":
                self._forget(entry)
            elif refusal.code not in ("not_found", "version_conflict"):
                raise
            return None
        return memory["id"], memory["version"]

    def _forget(self, entry: Entry) -> None:
        if not entry.memory_id:
            return
        path = f"/memories/{entry.memory_id}"
        try:
            if self._server.api("GET", f"{path}/history")["versions"][0]["version"] == entry.version:
                self._server.api("DELETE", path)
        except Refused as refusal:
            if refusal.code != "not_found":
                raise
