"""Gemini CLI."""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from hermit_cli.hosts._files import existing, with_imports
from hermit_cli.hosts._host import Host, Json
from hermit_cli.hosts._set_up import Hooks, OwnMemory, Servers, folder_from, grouped, settings_in
from hermit_cli.session.calls import exit_status, output_of, text_in
from hermit_cli.session.events import Event, Kind, Said, ToolKind

if TYPE_CHECKING:
    from hermit_cli.history.records import Reading

_SUMMARY = b"</state_snapshot>"
_THANKS_FOR_SUMMARY = "Got it. Thanks for the additional context!"
_SUBAGENTS = ("invoke_agent", "delegate_to_agent", "codebase_investigator", "generalist", "cli_help")


class Gemini(Host):
    name, title = "gemini", "Gemini CLI"
    transcript_endings = (*Host.transcript_endings, ".json")
    clears_transcripts_after = 30
    reminder = (
        "Gemini CLI loads hooks and MCP servers only in a folder that you trust: see /permissions there."
    )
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

    def home(self) -> Path:
        return folder_from("GEMINI_CLI_HOME", Path.home()) / ".gemini"

    def servers(self) -> Servers:
        return Servers(self.home() / "settings.json", "Run /mcp auth hermit in Gemini CLI.")

    def hooks(self) -> Hooks:
        return Hooks(self.home() / "settings.json", _entry, powershell=True, failure_denies=True)

    def caveats(self) -> list[str]:
        """The longest rule that covers the folder decides."""
        level = ""
        rules = settings_in(
            folder_from("GEMINI_CLI_TRUSTED_FOLDERS_PATH", self.home() / "trustedFolders.json")
        )
        for path in sorted(rules, key=len):
            covered = Path(path).parent if rules[path] == "TRUST_PARENT" else Path(path)
            level = str(rules[path]) if Path.cwd().is_relative_to(covered.resolve()) else level
        return [] if level.startswith("TRUST") else [self.reminder]

    def own_memory(self, checkouts: list[Path]) -> OwnMemory:
        from hashlib import sha256

        hashed = {sha256(os.fsencode(checkout)).hexdigest(): checkout for checkout in checkouts}
        folders = []
        for folder in sorted(self.home().glob("tmp/*/memory")):
            root = self._root_of(folder.parent)
            if root in hashed or (Path(root).is_absolute() and Path(os.path.realpath(root)) in checkouts):
                folders.append(folder)
        return OwnMemory([["GEMINI.md"]], folders)

    def transcript_folders(self) -> Iterator[Path]:
        return self.home().glob("tmp/*/chats")

    def transcript_folder(self, transcript: Path) -> str:
        return self._root_of(next(folder.parent for folder in transcript.parents if folder.name == "chats"))

    def read(self, record: Json, into: "Reading") -> None:
        if record.get("kind") == "subagent":
            into.delegated()
        match record:
            case {"messages": list(messages)} | {"$set": {"messages": list(messages)}}:
                for message in messages:
                    self.read(message if isinstance(message, dict) else {}, into)
            case {"$rewindTo": str(key)}:
                into.rewind(key)
            case {"$patch": _}:
                into.replay(is_on=False)
            case {"id": str(key), "type": kind}:
                # Every message is a turn, if only an empty one, as a rewind may name any.
                texts = into.texts(record.get("content")) if kind in ("user", "gemini") else []
                if is_summary := kind == "user" and _SUMMARY.decode() in "".join(texts):
                    into.replay(is_on=True)
                texts = [] if is_summary or texts == [_THANKS_FOR_SUMMARY] else texts
                into.turn("user" if kind == "user" else "assistant", texts, record.get("timestamp"), key)
                for call in calls if isinstance(calls := record.get("toolCalls"), list) else ():
                    _read_call(call, record.get("timestamp"), into)

    def _root_of(self, project: Path) -> str:
        """The checkout that one of its folders is for. Early versions kept only a hash of the path."""
        with suppress(FileNotFoundError):
            return os.fsdecode((project / ".project_root").read_bytes()).strip()
        listed = settings_in(self.home() / "projects.json").get("projects")
        roots = {str(name): str(path) for path, name in listed.items()} if isinstance(listed, dict) else {}
        return roots.get(project.name, project.name)


def _read_call(call: Any, at: object, into: "Reading") -> None:
    match call:
        case {"id": str(key), "name": str(name), "status": "cancelled"}:
            into.call(key, name, call.get("args"))
            into.result(key, "stopped", "", at)
        case {
            "id": str(key),
            "name": str(name),
            "result": [{"functionResponse": {"response": response}}, *_],
        }:
            into.call(key, name, call.get("args"))
            output = output_of(response)
            # A tool that is in error was refused or misused. A command that ran reports its exit code.
            if exit_status(None, output):
                into.result(key, "failed", output, at)
            else:
                into.result(key, "stopped" if call.get("status") == "error" else "succeeded", output, at)


def _entry(event: str, command: str, seconds: int) -> Json:
    return ({"matcher": "manual"} if event == "PreCompress" else {}) | grouped(event, command, seconds * 1000)


HOST = Gemini()
