"""Bringing chosen memories from a personal project into a team's. The personal project is left as it is."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from hermit.accounts.calls import Call
from hermit.batches.writing import MAX_BATCH, add_batch
from hermit.errors import InvalidRequest, NotFound, TooLarge
from hermit.memories.ids import parse_memory_id
from hermit.memories.memory import Memory
from hermit.memories.reading.cursors import cursor_at, parse_position
from hermit.memories.reading.view import open_view
from hermit.projects import access, destination
from hermit.projects.copies import counterparts
from hermit.projects.names import PROFILE, parse_name
from hermit.projects.project import Project


@dataclass(frozen=True)
class Choices:
    """One page of what could be brought across, newest first."""

    memories: list[Memory]
    already_there: set[str]
    next: str | None


@dataclass(frozen=True)
class Shared:
    project: Project
    saved: list[Memory]
    duplicates: int


def personal_project(call: Call, written: str) -> Project:
    """The caller's own project of that name, even where the bare name means a team's."""
    place = access.resolve_in(call, None, parse_name(written).name)
    if place.project is None or place.project.team:
        raise NotFound("You have no personal project of that name.")
    if place.project.is_profile:
        raise InvalidRequest(f"{PROFILE} is your profile, and is never shown to a team.")
    return place.project


def team_project(call: Call, to: str) -> Project:
    """Where the memories would go. It need not exist yet."""
    return destination.project_to_write(call, *_in_team(to))


def choices(call: Call, source: Project, to: str, cursor: str | None = None) -> Choices:
    target, before = team_project(call, to), parse_position(cursor)
    with open_view(call, source) as view:
        found = list(islice((one for one in view.newest_first(before) if _may_go(call, one)), MAX_BATCH + 1))
    page = found[:MAX_BATCH]
    with open_view(call, target) as view:
        twins = {memory.id: view.cached.with_text(memory.text) for memory in page}
        there = {memory_id for memory_id, twin in twins.items() if twin and view.get(twin.id)}
    return Choices(page, there, cursor_at(page[-1]) if len(found) > MAX_BATCH else None)


def share_memories(call: Call, written: str, ids: Sequence[str], to: str | None = None) -> Shared:
    """Copies all of them or none, for one write each. `to` defaults to the team's of the same name."""
    call.require("write")
    if not ids:
        raise InvalidRequest("Choose at least one memory to bring across.")
    if len(ids) > MAX_BATCH:
        raise TooLarge(f"Bring at most {MAX_BATCH} memories across at a time; this has {len(ids):,}.")
    source = personal_project(call, written)
    find_target = destination.writing_to(call, *_in_team(to or _only_counterpart(call, source)))
    with open_view(call, source) as view:
        chosen = {memory_id: view.get(memory_id) for memory_id in map(parse_memory_id, ids)}
    copies: dict[str, Memory] = {}
    for memory_id, memory in chosen.items():
        if memory is None:
            raise NotFound(f"{memory_id} is not a memory of {source.ref}. Nothing was brought across.")
        if not _may_go(call, memory):
            raise InvalidRequest(f"{memory_id} has expired or is a handoff. Nothing was brought across.")
        copies.setdefault(memory.text, _copy(call, memory))
    target = find_target()
    saved = add_batch(call, find_target, list(copies.values()))
    return Shared(target, saved, len(chosen) - len(saved))


def _only_counterpart(call: Call, source: Project) -> str:
    match counterparts(call, source):
        case [only]:
            return only
    raise InvalidRequest("Name the team's project in `to`, as in acme/api.")


def _in_team(written: str) -> tuple[str, str]:
    """The team is spelled out, so that the name cannot turn out to be a personal one."""
    parsed = parse_name(written)
    team, _, name = parsed.name.partition("/")
    if parsed.is_personal or not name:
        raise InvalidRequest("Name the team's project with the team's slug first, as in acme/api.")
    return name, team


def _may_go(call: Call, memory: Memory) -> bool:
    return not (memory.handoff or memory.has_expired(call.now))


def _copy(call: Call, memory: Memory) -> Memory:
    """Without its history, which was written in private, or its pin, which would head everyone's context."""
    return Memory(
        id="",
        text=memory.text,
        kind=memory.kind,
        author_id=call.account.id,
        author_login=call.account.display_name,
        created_at=call.now,
        updated_at=call.now,
        model=memory.model,
        source=memory.source,
        expires_at=memory.expires_at,
        paths=memory.paths,
        guards=memory.guards,
        guards_derived=memory.guards_derived,
        on_demand=memory.on_demand,
    )
