"""Hermes Agent."""

from collections.abc import Mapping
from typing import ClassVar

from hermit_cli.hosts import Launched
from hermit_cli.session.events import ToolKind


class Hermes(Launched):
    name, title = "hermes", "Hermes Agent"
    tools: ClassVar[Mapping[str, ToolKind]] = {
        "terminal": "shell",
        "read_file": "read",
        **dict.fromkeys(["patch", "write_file"], "edit"),
    }


HOST = Hermes()
