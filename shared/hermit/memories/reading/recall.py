"""Searching and listing."""

import heapq
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, repeat
from typing import TYPE_CHECKING, NamedTuple

from hermit.accounts.calls import Call
from hermit.credit.charging import check_can_read, pay_for_read
from hermit.errors import InvalidRequest
from hermit.memories.cache.instance import open_all_cached
from hermit.memories.changes import check_kind, check_unicode
from hermit.memories.ids import ID_PATTERN
from hermit.memories.memory import MAX_CHARACTERS, Found, Memory
from hermit.memories.reading.cursors import check_limit, cursor_at, parse_offset, parse_position
from hermit.memories.reading.filters import Filters
from hermit.memories.reading.view import View, view_of
from hermit.memories.vectors import vector_of
from hermit.projects import access
from hermit.projects.names import PROFILE
from hermit.projects.notices import for_reader
from hermit.projects.project import Project

if TYPE_CHECKING:
    from hermit.search.index import Index

_ANY = Filters()
_ID = re.compile(rf"\b{ID_PATTERN}\b")
# Marks the entry of a change that waits for approval, beside that of the memory which it would change.
_PROPOSED = "+"


@dataclass(frozen=True)
class Page:
    found: list[Found]
    next: str | None = None
    keywords_only: bool = False
    """True when the model was unavailable, so that the search could not go by meaning."""
    notices: Sequence[str] = ()


class Hit(NamedTuple):
    place: int
    """Of its project, among those searched."""
    memory: Memory
    strong: bool | None = None


def recall(
    call: Call,
    query: str,
    project: str | None = None,
    *,
    team: str | None = None,
    kind: str | None = None,
    limit: int = 10,
    cursor: str | None = None,
    filters: Filters = _ANY,
    with_profiles: bool = False,
    or_newest: bool = False,
    with_expired: bool = False,
) -> Page:
    """The best matches in one project or, on the caller's own credit, in all that the caller can see.

    An id finds that memory. No words, or `*`, find the newest, and with `or_newest` so do words that
    match nothing strongly. What has expired is left out, unless `with_expired` or the filters ask for it.
    """
    query, skip = check_query(query, "query").strip("* "), parse_offset(cursor)
    end, filters = skip + check_limit(limit), replace(filters, kind=check_kind(kind)) if kind else filters
    if not with_expired:
        filters = replace(filters, expired=bool(filters.expired))
    place = None if project is None else access.locate(call, project, team)
    projects, notices = _projects(call, place, with_profiles=with_profiles and bool(query))
    membership = (place.project or place).membership if place else None
    check_can_read(call, membership)
    vector = vector_of(call, query) if query else None
    with open_all_cached(call.runtime, projects) as all_cached:
        views = [view_of(call, cached) for cached in all_cached]
        notices += [sentence for view in views for sentence in view.damage()]
        hits = _searched(views, query, vector, end + 1, filters) if query else []
        is_answered = any(hit.strong for hit in hits)
        if place and place.project is None and not is_answered:
            raise access.unknown_project(call, place)
        if not query or (or_newest and not is_answered):
            hits = list(islice(_newest(views, filters), end + 1))
    pay_for_read(call, membership)
    found = [Found(hit.memory, projects[hit.place].ref, hit.strong) for hit in hits[skip:end]]
    return Page(found, str(end) if len(hits) > end else None, bool(query) and vector is None, notices)


def list_memories(
    call: Call,
    project: str,
    *,
    team: str | None = None,
    limit: int = 50,
    cursor: str | None = None,
    filters: Filters = _ANY,
) -> Page:
    """Newest first. Expired memories are listed, so that they can be renewed or forgotten."""
    limit, before = check_limit(limit), parse_position(cursor)
    projects, notices = _projects(call, access.locate(call, project, team), with_profiles=False)
    check_can_read(call, projects[0].membership)
    with open_all_cached(call.runtime, projects) as (cached,):
        view = view_of(call, cached)
        notices += view.damage()
        listed = view.newest_first(before)
        memories = list(islice((memory for memory in listed if filters.admit(memory, call.now)), limit + 1))
    pay_for_read(call, projects[0].membership)
    found = [Found(memory, projects[0].ref) for memory in memories[:limit]]
    return Page(found, cursor_at(memories[limit - 1]) if len(memories) > limit else None, notices=notices)


def _best_matches(
    views: Sequence[View], query: str, vector: bytes | None, *, limit: int, filters: Filters
) -> list[Hit]:
    from hermit.search.ranking import matches

    def locate(entry: str) -> Hit | None:
        memory_id = entry.removesuffix(_PROPOSED)
        for place, view in enumerate(views):
            if stored := view.cached.memories.get(memory_id):
                memory = view.get(memory_id)
                is_seen = memory is not None and (memory is stored) == (entry == memory_id)
                return Hit(place, memory) if memory and is_seen and filters.admit(memory, view.now) else None
        return None

    indexes = [*(view.cached.index for view in views), *_own_proposals(views)]
    found = matches(indexes, query, vector, limit=limit, keep=lambda entry: locate(entry) is not None)
    return [hit._replace(strong=match.strong) for match in found if (hit := locate(match.id))]


def check_query(query: str, field: str) -> str:
    check_unicode(query, field)
    if len(query) > MAX_CHARACTERS:
        raise InvalidRequest(
            f"The {field} holds at most {MAX_CHARACTERS:,} characters; this has {len(query):,}."
        )
    return query.strip()


def _projects(
    call: Call, place: access.ResolvedName | None, *, with_profiles: bool
) -> tuple[list[Project], list[str]]:
    if place is None:
        return access.visible_projects(call), []
    found = [place.project]
    if with_profiles:
        membership = (place.project or place).membership
        found += [*access.private_parts(call, place), access.resolve_in(call, None, PROFILE).project]
        found.append(access.team_profile(call, membership) if membership else None)
    if not (projects := list({each.id: each for each in found if each}.values())):
        raise access.unknown_project(call, place)
    missing = [] if place.project else [access.describe_unknown(call, place)]
    return projects, missing + for_reader(call, place)


def _searched(
    views: Sequence[View], query: str, vector: bytes | None, limit: int, filters: Filters
) -> list[Hit]:
    """The memories whose ids the query holds, and then what its words match."""
    ids = dict.fromkeys(_ID.findall(query.lower()))
    named = [
        Hit(place, memory, True)
        for memory_id in ids
        for place, view in enumerate(views)
        if (memory := view.get(memory_id))
    ]
    if named and not any(map(str.isalnum, _ID.sub("", query.lower()))):
        return named
    matched = _best_matches(views, query, vector, limit=limit, filters=filters)
    return named + [hit for hit in matched if hit.memory.id not in ids]


def _newest(views: Sequence[View], filters: Filters) -> Iterator[Hit]:
    lists = (map(Hit, repeat(place), view.newest_first()) for place, view in enumerate(views))
    merged = heapq.merge(*lists, key=lambda hit: hit.memory.created_at, reverse=True)
    return (hit for hit in merged if filters.admit(hit.memory, views[0].now))


def _own_proposals(views: Sequence[View]) -> list["Index"]:
    """A project's index holds the approved wordings, so that a search gives away no other."""
    from hermit.search.index import Index

    own = [
        stored.proposal
        for view in views
        for stored in map(view.cached.memories.__getitem__, view.cached.waiting)
        if stored.proposal and stored.proposal.proposer == view.viewer
    ]
    if not own:
        return []
    index = Index()
    for proposal in own:
        index.put(proposal.id + _PROPOSED, proposal.text, None)
    return [index]
