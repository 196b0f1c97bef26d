"""`hermit setup`."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from hermit.errors import InvalidRequest
from hermit.login import saved_login
from hermit_cli.commands.memories import context
from hermit_cli.connecting import connection
from hermit_cli.connecting.disclosure import disclosure
from hermit_cli.connecting.health import health_of
from hermit_cli.console.api import open_api
from hermit_cli.console.options import ClientCommand
from hermit_cli.console.terminal import say
from hermit_cli.hosts import Host, host_named, host_names
from hermit_cli.machine.choices import Choices, choices_file, choices_for
from hermit_cli.machine.repository import root_of
from hermit_cli.service import installing
from hermit_cli.service.record import saved_service
from hermit_cli.setting_up import memories, server
from hermit_cli.setting_up.server import Destination
from hermit_cli.setting_up.steps import Steps

_NO_HOST = f"Found no agent's host. Run this again once you have one of {', '.join(host_names())}."
_RESTART = "Restart any agent that is running."
_OPTIONS = "Those options belong to `hermit connect HOST`."
_NO_REPOSITORY = "This folder is in no git repository. Run `hermit setup` in each one to import its rules."


@click.command(cls=ClientCommand)
@click.argument("address", metavar="[URL | INVITE_LINK]", required=False)
@click.option("-y", "--yes", is_flag=True, help="Do not ask first.")
@click.option("-n", "--dry-run", is_flag=True, help="Show the plan, and change nothing.")
@click.option("--undo", is_flag=True, help="Remove the background server and the hosts' entries.")
@click.option(
    "--port",
    type=click.IntRange(1, 65535),
    help="The background server's port. By default, 4376 or the next free one.",
)
@click.option(
    "--data",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="The background server's data folder. By default, that of `hermit serve`.",
)
def setup(
    address: str | None, yes: bool, dry_run: bool, undo: bool, port: int | None, data: Path | None
) -> None:
    """Give this machine's agents a memory, in one go.

    It starts a server in the background, or signs in to the one that you name or already use. Then it
    connects every host that it finds, and imports this repository's rules files and the hosts' own memory.
    Run it again in each repository. --undo deletes no memory.
    """
    steps = Steps(yes)
    if undo:
        if address or port or data:
            raise InvalidRequest("--undo takes no address, --port or --data.")
        _undo(steps, dry_run)
        return steps.end()
    to, hosts, root = server.destination(address, port, data), connection.hosts_here(), root_of(Path.cwd())
    changes = list(_changes(to, hosts))
    if dry_run:
        _show_plan(to, changes, hosts, root)
        return say("Nothing was changed.")
    if changes and not yes:
        _show_plan(to, changes, hosts, root)
        if not steps.agrees("Go on?"):
            raise InvalidRequest(
                "Nothing was changed." + " If that is right, add --yes." * (not steps.may_ask)
            )
    _carry_out(to, hosts, root, steps, has_disclosed=bool(changes) and not yes)
    return steps.end()


def _show_plan(to: Destination, changes: list[str], hosts: list[Host], root: Path | None) -> None:
    plan = Steps(yes=False)
    plan.begin("Plan")
    say(*changes or [f"This machine is set up for {to.url}."], *[_NO_HOST] * (not hosts))
    say("Import what the project lacks of these:" if root else _NO_REPOSITORY)
    with plan.trying():
        say(*(f"  {line}" for line in (memories.preview(root, hosts) if root else ())))
    if hosts and changes:
        plan.begin("What a connected host does")
        say(*disclosure(Choices(), metered=False), _OPTIONS, "")


def _changes(to: Destination, hosts: list[Host]) -> Iterator[str]:
    before, saved = saved_service(), saved_login()
    if (service := to.service) and service != before:
        yield f"Run a server in the background at {to.url}, with its data in {service.data}."
        yield f"Have {service.manager or 'the hooks'} start it after a crash or a reboot."
    elif before and not to.service:
        yield f"Remove the background server. Its memories stay in {before.data}."
    if to.invite and not (saved and saved.url == to.url):
        yield "Join the team that invited you."
    if not saved or saved.url != to.url:
        yield f"Log in to {to.url}" + (f", in place of {saved.url}." if saved else ".")
    chosen = {host.title: choices_for(host.name) for host in hosts}
    if new := [
        title for title, choices in chosen.items() if not choices or choices.url not in (None, to.url)
    ]:
        yield f"Connect {', '.join(new)}."


def _carry_out(
    to: Destination, hosts: list[Host], root: Path | None, steps: Steps, *, has_disclosed: bool
) -> None:
    steps.begin("Server")
    if to.service:
        server.start(to.service, steps)
    server.log_in(to)
    if not to.service and (gone := installing.remove()):
        say(f"Removed the background server. `hermit serve --data {gone.data}` opens its memories.")
    with _by_the_saved_login(steps):
        steps.begin("Hosts")
        _connect(hosts, to.url, steps, has_disclosed)
        steps.begin("Rules files")
        if not root:
            say(_NO_REPOSITORY)
            return
        with steps.trying():
            memories.bring_in(root, hosts, steps, is_own_server=bool(to.service))
        steps.begin("Past conversations")
        with steps.trying():
            memories.offer_learning(steps)
        steps.begin("What the next agent gets, less what its host reads itself")
        with steps.trying():
            click.get_current_context().invoke(context)


@contextmanager
def _by_the_saved_login(steps: Steps) -> Iterator[None]:
    """The remaining steps must not follow a variable to another server or account."""
    saved = saved_login()
    assert saved
    variables = {"HERMIT_URL": saved.url, "HERMIT_KEY": saved.key}
    hidden = {name: os.environ.pop(name) for name in variables if name in os.environ}
    if others := [name for name, value in hidden.items() if value.strip() not in ("", variables[name])]:
        steps.left.append(f"Unset {' and '.join(others)}, which would be used in place of this login.")
    try:
        yield
    finally:
        os.environ |= hidden


def _connect(hosts: list[Host], url: str, steps: Steps, has_disclosed: bool) -> None:
    sent: list[str] = []
    metered = open_api().get("/me", "account").get("metering", True)
    for host in hosts:
        with steps.trying():
            done = connection.connect(host, url)
            say(f"Connected {host.title}." if done.changed else f"{host.title} is already connected.")
            say(*(f"  changed {path}" for path in done.changed if path != choices_file()))
            left = done.steps if done.changed else [*host.troubles(), *host.caveats()]
            steps.left += [_RESTART if step == f"Restart {host.title}." else step for step in left]
            if done.changed and done.choices:
                sent += [
                    *([] if has_disclosed else disclosure(done.choices, metered=metered)),
                    *host.also_sends,
                ]
    say(*dict.fromkeys(sent), *[_NO_HOST] * (not hosts))
    if sent and not has_disclosed:
        say(_OPTIONS)


def _undo(steps: Steps, dry_run: bool) -> None:
    said = []
    for host in map(host_named, host_names()):
        with steps.trying():
            if choices_for(host.name) or health_of(host, None)[0]:
                if dry_run:
                    said.append(f"Would disconnect {host.title}.")
                elif changed := connection.undo(host).changed:
                    said += [f"Disconnected {host.title}.", *(f"  changed {path}" for path in changed)]
    if service := saved_service() if dry_run else installing.remove():
        said.append(f"{'Would remove' if dry_run else 'Removed'} the background server.")
        said.append(f"Its memories stay in {service.data}, where `hermit setup --data` finds them again.")
    say(*said or ["Nothing to undo."])
