"""Adding Hermit's entry and hooks to a client's files, and taking them out again."""

import json
from pathlib import Path
from typing import Any

from hermit.login import settings_folder
from hermit_cli.connecting.clients import CONNECTION_FIELDS, OUR_HOOK, client_named
from hermit_cli.connecting.config_file import ConfigFile, Place
from hermit_cli.machine.files import write_whole


class Setup:
    """Both files are read and changed in memory first, so one that is broken leaves the other alone."""

    def __init__(self, name: str) -> None:
        self.client = client = client_named(name)
        self._name = name
        self._files = {path: ConfigFile(path) for path in (client.servers_file, client.hooks_file)}
        self._servers, self._hooks = self._files[client.servers_file], self._files[client.hooks_file]
        self._entry, self._events = (client.servers, "hermit"), [client.event, *client.work_events]

    def connect(self, url: str, auth: str, *, with_hook: bool, start_only: bool = False) -> list[Path]:
        """The files that changed."""
        before = self._servers.get(self._entry, dict)
        kept = {key: value for key, value in (before or {}).items() if key not in CONNECTION_FIELDS}
        if (entry := self.client.server_entry(url, auth) | kept) != before:
            self._servers.put(self._entry, entry)
        for event in self._events:
            if with_hook and (event == self.client.event or not start_only):
                self._add_hook(event, self.client.hook_entry(self._name, url, event))
            else:
                self._remove_hooks(event)
        if str(self.client.servers_file) not in (replaced := _replaced_entries()):
            _record(replaced | {str(self.client.servers_file): before})
        return self._save()

    def undo(self) -> list[Path]:
        """An entry that `connect` replaced comes back, and one that it never touched stays."""
        replaced = _replaced_entries()
        was_connected = str(self.client.servers_file) in replaced
        before, now = replaced.pop(str(self.client.servers_file), None), self._servers.get(self._entry, dict)
        if before is not None and before != now:
            self._servers.put(self._entry, before)
        elif was_connected and before is None and now is not None:
            self._servers.remove(self._entry)
            self._servers.remove_if_empty(self._entry[:1])
        for event in reversed(self._events):
            self._remove_hooks(event)
        changed = self._save()
        if was_connected:
            _record(replaced)
        return changed

    def server_address(self) -> str | None:
        return (self._servers.get(self._entry, dict) or {}).get(self.client.url_field)

    def hook_commands(self) -> dict[str, str]:
        """Ours, by event."""
        return {
            event: str(hook["command"])
            for event in self._events
            for entry in self._listed_hooks(event)
            for hook in filter(_is_ours, _hooks_in(entry))
        }

    def _add_hook(self, event: str, entry: dict[str, Any]) -> None:
        if entry in self._listed_hooks(event):
            return
        self._remove_hooks(event)
        if not self.client.groups_hooks and self._hooks.get(["version"], int) is None:
            self._hooks.put(["version"], 1)
        self._hooks.put(["hooks", event, len(self._listed_hooks(event))], entry)

    def _remove_hooks(self, event: str) -> None:
        places: list[Place] = []
        for index, entry in enumerate(self._listed_hooks(event)):
            hooks = _hooks_in(entry)
            ours = [number for number, hook in enumerate(hooks) if _is_ours(hook)]
            if ours and len(ours) == len(hooks):
                places.append([index])
            else:
                places += [[index, "hooks", number] for number in ours]
        for place in reversed(places):
            self._hooks.remove(["hooks", event, *place])
        if places:
            self._hooks.remove_if_empty(["hooks", event])

    def _listed_hooks(self, event: str) -> list[Any]:
        return self._hooks.get(["hooks", event], list) or []

    def _save(self) -> list[Path]:
        return [path for path, file in self._files.items() if file.save()]


def _hooks_in(entry: object) -> list[Any]:
    group = entry.get("hooks") if isinstance(entry, dict) else None
    return group if isinstance(group, list) else [entry]


def _is_ours(hook: object) -> bool:
    return isinstance(hook, dict) and OUR_HOOK.search(str(hook.get("command"))) is not None


def _replaced_entries() -> dict[str, Any]:
    """For each connected file, the `hermit` entry that it had before, or None."""
    try:
        return dict(json.loads(_record_file().read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return {}


def _record(replaced: dict[str, Any]) -> None:
    # Private, as a hand-written entry may hold a key.
    write_whole(_record_file(), json.dumps(replaced, indent=2, default=str) + "\n", private=True)


def _record_file() -> Path:
    return settings_folder() / "connected.json"
