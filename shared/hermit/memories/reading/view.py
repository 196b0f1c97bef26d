"""A project's memories as one account may see them. Whatever shows memories reads them through this."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from hermit.accounts.calls import Call
from hermit.memories.cache.instance import open_cached
from hermit.memories.cache.project import CachedProject, Position
from hermit.memories.changes import clean_branch
from hermit.memories.memory import Memory
from hermit.projects.project import Project

_DAMAGED_NAMED = 5


@dataclass(frozen=True)
class View:
    cached: CachedProject
    viewer: str
    now: int

    def get(self, memory_id: str) -> Memory | None:
        memory = self.cached.memories.get(memory_id)
        return memory and memory.seen_by(self.viewer)

    def in_force(self, memory_id: str) -> Memory | None:
        memory = self.get(memory_id)
        return None if memory is None or memory.has_expired(self.now) else memory

    def newest_first(self, before: Position | None = None) -> Iterator[Memory]:
        return self._seen(self.cached.newest_first(before))

    def oldest_first(self, after: Position | None = None) -> Iterator[Memory]:
        return self._seen(self.cached.oldest_first(after))

    def latest_of_kind(self, kind: str) -> Iterator[Memory]:
        return self._current(self.cached.latest_of_kind(kind, self.now))

    def latest_pinned(self) -> Iterator[Memory]:
        return self._current(self.cached.latest_pinned(self.now))

    def latest_scoped(self) -> Iterator[Memory]:
        return self._current(self.cached.latest_scoped(self.now))

    def latest_handoffs(self) -> Iterator[Memory]:
        return self._current(self.cached.latest_handoffs(self.now))

    def own_handoffs(self) -> list[Memory]:
        """One for each branch, the latest first."""
        return [memory for memory in self.latest_handoffs() if memory.author_id == self.viewer]

    def own_handoff(self, branch: str | None = None) -> Memory | None:
        """The one to resume on this branch. One saved without a branch may be of any, so the later counts."""
        branch = clean_branch(branch)
        return next((own for own in self.own_handoffs() if not branch or own.branch in (None, branch)), None)

    def guarding(self) -> list[Memory]:
        """Those whose guards hold this account's agents, oldest first."""
        seen = filter(None, map(self.in_force, self.cached.guarded))
        standing = (memory for memory in seen if memory.guards and memory.stands_for(self.viewer))
        return sorted(standing, key=lambda memory: (memory.created_at, memory.id))

    def expired(self) -> list[Memory]:
        return list(self._seen(self.cached.expired(self.now)))

    def count_in_force(self) -> int:
        waiting = [self.cached.memories[memory_id] for memory_id in self.cached.waiting]
        counted = sum(not memory.has_expired(self.now) for memory in waiting)
        return self.cached.count_in_force(self.now) - counted + len(list(self._current(waiting)))

    def damage(self) -> list[str]:
        """A sentence for the user if any rows do not open, as they are left out of everything."""
        ids = sorted(self.cached.damaged)
        named = ", ".join(ids[:_DAMAGED_NAMED]) + (" and others" if len(ids) > _DAMAGED_NAMED else "")
        return (
            [f"Damaged in storage, and left out: {named}. Forget them, or restore a backup."] if ids else []
        )

    def _seen(self, memories: Iterable[Memory]) -> Iterator[Memory]:
        return filter(None, (memory.seen_by(self.viewer) for memory in memories))

    def _current(self, memories: Iterable[Memory]) -> Iterator[Memory]:
        return (memory for memory in self._seen(memories) if not memory.has_expired(self.now))


def view_of(call: Call, cached: CachedProject) -> View:
    return View(cached, call.credential.account_id, call.now)


@contextmanager
def open_view(call: Call, project: Project) -> Iterator[View]:
    with open_cached(call.runtime, project) as cached:
        yield view_of(call, cached)
