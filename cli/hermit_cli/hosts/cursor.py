"""Cursor."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import ClassVar

from hermit_cli.hosts._files import existing, text_of
from hermit_cli.hosts._host import Host, Json
from hermit_cli.hosts._set_up import Hooks, Servers, bearer
from hermit_cli.session.calls import text_in
from hermit_cli.session.events import Event, Kind, Said, ToolKind

# Even in a string it takes `//` for a comment, and then drops the whole file.
_SLASHES = r'(?m)^(?:[^"/\n]|"(?:[^"\\\n]|\\.)*")*?"(?:[^"\\\n]|\\.)*?//'


class Cursor(Host):
    name, title = "cursor", "Cursor"
    events: ClassVar[Mapping[str, Kind]] = {
        "sessionStart": "start",
        "subagentStart": "subagent",
        "beforeSubmitPrompt": "prompt",
        "preToolUse": "before",
        "postToolUse": "after",
        "postToolUseFailure": "after",
        "preCompact": "compaction",
    }
    unheard = ("before",)
    tools: ClassVar[Mapping[str, ToolKind]] = {**Host.tools, "Shell": "shell", "Delete": "edit"}
    # It takes no output for invalid JSON, which blocks a call.
    silence: ClassVar[Json | None] = {}

    def answers_for(self, named: Host) -> bool:
        """Claude Code's hooks stand aside where it has Hermit's own, so that nothing is read twice."""
        return named is self or " hook cursor" not in text_of(Path.home() / ".cursor" / "hooks.json")

    def event(self, given: Json) -> Event | None:
        event = super().event(given)
        return (
            event._replace(outcome="stopped")
            if event and given.get("failure_type") == "permission_denied"
            else event
        )

    def conversation(self, given: Json, *, is_subagent: bool) -> str:
        return (
            text_in(given, "subagent_id") if is_subagent else text_in(given, "conversation_id", "session_id")
        )

    def has_forgotten(self, event: Event, notes: Json) -> bool:
        """It does not wait for the start hook, so a prompt may have brought the context already."""
        return event.kind in ("compaction", "subagent")

    def loads(self, event: Event, folders: list[Path], entered: list[Path]) -> Iterator[Path]:
        yield from existing(folders[:1], "AGENTS.md", ".cursorrules")
        rules = (folders[0] / ".cursor" / "rules").rglob("*.mdc")
        yield from (file for file in rules if re.search(r"(?m)^alwaysApply: *true", text_of(file)))

    def answer(self, event: Event, said: Said) -> Json | None:
        if said.hold:
            # Its code reads the first message, and its docs name the second.
            return {"permission": "deny", "user_message": said.hold, "agent_message": said.hold}
        return {"additional_context": said.context} if said.context else None

    def servers(self) -> Servers:
        sign_in = "Sign in to hermit under Cursor Settings → MCP."
        return Servers(self.home() / "mcp.json", sign_in, fixed={}, with_key=bearer("${env:HERMIT_KEY}"))

    def hooks(self) -> Hooks:
        return Hooks(
            self.home() / "hooks.json",
            lambda _, command, seconds: {"command": command, "timeout": seconds},
            version=1,
            escape_slashes=True,
        )

    def troubles(self) -> list[str]:
        is_void = re.search(_SLASHES, text_of(file := self.hooks().file))
        return (
            [rf"Cursor runs no hook while a string in {file} holds //. Write \/\/ there."] if is_void else []
        )


HOST = Cursor()
