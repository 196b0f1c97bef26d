"""How a host is connected, and what is wrong with that."""

import re
import shutil
from pathlib import Path

from hermit_cli.connecting.connection import current_choices, plugin_of
from hermit_cli.connecting.entries import Entries
from hermit_cli.connecting.record import Record
from hermit_cli.hosts import Host
from hermit_cli.machine.choices import choices_for

# As `connect` writes it. What a hand-written command runs depends on the host's shell.
_PROGRAM = re.compile(r"""(?:& )?(?:["']([^"'$]+)["']|([^\s"'$]+)) """)


def health_of(host: Host, url: str | None) -> tuple[str | None, list[str]]:
    """`tools`, `start` or `work` for as much as it gets, or None, and the problems."""
    entries, plugin = Entries(host, Record(host.name)), plugin_of(host)
    address, commands = entries.server_address(), entries.hook_commands()
    plugin = plugin if plugin and plugin.is_installed else None
    if not (address or commands or plugin):
        return None, []
    faults = []
    if url and address and address != f"{url}/mcp":
        faults.append(f"{host.title} is connected to {address}, another server.")
    programs = {found[1] or found[2] for found in map(_PROGRAM.match, commands.values()) if found}
    for program in filter(None, [*programs, plugin.program if plugin else None]):
        if Path(program).is_absolute() and not shutil.which(program):
            faults.append(f"{host.title}'s hooks run {program}, which is gone.")
    is_old = not choices_for(host.name) and any("-m hermit_cli" in each for each in commands.values())
    if is_old or (plugin and not plugin.is_current):
        faults.append(f"{host.title} was set up by another release.")
    # Connecting again may well end the host's own troubles, and names those that are left.
    problems = [f"{fault} Run `hermit connect {host.name}`." for fault in faults] or host.troubles()
    if not (commands or plugin):
        return "tools", problems
    return "start" if current_choices(host).start_only or len(commands) == 1 else "work", problems
