"""Hermes Agent."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import ClassVar

from hermit_cli.hosts._files import existing, text_of
from hermit_cli.hosts._host import Launched
from hermit_cli.hosts._set_up import folder_from
from hermit_cli.session.events import Event, ToolKind

_RULES_FILES = (".hermes.md", "HERMES.md", "AGENTS.md", "CLAUDE.md", ".cursorrules")
_READ_WHOLE_BYTES = 20_000
_PROVIDER = ("memory", "provider")


class Hermes(Launched):
    name, title = "hermes", "Hermes Agent"
    also_sends = (
        "What Hermes adds to its own memory is saved in Hermit, for you alone (off: HERMIT_MIRROR=off).",
    )
    tools: ClassVar[Mapping[str, ToolKind]] = {
        "terminal": "shell",
        "read_file": "read",
        **dict.fromkeys(["patch", "write_file"], "edit"),
    }

    def loads(self, event: Event, folders: list[Path], entered: list[Path]) -> list[Path]:
        """The first that the session's folder has. It shortens a long one."""
        first = existing(folders[-1:], *_RULES_FILES)[:1]
        return [file for file in first if file.stat().st_size <= _READ_WHOLE_BYTES]

    def home(self) -> Path:
        """The active profile's."""
        local = folder_from("LOCALAPPDATA", Path.home() / "AppData" / "Local")
        root = folder_from("HERMES_HOME", local / "hermes" if os.name == "nt" else super().home())
        profile = "" if root.parent.name == "profiles" else text_of(root / "active_profile").strip().lower()
        return root / "profiles" / profile if re.fullmatch(r"(?!default$)[\w-]+", profile) else root

    def plugin_folder(self) -> Path:
        return self.home() / "plugins" / "hermit"

    def switch(self, *, on: bool) -> list[Path]:
        """It has one provider at a time, and another is never displaced.

        Its own commands for this would drop the file's comments.
        """
        from hermit.files import write_whole
        from hermit_cli.connecting import yaml_text

        if self._provider() != ("" if on else "hermit"):
            return []
        file = self.home() / "config.yaml"
        text = file.read_bytes().decode() if file.exists() else ""
        changed = yaml_text.put(text, *_PROVIDER, "hermit") if on else yaml_text.clear(text, *_PROVIDER)
        if changed == text:
            return []
        if changed.strip() or file.is_symlink():
            write_whole(file, changed)
        else:
            file.unlink()
        return [file]

    def troubles(self) -> list[str]:
        if (provider := self._provider()) == "hermit":
            return []
        instead = f" in place of {provider}" if provider else ""
        return [f"Run `hermes memory setup hermit` to turn the plugin on{instead}."]

    def _provider(self) -> str:
        from hermit_cli.connecting import yaml_text

        return yaml_text.get(text_of(self.home() / "config.yaml"), *_PROVIDER)


HOST = Hermes()
