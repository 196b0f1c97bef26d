"""Another program's settings file, which that program may be writing too. Changes wait for `save`."""

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from hermit.errors import Conflict, InvalidRequest
from hermit.files import replacing

Place = Sequence[str | int]

# The lock's usual holders count it as abandoned after ten seconds.
_LOCK_SECONDS = 10


class ConfigFile:
    def __init__(self, path: Path) -> None:
        self.path, self._is_toml = path, path.suffix == ".toml"
        self._syntax = import_module(f"{__package__}.{'toml_text' if self._is_toml else 'json_text'}")
        self._found = self._on_disk()
        try:
            written = (self._found or b"").decode()
            self._mark = "\ufeff" * written.startswith("\ufeff")
            written = written.removeprefix(self._mark)
            self._original = written if self._is_toml or written.strip() else "{}\n"
            self._change(self._original)
            self.was_empty = self.get((), dict).keys() <= {"version"} and self._found is not None
        except (ValueError, RecursionError) as error:
            raise self._unusable(
                f"it is not valid {'TOML' if self._is_toml else 'JSON'} ({error})"
            ) from error

    @property
    def is_bare(self) -> bool:
        """Whether it holds no setting and no comment."""
        return not (self._content or "/" in self._text or "#" in self._text)

    def get(self, place: Sequence[str], kind: type) -> Any:
        """None if it is not there."""
        value = self._content
        for depth in range(len(place) + 1):
            expected: Any = kind if depth == len(place) else dict
            if not isinstance(value, expected):
                raise self._unusable(f"`{'.'.join(place[:depth]) or 'its content'}` has an unexpected form")
            if depth < len(place):
                if place[depth] not in value:
                    return None
                value = value[place[depth]]
        return value

    def put(self, place: Place, value: object, **options: bool) -> None:
        self._change(self._syntax.put(self._text, place, value, **options))

    def remove(self, place: Place) -> None:
        self._change(self._syntax.remove(self._text, place))

    def save(self, *, keep_if_bare: bool) -> bool:
        """Whether there was anything to change. Raises `Conflict` if it was written since it was read."""
        if self._text == self._original:
            return False
        if self.is_bare and not (keep_if_bare or self.path.is_symlink()):
            self._check_unchanged()
            self.path.unlink(missing_ok=True)
            return True
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with replacing(self.path) as draft:
            draft.write((self._mark + self._text).encode())
            # The slow part comes first, so that the rename follows the check at once.
            draft.flush()
            os.fsync(draft.fileno())
            self._check_unchanged()
        return True

    def _check_unchanged(self) -> None:
        if self._on_disk() != self._found:
            raise Conflict(f"Another program keeps writing {self.path}. Close it, and try again.")

    def _on_disk(self) -> bytes | None:
        return self.path.read_bytes() if self.path.exists() else None

    def _change(self, text: str) -> None:
        self._text = text
        self._content: Any = self._syntax.parse(text)

    def _unusable(self, reason: str) -> InvalidRequest:
        return InvalidRequest(f"Cannot edit {self.path}: {reason}. Nothing was changed.")


@contextmanager
def holding(lock: Path | None) -> Iterator[None]:
    """The folder that a host makes while it reads and rewrites its file. An abandoned one is ignored."""
    deadline, is_ours = time.monotonic() + _LOCK_SECONDS, False
    while lock and not is_ours and time.monotonic() < deadline:
        try:
            lock.mkdir()
            is_ours = True
        except FileExistsError:
            time.sleep(0.01)
        except OSError:
            break
    try:
        yield
    finally:
        if lock and is_ours:
            with suppress(OSError):
                lock.rmdir()
