"""OpenCode."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import ClassVar

from hermit_cli.hosts._files import existing
from hermit_cli.hosts._host import Launched
from hermit_cli.hosts._set_up import Servers, bearer, folder_from
from hermit_cli.session.events import Event, ToolKind


class OpenCode(Launched):
    name, title = "opencode", "OpenCode"
    tools: ClassVar[Mapping[str, ToolKind]] = {
        "bash": "shell",
        "read": "read",
        **dict.fromkeys(["edit", "write", "apply_patch"], "edit"),
    }

    def loads(self, event: Event, folders: list[Path], entered: list[Path]) -> Iterable[Path]:
        """The files of the first of these names that it finds."""
        found = (existing(folders + entered, name) for name in ("AGENTS.md", "CLAUDE.md", "CONTEXT.md"))
        return next(filter(None, found), [])

    def home(self) -> Path:
        return folder_from("XDG_CONFIG_HOME", Path.home() / ".config") / "opencode"

    def servers(self) -> Servers:
        found = existing([self.home()], "opencode.json", "opencode.jsonc")
        return Servers(
            found[0] if found else self.home() / "opencode.json",
            "Run `opencode mcp auth hermit`.",
            "mcp",
            fixed={"type": "remote"},
            with_key=bearer("{env:HERMIT_KEY}"),
            with_login={"oauth": False},
        )

    def plugin_folder(self) -> Path:
        return self.home() / "plugins"


HOST = OpenCode()
