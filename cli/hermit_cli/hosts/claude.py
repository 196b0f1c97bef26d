"""Claude Code."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from hermit_cli.hosts import Host, Json, host_named
from hermit_cli.hosts._files import existing, text_of, with_imports
from hermit_cli.hosts._set_up import Hooks, OwnMemory, Servers, folder_from, settings_in
from hermit_cli.session.events import Event

_READS_AGENTS_MD = (2, 1, 358)
_AGENTS_WITHOUT_RULES = ("Explore", "Plan")
_NOT_TYPED = ("system", "loop_wakeup", "schedule_wakeup", "poll_event")
_SCOPED = r"\A---\s*\n(?:(?!---).*\n)*?paths:"
_LONGEST_FOLDER_NAME = 200


class Claude(Host):
    name, title = "claude", "Claude Code"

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
