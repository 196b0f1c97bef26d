"""Copying a host's plugin from integrations/ to where the host looks, and taking it out again."""

import json
import shutil
from importlib.resources import files
from pathlib import Path

from hermit.files import write_whole
from hermit_cli.connecting.command_line import hermit_words
from hermit_cli.connecting.record import Record

_COMMAND = "hermit-command.json"
_SHIPPED = (".py", ".yaml", ".js", ".json")
# An earlier plugin's files. A host may load whatever it finds in the folder.
_RETIRED = (
    "background checkout context globs memory nudges privacy project recall server settings start-only "
    "tool_results tools work"
)


class Plugin:
    def __init__(self, name: str, folder: Path) -> None:
        self._folder = folder
        listed = (files("hermit_integrations") / name).iterdir()
        self._shipped = {
            file.name: file.read_text("utf-8") for file in listed if file.name.endswith(_SHIPPED)
        }

    @property
    def is_installed(self) -> bool:
        return any((self._folder / name).is_file() for name in self._shipped)

    @property
    def is_current(self) -> bool:
        return all(self._holds(name, text) for name, text in self._shipped.items())

    @property
    def was_start_only(self) -> bool:
        return any(file.name == "start-only" for file in self._retired())

    @property
    def program(self) -> str | None:
        """None for one that was installed by hand, which looks on PATH."""
        try:
            return str(json.loads((self._folder / _COMMAND).read_bytes())[0])
        except (OSError, ValueError, LookupError):
            return None

    def install(self, record: Record) -> list[Path]:
        """What changed. A link to a checkout is replaced, so that nothing is written into the checkout."""
        wanted = self._shipped | {_COMMAND: json.dumps(hermit_words()) + "\n"}
        for path in [*self._own_folder(), *self._files()]:
            if path.is_symlink():
                path.unlink()
        record.note_folders(self._folder / _COMMAND)
        retired, changes = self._retired(), [name for name in wanted if not self._holds(name, wanted[name])]
        for name in changes:
            write_whole(self._folder / name, wanted[name])
        for file in retired:
            file.unlink()
        return [self._folder] if changes or retired else []

    def remove(self, record: Record) -> list[Path]:
        """A file that someone else put in the folder stays."""
        if not self.is_installed:
            return []
        if self._own_folder() and self._folder.is_symlink():
            self._folder.unlink()
            return [self._folder]
        for file in [*self._files(), *self._retired()]:
            file.unlink(missing_ok=True)
        for folder in self._own_folder():
            shutil.rmtree(folder / "__pycache__", ignore_errors=True)
        record.remove_folders(self._folder / _COMMAND)
        return [self._folder]

    def _own_folder(self) -> list[Path]:
        """Some hosts keep all their plugins in one."""
        return [self._folder] if self._folder.name == "hermit" else []

    def _files(self) -> list[Path]:
        return [self._folder / name for name in (*self._shipped, _COMMAND)]

    def _retired(self) -> list[Path]:
        found = (file for folder in self._own_folder() for file in folder.glob("*") if file.is_file())
        named = (
            file for file in found if file.stem in _RETIRED.split() and file.suffix in ("", ".py", ".js")
        )
        return [file for file in named if file.name not in self._shipped]

    def _holds(self, name: str, text: str) -> bool:
        return (self._folder / name).is_file() and (self._folder / name).read_bytes() == text.encode()
