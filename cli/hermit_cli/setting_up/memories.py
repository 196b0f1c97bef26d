"""The project's first memories: the rules files, the hosts' own notes, and past conversations."""

import io
import sys
from collections.abc import Iterator
from pathlib import Path

import click

from hermit.guards.deriving import derive
from hermit.rules_files.reading import read_rules
from hermit_cli.commands.importing import import_
from hermit_cli.commands.learn import learn_here
from hermit_cli.commands.team import link
from hermit_cli.console.api import Api, Json, Project, open_api
from hermit_cli.console.terminal import counted, inert, say
from hermit_cli.history.places import Place
from hermit_cli.hosts import Host
from hermit_cli.importing.host_notes import HOSTS, find_host_notes
from hermit_cli.importing.known_sources import Known
from hermit_cli.importing.pages import find_pages
from hermit_cli.importing.rules_files import RulesFile, find_rules
from hermit_cli.machine.repository import project_name
from hermit_cli.setting_up.steps import Steps


def preview(root: Path, hosts: list[Host]) -> Iterator[str]:
    """From the files alone, as there may be no server yet."""
    search = find_rules(root)
    for file in search.files:
        rules = read_rules(file.text, file.name, file.commands, file.note).rules
        yield f"{file.name}: {counted(len(rules), 'rule', 'rules')}"
        for rule in rules:
            yield from (f"  guard: {guard}" for guard in derive(rule.text))
    yield from (f"Left out {name}: {reason}" for name, reason in search.left_out.items())
    if not search.files:
        yield "Found no rules file, such as AGENTS.md."
    for host in hosts:
        if notes := _notes_of(host, root):
            yield f"{host.title}'s own memory: {counted(len(notes), 'file', 'files')}"


def bring_in(root: Path, hosts: list[Host], steps: Steps, *, is_own_server: bool) -> None:
    api, project = open_api(), Project(project_name(None))
    listed = api.get(project.path("sources"), "sources")
    if listed["undecided"]:
        _link(listed["project"], steps)
        listed = api.get(project.path("sources"), "sources")
    roles = {team["slug"]: team["role"] for team in api.get("/teams", "teams")["teams"]}
    if not (listed["team"] or listed["sources"]) and "member" in roles.values():
        # A private project under this name would stand in front of the team's, once there is one.
        say("This checkout saves to no team's project. `hermit import` starts one of your own.")
        return
    with steps.trying():
        _rules_files(api, root, listed, roles.get(listed["team"]), steps, is_own_server)
    for host in hosts:
        with steps.trying():
            if _notes_of(host, root):
                steps.begin(f"{host.title}'s own memory")
                if is_own_server or steps.agrees(f"Copy it to {api.url}, where no team can read it?"):
                    _import(steps, host=host.name)
                else:
                    say(f"`hermit import --from {host.name}` copies it.")


def offer_learning(steps: Steps) -> None:
    if not (transcripts := Place(Path.cwd()).transcripts()):
        say("There are none here yet. Later, `hermit learn` finds lessons in them.")
    elif steps.may_ask and steps.agrees("Look through them on this machine for lessons to save?"):
        learn_here()
    else:
        say(f"`hermit learn` finds lessons in {counted(len(transcripts), 'transcript', 'transcripts')}.")


def _rules_files(
    api: Api, root: Path, listed: Json, role: str | None, steps: Steps, is_own_server: bool
) -> None:
    name, imported = listed["project"], [each["name"] for each in listed["sources"] if each["rules"]]
    if listed["team"] and imported:
        say(f"{name} already has {', '.join(imported)}. A committed change is synced when a session starts.")
    elif listed["undecided"] or role == "member":
        say(f"An owner of {listed['team']} imports the rules files for everyone, with `hermit import`.")
    elif not (imported or find_rules(root).files or find_pages(Known(api, root, []), name, []).pages):
        say("Found no rules file, such as AGENTS.md.")
    elif imported or (is_own_server and not role) or steps.agrees(f"Import the rules files into {name}?"):
        _import(steps)
    else:
        say("`hermit import` brings in the rules files.")


def _link(name: str, steps: Steps) -> None:
    """--yes does not answer this, since nothing private may become shared by a guess."""
    if not steps.may_ask:
        steps.left.append(
            f"Choose where to save: `hermit team link` for {name}, or `hermit team link --private`."
        )
        return
    question = inert(f"Share what is saved in this checkout with the team, in {name}?")
    click.get_current_context().invoke(link, private=not click.confirm(question, default=None, err=True))


def _import(steps: Steps, host: str | None = None) -> None:
    """Its own --yes would retire rules in bulk, or put older ones back. Ours leaves it nobody to ask."""
    terminal = sys.stdin
    sys.stdin = terminal if steps.may_ask else io.StringIO()
    try:
        click.get_current_context().invoke(import_, host=host)
    finally:
        sys.stdin = terminal


def _notes_of(host: Host, root: Path) -> list[RulesFile]:
    found = find_host_notes(host.name, root, [], []) if host.name in HOSTS else None
    return [*found.project.files, *found.profile.files] if found else []
