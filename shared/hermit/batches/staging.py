"""A batch that is too large for one transaction.

It is numbered on the project's head, its rows are written where readers ignore them, and one last
transaction publishes and charges. A sweep then tidies up, or undoes a batch that never got there.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from hermit.accounts.calls import Call
from hermit.batches.plans import (
    PER_TRANSACTION,
    Pair,
    Plan,
    Request,
    archived,
    commit_plan,
    plan_batch,
    with_ids,
    without_duplicates,
)
from hermit.batches.sweeps import IS_OPEN, sweep_of, sweep_soon
from hermit.memories.cache.instance import rows_of
from hermit.memories.memory import Memory
from hermit.memories.rows import Rows
from hermit.memories.writing.writer import Writer, write
from hermit.projects.project import Project
from hermit.storage.actions import ABSENT, ConditionCheck, Delete, Put, Update
from hermit.storage.table import ConditionFailed, chunks

# Far beyond any request's life, and the longest that SQS can delay a message.
_ABANDONED_AFTER_SECONDS = 900


class Overtaken(Exception):
    """What was staged no longer holds: it was swept or written over, or the name leads to another project."""


def apply_in_stages(call: Call, find_project: Callable[[], Project], request: Request) -> list[Memory]:
    project, batch = call.retrying(lambda: _open_batch(call, find_project()))

    def same_project() -> Project:
        now = find_project()
        if not now.exists and not project.exists and now.head.owner == project.head.owner:
            now = replace(now, head=project.head)
        if (now.id, now.head.owner) != (project.id, project.head.owner):
            raise Overtaken
        return now

    def begin(writer: Writer) -> _Staging:
        plan = plan_batch(writer, request)
        seen = {before.id: writer.cached.row_revisions[before.id] for before, _ in plan.changed}
        return _Staging(call, writer.project, batch, request, plan, seen)

    needs_sweeping = True
    try:
        # Planned only now: no earlier batch can publish a change once this one is open.
        staging = write(call, same_project, begin)
        staging.stage()
        added = write(call, same_project, staging.publish)
        needs_sweeping = bool(staging.plan.changed) or not added
        return added
    finally:
        if needs_sweeping:
            sweep_soon(call, project, batch)


@dataclass
class _Staging:
    call: Call
    project: Project
    batch: str
    request: Request
    plan: Plan
    seen: dict[str, int]
    """The revision of each row that is to change."""

    def stage(self) -> None:
        rows = Rows(self.project.id, rows_of(self.call.runtime, self.project).key, seen=self.seen)
        for changes in chunks(self.plan.changed, PER_TRANSACTION):
            self._stage_changes(rows, changes)
        parts = chunks(self.plan.added, PER_TRANSACTION)
        self.plan = replace(self.plan, added=[each for part in parts for each in self._stage_new(rows, part)])

    def publish(self, writer: Writer) -> list[Memory]:
        if (
            (self.plan.changed and writer.project.head.next_batch != int(self.batch) + 1)
            or any(writer.cached.row_revisions.get(each) != seen for each, seen in self.seen.items())
            or _powers(writer.project) != _powers(self.project)
        ):
            raise Overtaken
        # Someone may have saved the same words while the rows were being written.
        plan = without_duplicates(writer, self.plan)
        kept = {memory.id for memory in plan.added}
        for part in chunks([each for each in self.plan.added if each.id not in kept], PER_TRANSACTION // 2):
            self.call.runtime.table.commit([delete for each in part for delete in writer.rows.erase(each)])
        self.plan = plan
        # A change leaves the old version in its row, so the sweep that was planned has to stay.
        done = [] if plan.changed else [Delete(sweep_of(self.project, self.batch).planned(self.call.now).key)]
        try:
            commit_plan(writer, self.request, plan, done, self.batch)
        except ConditionFailed:
            self._require_open()
            raise
        return plan.saved

    def _stage_changes(self, rows: Rows, changes: Sequence[Pair]) -> None:
        puts = [rows.stage(*change, self.batch) for change in changes]
        for change in changes:
            puts += archived(rows, self.project.head.revision, change, self.batch)
        # A row has room for one staged change. The batch that was opened last takes it.
        values = {"batch": self.batch, "next": int(self.batch) + 1}
        is_last = ConditionCheck(self.project.head.key, f"{IS_OPEN} AND #nextBatch = :next", values)
        try:
            self.call.commit([is_last, *puts])
        except ConditionFailed:
            raise Overtaken from None

    def _stage_new(self, rows: Rows, memories: Sequence[Memory]) -> list[Memory]:
        def attempt() -> list[Memory]:
            staged = with_ids(memories, self.batch)
            try:
                still_open = ConditionCheck(self.project.head.key, IS_OPEN, {"batch": self.batch})
                self.call.commit([still_open, *(put for memory in staged for put in rows.add(memory))])
            except ConditionFailed:
                self._require_open()  # Otherwise an id clashed, and the next attempt draws again.
                raise
            return staged

        return self.call.retrying(attempt)

    def _require_open(self) -> None:
        head = self.call.runtime.table.get(self.project.head.key)
        if head is None or self.batch not in head.get("open", ()):
            raise Overtaken


def _open_batch(call: Call, project: Project) -> tuple[Project, str]:
    head, batch = project.head, str(project.head.next_batch)
    opened = replace(head, next_batch=head.next_batch + 1, open_batches=head.open_batches | {batch})
    if project.exists:
        unclaimed = (
            "#nextBatch = :seen"
            if head.next_batch
            else "attribute_exists(PK) AND attribute_not_exists(#nextBatch)"
        )
        values = {"seen": head.next_batch, "next": opened.next_batch, "batches": {batch}}
        opening: Put | Update = Update(
            head.key, "SET #nextBatch = :next ADD #open :batches", unclaimed, values
        )
    else:
        opening = Put(head.key, opened.attributes(), ABSENT)
    call.commit([opening, sweep_of(project, batch, _ABANDONED_AFTER_SECONDS).planned(call.now)])
    sweep_of(project, batch, _ABANDONED_AFTER_SECONDS).announce(call.runtime)
    return replace(project, head=opened), batch


def _powers(project: Project) -> object:
    """What decided how the batch was vetted."""
    place = project.membership
    return place and (place.member.role, place.team.only_owners_pin, place.team.needs_approval)
