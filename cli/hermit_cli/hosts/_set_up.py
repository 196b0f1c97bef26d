"""The shapes in which a host's file says where Hermit is set up, and where its own memory is.

They are plain classes because every hook imports this, and a named tuple takes long to define.
"""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

Fields = Mapping[str, Any]

_OVER_HTTP: Fields = {"type": "http"}
_NOTHING: Fields = {}


def grouped(event: str, command: str, timeout: int) -> dict[str, Any]:
    return {"hooks": [{"type": "command", "command": command, "timeout": timeout}]}


def bearer(reference: str) -> dict[str, Any]:
    return {"headers": {"Authorization": f"Bearer {reference}"}}


class Servers:
    """Its MCP servers, and the fields of Hermit's entry.

    `helper_field` takes a command that prints the headers, and `with_login` tells Hermit's plugin to add
    them instead. With neither, the saved login gets in through `hermit mcp`. `lock` is
    the folder that the host makes while it rewrites the file.
    """

    def __init__(
        self,
        file: Path,
        sign_in: str,
        group: str = "mcpServers",
        *,
        url_field: str = "url",
        fixed: Fields = _OVER_HTTP,
        with_key: Fields | None = None,
        helper_field: str = "",
        with_login: Fields = _NOTHING,
        lock: Path | None = None,
    ) -> None:
        self.file, self.sign_in, self.group = file, sign_in, group
        self.url_field, self.fixed = url_field, fixed
        self.with_key = with_key or bearer("${HERMIT_KEY}")
        self.helper_field, self.with_login, self.lock = helper_field, with_login, lock


class Hooks:
    """`entry` is made from the event, the command and its seconds. `powershell` is for Windows."""

    def __init__(
        self,
        file: Path,
        entry: Callable[[str, str, int], dict[str, Any]] = grouped,
        *,
        version: int | None = None,
        powershell: bool = False,
        failure_denies: bool = False,
        escape_slashes: bool = False,
    ) -> None:
        self.file, self.entry, self.version, self.powershell = file, entry, version, powershell
        self.failure_denies, self.escape_slashes = failure_denies, escape_slashes


class OwnMemory:
    """What it has learned of one repository, and its user-wide rules.

    Of the sets of globs in `user_rules`, it reads the first that finds anything in its home. A note folder
    has a file for each note, and an index. A file of `task_groups` holds every repository's notes.
    """

    def __init__(
        self,
        user_rules: Sequence[Sequence[str]],
        note_folders: Sequence[Path] = (),
        local_rules: Sequence[Path] = (),
        task_groups: Sequence[Path] = (),
    ) -> None:
        self.user_rules, self.note_folders = user_rules, note_folders
        self.local_rules, self.task_groups = local_rules, task_groups


def folder_from(variable: str, default: Path) -> Path:
    return Path(os.environ.get(variable) or default).expanduser()


def settings_in(path: Path) -> dict[str, Any]:
    from hermit.errors import InvalidRequest
    from hermit_cli.connecting.json_text import parse

    try:
        settings = parse(path.read_text(encoding="utf-8-sig").strip() or "{}")
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except ValueError as error:
        raise InvalidRequest(f"{path} is not valid JSON: {error}.") from error
    return settings if isinstance(settings, dict) else {}
