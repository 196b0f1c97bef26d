"""Pi."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from hermit_cli.hosts._files import existing, text_of
from hermit_cli.hosts._host import Json, Launched
from hermit_cli.hosts._set_up import folder_from, settings_in
from hermit_cli.session.events import Event, ToolKind

if TYPE_CHECKING:
    from hermit_cli.history.records import Reading


class Pi(Launched):
    name, title = "pi", "Pi"
    tools: ClassVar[Mapping[str, ToolKind]] = {
        "bash": "shell",
        "read": "read",
        "edit": "edit",
        "write": "edit",
    }

    def loads(self, event: Event, folders: list[Path], entered: list[Path]) -> list[Path]:
        return [file for folder in folders for file in existing([folder], "AGENTS.md", "CLAUDE.md")[:1]]

    def home(self) -> Path:
        return folder_from("PI_CODING_AGENT_DIR", super().home() / "agent")

    def plugin_folder(self) -> Path:
        return self.home() / "extensions" / "hermit"

    def troubles(self) -> list[str]:
        is_twice = re.search(r"integrations[/\\]+pi", text_of(self.home() / "settings.json"))
        return ["Pi also loads Hermit from a checkout: `pi remove` that one."] if is_twice else []

    def transcript_folders(self) -> list[Path]:
        moved = settings_in(self.home() / "settings.json").get("sessionDir")
        folder = Path(moved).expanduser() if moved and isinstance(moved, str) else self.home() / "sessions"
        return [folder_from("PI_CODING_AGENT_SESSION_DIR", folder)]

    def read(self, record: Json, into: "Reading") -> None:
        at = record.get("timestamp")
        match record:
            case {"type": "session", "cwd": str(folder)}:
                into.folder(folder)
            case {"type": "message", "message": {"role": "user" | "assistant" as role, "content": content}}:
                into.turn(role, content, at)
                for part in content if isinstance(content, list) else ():
                    match part:
                        case {"type": "toolCall", "id": str(key), "name": str(name)}:
                            into.call(key, name, part.get("arguments"))
            case {"message": {"role": "toolResult", "toolCallId": str(key), "content": content} as result}:
                output = "\n".join(into.texts(content))
                # A call that was blocked or aborted is an error too, but has no exit code.
                was_run = "exited with code" in output
                into.result(
                    key,
                    ("failed" if was_run else "stopped") if result.get("isError") else "succeeded",
                    output,
                    at,
                )


HOST = Pi()
