"""Which hosts are on this machine, connecting one, and undoing that. Nothing here prints or sends."""

import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from hermit.errors import Conflict, InvalidRequest
from hermit.login import environment_key, saved_login
from hermit_cli.connecting.config_file import holding
from hermit_cli.connecting.entries import Entries
from hermit_cli.connecting.plugins import Plugin
from hermit_cli.connecting.record import Record
from hermit_cli.hosts import Host, host_named, host_names
from hermit_cli.machine.choices import Choices, choices_file, choices_for, save_choices

_ATTEMPTS = 50


class Outcome(NamedTuple):
    changed: list[Path]
    steps: list[str]
    """What is left for the user to do."""
    choices: Choices | None = None
    """What now holds. None without hooks."""


def hosts_here() -> list[Host]:
    hosts = map(host_named, host_names())
    return [host for host in hosts if shutil.which(host.name) or host.home().is_dir()]


def plugin_of(host: Host) -> Plugin | None:
    return Plugin(host.name, folder) if (folder := host.plugin_folder()) else None


def connect(
    host: Host, url: str, *, auth: str | None = None, with_hook: bool = True, **changes: Any
) -> Outcome:
    """`changes` are fields of `Choices`. One that is left out stays as the user last chose it."""
    servers, plugin = host.servers(), plugin_of(host)
    if not servers and (auth or not with_hook):
        raise InvalidRequest(f"--auth and --no-hook do not apply to {host.title}, which gets only a plugin.")
    auth = _choose_auth(host, url, auth, with_hook)
    # A plugin that brings its own tools follows HERMIT_URL and the login, for both tools and hook.
    choices = current_choices(host)._replace(url=url if servers else None, **changes)
    events = [name for name, kind in host.events.items() if kind == "start" or not choices.start_only]

    def add(entries: Entries, record: Record) -> None:
        entries.add(url, auth, events if with_hook else [])
        # First, so that undo can follow a run that is cut short.
        record.save()

    changed, record = _edit(host, add)
    # Before the plugin, which must never run without them.
    if choices != choices_for(host.name):
        save_choices(host.name, choices)
        changed.append(choices_file())
    if plugin:
        changed += plugin.install(record) if with_hook else plugin.remove(record)
        record.save()
    changed += host.switch(on=True)
    needs_key = auth == "env" or not (servers or saved_login())
    steps = [
        f"Restart {host.title}" + (" with HERMIT_KEY set in its environment." if needs_key else "."),
        servers.sign_in if servers and auth == "browser" else "",
        host.reminder if with_hook else "",
    ]
    return Outcome(changed, [*host.troubles(), *filter(None, steps)], choices if with_hook else None)


def undo(host: Host) -> Outcome:
    changed, record = _edit(host, lambda entries, _: entries.remove())
    changed += host.switch(on=False)
    if plugin := plugin_of(host):
        changed += plugin.remove(record)
    record.empty.clear()
    record.save()
    save_choices(host.name, None)
    return Outcome(changed, [])


def current_choices(host: Host) -> Choices:
    """A set-up from before choices were saved shows by its files whether it was to be start-only."""
    if saved := choices_for(host.name):
        return saved
    plugin = plugin_of(host)
    commands = [] if plugin else list(Entries(host, Record(host.name)).hook_commands().values())
    return Choices(
        start_only=plugin.was_start_only if plugin else len(commands) == 1 and "--wait" in commands[0]
    )


def _edit(host: Host, change: Callable[[Entries, Record], None]) -> tuple[list[Path], Record]:
    """If the host writes a file meanwhile, the change is made again on what it wrote."""

    def attempt() -> tuple[list[Path], Record]:
        with holding(servers.lock if (servers := host.servers()) else None):
            change(entries := Entries(host, record := Record(host.name)), record)
            return entries.save(), record

    for _ in range(_ATTEMPTS):
        with suppress(Conflict):
            return attempt()
    return attempt()


def _choose_auth(host: Host, url: str, asked: str | None, with_hook: bool) -> str:
    servers, saved, given = host.servers(), saved_login(), environment_key(url)
    takes_login = bool(servers and (with_hook or not servers.with_login))
    can_use_login = bool(takes_login and saved and saved.url == url and given in (None, saved.key))
    if asked == "login" and not takes_login:
        raise InvalidRequest(f"{host.title} gets the saved login from its hook. Use --auth env or browser.")
    if asked == "login" and not can_use_login:
        raise InvalidRequest(f"The key for {url} is not saved. Run `hermit login` first.")
    return asked or ("login" if can_use_login else "env" if given else "browser")
