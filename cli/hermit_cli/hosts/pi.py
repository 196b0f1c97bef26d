"""Pi."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import ClassVar

from hermit_cli.hosts import Launched
from hermit_cli.hosts._files import existing, text_of
from hermit_cli.hosts._set_up import folder_from
from hermit_cli.session.events import Event, ToolKind


class Pi(Launched):
    name, title = "pi", "Pi"
    tools: ClassVar[Mapping[str, ToolKind]] = {
        "bash": "shell",
        "read": "read",
        "edit": "edit",
        "write": "edit",
    }

    def loads(self, event: Event, folders: list[Path], entered: list[Path]) -> list[Path]:
        return [file for folder in folders for file in existing([folder], "AGENTS.md", "CLAUDE.md")[:1]]

    def home(self) -> Path:
        return folder_from("PI_CODING_AGENT_DIR", super().home() / "agent")

    def plugin_folder(self) -> Path:
        return self.home() / "extensions" / "hermit"

    def troubles(self, *, is_connected: bool) -> list[str]:
        is_twice = is_connected and re.search(r"integrations[/\\]+pi", text_of(self.home() / "settings.json"))
        return ["Pi also loads Hermit from a checkout: `pi remove` that one."] if is_twice else []


HOST = Pi()
