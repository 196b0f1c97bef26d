"""Pi."""

from collections.abc import Mapping
from typing import ClassVar

from hermit_cli.hosts import Launched
from hermit_cli.session.events import ToolKind


class Pi(Launched):
    name, title = "pi", "Pi"
    tools: ClassVar[Mapping[str, ToolKind]] = {
        "bash": "shell",
        "read": "read",
        "edit": "edit",
        "write": "edit",
    }


HOST = Pi()
