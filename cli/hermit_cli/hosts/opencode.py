"""OpenCode."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import ClassVar

from hermit_cli.hosts import Launched
from hermit_cli.hosts._files import existing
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


HOST = OpenCode()
