"""What a person tidying a project should look at."""

from dataclasses import dataclass

from hermit.accounts.calls import Call
from hermit.credit.charging import pay_for_read
from hermit.memories.cache import open_cached
from hermit.memories.memory import IMPORT_MODEL, Memory
from hermit.projects.access import existing_project
from hermit.projects.project import Project
from hermit.times import SECOND

LIMIT = 50
_CANDIDATES = 10 * LIMIT


@dataclass(frozen=True)
class Overlap:
    older: Memory
    newer: Memory
    near_duplicate: bool
    """Otherwise the two may contradict each other."""


@dataclass(frozen=True)
class Review:
    project: Project
    overlaps: list[Overlap]
    expired: list[Memory]


def review_project(call: Call, project: str, team: str | None = None) -> Review:
    from hermit.search.similarity import review_pairs

    opened = existing_project(call, project, team)
    with open_cached(call.runtime, opened) as cached:
        memories, overlaps = cached.memories, []
        for pair in review_pairs(
            cached.index, limit=_CANDIDATES, keep=lambda id: not memories[id].has_expired(call.now)
        ):
            older, newer = sorted(
                (memories[pair.first], memories[pair.second]), key=lambda memory: memory.updated_at
            )
            if pair.near_duplicate or not _imported_together(older, newer):
                overlaps.append(Overlap(older, newer, pair.near_duplicate))
        expired = cached.expired(call.now)[:LIMIT]
    pay_for_read(call, opened.membership)
    return Review(opened, overlaps[:LIMIT], expired)


def _imported_together(one: Memory, other: Memory) -> bool:
    """Items of one list share their heading, so they look like rivals. Neither corrects the other."""
    return (
        one.model == other.model == IMPORT_MODEL
        and one.source == other.source
        and abs(one.created_at - other.created_at) < SECOND
    )
