"""Claude Code."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hermit_cli.hosts import host_named
from hermit_cli.hosts._files import existing, text_of, with_imports
from hermit_cli.hosts._host import Host, Json, was_not_run
from hermit_cli.hosts._set_up import Hooks, OwnMemory, Servers, folder_from, settings_in
from hermit_cli.session.events import Event

if TYPE_CHECKING:
    from hermit_cli.history.records import Reading

_READS_AGENTS_MD = (2, 1, 358)
_AGENTS_WITHOUT_RULES = ("Explore", "Plan")
_NOT_TYPED = ("system", "loop_wakeup", "schedule_wakeup", "poll_event")
_REASON_FOR_REFUSING = "the user said:\n"
_SCOPED = r"\A---\s*\n(?:(?!---).*\n)*?paths:"
_LONGEST_FOLDER_NAME = 200


class Claude(Host):
    name, title = "claude", "Claude Code"
    clears_transcripts_after = 30

    def running(self, given: Json) -> Host:
        return host_named("cursor") if "cursor_version" in given else self

    def prompt(self, given: Json) -> str:
        return "" if given.get("source") in _NOT_TYPED else super().prompt(given)

    def has_failed(self, event: Event, response: object) -> bool:
        """It has an event for failures, so a line such as `Exit code 1` is the command's own."""
        return False

    def loads(self, event: Event, folders: list[Path], entered: list[Path]) -> Iterator[Path]:
        if event.given.get("agent_type") in _AGENTS_WITHOUT_RULES:
            return
        root, folders = folders[0], folders + entered
        files = existing(folders, "CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
        yield from with_imports(files or (existing(folders, "AGENTS.md") if _reads_agents_md(root) else []))
        # A rule with `paths` is loaded when a file is read, but not when one is written or run.
        rules = (root / ".claude" / "rules").rglob("*.md")
        yield from (file for file in rules if entered or not re.match(_SCOPED, text_of(file)))

    def home(self) -> Path:
        return folder_from("CLAUDE_CONFIG_DIR", super().home())

    def servers(self) -> Servers:
        file = folder_from("CLAUDE_CONFIG_DIR", Path.home()) / ".claude.json"
        sign_in = "Run /mcp in Claude Code, pick hermit and choose Authenticate."
        return Servers(file, sign_in, helper_field="headersHelper", lock=Path(f"{file}.lock"))

    def hooks(self) -> Hooks:
        return Hooks(self.home() / "settings.json")

    def own_memory(self, checkouts: list[Path]) -> OwnMemory:
        local = existing(checkouts, "CLAUDE.local.md")[:1]
        return OwnMemory([["CLAUDE.md", "rules/**/*.md"]], _note_folders(self.home(), checkouts), local)

    def transcript_folders(self) -> list[Path]:
        return [self.home() / "projects"]

    def read(self, record: Json, into: "Reading") -> None:
        at = record.get("timestamp")
        if isinstance(record.get("cwd"), str):
            into.folder(record["cwd"])
        user = "assistant" if record.get("isSidechain") else "user"
        match record:
            case {"isMeta": True} | {"isCompactSummary": True} | {"isApiErrorMessage": True}:
                pass
            case {"attachment": {"type": "queued_command", "commandMode": "prompt", "prompt": content}}:
                into.turn(user, content, at)
            case {"type": "user" | "assistant" as role, "message": {"content": content}}:
                into.turn(user if role == "user" else role, content, at)
                for block in content if isinstance(content, list) else ():
                    _read_block(block, at, into)
        match record.get("toolUseResult"):
            case {"answers": dict(answers)}:
                into.turn(user, [f"{question} {answer}" for question, answer in answers.items()], at)


def _read_block(block: Any, at: object, into: "Reading") -> None:
    match block:
        case {"type": "tool_use", "id": str(key), "name": str(name), "input": arguments}:
            into.call(key, name, arguments)
        case {"type": "tool_result", "tool_use_id": str(key), "is_error": True, "content": content}:
            output = "\n".join(into.texts(content))
            was_run = not was_not_run(output)
            into.result(key, "failed" if was_run else "stopped", output, at)
            if output.startswith("The user"):
                into.turn("user", output.partition(_REASON_FOR_REFUSING)[2], at)
        case {"type": "tool_result", "tool_use_id": str(key)}:
            into.result(key, "succeeded", block.get("content"), at)


def _reads_agents_md(root: Path) -> bool:
    """A recent one does, unless there is a CLAUDE.md further up or a setting says otherwise."""
    version = re.match(r"claude-code_(\d+)-(\d+)-(\d+)", os.environ.get("AI_AGENT", ""))
    if not version or tuple(map(int, version.groups())) < _READS_AGENTS_MD:
        return False
    settings = [*HOST.home().glob("settings*.json"), *root.glob(".claude/settings*.json")]
    is_overruled = any("instructionFiles" in text_of(file) for file in settings)
    return not (is_overruled or existing(root.parents, "CLAUDE.md"))


def _note_folders(home: Path, checkouts: list[Path]) -> list[Path]:
    import unicodedata

    from hermit_cli.machine.repository import git

    # Not a repository's shared settings, by which a clone could have any folder uploaded.
    local = ".claude/settings.local.json"
    private = [checkout / local for checkout in checkouts if not git(checkout, "ls-files", local)]
    for settings in (*private, home / "settings.json"):
        if isinstance(moved := settings_in(settings).get("autoMemoryDirectory"), str) and moved:
            return [Path(moved).expanduser()]
    if os.environ.get("CLAUDE_CONFIG_DIR") and (fixed := os.environ.get("CLAUDE_CODE_PROJECT_DIR_NAME")):
        return [home / "projects" / fixed / "memory"]
    folders = []
    for checkout in checkouts:
        # Claude Code counts as JavaScript does, where an emoji is two characters.
        name = re.sub(
            r"[^a-zA-Z0-9]",
            lambda other: "-" * (len(other[0].encode("utf-16-le", "surrogatepass")) // 2),
            unicodedata.normalize("NFC", str(checkout)),
        )
        is_cut = len(name) > _LONGEST_FOLDER_NAME
        folders += sorted(home.glob(f"projects/{name[:_LONGEST_FOLDER_NAME]}{'-*' * is_cut}/memory"))
    return folders


HOST = Claude()
