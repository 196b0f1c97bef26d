"""`hermit guards`."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path

import click

from hermit.errors import Unavailable
from hermit.guards.matching import Line
from hermit.guards.watching import Watch, Watched
from hermit_cli.console.api import Json, Project, open_api
from hermit_cli.console.options import ClientCommand, explain, json_option, project_option, team_option
from hermit_cli.console.terminal import counted, progress, remark, say, say_json
from hermit_cli.history.events import events_in
from hermit_cli.history.places import Place
from hermit_cli.learning.keeping import redacted, shortened
from hermit_cli.machine.checkout import Checkout
from hermit_cli.machine.repository import project_name
from hermit_cli.session.events import Event
from hermit_cli.session.guarding import OVERRIDES_TO_QUIET, Overrides, changes_in, has_passed
from hermit_cli.session.watchlist import Watchlist

_EXAMPLES = 3


@click.command(cls=ClientCommand)
@project_option
@team_option
@click.option("--wake", is_flag=True, help="Let the guards that have gone quiet hold again.")
@json_option
def guards(project: str | None, team: str | None, wake: bool, wants_json: bool) -> None:
    """List the project's guards, and what each would have held.

    They are tried against this repository's past sessions, which are read on this machine. It is free.
    """
    checkout = Checkout.around(Path.cwd())
    overrides, watch = Overrides(checkout), Watch(_rules(checkout, project, team))
    if wake:
        overrides.clear()
    transcripts = Place(checkout.root).transcripts() if watch.guards else []
    held: dict[Watched, list[tuple[int, str]]] = {each: [] for each in watch.guards}
    with progress("Reading sessions", len(transcripts)) as advance:
        for number, transcript in enumerate(transcripts):
            try:
                for each, call in _holds(watch, events_in(transcript), checkout):
                    held[each].append((number, call))
            except OSError as error:
                remark(f"Skipped {explain(error)}")
            advance(1)
    listed = [_as_json(each, holds, is_quiet=overrides.is_quiet(each)) for each, holds in held.items()]
    if wants_json:
        say_json({"guards": listed, "sessions": len(transcripts)})
    elif listed:
        say(*_lines(listed), f"Tried against {counted(len(transcripts), 'past session', 'past sessions')}.")
    else:
        say("No guards yet. Add one with: hermit remember 'Never force-push' --guard 'run git push --force*'")


def _rules(checkout: Checkout, project: str | None, team: str | None) -> list[Json]:
    try:
        return list(
            open_api().get(Project(project_name(project), team).path("watchlist"), "guards")["guards"]
        )
    except Unavailable:
        if project or team or not (copy := Watchlist(checkout)).revision:
            raise
        remark("The server cannot be reached. These are the guards that this machine has kept.")
        return copy.listed("guards")


def _holds(watch: Watch, events: Iterable[Event], home: Checkout) -> Iterator[tuple[Watched, str]]:
    """What the hook would have held in one conversation, each with the command or the files."""
    held: dict[str, str] = {}
    met: list[str] = []
    for event in events:
        call, folder = event.call, event.folder / event.call.folder
        if not (call.command or call.edits):
            continue
        line, here = Line(call.command, is_powershell=call.is_powershell), Checkout.around(folder)
        changed = changes_in(call.edits, line, folder, home)
        changes = [each for at, made in changed.items() if at.repository == home.repository for each in made]
        for each in (*watch.on_line(line, here.name_of(folder) or ""), *watch.on_changes(changes)):
            if each.key not in held and each.key not in met:
                held[each.key] = ""
                yield each, call.command or ", ".join(dict.fromkeys(change.file for change in changes))
        if event.outcome == "succeeded":
            watch.follow(line if has_passed(event) else None, changes, held, met)


def _as_json(watched: Watched, holds: list[tuple[int, str]], *, is_quiet: bool) -> Json:
    newest = list(dict.fromkeys(call for _, call in reversed(holds)))[:_EXAMPLES]
    return {
        **{name: watched.rule[name] for name in ("id", "text", "paths", "source")},
        "guard": watched.written,
        "derived": watched.is_derived,
        "quiet": is_quiet,
        "wouldHaveHeld": len(holds),
        "sessions": len({number for number, _ in holds}),
        "examples": [shortened(redacted(call), 120) for call in newest],
    }


def _lines(listed: list[Json]) -> Iterator[str]:
    for _, group in groupby(listed, lambda each: each["id"]):
        first, *_ = own = list(group)
        is_scoped = first["derived"] or any(each["guard"].startswith("write ") for each in own)
        details = [
            first["derived"] and f"derived from {first['source'] or 'its text'}",
            is_scoped and first["paths"] and f"only in {', '.join(first['paths'])}",
        ]
        about = " · ".join(each for each in details if each)
        yield f"[{first['id']}] {shortened(first['text'], 200)}" + (f" ({about})" if about else "")
        for each in own:
            calls = counted(each["wouldHaveHeld"], "call", "calls") if each["wouldHaveHeld"] else "nothing"
            yield f"    {each['guard']} · would have held {calls}"
            yield from (f"        {example}" for example in each["examples"])
        if first["quiet"]:
            yield f"    Quiet: overridden {OVERRIDES_TO_QUIET} times running. `--wake` undoes that."
