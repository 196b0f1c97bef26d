"""The files that a project's memories came from, and forgetting one of them whole. Both are free."""

import time
from collections import Counter
from dataclasses import dataclass, replace

from hermit.accounts.calls import Call
from hermit.errors import Forbidden, NotFound
from hermit.memories.reading.view import open_view, view_of
from hermit.memories.writing import planning
from hermit.memories.writing.approval import check_may_forget
from hermit.memories.writing.writer import Writer, write
from hermit.projects.access import ResolvedName, existing_project, locate, refuse_if_ambiguous
from hermit.projects.project import Project
from hermit.rules_files.reading import Reading
from hermit.sync.difference import Choices, Difference
from hermit.sync.incoming import File, ReadFile
from hermit.sync.instalments import commit_round, plan_round
from hermit.sync.sources import Source, load_sources, storing

_ACTIONS_AT_A_TIME = 70
_WORKING_SECONDS = 10


@dataclass(frozen=True)
class Listed:
    name: str
    memories: int
    retired: int
    record: Source | None
    """None if it was imported without syncing."""


@dataclass(frozen=True)
class Forgotten:
    forgotten: int
    remaining: int
    """What this request had no time for. Send it again."""


def list_sources(call: Call, project: str, team: str | None = None) -> tuple[ResolvedName, list[Listed]]:
    """A project that does not exist yet has none, and its name still tells whose it would be."""
    place = locate(call, project, team)
    if not place.project:
        return place, []
    named = load_sources(call, place.project).named
    with open_view(call, place.project) as view:
        labelled = [(memory.source, memory) for memory in view.oldest_first() if memory.source]
        tied = {
            (name, entry.id) for name, each in named.items() for entry in each.entries if not entry.borrowed
        }
        tied |= {(name, memory.id) for name, memory in labelled}
        in_force = Counter(name for name, memory_id in tied if view.in_force(memory_id))
    retired = Counter(name for name, memory in labelled if memory.retired)
    names = {name for name, _ in labelled} | {name for name, source in named.items() if source.entries}
    return place, [Listed(name, in_force[name], retired[name], named.get(name)) for name in sorted(names)]


def forget_source(call: Call, project: str, name: str, team: str | None = None) -> Forgotten:
    """Erases its memories and its record. What a person reworded, or another file states too, stays."""
    call.require("write")
    if not team:
        refuse_if_ambiguous(call, locate(call, project))
    opened = existing_project(call, project, team)
    if name not in {each.name for each in list_sources(call, project, team)[1]}:
        raise NotFound(f"{opened.ref} has no source of that name. `hermit sources` lists them.")
    membership = opened.membership
    if membership and membership.team.needs_approval and membership.member.role != "owner":
        raise Forbidden(f"In team {membership.team.slug} only owners can forget a whole source.")

    def find() -> Project:
        if (now := existing_project(call, project, team)).id != opened.id:
            raise NotFound(f"{opened.ref} was deleted meanwhile.")
        return now

    deadline, forgotten = time.monotonic() + _WORKING_SECONDS, 0
    while True:
        erased, left = write(call, find, lambda writer: _erase_some(writer, name))
        forgotten += erased
        if not left:
            break
        if time.monotonic() > deadline:
            return Forgotten(forgotten, left)
    # As for a deleted file: what it shared with others takes their name and their scope alone.
    deleted = [ReadFile(File(None, name, sync=True), Reading([], []))]
    while True:
        sources = load_sources(call, current := find())
        with open_view(call, current) as view:
            round_ = plan_round(call, current, Difference(view, call.account, sources, deleted, Choices()))
        commit_round(call, find, round_)
        if not round_.later:
            break
    write(call, find, lambda writer: _drop_record(writer, name))
    return Forgotten(forgotten, 0)


def _erase_some(writer: Writer, name: str) -> tuple[int, int]:
    shared = {
        entry.id for other, entry in load_sources(writer.call, writer.project).entries() if other != name
    }
    memories = view_of(writer.call, writer.cached).oldest_first()
    doomed = [memory for memory in memories if memory.source == name and memory.id not in shared]
    for memory in doomed:
        check_may_forget(writer.project, writer.cached.memories[memory.id])
    some: list[planning.Step] = []
    for memory in doomed:
        some.append(planning.erasure(writer, memory))
        if sum(len(step.actions) for step in some) > _ACTIONS_AT_A_TIME:
            break
    planning.commit(writer, some)
    return len(some), len(doomed) - len(some)


def _drop_record(writer: Writer, name: str) -> None:
    sources = load_sources(writer.call, writer.project)
    if name in sources.named:
        rest = {other: source for other, source in sources.named.items() if other != name}
        writer.commit([storing(writer, replace(sources, named=rest))], writes=0)
