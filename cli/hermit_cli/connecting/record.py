"""What `connect` found in a host's files, so that undo can put them back as they were."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from hermit.files import write_whole
from hermit.settings_folder import settings_folder


class Record:
    def __init__(self, host: str) -> None:
        self._path, self._key = settings_folder() / "connected.json", f"empty in {host}"
        try:
            self.replaced: dict[str, Any] = dict(json.loads(self._path.read_bytes()))
            """For each connected file, the `hermit` entry that it had before, or None."""
        except (FileNotFoundError, ValueError, TypeError):
            self.replaced = {}
        self.empty: set[str] = set(self.replaced.pop(self._key, []))
        """The folders, files and lists that were there and empty. Undo removes any other that it empties."""

    def note_folders(self, path: Path) -> None:
        existing = next(folder for folder in path.parents if folder.exists())
        if not any(existing.iterdir()):
            self.empty.add(str(existing))

    def remove_folders(self, path: Path) -> None:
        with suppress(OSError):
            for folder in path.parents:
                if str(folder) in self.empty or folder == Path.home():
                    break
                folder.rmdir()

    def save(self) -> None:
        document = self.replaced | ({self._key: sorted(self.empty)} if self.empty else {})
        if document:
            # Private, as a hand-written entry may hold a key.
            write_whole(self._path, json.dumps(document, indent=2, default=str) + "\n", private=True)
        else:
            self._path.unlink(missing_ok=True)
