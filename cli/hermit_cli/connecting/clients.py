"""Where each client keeps its MCP servers and hooks, and what Hermit's look like there."""

import os
import re
import shlex
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

NAMES = ("claude", "codex", "gemini", "cursor")
OUR_HOOK = re.compile(r"\bhermit(?:_cli|\.exe)?['\"]? hook\b")
_START_WAIT_SECONDS = 8
# Every field that says where a server is or how to get in. An entry's other fields are the user's.
CONNECTION_FIELDS = frozenset(
    {"type", "url", "httpUrl", "command", "args", "env", "env_vars", "cwd", "headers", "headersHelper"}
    | {"bearer_token_env_var", "http_headers", "env_http_headers", "http_headers_helper"}
)


@dataclass(frozen=True)
class Client:
    title: str
    servers_file: Path
    hooks_file: Path
    key_from_environment: Mapping[str, Any]
    sign_in: str
    helper_field: str | None = None
    """Where it takes a command that prints the headers, if it does."""
    servers: str = "mcpServers"
    url_field: str = "url"
    entry: Mapping[str, Any] = field(default_factory=dict)
    event: str = "SessionStart"
    hook_timeout: int = 5
    """For the hooks during the work, which give up by themselves well before it."""
    groups_hooks: bool = True
    reminder: str | None = None
    work_events: Mapping[str, str | None] = field(default_factory=dict)
    """The events during the work, each with the matcher that narrows it, if any."""

    def server_entry(self, url: str, auth: str) -> dict[str, Any]:
        entry = {**self.entry, self.url_field: f"{url}/mcp"}
        if auth == "login" and self.helper_field:
            return entry | {self.helper_field: _command("headers", "--url", url)}
        return entry | dict(self.key_from_environment) if auth == "env" else entry

    def hook_entry(self, name: str, url: str, event: str | None = None) -> dict[str, Any]:
        """For the start, unless `event` is one of `work_events`."""
        is_start = event not in self.work_events
        waiting = ["--wait", str(_START_WAIT_SECONDS)] if is_start else []
        command = _command("hook", name, "--url", url, *waiting)
        if name == "gemini" and command.startswith('"'):
            command = f"& {command}"  # PowerShell, its shell on Windows, would take the path for a string.
        hook = {"command": command, "timeout": self.hook_timeout * (2 if is_start else 1)}
        if not self.groups_hooks:
            return hook
        matcher = self.work_events.get(event or "")
        return {**({"matcher": matcher} if matcher else {}), "hooks": [{"type": "command", **hook}]}


def client_named(name: str) -> Client:
    home = Path.home()
    codex, gemini = (
        folder_from("CODEX_HOME", home / ".codex"),
        folder_from("GEMINI_CLI_HOME", home) / ".gemini",
    )
    return {
        "claude": Client(
            "Claude Code",
            folder_from("CLAUDE_CONFIG_DIR", home) / ".claude.json",
            folder_from("CLAUDE_CONFIG_DIR", home / ".claude") / "settings.json",
            _bearer("${HERMIT_KEY}"),
            "Run /mcp in Claude Code, pick hermit and choose Authenticate.",
            helper_field="headersHelper",
            entry={"type": "http"},
            work_events={
                "UserPromptSubmit": None,
                "PostToolUse": "Read|Edit|MultiEdit|Write|NotebookEdit|Bash|PowerShell|mcp__hermit__.*",
                "PostToolUseFailure": "Bash|PowerShell",
                "SubagentStart": None,
            },
        ),
        "codex": Client(
            "Codex",
            codex / "config.toml",
            codex / "hooks.json",
            {"bearer_token_env_var": "HERMIT_KEY"},
            "Run `codex mcp login hermit`.",
            helper_field="http_headers_helper",
            servers="mcp_servers",
            reminder="Codex runs a new hook only after you trust it: open /hooks there.",
            work_events=dict.fromkeys(["UserPromptSubmit", "PostToolUse", "SubagentStart"]),
        ),
        "gemini": Client(
            "Gemini CLI",
            gemini / "settings.json",
            gemini / "settings.json",
            _bearer("${HERMIT_KEY}"),
            "Run /mcp auth hermit in Gemini CLI.",
            url_field="httpUrl",
            hook_timeout=5000,  # It counts in milliseconds.
            work_events={"BeforeAgent": None, "AfterTool": None, "PreCompress": "manual"},
        ),
        "cursor": Client(
            "Cursor",
            home / ".cursor" / "mcp.json",
            home / ".cursor" / "hooks.json",
            _bearer("${env:HERMIT_KEY}"),
            "Sign in to hermit under Cursor Settings → MCP.",
            event="sessionStart",
            groups_hooks=False,
            work_events=dict.fromkeys(["postToolUse", "preCompact"]),
        ),
    }[name]


def _command(*arguments: str) -> str:
    """By its full path, as an editor's PATH is not the shell's. -P keeps the repository's modules out."""
    words = [sys.executable, "-P", "-m", "hermit_cli", *arguments]
    if sys.platform != "win32":
        return shlex.join(words)
    # Git Bash drops backslashes, and cmd knows no single quotes. This spelling suits both.
    words = [word.replace("\\", "/") for word in words]
    return " ".join(word if re.fullmatch(r"[\w./:~-]+", word) else f'"{word}"' for word in words)


def folder_from(variable: str, default: Path) -> Path:
    return Path(os.environ.get(variable) or default)


def _bearer(reference: str) -> dict[str, Any]:
    return {"headers": {"Authorization": f"Bearer {reference}"}}
