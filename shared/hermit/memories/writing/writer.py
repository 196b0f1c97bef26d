"""The one way that memories change: rows, head and charge in a single transaction."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from hermit.accounts.calls import Call
from hermit.chores import Chore, Task
from hermit.credit.charging import charge
from hermit.errors import Conflict
from hermit.memories.cache.instance import open_cached, rows_of
from hermit.memories.cache.project import CachedProject
from hermit.memories.memory import Found, Memory
from hermit.memories.reading.view import view_of
from hermit.memories.rows import Rows
from hermit.memories.writing.record import recorded
from hermit.projects import catalog
from hermit.projects.head import EVERYTHING, REMOVED, WRITTEN, advance
from hermit.projects.project import Project
from hermit.storage import keys
from hermit.storage.actions import Action, ConditionCheck
from hermit.storage.table import ConditionFailed

T = TypeVar("T")

# What a function can read from cold well within a request's time, and hold in its memory.
MAX_MEMORIES = 120_000
# Every session downloads them, and every tool call is tried against them.
MAX_PROJECT_GUARDS = 1000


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
        verdict: str | None = None,
    ) -> None:
        call, old = self.call, self.project.head
        added = sum(memory.id not in self.cached.memories for memory in stored)
        check_room(self.project, added - len(removed))
        self._check_guards(stored)
        # A batch's rows were stored by earlier transactions, and carry no mark of this one.
        written = [] if publishing else [memory.id for memory in stored]
        changed = [*(WRITTEN + each for each in written), *(REMOVED + each for each in removed)]
        head = old.next([EVERYTHING] if publishing else changed)
        settled = self.cached.unsettled.intersection([*removed, *(memory.id for memory in stored)])
        unsettled = len(self.cached.unsettled) - len(settled) + sum(each.is_unsettled for each in stored)
        head = replace(
            head, count=old.count + added - len(removed), last_write_at=call.now, unsettled=unsettled
        )
        record = recorded(call, self.rows, head.revision, self.cached.memories, stored, removed, verdict)
        # For instances that are further behind than the head's log reaches.
        listed = " ".join([memory.id for memory in stored] if publishing else changed)
        record = replace(record, attributes={**record.attributes, "changed": listed})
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
        try:
            call.commit(transaction, yields=True)
        except ConditionFailed:
            self.cached.doubted.update(self.cached.memories.keys() & written)
            raise
        self.cached.apply(head.revision, stored, removed)
        for memory in stored:
            marked = self.cached.row_revisions.get(memory.id, 0) if publishing else head.revision
            self.cached.row_revisions[memory.id] = marked
        if lacks_vectors and not lacked_before:
            filling.announce(call.runtime)

    def _check_guards(self, stored: Sequence[Memory]) -> None:
        """Only those that hold the caller count, so that no member can use up an owner's room."""
        if not any(memory.guards or memory.proposal for memory in stored):
            return
        view = view_of(self.call, self.cached)

        def chosen(memory: Memory | None) -> int:
            holds = memory and memory.stands_for(view.viewer) and not memory.has_expired(view.now)
            return len(memory.guards) if memory and holds and not memory.guards_derived else 0

        more = sum(chosen(each.seen_by(view.viewer)) - chosen(view.get(each.id)) for each in stored)
        if more > 0 and more + sum(map(chosen, view.guarding())) > MAX_PROJECT_GUARDS:
            raise Conflict(
                f"A project holds at most {MAX_PROJECT_GUARDS:,} guards. Nothing was saved. "
                "Clear some that are no longer needed.",
                code="project_full",
            )


def check_room(project: Project, added: int) -> None:
    if added > 0 and project.head.count + added > MAX_MEMORIES:
        raise Conflict(
            f"A project holds at most {MAX_MEMORIES:,} memories, and {project.ref} has "
            f"{project.head.count:,}. Nothing was saved. Forget some, or save to another project.",
            code="project_full",
        )


def write(call: Call, find_project: Callable[[], Project], change: Callable[[Writer], T]) -> T:
    """Finds the project and makes the change, again from the start if another writer got there first."""
    call.require("write")

    def attempt() -> T:
        project = find_project()
        with open_cached(call.runtime, project) as cached:
            if cached.revision > project.head.revision:
                raise ConditionFailed  # Someone has written since this call read the head.
            return change(Writer(call, project, cached, rows_of(call.runtime, project, cached)))

    with call.runtime.projects.turn(find_project()):
        return call.retrying(attempt)
