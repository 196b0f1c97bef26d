"""GitHub Copilot CLI."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import ClassVar

from hermit_cli.hosts import Host, Json
from hermit_cli.hosts._files import existing
from hermit_cli.hosts._set_up import Hooks, Servers, folder_from
from hermit_cli.session.calls import text_in
from hermit_cli.session.events import Event, Said, ToolKind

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


HOST = Copilot()
