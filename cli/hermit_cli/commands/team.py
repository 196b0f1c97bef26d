"""`hermit team`."""

import json
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote

import click

from hermit.errors import Forbidden, InvalidRequest, NotFound
from hermit.files import write_whole
from hermit.login import current_url, environment_key
from hermit.memories.ids import MAX_AT_ONCE
from hermit.projects.names import PROFILE, fold, parse_name
from hermit_cli.console.api import Api, Json, Project, open_api
from hermit_cli.console.options import ClientCommand, json_option, team_option
from hermit_cli.console.questions import confirm
from hermit_cli.console.terminal import memory_line, memory_lines, say, say_json
from hermit_cli.machine.folders import state_folder
from hermit_cli.machine.repository import project_name
from hermit_cli.session.watchlist import memory_has_changed
from hermit_cli.signing_in.keys import admin_login

_HOW_TO_GET_A_KEY = (
    "Run it in a terminal with no HERMIT_KEY, and it asks you. For a script, make a key under Keys in the "
    "app, or with `hermit admin key NAME --scope admin`, and put it in that script's HERMIT_KEY."
)
_ADMIN = "admin login"

_within_option = click.option("-p", "--project", metavar="NAME", help="Only this one of the team's projects.")


class _TeamCommand(ClientCommand):
    def run(self, ctx: click.Context) -> Any:
        """Each command's first request is the one that needs an admin key, so it can be run again."""
        try:
            return super().run(ctx)
        except Forbidden as refusal:
            if "admin key" not in refusal.message:
                raise
            if environment_key(url := current_url()) or not sys.stdin.isatty():
                raise Forbidden(f"{refusal.message} {_HOW_TO_GET_A_KEY}") from refusal
        ctx.meta[_ADMIN] = admin_login(url, open_api().account()["id"])
        return super().run(ctx)


def _api() -> Api:
    return open_api(click.get_current_context().meta.get(_ADMIN))


class _TeamGroup(ClientCommand, click.Group):
    command_class = _TeamCommand


@click.group(cls=_TeamGroup, invoke_without_command=True)
@json_option
@click.pass_context
def team(context: click.Context, wants_json: bool) -> None:
    """List your teams, or manage one.

    All but `list` and `link` need an admin key, which agents never have. In a terminal you confirm in the
    browser, and get one for 15 minutes. A script puts one in HERMIT_KEY.
    """
    if context.invoked_subcommand is None:
        context.invoke(list_, wants_json=wants_json)
    elif wants_json:
        context.default_map = {context.invoked_subcommand: {"wants_json": True}}


@team.command("list")
@json_option
def list_(wants_json: bool) -> None:
    """List your teams, and your role in each."""
    reply = _api().get("/teams", "teams")
    lines = [f"{each['slug']}: {each['name']} ({each['role']})" for each in reply["teams"]]
    _show(wants_json, reply, lines or ["You are in no team. `hermit team create NAME` starts one."])


@team.command()
@click.argument("name")
@click.option("--slug", help="What agents call it. By default, made from NAME.")
@json_option
def create(name: str, slug: str | None, wants_json: bool) -> None:
    """Start a team, which you own and pay for."""
    reply = _api().write("POST", "/teams", "team", name=name, slug=slug)
    made = f"Created team {reply['team']['slug']}."
    _show(wants_json, reply, [made, "`hermit team move` shares a project, and `hermit team invite` a link."])


@team.command()
@team_option
@click.option("--uses", type=int, default=1, show_default=True, help="How many people it admits.")
@json_option
def invite(team: str | None, uses: int, wants_json: bool) -> None:
    """Print a link with which someone joins. It works for 7 days."""
    api = _api()
    reply = api.write("POST", f"{_path(_slug(api, team))}/invites", "invite", maxUses=uses)
    _show(wants_json, reply, [reply["invite"]["url"]])


@team.command()
@team_option
@json_option
def members(team: str | None, wants_json: bool) -> None:
    """List the people in a team."""
    api = _api()
    reply = api.get(_path(_slug(api, team)), "members")
    _show(wants_json, reply, (f"{one['id']}  {one['role']:<6}  {one['login']}" for one in reply["members"]))


@team.command()
@click.argument("member")
@team_option
@json_option
def remove(member: str, team: str | None, wants_json: bool) -> None:
    """Take MEMBER, a login or an id, out of a team. What they wrote stays."""
    api = _api()
    slug = _slug(api, team)
    people = api.get(_path(slug), "members")["members"]
    found = [one for one in people if one["id"] == member]
    found = found or [one for one in people if fold(one["login"]) == fold(member)]
    if not found:
        raise NotFound(f"Team {slug} has no member {member}. `hermit team members` lists them.")
    if len(found) > 1:
        raise InvalidRequest(f"Several are called {member}. Give {' or '.join(one['id'] for one in found)}.")
    api.delete(f"{_path(slug)}/members/{found[0]['id']}")
    _show(wants_json, {"team": slug, "removed": found[0]}, [f"Removed {found[0]['login']} from {slug}."])


@team.command()
@click.argument("project", required=False)
@team_option
@click.option("--name", help="Its name in the team. By default, the last part of its name.")
@click.option("-y", "--yes", is_flag=True, help="Do not ask first.")
@json_option
def move(project: str | None, team: str | None, name: str | None, yes: bool, wants_json: bool) -> None:
    """Move a project into a team. By default it is this checkout's."""
    api = _api()
    slug = api.get(_path(_slug(api, team)), "team")["team"]["slug"]
    written = project_name(project)
    own = Project(written if parse_name(written).is_personal else f"{PROFILE}/{written}")
    ref = api.get(own.path("repositories"), "project")["project"]
    confirm(
        f"Everyone in {slug} will read {ref}. It loses its edit history, and cannot move back.", agreed=yes
    )
    reply = api.write("POST", own.path("move"), "project", team=slug, name=name)
    _show(wants_json, reply, [f"Moved {ref} to {reply['project']['ref']}.", *reply.get("notices", ())])


@team.command()
@click.argument("project", required=False)
@click.option("--private", is_flag=True, help="Keep what is saved here from every team.")
@json_option
def link(project: str | None, private: bool, wants_json: bool) -> None:
    """Choose the project that this checkout means for you.

    By default it is the team's project that lists this repository. PROJECT may also be one of your own.
    """
    to = project and project_name(project)
    reply = _api().write("POST", Project(project_name(None)).path("link"), "project", to=to, private=private)
    memory_has_changed(Path.cwd())
    readers = f"team {reply['team']} reads" if reply["team"] else "only you read"
    _show(wants_json, reply, [f"This checkout now saves to {reply['project']}, which {readers}."])


@team.command()
@team_option
@_within_option
@json_option
def waiting(team: str | None, project: str | None, wants_json: bool) -> None:
    """List what waits for an owner's approval."""
    found, total = _waiting(_api(), team, project)
    with suppress(OSError):
        versions = {each["proposed"]["id"]: each["proposed"]["version"] for each in found}
        write_whole(_last_shown(), json.dumps(versions), private=True)
    lines = [line for each in found for line in _described(each)]
    more = [f"{total - len(found):,} more come after these."] if total > len(found) else []
    _show(wants_json, {"waiting": found, "total": total}, [*lines, *more] or ["Nothing waits."])


def _add_verdict(verb: str, done: str, summary: str) -> None:
    @team.command(
        verb, help=f"{summary} One that has changed since `hermit team waiting` showed it is refused."
    )
    @click.argument("ids", metavar="ID...", nargs=-1, required=True)
    @team_option
    @_within_option
    @json_option
    def settle(ids: tuple[str, ...], team: str | None, project: str | None, wants_json: bool) -> None:
        if len(ids) > MAX_AT_ONCE:
            raise InvalidRequest(f"Give at most {MAX_AT_ONCE} ids at once.")
        api = _api()
        chosen = _as_shown(ids, _waiting(api, team, project)[0])
        for ref in dict.fromkeys(memory["project"] for memory in chosen):
            read = [{"id": one["id"], "version": one["version"]} for one in chosen if one["project"] == ref]
            api.client.post(Project(ref, ref.partition("/")[0]).path(verb), memories=read)
        memory_has_changed(Path.cwd())
        lines = (f"{done} [{memory['id']}] {memory['text']}" for memory in chosen)
        _show(wants_json, {done.lower(): chosen}, lines)


_add_verdict("approve", "Approved", "Make members' memories or changes stand for everyone.")
_add_verdict("reject", "Rejected", "Erase members' new memories, or drop their changes.")


def _waiting(api: Api, team: str | None, project: str | None) -> tuple[list[Json], int]:
    if project and not team:
        team = parse_name(project).group if parse_name(project).group in _slugs(api) else None
    # This also refuses a lesser key, which would be shown only its own account's, as if nothing else waited.
    slug = api.get(_path(_slug(api, team)), "team")["team"]["slug"]
    if project:
        names = [project_name(project)]
    else:
        listed = api.get("/projects", "projects")["projects"]
        names = [each["ref"] for each in listed if each["team"] == slug and each.get("waiting") != 0]
    pages = [api.get(Project(name, slug).path("waiting"), "waiting") for name in names]
    return [each for page in pages for each in page["waiting"]], sum(page["total"] for page in pages)


def _as_shown(ids: Iterable[str], found: list[Json]) -> list[Json]:
    """A member could otherwise reword a memory between the owner's reading and approving it."""
    shown, proposed = {}, {each["proposed"]["id"]: each["proposed"] for each in found}
    with suppress(OSError, ValueError, TypeError):
        shown = dict(json.loads(_last_shown().read_bytes()))
    chosen = []
    for memory_id in dict.fromkeys(each.strip("[] ").lower() for each in ids):
        if not (memory := proposed.get(memory_id)):
            raise NotFound(f"Nothing waits under the id {memory_id}. Nothing was changed.")
        if shown.get(memory_id, memory["version"]) != memory["version"]:
            raise InvalidRequest(f"{memory_id} has changed. Read it again with `hermit team waiting`.")
        chosen.append(memory)
    return chosen


def _described(waiting: Json) -> Iterator[str]:
    proposed, current = waiting["proposed"], waiting["current"]
    yield from memory_lines(proposed, with_project=True)
    if current:
        yield f"    changed by {proposed['changedBy']} from: {memory_line(current).partition(' ')[2]}"


def _last_shown() -> Path:
    return state_folder() / "waiting.json"


def _slug(api: Api, named: str | None) -> str:
    if named:
        return named
    if not (slugs := _slugs(api)):
        raise NotFound("You are in no team. `hermit team create NAME` starts one.")
    if len(slugs) > 1:
        raise InvalidRequest(f"You are in several teams. Add --team with one of {', '.join(slugs)}.")
    return slugs[0]


def _slugs(api: Api) -> list[str]:
    return [each["slug"] for each in api.get("/teams", "teams")["teams"]]


def _path(slug: str) -> str:
    return f"/teams/{quote(slug, safe='')}"


def _show(wants_json: bool, result: Json, lines: Iterable[str]) -> None:
    if wants_json:
        say_json(result)
    else:
        say(*lines)
