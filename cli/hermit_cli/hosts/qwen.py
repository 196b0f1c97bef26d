"""Qwen Code."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from hermit_cli.hosts._host import Host, Json
from hermit_cli.hosts._set_up import Hooks, Servers, folder_from
from hermit_cli.session.calls import exit_status, output_of, text_in
from hermit_cli.session.events import ToolKind

if TYPE_CHECKING:
    from hermit_cli.history.records import Reading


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

    def transcript_folders(self) -> Iterator[Path]:
        return self.home().glob("projects/*/chats")

    def read(self, record: Json, into: "Reading") -> None:
        at = record.get("timestamp")
        if isinstance(record.get("cwd"), str):
            into.folder(record["cwd"])
        match record:
            case {"type": "user", "message": {"parts": parts}} if (
                record.get("provenance", "real_user") == "real_user"
            ):
                into.turn("user", text_in(record.get("systemPayload"), "displayText") or parts, at)
            case {"type": "assistant", "message": {"parts": list(parts)}}:
                into.turn("assistant", parts, at)
                for part in parts:
                    match part:
                        case {"functionCall": {"id": str(key), "name": str(name), "args": arguments}}:
                            into.call(key, name, arguments)
            case {
                "message": {"parts": [{"functionResponse": {"id": str(key), "response": response}}, *_]},
                "toolCallResult": {"status": status},
            }:
                has_failed = exit_status(None, output := output_of(response))
                into.result(
                    key,
                    "failed" if has_failed else "succeeded" if status == "success" else "stopped",
                    output,
                    at,
                )


HOST = Qwen()
