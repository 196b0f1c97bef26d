"""The files that a project's memories came from, and forgetting one of them whole. Both are free."""

import time
from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace

from hermit.accounts.calls import Call
from hermit.errors import Forbidden, NotFound
from hermit.memories.memory import Memory
from hermit.memories.reading.view import View, open_view, view_of
from hermit.memories.writing import planning
from hermit.memories.writing.approval import check_may_forget, sets_rules
from hermit.memories.writing.writer import Writer, write
from hermit.projects.access import ResolvedName, existing_project, locate, private_parts, refuse_if_ambiguous
from hermit.projects.names import private_part
from hermit.projects.project import Project
from hermit.rules_files.reading import Reading
from hermit.sync.difference import Choices
from hermit.sync.drafts import records_of
from hermit.sync.incoming import File, ReadFile
from hermit.sync.instalments import commit_round, plan_round
from hermit.sync.sources import Source, Sources, load_sources, storing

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
    kept: int = 0
    """Its memories that stay, because a person reworded them or another file states them too."""


def private_home(call: Call, place: ResolvedName) -> str:
    """The project for the caller's private files, where this one is a team's."""
    parts = private_parts(call, place, with_profile=False)
    return parts[0].ref if parts else private_part((place.project or place).ref)


def list_sources(call: Call, project: str, team: str | None = None) -> tuple[ResolvedName, list[Listed]]:
    """A project that does not exist yet has none, and its name still tells whose it would be."""
    place = locate(call, project, team)
    if not place.project:
        return place, []
    with open_view(call, place.project) as view:
        named = records_of(call, place.project, view)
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
    if not sets_rules(opened) and name in load_sources(call, opened).named:
        raise Forbidden(f"In team {opened.team} only owners can forget a source that an owner has synced.")

    def find() -> Project:
        if (now := existing_project(call, project, team)).id != opened.id:
            raise NotFound(f"{opened.ref} was deleted meanwhile.")
        return now

    return erase_sources(call, find, {name})


def memories_of(
    view: View, record: Sources, names: Collection[str], *, with_corrections: bool
) -> list[Memory]:
    """Those that no other file states."""
    if not names:
        return []
    shared = {entry.id for other, entry in record.entries() if other not in names}
    sources = [record.named[name] for name in names if with_corrections and name in record.named]
    tied = {entry.id for each in sources for entry in (*each.entries, *each.former) if not entry.borrowed}
    return [m for m in view.oldest_first() if (m.source in names or m.id in tied) and m.id not in shared]


def erase_sources(
    call: Call, find: Callable[[], Project], names: Collection[str], *, with_corrections: bool = False
) -> Forgotten:
    deadline, forgotten = time.monotonic() + _WORKING_SECONDS, 0
    while True:
        erased, left = write(call, find, lambda writer: _erase_some(writer, names, with_corrections))
        forgotten += erased
        if not left:
            break
        if time.monotonic() > deadline:
            return Forgotten(forgotten, left)
    # As for a deleted file: what it shared with others takes their name and their scope alone.
    deleted = [ReadFile(File(None, name, sync=True), Reading([], [])) for name in names]
    kept: set[str] = set()
    while True:
        sources = load_sources(call, current := find())
        with open_view(call, current) as view:
            round_ = plan_round(call, current, view, sources, deleted, Choices())
            before = (entry for file in round_.difference.files for entry in file.before)
            kept |= {entry.id for entry in before if view.in_force(entry.id)}
        commit_round(call, find, round_)
        if not round_.later:
            break
    write(call, find, lambda writer: _drop_records(writer, names))
    return Forgotten(forgotten, 0, len(kept))


def _erase_some(writer: Writer, names: Collection[str], with_corrections: bool) -> tuple[int, int]:
    view = view_of(writer.call, writer.cached)
    record = Sources(records_of(writer.call, writer.project, view))
    doomed = memories_of(view, record, names, with_corrections=with_corrections)
    for memory in doomed:
        check_may_forget(writer.project, writer.cached.memories[memory.id])
    some: list[planning.Step] = []
    for memory in doomed:
        some.append(planning.erasure(writer, memory))
        if sum(len(step.actions) for step in some) > _ACTIONS_AT_A_TIME:
            break
    planning.commit(writer, some)
    return len(some), len(doomed) - len(some)


def _drop_records(writer: Writer, names: Collection[str]) -> None:
    def without(named: dict[str, Source]) -> dict[str, Source]:
        return {name: source for name, source in named.items() if name not in names}

    sources = load_sources(writer.call, writer.project)
    added = [name for name in sources.added_privately if name not in names]
    rest = replace(
        sources, named=without(sources.named), drafts=without(sources.drafts), added_privately=added
    )
    if rest != sources:
        writer.commit([storing(writer, rest)], writes=0)
