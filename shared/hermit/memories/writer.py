"""The one way that memories change: rows, head and charge in a single transaction."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from hermit.accounts.calls import Call
from hermit.chores import Chore, Task
from hermit.credit.charging import charge
from hermit.memories import activity
from hermit.memories.cache import open_cached, rows_of
from hermit.memories.cached_project import CachedProject
from hermit.memories.memory import Found, Memory
from hermit.memories.rows import Rows
from hermit.projects import catalog
from hermit.projects.head import EVERYTHING, advance
from hermit.projects.project import Project
from hermit.storage import keys
from hermit.storage.actions import Action, ConditionCheck
from hermit.storage.table import ConditionFailed

T = TypeVar("T")


@dataclass(frozen=True)
class Writer:
    """A project at exactly the revision that the call read, which its commit will insist on."""

    call: Call
    project: Project
    cached: CachedProject
    rows: Rows

    def found(self, memory: Memory) -> Found:
        return Found(memory, self.project.ref)

    def commit(
        self,
        actions: Sequence[Action],
        *,
        writes: int,
        stored: Sequence[Memory] = (),
        removed: Sequence[str] = (),
        publishing: str | None = None,
    ) -> None:
        call, old = self.call, self.project.head
        added = sum(memory.id not in self.cached.memories for memory in stored)
        changed = [EVERYTHING] if publishing else [*(memory.id for memory in stored), *removed]
        head = replace(old.next(changed), count=old.count + added - len(removed), last_write_at=call.now)
        record = activity.recorded(call, self.rows, head.revision, self.cached.memories, stored, removed)
        transaction = [advance(old, head, publishing), *actions, record]
        if not self.project.exists:
            transaction += [
                *catalog.claim_name(head, self.project.takes_name_from),
                catalog.add_to_owner(head),
            ]
        if writes:
            transaction += charge(call, self.project.membership, writes=writes)
        elif membership := self.project.membership:
            # A charge makes this same check, on the member's usage.
            transaction.append(ConditionCheck(keys.member(membership.team.slug, call.account.id)))
        filling = Chore(Task.FILL_VECTORS, head.id)
        lacks_vectors = any(memory.vector is None for memory in stored)
        lacked_before = bool(self.cached.without_vector)
        if lacks_vectors:
            transaction.append(filling.planned(call.now))
        call.commit(transaction)
        self.cached.apply(head.revision, stored, removed)
        if lacks_vectors and not lacked_before:
            filling.announce(call.runtime)


def write(call: Call, find_project: Callable[[], Project], change: Callable[[Writer], T]) -> T:
    """Finds the project and makes the change, again from the start if another writer got there first."""
    call.require("write")
    first = find_project()
    unused = [first]

    def attempt() -> T:
        project = unused.pop() if unused else find_project()
        with open_cached(call.runtime, project) as cached:
            if cached.revision > project.head.revision:
                raise ConditionFailed  # Another thread has written since this call read the head.
            return change(Writer(call, project, cached, rows_of(call.runtime, project)))

    with call.runtime.projects.turn(first):
        return call.retrying(attempt)
