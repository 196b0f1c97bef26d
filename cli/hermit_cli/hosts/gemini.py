"""Gemini CLI."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import ClassVar

from hermit_cli.hosts import Host, Json
from hermit_cli.hosts._files import existing, with_imports
from hermit_cli.session.calls import text_in
from hermit_cli.session.events import Event, Kind, Said, ToolKind

_SUMMARY = b"</state_snapshot>"
_SUBAGENTS = ("invoke_agent", "delegate_to_agent", "codebase_investigator", "generalist", "cli_help")


class Gemini(Host):
    name, title = "gemini", "Gemini CLI"
    events: ClassVar[Mapping[str, Kind]] = {
        "SessionStart": "start",
        "BeforeAgent": "prompt",
        "BeforeTool": "before",
        "AfterTool": "after",
        "PreCompress": "compaction",
        "SessionEnd": "end",
    }
    unheard = ("before",)
    tools: ClassVar[Mapping[str, ToolKind]] = {
        "run_shell_command": "shell",
        **dict.fromkeys(["read_file", "read_many_files"], "read"),
        **dict.fromkeys(["replace", "write_file"], "edit"),
        **dict.fromkeys(_SUBAGENTS, "delegate"),
    }
    subagents_pass_for_parent = True

    def event(self, given: Json) -> Event | None:
        """It drops what it is given after /clear, so that waits for the next prompt."""
        event = super().event(given)
        return event._replace(is_heard=False) if event and event.source == "clear" else event

    def has_forgotten(self, event: Event, notes: Json) -> bool:
        """It announces a compression before every model call, so only its transcript shows a real one."""
        transcript = Path(text_in(event.given, "transcript_path"))
        if not transcript.is_file():
            return event.kind in ("start", "compaction")
        with transcript.open("rb") as file:
            # Read at a start too, so that a resumed session's old summary is not taken for a new one.
            file.seek(notes.get("read", 0))
            was_compressed = any(_SUMMARY in line for line in file)
            notes["read"] = file.tell()
        # A session that it saves does not keep the start's context.
        return was_compressed or event.kind == "start" or event.given.get("trigger") == "manual"

    def loads(self, event: Event, folders: list[Path], entered: list[Path]) -> Iterator[Path]:
        return with_imports(existing(folders, "GEMINI.md"))

    def answer(self, event: Event, said: Said) -> Json | None:
        return {"decision": "deny", "reason": said.hold} if said.hold else super().answer(event, said)


HOST = Gemini()
