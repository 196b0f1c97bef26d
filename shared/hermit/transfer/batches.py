"""Adding and changing up to 300 memories, all or nothing, although a transaction takes only 100 actions.

The batch is numbered on the project's head, its rows are written where readers ignore them, and one
last transaction publishes and charges. A sweep then tidies up, or undoes a batch that never got there.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from hermit.accounts.calls import Call
from hermit.chores import Chore, Task
from hermit.credit.charging import check_affordable
from hermit.errors import Conflict, HermitError, TooLarge, Unauthorized, Unavailable
from hermit.memories.approval import vetted
from hermit.memories.cache import rows_of
from hermit.memories.formatting import fingerprint
from hermit.memories.ids import new_memory_id
from hermit.memories.memory import Adjustment, Memory, adjusted
from hermit.memories.rows import Rows, unstaged
from hermit.memories.vectors import with_vectors
from hermit.memories.writer import Writer, check_room, write
from hermit.projects.head import Head
from hermit.projects.project import Project
from hermit.projects.purging import delete_rows, purge_project
from hermit.runtime import Runtime
from hermit.storage import keys
from hermit.storage.actions import ABSENT, Action, ConditionCheck, Delete, Put, Update
from hermit.storage.items import Item, key_of
from hermit.storage.table import ConditionFailed, chunks

MAX_BATCH = 300

Pair = tuple[Memory, Memory]
Also = Callable[[Writer, list[Memory]], Sequence[Action]]

# Two actions each, which leaves room for the head, the name, the charge and a few from `also`.
_PER_TRANSACTION = 40
_EMBEDDING_SECONDS = 6
_ADJUSTMENTS_KEPT = 10
# Far beyond any request's life, and the longest that SQS can delay a message.
_ABANDONED_AFTER_SECONDS = 900
_IS_OPEN = "contains(#open, :batch)"


class _Overtaken(Exception):
    """What was staged no longer holds: it was swept or written over, or the name leads to another project."""


@dataclass(frozen=True)
class _Request:
    added: Sequence[Memory]
    changed: Sequence[Pair]
    writes: int
    also: Also | None
    vectors: dict[str, bytes | None]


@dataclass(frozen=True)
class _Plan:
    """The request as it is to be stored. Each change is from one stored memory to the next."""

    added: list[Memory]
    changed: list[Pair]


def add_batch(call: Call, find_project: Callable[[], Project], memories: Sequence[Memory]) -> list[Memory]:
    """Saves those that are still new, under fresh ids, for one write each."""
    return apply_batch(call, find_project, memories, (), writes=len(memories))


def apply_batch(
    call: Call,
    find_project: Callable[[], Project],
    added: Sequence[Memory],
    changed: Sequence[Pair],
    *,
    writes: int,
    also: Also | None = None,
) -> list[Memory]:
    """Returns the added memories with their ids. One whose words are there already is left out, uncharged.

    `changed` pairs a memory as the caller saw it with what it is to become. Its version, editor, history and
    vector are seen to here. `also` gives up to five more actions, and may be asked more than once.
    """
    call.require("write")
    if len(added) + len(changed) > MAX_BATCH:
        raise TooLarge(f"At most {MAX_BATCH} memories can be added or changed at once.")
    project = find_project()
    check_affordable(call, project.membership, writes=writes)
    check_room(project, len(added))
    for old, new in [*((None, memory) for memory in added), *changed]:
        vetted(project, old, new)
    reworded = [replace(new, vector=None) for old, new in changed if new.text != old.text]
    embedded = with_vectors(call.runtime, [*added, *reworded], _EMBEDDING_SECONDS)
    request = _Request(added, changed, writes, also, {memory.text: memory.vector for memory in embedded})
    if len(added) + len(changed) <= _PER_TRANSACTION:
        return write(call, find_project, lambda writer: _apply_at_once(writer, request))
    for _ in range(3):
        with suppress(_Overtaken):
            return _apply_in_stages(call, find_project, request)
        call.reads.expire()
    raise Unavailable("The project kept changing during the import, and nothing was saved. Try again.")


def sweep_batch(runtime: Runtime, subject: str) -> None:
    """An open batch is marked aborted first: from then on it can be neither added to nor published."""
    project_id, _, batch = subject.partition("/")
    table, head_key, values = runtime.table, keys.project(project_id), {"batch": batch, "batches": {batch}}
    with suppress(ConditionFailed):
        table.commit([Update(head_key, "DELETE #open :batches ADD #aborted :batches", _IS_OPEN, values)])
    item = table.get(head_key)
    if item is None or item["revision"] == 0:
        purge_project(runtime, project_id)
        return
    is_aborted = batch in Head.from_item(item).aborted_batches
    rows = [
        row
        for prefix in ((keys.MEMORIES, keys.HISTORY) if is_aborted else (keys.MEMORIES,))
        for row in table.query(head_key.pk, prefix)
        if batch in (row.get("batch"), row.get("stagedBy"))
    ]
    for row in rows:
        if row.get("stagedBy") == batch:
            with suppress(ConditionFailed):  # It has been written over or forgotten since.
                table.commit([_swept(row, is_aborted=is_aborted)])
    if is_aborted:
        delete_rows(table, project_id, (row for row in rows if row.get("batch") == batch))
        with suppress(ConditionFailed):
            table.commit([Update(head_key, "DELETE #aborted :batches", values=values)])


def _swept(row: Item, *, is_aborted: bool) -> Action:
    key, still_staged, values = key_of(row), "#stagedBy = :batch", {"batch": row["stagedBy"]}
    if not is_aborted:
        return Update(key, "REMOVE #before", still_staged, values)
    return (
        Put(key, unstaged(row), still_staged, values)
        if "before" in row
        else Delete(key, still_staged, values)
    )


def _plan(writer: Writer, request: _Request) -> _Plan:
    changed = [_change(writer, old, new, request.vectors) for old, new in request.changed if new != old]
    added = [
        replace(vetted(writer.project, None, memory), vector=request.vectors[memory.text])
        for memory in request.added
    ]
    return _without_duplicates(writer, _Plan(added, changed))


def _change(writer: Writer, old: Memory, new: Memory, vectors: dict[str, bytes | None]) -> Pair:
    call, before = writer.call, writer.cached.memories.get(old.id)
    seen = before and before.seen_by(call.account.id)
    if not before or not seen or replace(seen, vector=None) != replace(old, vector=None):
        message = f"Memory {old.id} was changed or forgotten meanwhile, so nothing was saved. Try again."
        raise Conflict(message, code="version_conflict")
    login = call.account.display_name
    made = [Adjustment(call.now, login, action) for action in adjusted(old, new, call.now)]
    adjustments = (*old.adjustments, *made)[-_ADJUSTMENTS_KEPT:]
    new = replace(new, id=old.id, version=old.version + 1, editor=login, adjustments=adjustments)
    after = vetted(writer.project, before, new)
    is_reworded = (after.text, after.kind) != (before.text, before.kind) and before.proposer is None
    vector = before.vector if after.text == before.text else vectors.get(after.text)
    return before, replace(after, rewrites=before.rewrites + is_reworded, batch=before.batch, vector=vector)


def _without_duplicates(writer: Writer, plan: _Plan) -> _Plan:
    reworded = {after.id: after.text for before, after in plan.changed if after.text != before.text}
    taken: set[bytes] = set()

    def claim(text: str) -> bool:
        twin, key = writer.cached.with_text(text), fingerprint(text)
        is_free = key not in taken and (twin is None or twin.id in reworded)
        taken.add(key)
        return is_free

    for memory_id, text in reworded.items():
        if not claim(text):
            message = f"Another memory already says what {memory_id} would, so nothing was saved. Try again."
            raise Conflict(message, code="duplicate")
    return _Plan([memory for memory in plan.added if memory.handoff or claim(memory.text)], plan.changed)


def _archived(rows: Rows, revision: int, change: Pair, batch: str | None = None) -> list[Put]:
    before, after = change
    is_reworded = after.rewrites > before.rewrites
    return [rows.archive(replace(before, proposal=None), revision + 1, batch)] if is_reworded else []


def _commit(
    writer: Writer, request: _Request, plan: _Plan, actions: Sequence[Action], batch: str | None = None
) -> None:
    stored = [*plan.added, *(after for _, after in plan.changed)]
    also = request.also(writer, plan.added) if request.also else ()
    if stored or also:
        writer.commit(
            [*actions, *also, _still_signed_in(writer.call)],
            writes=max(request.writes - (len(request.added) - len(plan.added)), 0),
            stored=stored,
            publishing=batch,
        )


def _apply_at_once(writer: Writer, request: _Request) -> list[Memory]:
    plan, rows = _plan(writer, request), writer.rows
    plan = replace(plan, added=_with_ids(plan.added, None))
    actions = [put for memory in plan.added for put in rows.add(memory)]
    for change in plan.changed:
        actions += [rows.store(change[1]), *_archived(rows, writer.project.head.revision, change)]
    _commit(writer, request, plan, actions)
    return plan.added


def _apply_in_stages(call: Call, find_project: Callable[[], Project], request: _Request) -> list[Memory]:
    project, batch = call.retrying(lambda: _open_batch(call, find_project()))

    def same_project() -> Project:
        now = find_project()
        if not now.exists and not project.exists and now.head.owner == project.head.owner:
            now = replace(now, head=project.head)
        if (now.id, now.head.owner) != (project.id, project.head.owner):
            raise _Overtaken
        return now

    def begin(writer: Writer) -> _Staging:
        plan = _plan(writer, request)
        seen = {before.id: writer.cached.row_revisions[before.id] for before, _ in plan.changed}
        return _Staging(call, writer.project, batch, request, plan, seen)

    needs_sweeping = True
    try:
        # Planned only now: no earlier batch can publish a change once this one is open.
        staging = write(call, same_project, begin)
        staging.stage()
        added = write(call, same_project, staging.publish)
        needs_sweeping = bool(request.changed) or not added
        return added
    finally:
        if needs_sweeping:
            _sweep_soon(call, project, batch)


@dataclass
class _Staging:
    call: Call
    project: Project
    batch: str
    request: _Request
    plan: _Plan
    seen: dict[str, int]
    """The revision of each row that is to change."""

    def stage(self) -> None:
        rows = Rows(self.project.id, rows_of(self.call.runtime, self.project).key, seen=self.seen)
        for changes in chunks(self.plan.changed, _PER_TRANSACTION):
            self._stage_changes(rows, changes)
        parts = chunks(self.plan.added, _PER_TRANSACTION)
        self.plan = replace(self.plan, added=[each for part in parts for each in self._stage_new(rows, part)])

    def publish(self, writer: Writer) -> list[Memory]:
        if (
            (self.plan.changed and writer.project.head.next_batch != int(self.batch) + 1)
            or any(writer.cached.row_revisions.get(each) != seen for each, seen in self.seen.items())
            or _powers(writer.project) != _powers(self.project)
        ):
            raise _Overtaken
        # Someone may have saved the same words while the rows were being written.
        plan = _without_duplicates(writer, self.plan)
        kept = {memory.id for memory in plan.added}
        for part in chunks([each for each in self.plan.added if each.id not in kept], _PER_TRANSACTION // 2):
            self.call.runtime.table.commit([delete for each in part for delete in writer.rows.erase(each)])
        self.plan = plan
        # A change leaves the old version in its row, so the sweep that was planned has to stay.
        done = [] if plan.changed else [Delete(_sweep(self.project, self.batch).planned(self.call.now).key)]
        try:
            _commit(writer, self.request, plan, done, self.batch)
        except ConditionFailed:
            self._require_open()
            raise
        return plan.added

    def _stage_changes(self, rows: Rows, changes: Sequence[Pair]) -> None:
        puts = [rows.stage(*change, self.batch) for change in changes]
        for change in changes:
            puts += _archived(rows, self.project.head.revision, change, self.batch)
        # A row has room for one staged change. The batch that was opened last takes it.
        values = {"batch": self.batch, "next": int(self.batch) + 1}
        is_last = ConditionCheck(self.project.head.key, f"{_IS_OPEN} AND #nextBatch = :next", values)
        try:
            self.call.commit([is_last, *puts])
        except ConditionFailed:
            raise _Overtaken from None

    def _stage_new(self, rows: Rows, memories: Sequence[Memory]) -> list[Memory]:
        def attempt() -> list[Memory]:
            staged = _with_ids(memories, self.batch)
            try:
                still_open = ConditionCheck(self.project.head.key, _IS_OPEN, {"batch": self.batch})
                self.call.commit([still_open, *(put for memory in staged for put in rows.add(memory))])
            except ConditionFailed:
                self._require_open()  # Otherwise an id clashed, and the next attempt draws again.
                raise
            return staged

        return self.call.retrying(attempt)

    def _require_open(self) -> None:
        head = self.call.runtime.table.get(self.project.head.key)
        if head is None or self.batch not in head.get("open", ()):
            raise _Overtaken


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
    call.commit([opening, _sweep(project, batch, _ABANDONED_AFTER_SECONDS).planned(call.now)])
    _sweep(project, batch, _ABANDONED_AFTER_SECONDS).announce(call.runtime)
    return replace(project, head=opened), batch


def _powers(project: Project) -> object:
    """What decided how the batch was vetted."""
    place = project.membership
    return place and (place.member.role, place.team.only_owners_pin, place.team.needs_approval)


def _still_signed_in(call: Call) -> ConditionCheck:
    """An import takes long enough for its key to be revoked meanwhile."""
    if call.reads.get(call.credential.key) is None:
        raise Unauthorized("This key or sign-in was revoked during the import, and nothing was saved.")
    return ConditionCheck(call.credential.key)


def _with_ids(memories: Sequence[Memory], batch: str | None) -> list[Memory]:
    ids: set[str] = set()
    while len(ids) < len(memories):
        ids.add(new_memory_id())
    return [replace(memory, id=id, batch=batch) for memory, id in zip(memories, ids, strict=True)]


def _sweep(project: Project, batch: str, delay_seconds: int = 0) -> Chore:
    return Chore(Task.SWEEP_BATCH, f"{project.id}/{batch}", delay_seconds)


def _sweep_soon(call: Call, project: Project, batch: str) -> None:
    """If this fails too, the sweep planned when the batch was opened still comes."""
    with suppress(HermitError):
        call.commit([_sweep(project, batch).planned(call.now)])
        _sweep(project, batch).announce(call.runtime)
