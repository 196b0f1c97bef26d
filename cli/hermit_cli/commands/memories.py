"""`hermit context`, `remember`, `update`, `recall`, `forget` and `projects`."""

import re
from pathlib import Path

import click

from hermit.errors import HermitError, InvalidRequest
from hermit.globs import split_paths
from hermit.guards.forms import FORMS
from hermit.memories.memory import KINDS, MAX_CHARACTERS
from hermit.rules_files.decoding import UnreadableFile, decode_file
from hermit_cli.console.api import Json, Project, open_api
from hermit_cli.console.options import ClientCommand, json_option, project_option, team_option
from hermit_cli.console.reading import read_at_most
from hermit_cli.console.terminal import counted, memory_lines, remark, say, say_json
from hermit_cli.machine.checkout import Checkout
from hermit_cli.machine.repository import project_name

_PATHS = click.option(
    "--paths",
    metavar="GLOBS",
    multiple=True,
    help="Where it applies, such as 'tests/**'; '*' for everywhere.",
)
_GUARD = click.option(
    "--guard",
    "guards",
    metavar="GUARD",
    multiple=True,
    help=f"The mistake to stop an agent from making: {FORMS}. Repeat it for several; `none` clears them.",
)
_KIND = click.Choice(KINDS, case_sensitive=False)


@click.command(cls=ClientCommand)
@project_option
@team_option
@click.option(
    "--budget",
    type=click.Choice(["auto", "full", "digest"]),
    help="`full` is everything, `digest` a selection, and `auto` (the default) whichever fits.",
)
@click.option("--max-tokens", type=int, help="The most to print: 1,500, unless the budget is full.")
@click.option("--task", help="What you are about to do, so that memories on it come first.")
@click.option(
    "--paths", metavar="PATHS", multiple=True, help="Also print the memories scoped to these files."
)
@json_option
def context(
    project: str | None,
    team: str | None,
    budget: str | None,
    max_tokens: int | None,
    task: str | None,
    paths: tuple[str, ...],
    wants_json: bool,
) -> None:
    """Print the project's memory, as an agent gets it."""
    path = Project(project_name(project), team).path("context")
    reply = open_api().get(
        path,
        "tokens",
        budget=budget,
        maxTokens=max_tokens,
        task=task,
        paths=",".join(paths) or None,
        branch=_branch(),
    )
    if wants_json:
        say_json(reply)
    else:
        say(*reply["text"].split("\n"))


@click.command(cls=ClientCommand)
@click.argument("text", nargs=-1, required=True)
@project_option
@team_option
@click.option("-k", "--kind", type=_KIND, help="By default, fact.")
@click.option("--pin", is_flag=True, help="Put it first in every context.")
@click.option("--replaces", metavar="ID", help="The memory that this one corrects.")
@click.option("--expires", metavar="WHEN", help="When it ends: a date, an RFC 3339 time, or never.")
@click.option("--model", help="The model that learned it.")
@_PATHS
@_GUARD
@click.option(
    "--handoff",
    is_flag=True,
    default=None,
    help="Save it as the note on where your work on this branch stands.",
)
@json_option
def remember(
    text: tuple[str, ...],
    project: str | None,
    team: str | None,
    pin: bool,
    paths: tuple[str, ...],
    guards: tuple[str, ...],
    wants_json: bool,
    **details: str | None,
) -> None:
    """Save one memory. A TEXT of - reads stdin."""
    path = Project(project_name(project), team).path("memories")
    words = _from_stdin() if text == ("-",) else " ".join(text)
    details["branch"] = _branch() if details["handoff"] else None
    reply = open_api().write(
        "POST",
        path,
        "memory",
        text=words,
        pinned=pin or None,
        paths=_globs(paths),
        guards=_lines(guards),
        **details,
    )
    if wants_json:
        return say_json(reply)
    _say_stored("Already in" if reply["duplicate"] else "Saved to", reply)
    if reply["similar"]:
        say("Similar, so forget any that is now wrong:")
        say(*(f"  {line}" for memory in reply["similar"] for line in memory_lines(memory)))
    return None


@click.command(cls=ClientCommand)
@click.argument("memory_id", metavar="ID")
@click.argument("text", nargs=-1)
@click.option("--text", "named_text", metavar="TEXT", help="The same as TEXT.")
@click.option("-k", "--kind", type=_KIND, help="Its new kind.")
@click.option("--pin/--unpin", "pinned", default=None, help="A pin puts it first in every context.")
@_PATHS
@_GUARD
@click.option("--expires", metavar="WHEN", help="When it ends: a date, an RFC 3339 time, or never.")
@click.option("--version", type=int, help="Refuse unless it is still at this version.")
@json_option
def update(
    memory_id: str,
    text: tuple[str, ...],
    named_text: str | None,
    paths: tuple[str, ...],
    guards: tuple[str, ...],
    wants_json: bool,
    **details: object,
) -> None:
    """Reword, pin, scope or guard a memory. A TEXT of - reads stdin."""
    words = " ".join(text) if text else named_text
    if words is None and not paths and not guards and all(value is None for value in details.values()):
        raise InvalidRequest(
            "Give something to change: a new text, --kind, --pin, --unpin, --paths, --guard or --expires."
        )
    path, words = f"/memories/{_parse_id(memory_id)}", _from_stdin() if words == "-" else words
    reply = open_api().write(
        "PATCH", path, "memory", text=words, paths=_globs(paths), guards=_lines(guards), **details
    )
    if wants_json:
        say_json(reply)
    else:
        _say_stored("Updated in", reply)


@click.command(cls=ClientCommand)
@click.argument("query", nargs=-1)
@project_option
@team_option
@click.option("-a", "--all", "everywhere", is_flag=True, help="Search all your projects.")
@click.option("-k", "--kind", type=_KIND, help="Only this kind.")
@click.option(
    "-n", "--limit", type=click.IntRange(1, 200), default=10, show_default=True, help="The most to list."
)
@click.option("--since", metavar="DATE", help="Only those written from this date or time on.")
@json_option
def recall(
    query: tuple[str, ...],
    project: str | None,
    team: str | None,
    everywhere: bool,
    kind: str | None,
    limit: int,
    since: str | None,
    wants_json: bool,
) -> None:
    """Search memories. With no QUERY, list the newest."""
    if everywhere and (project or team or not query):
        raise InvalidRequest("--all needs words to search for, and takes no --project or --team.")
    path = "/memories" if everywhere else Project(project_name(project), team).path("memories")
    reply = open_api().get(path, "memories", q=" ".join(query) or None, kind=kind, limit=limit, since=since)
    if wants_json:
        return say_json(reply)
    found = reply["memories"]
    for notice in reply.get("notices", ()):
        remark(notice)
    say(*(line for memory in found for line in memory_lines(memory, with_project=everywhere)))
    return None if found else remark("No memories match.")


@click.command(cls=ClientCommand)
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@json_option
def forget(ids: tuple[str, ...], wants_json: bool) -> None:
    """Erase memories and their history."""
    wanted, api = list(dict.fromkeys(map(_parse_id, ids))), open_api()
    for memory_id in wanted:
        try:
            api.client.forget(memory_id)
        except HermitError as error:
            raise HermitError(f"Could not forget [{memory_id}]. {error}", code=error.code) from error
        if not wants_json:
            say(f"Forgot [{memory_id}].")
    if wants_json:
        say_json({"forgotten": wanted})


@click.command(cls=ClientCommand)
@json_option
def projects(wants_json: bool) -> None:
    """List your projects and your teams'."""
    reply = open_api().get("/projects", "projects")
    if wants_json:
        say_json(reply)
    elif listed := reply["projects"]:
        width = max(len(one["ref"]) for one in listed)
        for one in listed:
            team = f"  team {one['team']}" if one["team"] else ""
            say(f"{one['ref']:{width}}  {counted(one['memories']):>15}  {one['lastWriteAt'][:10]}{team}")
    else:
        remark("No projects yet. `hermit remember` or `hermit import` starts one.")


def _say_stored(verb: str, reply: Json) -> None:
    first, *rest = memory_lines(reply["memory"])
    say(f"{verb} {reply['memory']['project']}: {first}", *rest)
    for notice in [*reply.get("notices", ()), *(["A secret in it became [redacted]."] * reply["redacted"])]:
        remark(notice)


def _globs(given: tuple[str, ...]) -> list[str] | None:
    return split_paths(",".join(given)) if given else None


def _lines(given: tuple[str, ...]) -> str | None:
    return "\n".join(given) if given else None


def _branch() -> str | None:
    return Checkout.around(Path.cwd()).branch or None


def _from_stdin() -> str:
    # Four bytes a character, and as much again for indentation that will be taken off.
    data = read_at_most(8 * MAX_CHARACTERS, f"A memory holds at most {MAX_CHARACTERS:,} characters.")
    try:
        return decode_file(data)
    except UnreadableFile as error:
        raise InvalidRequest("What came on stdin is not text.") from error


def _parse_id(written: str) -> str:
    if not (found := re.fullmatch(r"\[?([0-9a-f]{8,16})\]?", written.strip().lower())):
        raise InvalidRequest("A memory's id is 8 hex digits, such as 3f9a1c2e. `hermit recall` shows them.")
    return found[1]
