"""Another program's settings file. Changes stay in memory until `save`."""

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

from hermit.errors import InvalidRequest
from hermit_cli.machine.files import write_whole

Place = Sequence[str | int]

# What is left of a file that held nothing but Hermit's settings. Cursor's hooks need a version.
_NOTHING: tuple[object, ...] = ({}, {"version": 1})


class ConfigFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        is_toml = path.suffix == ".toml"
        self._syntax = import_module(f"{__package__}.{'toml_text' if is_toml else 'json_text'}")
        try:
            written = path.read_bytes().decode() if path.exists() else ""
            self._mark = "\ufeff" * written.startswith("\ufeff")
            written = written.removeprefix(self._mark)
            self._text = self._original = written if is_toml or written.strip() else "{}\n"
            self.get((), dict)
        except ValueError as error:
            raise self._unusable(f"it is not valid {'TOML' if is_toml else 'JSON'} ({error})") from error

    def get(self, place: Sequence[str], kind: type) -> Any:
        """None if it is not there."""
        value: Any = self._syntax.parse(self._text)
        for depth in range(len(place) + 1):
            expected: Any = kind if depth == len(place) else dict
            if not isinstance(value, expected):
                raise self._unusable(f"`{'.'.join(place[:depth]) or 'its content'}` has an unexpected form")
            if depth < len(place):
                if place[depth] not in value:
                    return None
                value = value[place[depth]]
        return value

    def put(self, place: Place, value: object) -> None:
        self._text = self._syntax.put(self._text, place, value)

    def remove(self, place: Place) -> None:
        self._text = self._syntax.remove(self._text, place)

    def remove_if_empty(self, place: Sequence[str]) -> None:
        """And then each of its parents that this leaves empty."""
        while place and self.path.suffix == ".json" and self.get(place, object) in ({}, []):
            self.remove(place)
            place = place[:-1]

    def save(self) -> bool:
        """Whether there was anything to change."""
        if self._text == self._original:
            return False
        has_comments = "/" in self._text or "#" in self._text
        if self.get((), dict) in _NOTHING and not has_comments and not self.path.is_symlink():
            self.path.unlink(missing_ok=True)
        else:
            write_whole(self.path, self._mark + self._text)
        return True

    def _unusable(self, reason: str) -> InvalidRequest:
        return InvalidRequest(f"Cannot edit {self.path}: {reason}. Nothing was changed.")
