"""Hermit's MCP entry and hooks in a host's settings files."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from hermit.settings_folder import settings_folder
from hermit_cli.connecting.command_line import command_line, hermit_words, never_failing
from hermit_cli.connecting.config_file import ConfigFile, Place
from hermit_cli.connecting.record import Record
from hermit_cli.hosts import Host
from hermit_cli.hosts._set_up import Hooks, Servers

_OUR_HOOK = re.compile(r"\bhermit(?:_cli|\.exe)?['\"]? hook\b")
# The hook gives up by itself well before these.
_START_SECONDS, _WORK_SECONDS = 10, 5
# Every field that says where a server is or how to get in. An entry's other fields are the user's.
_CONNECTION_FIELDS = frozenset(
    {"type", "url", "httpUrl", "command", "args", "env", "env_vars", "cwd", "headers", "headersHelper"}
    | {"bearer_token_env_var", "http_headers", "env_http_headers", "http_headers_helper", "environment"}
)


class Entries:
    """The files are read and changed in memory first, so one that is broken leaves the other alone."""

    def __init__(self, host: Host, record: Record) -> None:
        self._host, self._record, self._servers, self._hooks = host, record, host.servers(), host.hooks()
        self._files = {part.file: ConfigFile(part.file) for part in (self._servers, self._hooks) if part}

    def add(self, url: str, auth: str, events: Sequence[str]) -> None:
        """Hermit's hooks for other events are taken out."""
        if servers := self._servers:
            file, place = self._files[servers.file], (servers.group, "hermit")
            before = file.get(place, dict)
            self._record.replaced.setdefault(str(file.path), before)
            ours = _CONNECTION_FIELDS | set(servers.with_login)
            kept = {key: value for key, value in (before or {}).items() if key not in ours}
            if (entry := _server_entry(servers, url, auth) | kept) != before:
                self._note_empty(file, place[:1])
                file.put(place, entry)
        if hooks := self._hooks:
            for event in self._host.events:
                if event in events:
                    self._add_hook(hooks, event)
                else:
                    self._remove_hooks(hooks, event)

    def remove(self) -> None:
        """An entry that `connect` replaced comes back, and one that it never touched stays."""
        if hooks := self._hooks:
            for event in reversed(list(self._host.events)):
                self._remove_hooks(hooks, event)
        if (servers := self._servers) and str(servers.file) in self._record.replaced:
            file, place = self._files[servers.file], (servers.group, "hermit")
            before, now = self._record.replaced.pop(str(file.path)), file.get(place, dict)
            if before is not None and before != now:
                file.put(place, before)
            elif before is None and now is not None:
                file.remove(place)
                self._prune(file, place[:1])

    def save(self) -> list[Path]:
        """The files that changed."""
        kept = self._record.empty
        changed = [path for path, file in self._files.items() if file.save(keep_if_bare=str(path) in kept)]
        for path in changed:
            self._record.remove_folders(path)
        return changed

    def server_address(self) -> str | None:
        servers = self._servers
        entry = (self._files[servers.file].get((servers.group, "hermit"), dict) if servers else None) or {}
        match entry.get("args"):
            case [*_, "mcp", "--url", str(url), "--from", _]:
                return url
        return entry.get("httpUrl") or entry.get("url")

    def hook_commands(self) -> dict[str, str]:
        """Ours, by event."""
        return {
            event: command
            for event in self._host.events
            for entry in (self._listed(self._hooks, event) if self._hooks else ())
            for command in filter(None, map(_our_command, _hooks_in(entry)))
        }

    def _add_hook(self, hooks: Hooks, event: str) -> None:
        command = command_line("hook", self._host.name, powershell=hooks.powershell)
        seconds = _START_SECONDS if self._host.events[event] == "start" else _WORK_SECONDS
        entry = hooks.entry(event, never_failing(command) if hooks.failure_denies else command, seconds)
        if entry in self._listed(hooks, event):
            return
        self._note_empty(file := self._files[hooks.file], ("hooks", event))
        self._remove_hooks(hooks, event)
        if hooks.version and file.get(["version"], int) is None:
            file.put(["version"], hooks.version)
        file.put(
            ["hooks", event, len(self._listed(hooks, event))], entry, escape_slashes=hooks.escape_slashes
        )

    def _remove_hooks(self, hooks: Hooks, event: str) -> None:
        file = self._files[hooks.file]
        places: list[Place] = []
        for index, entry in enumerate(self._listed(hooks, event)):
            listed = _hooks_in(entry)
            ours = [number for number, hook in enumerate(listed) if _our_command(hook)]
            if ours and len(ours) == len(listed):
                places.append([index])
            else:
                places += [[index, "hooks", number] for number in ours]
        for place in reversed(places):
            file.remove(["hooks", event, *place])
        if places:
            self._prune(file, ("hooks", event))
            if file.get((), dict) == {"version": hooks.version} and str(file.path) not in self._record.empty:
                file.remove(["version"])

    def _listed(self, hooks: Hooks, event: str) -> list[Any]:
        return self._files[hooks.file].get(["hooks", event], list) or []

    def _note_empty(self, file: ConfigFile, place: Sequence[str]) -> None:
        self._record.note_folders(file.path)
        if file.was_empty:
            self._record.empty.add(str(file.path))
        for depth in range(1, len(place) + 1):
            if file.get(place[:depth], object) in ({}, []):
                self._record.empty.add(_mark(file, place[:depth]))

    def _prune(self, file: ConfigFile, place: Sequence[str]) -> None:
        """An emptied list goes, and then each of its parents that this leaves empty."""
        while place and file.path.suffix != ".toml" and file.get(place, object) in ({}, []):
            if _mark(file, place) in self._record.empty:
                break
            file.remove(place)
            place = place[:-1]


def _server_entry(servers: Servers, url: str, auth: str) -> dict[str, Any]:
    entry = {**servers.fixed, servers.url_field: f"{url}/mcp"}
    # A host may keep from a command the variable that says where the login is.
    where = ("--from", str(settings_folder()))
    if auth == "login" and servers.helper_field:
        entry[servers.helper_field] = command_line("headers", "--url", url, *where)
    elif auth == "login" and not servers.with_login:
        program, *arguments = *hermit_words(), "mcp", "--url", f"{url}/mcp", *where
        kind = {"type": "stdio"} if "type" in entry else {}
        return {**servers.fixed, **kind, "command": program, "args": arguments}
    return entry | dict({"env": servers.with_key, "login": servers.with_login}.get(auth, {}))


def _mark(file: ConfigFile, place: Sequence[str]) -> str:
    return f"{file.path}: {'.'.join(place)}"


def _hooks_in(entry: object) -> list[Any]:
    group = entry.get("hooks") if isinstance(entry, dict) else None
    return group if isinstance(group, list) else [entry]


def _our_command(hook: object) -> str | None:
    values = hook.values() if isinstance(hook, dict) else ()
    return next((value for value in values if isinstance(value, str) and _OUR_HOOK.search(value)), None)
