"""Qwen Code."""

from collections.abc import Mapping
from pathlib import Path
from typing import ClassVar

from hermit_cli.hosts import Host, Json
from hermit_cli.hosts._set_up import Hooks, Servers, folder_from
from hermit_cli.session.calls import text_in
from hermit_cli.session.events import ToolKind


class Qwen(Host):
    name, title = "qwen", "Qwen Code"
    unheard = ("before", "subagent")
    tools: ClassVar[Mapping[str, ToolKind]] = {
        "run_shell_command": "shell",
        **dict.fromkeys(["read_file", "read_many_files"], "read"),
        **dict.fromkeys(["edit", "write_file"], "edit"),
    }
    rules_files = ("QWEN.md", "AGENTS.md")

    def prompt(self, given: Json) -> str:
        """The event also follows each tool result, with neither."""
        return text_in(given, "submitted_prompt", "prompt")

    def home(self) -> Path:
        return folder_from("QWEN_HOME", super().home())

    def servers(self) -> Servers:
        sign_in = "Run /mcp in Qwen Code, pick hermit and authenticate."
        return Servers(self.home() / "settings.json", sign_in, url_field="httpUrl", fixed={})

    def hooks(self) -> Hooks:
        return Hooks(self.home() / "settings.json")


HOST = Qwen()
