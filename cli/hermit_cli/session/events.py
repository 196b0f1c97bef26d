"""The four hosts' events in one vocabulary, and an answer in each host's own."""

import json
import re
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

# In lower case, as Cursor spells Claude Code's names its own way.
_KINDS = {
    "sessionstart": "start",
    "subagentstart": "subagent",
    "userpromptsubmit": "prompt",
    "beforeagent": "prompt",
    "pretooluse": "tool",
    "posttooluse": "tool",
    "posttoolusefailure": "tool",
    "aftertool": "tool",
    "precompact": "compaction",
    "precompress": "compaction",
}
# Cursor takes context from these alone, and what it would drop must not count as given.
_HEARD_BY_CURSOR = ("sessionstart", "posttooluse", "precompact")
_OUTPUT_FIELDS = ("stdout", "output", "aggregated_output", "llmContent", "text", "stderr", "error", "message")


class Said(NamedTuple):
    context: str = ""
    """For the model."""
    notice: str = ""
    """For the user."""


class Event:
    def __init__(self, client: str, given: dict[str, Any]) -> None:
        self._given = given
        self.is_borrowed = client != "cursor" and "cursor_version" in given
        """Whether Cursor is running a hook that was set up for Claude Code."""
        self.client = "cursor" if self.is_borrowed else client.partition("-")[0]
        self.name = self.text("hook_event_name") or "SessionStart"
        is_heard = self.client != "cursor" or self.name.lower() in _HEARD_BY_CURSOR
        self.kind = _KINDS.get(self.name.lower()) if is_heard else None
        self.tool = self.text("tool_name")
        self.is_before_tool = self.name.lower() == "pretooluse"
        self.is_interrupted = bool(given.get("is_interrupt"))

    def text(self, field: str) -> str:
        return value if isinstance(value := self._given.get(field), str) else ""

    @property
    def conversation_id(self) -> str:
        """A subagent has a conversation of its own. Empty if the host names none."""
        session = self.text("conversation_id") or self.text("session_id")
        return session and f"{self.client} {session} {self.text('agent_id')}"

    @property
    def prompt(self) -> str:
        """Gemini CLI puts the start hook's context ahead of the first one."""
        return self.text("prompt").rpartition("</hook_context>")[2] if self.kind == "prompt" else ""

    @cached_property
    def folder(self) -> Path:
        roots = self._given.get("workspace_roots")
        named = [self.text("cwd"), *(roots if isinstance(roots, list) else [])]
        # Cursor on Windows writes /c:/work.
        folders = (Path(re.sub(r"^/(?=[A-Za-z]:)", "", str(folder))) for folder in named if folder)
        return next(filter(Path.is_dir, folders), Path()).resolve()

    @cached_property
    def root(self) -> Path:
        """The top of the checkout, found without the cost of starting git."""
        above = (self.folder, *self.folder.parents)
        return next((folder for folder in above if (folder / ".git").exists()), self.folder)

    @cached_property
    def tool_input(self) -> dict[str, Any]:
        given = _unpacked(self._given.get("tool_input"))
        return given if isinstance(given, dict) else {"input": given}

    @cached_property
    def command(self) -> str:
        """What a shell tool ran, or the patch that was applied."""
        match self.tool_input:
            case {"command": [_, "-c" | "-lc", str(command)]}:
                return command
            case {"command": list(words)}:
                return " ".join(map(str, words))
        values = (self.tool_input.get(field) for field in ("command", "cmd", "patch", "input"))
        return next((value for value in values if isinstance(value, str)), "")

    @cached_property
    def output(self) -> str:
        return _text_of(self.response) or self.text("error")

    def answer(self, said: Said) -> dict[str, Any] | None:
        """Context and nothing else: any other field could grant a permission or force a turn."""
        if self.client == "cursor":
            # Cursor takes silence for invalid JSON, which blocks some actions.
            return {"additional_context": said.context} if said.context else {}
        if not said.context:
            return None
        output = {"hookEventName": self.name, "additionalContext": said.context}
        return {"hookSpecificOutput": output, **({"systemMessage": said.notice} if said.notice else {})}

    @cached_property
    def response(self) -> object:
        return _unpacked(self._given.get("tool_response") or self._given.get("tool_output"))


def _unpacked(value: object) -> object:
    """Cursor sends some objects as JSON within a string."""
    if isinstance(value, str) and value.startswith("{"):
        with suppress(ValueError):
            if isinstance(unpacked := json.loads(value), dict) and unpacked:
                return unpacked
    return value


def _text_of(response: object) -> str:
    if isinstance(response, dict):
        response = [response.get(field) for field in ("content", *_OUTPUT_FIELDS)]
    if isinstance(response, list):
        return "\n".join(dict.fromkeys(filter(None, map(_text_of, response))))
    return response if isinstance(response, str) else ""
