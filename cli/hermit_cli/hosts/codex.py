"""Codex."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from hermit_cli.hosts._files import existing
from hermit_cli.hosts._host import Host, Json
from hermit_cli.hosts._set_up import Hooks, OwnMemory, Servers, folder_from
from hermit_cli.session.calls import exit_status, output_of, text_in, unpacked
from hermit_cli.session.events import Event

if TYPE_CHECKING:
    from hermit_cli.history.records import Reading

_RULES_BYTES = 32 * 1024
_TRANSCRIPT_BYTES = 500_000
_LIKE_A_FAILURE = (
    r"(?m)^(?:[\w.]*(?:Error|Exception)\b.*:|(?i:error|fatal|panic)(?:\[\w+\])?:|FAIL|npm (?:ERR!|error)"
    r"|make(?:\[\d+\])?: \*\*\*|ERROR\b| ?ERR_|BUILD FAIL|\S+[\d)]:? (?:- )?(?:fatal )?error\b)"
    r"|: (?:command )?not found$|: (?:No such file or directory|Permission denied)$|(?i:connection refused)"
)
_ONLY_READS = r"\s*(?:cat|sed|head|tail|nl|less|rg|grep|git (?:diff|show|log|grep))\b[^;&]*$"


class Codex(Host):
    name, title = "codex", "Codex"
    tools: ClassVar = {**Host.tools, **dict.fromkeys(["shell", "shell_command", "exec_command"], "shell")}
    moves_transcripts = True
    reminder = "Codex runs a new hook only after you trust it: open /hooks there."
    events: ClassVar = {name: kind for name, kind in Host.events.items() if name != "PostToolUseFailure"}

    def has_failed(self, event: Event, response: object) -> bool:
        """It tells a hook only the output. Its transcript has the status, unless it keeps none."""
        status = exit_status(response, event.output)
        status = _recorded_status(event.given) if status is None else status
        if status is None and not re.match(_ONLY_READS, event.call.command[:2000]):
            return re.search(_LIKE_A_FAILURE, event.output[-2000:]) is not None
        return bool(status)

    def loads(self, event: Event, folders: list[Path], entered: list[Path]) -> Iterator[Path]:
        """It reads one file a folder, from the top down, and cuts off what is past its limit."""
        room = _RULES_BYTES
        for folder in folders:
            for file in existing([folder], "AGENTS.override.md", "AGENTS.md")[:1]:
                if (room := room - file.stat().st_size) >= 0:
                    yield file

    def home(self) -> Path:
        return folder_from("CODEX_HOME", super().home())

    def servers(self) -> Servers:
        return Servers(
            self.home() / "config.toml",
            "Run `codex mcp login hermit`.",
            "mcp_servers",
            fixed={},
            with_key={"bearer_token_env_var": "HERMIT_KEY"},
            helper_field="http_headers_helper",
        )

    def hooks(self) -> Hooks:
        return Hooks(self.home() / "hooks.json", powershell=True)

    def own_memory(self, checkouts: list[Path]) -> OwnMemory:
        groups = sorted(self.home().glob("memories*/MEMORY.md"))
        return OwnMemory([["AGENTS.override.md"], ["AGENTS.md"]], task_groups=groups)

    def transcript_folders(self) -> list[Path]:
        return [self.home() / "sessions", self.home() / "archived_sessions"]

    def read(self, record: Json, into: "Reading") -> None:
        """`response_item` repeats every message among injected ones, so only its tool calls are read."""
        at = record.get("timestamp")
        payload: Json = record.get("payload", {})
        match payload:
            case {"cwd": str(folder)} if record.get("type") == "session_meta":
                into.folder(folder)
                if isinstance(source := payload.get("source"), dict) and "subagent" in source:
                    into.delegated()
            case {"type": "user_message" | "agent_message" as kind, "message": content} | {
                "type": "item_completed",
                "item": {"type": "UserMessage" | "AgentMessage" as kind, "content": content},
            }:
                into.turn("user" if kind.lower().startswith("user") else "assistant", content, at)
            case {
                "type": "function_call" | "custom_tool_call",
                "call_id": str(key),
                "name": str(name),
            }:
                into.call(key, name, payload.get("arguments") or payload.get("input"))
            case {
                "type": "function_call_output" | "custom_tool_call_output",
                "call_id": str(key),
                "output": output,
            }:
                text = output_of(response := unpacked(output))
                if (status := exit_status(response, text)) is not None:
                    into.result(key, "failed" if status else "succeeded", text, at)
                # A command that is still running ends in an item of its own.
                elif "running with session" not in text[:300]:
                    into.result(key, "succeeded" if text.startswith("Success") else "stopped", text, at)
            case {"type": "item_completed", "item": {"type": "CommandExecution", "id": str(key)} as item}:
                into.call(key, "shell", item)
                was_run = (
                    isinstance(status := item.get("exit_code"), int) and item.get("status") != "declined"
                )
                into.result(key, ("failed" if status else "succeeded") if was_run else "stopped", item, at)


def _recorded_status(given: Json) -> int | None:
    call = f'"CommandExecution","id":"{text_in(given, "tool_use_id")}"'.encode()
    with suppress(OSError), Path(text_in(given, "transcript_path")).open("rb") as file:
        file.seek(max(file.seek(0, 2) - _TRANSCRIPT_BYTES, 0))
        record = file.read().partition(call)[2].partition(b"\n")[0]
        if found := re.search(rb'"exit_code":(-?\d+)', record):
            return int(found[1])
    return None


HOST = Codex()
