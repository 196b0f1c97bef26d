"""GitHub Copilot CLI."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from hermit_cli.hosts._files import existing
from hermit_cli.hosts._host import Host, Json
from hermit_cli.hosts._set_up import Hooks, Servers, folder_from
from hermit_cli.session.calls import exit_status, text_in
from hermit_cli.session.events import Event, Said, ToolKind

if TYPE_CHECKING:
    from hermit_cli.history.records import Reading

# Events in its own spelling name no event. The first of these fields that one has tells which it is.
_TELLING_FIELDS = {
    "agentName": "SubagentStart",
    "toolResult": "PostToolUse",
    "error": "PostToolUseFailure",
    "toolName": "PreToolUse",
    "prompt": "UserPromptSubmit",
    "trigger": "PreCompact",
    "reason": "SessionEnd",
}
_FIELDS = {
    "sessionId": "session_id",
    "toolName": "tool_name",
    "toolArgs": "tool_input",
    "toolResult": "tool_result",
}


class Copilot(Host):
    name, title = "copilot", "GitHub Copilot CLI"
    unheard = ("before",)
    tools: ClassVar[Mapping[str, ToolKind]] = {
        **Host.tools,
        **dict.fromkeys(["bash", "powershell"], "shell"),
        **dict.fromkeys(["edit", "create"], "edit"),
        "view": "read",
    }
    starts_after_compaction = False

    def event(self, given: Json) -> Event | None:
        names = (name for field, name in _TELLING_FIELDS.items() if field in given)
        name = text_in(given, "hook_event_name") or next(names, None)
        return super().event({_FIELDS.get(key, key): given[key] for key in given} | {"hook_event_name": name})

    def conversation(self, given: Json, *, is_subagent: bool) -> str:
        """A subagent's later events have its id as their session's."""
        return text_in(given, "agent_id" if is_subagent else "session_id")

    def loads(self, event: Event, folders: list[Path], entered: list[Path]) -> Iterable[Path]:
        if event.is_subagent:
            return []
        at_the_top = existing(folders[:1], "CLAUDE.md", "GEMINI.md", ".github/copilot-instructions.md")
        return at_the_top + existing(folders + entered, "AGENTS.md")

    def answer(self, event: Event, said: Said) -> Json | None:
        if said.hold:
            return {"permissionDecision": "deny", "permissionDecisionReason": said.hold}
        return {"additionalContext": said.context} if said.context else None

    def home(self) -> Path:
        return folder_from("COPILOT_HOME", super().home())

    def servers(self) -> Servers:
        sign_in = "Run /mcp in GitHub Copilot CLI, pick hermit and sign in."
        return Servers(self.home() / "mcp-config.json", sign_in, fixed={"type": "http", "tools": ["*"]})

    def hooks(self) -> Hooks:
        return Hooks(
            self.home() / "hooks" / "hermit.json",
            lambda _, line, seconds: {
                "type": "command",
                "bash": line,
                "powershell": line,
                "timeoutSec": seconds,
            },
            version=1,
            powershell=True,
            failure_denies=True,
        )

    def transcript_folders(self) -> list[Path]:
        return [self.home() / "session-state"]

    def read(self, record: Json, into: "Reading") -> None:
        at = record.get("timestamp")
        data: Json = record.get("data", {})
        match record.get("type"), data:
            case "session.start", {"context": {"cwd": str(folder)}}:
                into.folder(folder)
            case "user.message" | "assistant.message" as kind, {"content": content}:
                into.turn(
                    "user" if kind == "user.message" and "agentId" not in record else "assistant", content, at
                )
            case "tool.execution_start", {
                "toolCallId": str(key),
                "toolName": str(name),
                "arguments": arguments,
            }:
                into.call(key, name, arguments)
            case "tool.execution_complete", {"toolCallId": str(key), "success": True}:
                has_failed = exit_status(data.get("shellExecution"), "")
                into.result(key, "failed" if has_failed else "succeeded", data.get("result"), at)
            case "tool.execution_complete", {"toolCallId": str(key)}:
                into.result(key, "stopped", "", at)


HOST = Copilot()
