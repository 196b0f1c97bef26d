"""Searching and listing."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from hermit.accounts.calls import Call
from hermit.credit.charging import pay_for_read
from hermit.errors import InvalidRequest
from hermit.memories.cache import open_all_cached, open_cached
from hermit.memories.cached_project import CachedProject
from hermit.memories.changes import check_kind, check_unicode
from hermit.memories.cursors import check_limit, cursor_at, parse_offset, parse_position
from hermit.memories.memory import MAX_CHARACTERS, Found, Memory
from hermit.memories.vectors import vector_for
from hermit.projects.access import existing_project, visible_projects


@dataclass(frozen=True)
class Page:
    found: list[Found]
    next: str | None = None
    keywords_only: bool = False
    """True when the model was unavailable, so that the search could not go by meaning."""


def recall(
    call: Call,
    query: str,
    project: str | None = None,
    *,
    team: str | None = None,
    kind: str | None = None,
    limit: int = 10,
    cursor: str | None = None,
) -> Page:
    """The best matches in one project or, on the caller's own credit, in all that the caller can see."""
    query, kind, skip = check_query(query, "query"), check_kind(kind), parse_offset(cursor)
    if not query:
        raise InvalidRequest("The query is empty. Give a few words to search for.")
    end = skip + check_limit(limit)
    projects = visible_projects(call) if project is None else [existing_project(call, project, team)]
    vector = vector_for(call.runtime, query)
    with open_all_cached(call.runtime, projects) as all_cached:
        hits = search(all_cached, query, vector, call.now, limit=end + 1, kind=kind)
    pay_for_read(call, None if project is None else projects[0].membership)
    found = [Found(memory, projects[place].ref) for place, memory in hits[skip:end]]
    return Page(found, str(end) if len(hits) > end else None, keywords_only=vector is None)


def list_memories(
    call: Call,
    project: str,
    *,
    team: str | None = None,
    kind: str | None = None,
    limit: int = 50,
    cursor: str | None = None,
) -> Page:
    """Newest first. Expired memories are listed, so that they can be renewed or forgotten."""
    kind, limit, before = check_kind(kind), check_limit(limit), parse_position(cursor)
    opened = existing_project(call, project, team)
    with open_cached(call.runtime, opened) as cached:
        wanted = (memory for memory in cached.newest_first(before) if kind in (None, memory.kind))
        memories = list(islice(wanted, limit + 1))
    pay_for_read(call, opened.membership)
    found = [Found(memory, opened.ref) for memory in memories[:limit]]
    return Page(found, cursor_at(memories[limit - 1]) if len(memories) > limit else None)


def search(
    all_cached: Sequence[CachedProject],
    query: str,
    vector: bytes | None,
    now: int,
    *,
    limit: int,
    kind: str | None = None,
) -> list[tuple[int, Memory]]:
    """Memories in force, best first, each with the place of its project."""
    from hermit.search.ranking import rank

    def locate(memory_id: str) -> tuple[int, Memory]:
        return next(
            (place, s.memories[memory_id]) for place, s in enumerate(all_cached) if memory_id in s.memories
        )

    def is_wanted(memory_id: str) -> bool:
        _, memory = locate(memory_id)
        return kind in (None, memory.kind) and not memory.has_expired(now)

    ids = rank([cached.index for cached in all_cached], query, vector, limit=limit, keep=is_wanted)
    return [locate(memory_id) for memory_id in ids]


def check_query(query: str, field: str) -> str:
    check_unicode(query, field)
    if len(query) > MAX_CHARACTERS:
        raise InvalidRequest(
            f"The {field} holds at most {MAX_CHARACTERS:,} characters; this has {len(query):,}."
        )
    return query.strip()
