"""Settings come from the environment, and the address and key otherwise from `hermit login`."""

import json
import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

DEFAULT_URL = "http://127.0.0.1:4376"
MODES = ("hybrid", "context", "tools")
SETUP_FIELDS: list[dict[str, Any]] = [
    {"key": "url", "env_var": "HERMIT_URL", "description": "Hermit's address (blank: your `hermit login`)"},
    {
        "key": "key",
        "env_var": "HERMIT_KEY",
        "description": "API key (blank: your `hermit login`)",
        "secret": True,
    },
    {
        "key": "project",
        "env_var": "HERMIT_PROJECT",
        "description": "Project (blank: the git remote or folder)",
    },
]

_LOOPBACK = r"(?:localhost|127(?:\.\d+){3}|\[::1\])(?::\d+)?(?:/|$)"
_ADDRESS = re.compile(r"(https?://(?:[\w.-]+|\[[0-9a-f:]+\])(?::\d{1,5})?)((?:/[\w.~-]*)*)", re.ASCII | re.I)


@dataclass(frozen=True)
class Settings:
    url: str = DEFAULT_URL
    key: str = field(default="", repr=False)
    project: str = ""
    mode: str = "hybrid"
    recall_limit: int = 8
    timeout: float = 5
    mirrors: bool = True
    is_start_only: bool = False
    problem: str | None = None
    """Why these settings cannot be used."""

    @property
    def has_tools(self) -> bool:
        return self.mode != "context" and not self.problem

    @property
    def loads_context(self) -> bool:
        return self.mode != "tools"


def read_settings(variable: Callable[[str], str | None]) -> Settings:
    def given(name: str) -> str:
        return (variable(f"HERMIT_{name}") or "").strip()

    def number(name: str, default: int, least: int, most: int) -> int:
        written = given(name) or str(default)
        if not (written.isdecimal() and least <= int(written) <= most):
            raise ValueError(f"HERMIT_{name} must be a whole number from {least} to {most}.")
        return int(written)

    def choice(name: str, *choices: str) -> str:
        if (chosen := given(name).lower() or choices[0]) not in choices:
            raise ValueError(f"HERMIT_{name} must be one of {', '.join(choices)}.")
        return chosen

    url, key = _login(given("URL"), given("KEY"))
    try:
        _check_login(url, key)
        return Settings(
            url,
            key,
            project=given("PROJECT"),
            mode=choice("MODE", *MODES),
            recall_limit=number("RECALL_LIMIT", Settings.recall_limit, 0, 50),
            timeout=number("TIMEOUT", 5, 1, 60),
            mirrors=choice("MIRROR", "on", "off") == "on",
            is_start_only=Path(__file__).with_name("start-only").exists(),
        )
    except ValueError as error:
        return Settings(url, key, problem=str(error))


def _login(url: str, key: str) -> tuple[str, str]:
    """A saved key goes only to the server that it was saved for."""
    saved_url, saved_key = _saved_login()
    url = _origin(url or saved_url or DEFAULT_URL)
    return url, key.removeprefix("Bearer ") or (saved_key if url == saved_url else "")


def _origin(written: str) -> str:
    """Empty if it is no address. People paste the MCP, API or app address as often as the origin."""
    if "://" not in written:
        written = ("http://" if re.match(_LOOPBACK, written) else "https://") + written
    address = _ADDRESS.fullmatch(written)
    return address[1].lower() + re.sub(r"/(mcp|api/v1|app)$", "", address[2].rstrip("/")) if address else ""


def _saved_login() -> tuple[str, str]:
    try:
        folder = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
        saved = json.loads((folder / "hermit" / "login.json").read_text(encoding="utf-8"))
        return str(saved["url"]), str(saved["key"])
    except (OSError, RuntimeError, ValueError, KeyError, TypeError):
        return "", ""


def _check_login(url: str, key: str) -> None:
    if not url:
        raise ValueError(f"HERMIT_URL must be a plain address, such as {DEFAULT_URL}.")
    if not re.fullmatch(r"[!-~]+", key):
        raise ValueError("Hermit needs an API key: set HERMIT_KEY, or run `hermit login`.")
