"""Adding up to 300 memories, all or nothing, although a transaction takes only 100 actions.

The batch is numbered on the project's head, its rows are written where readers ignore them, and one
last transaction publishes and charges. A batch that never gets there is swept.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from hermit.accounts.calls import Call
from hermit.chores import Chore, Task
from hermit.credit.charging import check_affordable
from hermit.errors import HermitError, Unauthorized, Unavailable
from hermit.memories.cache import rows_of
from hermit.memories.ids import new_memory_id
from hermit.memories.memory import Memory
from hermit.memories.vectors import with_vectors
from hermit.memories.writer import Writer, write
from hermit.projects.head import Head
from hermit.projects.project import Project
from hermit.projects.purging import delete_rows, purge_project
from hermit.runtime import Runtime
from hermit.storage import keys
from hermit.storage.actions import ABSENT, Action, ConditionCheck, Delete, Put, Update
from hermit.storage.table import ConditionFailed, chunks

MAX_BATCH = 300

# A row and a pointer each, which leaves room for the head, the name and the charge.
_PER_TRANSACTION = 45
_EMBEDDING_SECONDS = 6
# Far beyond any request's life, and the longest that SQS can delay a message.
_ABANDONED_AFTER_SECONDS = 900
_IS_OPEN = "contains(#open, :batch)"


class _Overtaken(Exception):
    """The name now leads to another project, or to none, so the staged rows are in the wrong place."""


def add_batch(call: Call, find_project: Callable[[], Project], memories: Sequence[Memory]) -> list[Memory]:
    """Saves those that are still new, under fresh ids, for one write each."""
    call.require("write")
    check_affordable(call, find_project().membership, writes=len(memories))
    memories = with_vectors(call.runtime, memories, _EMBEDDING_SECONDS)
    if len(memories) <= _PER_TRANSACTION:
        return write(call, find_project, lambda writer: _add_at_once(writer, memories))
    for _ in range(3):
        with suppress(_Overtaken):
            return _add_in_stages(call, find_project, memories)
    raise Unavailable("The project kept changing during the import, and nothing was saved. Try again.")


def sweep_batch(runtime: Runtime, subject: str) -> None:
    """Marks the batch aborted first: from then on it can be neither added to nor published."""
    project_id, _, batch = subject.partition("/")
    table, head_key, values = runtime.table, keys.project(project_id), {"batch": batch, "batches": {batch}}
    with suppress(ConditionFailed):
        table.commit([Update(head_key, "DELETE #open :batches ADD #aborted :batches", _IS_OPEN, values)])
    item = table.get(head_key)
    if item is None or item["revision"] == 0:
        purge_project(runtime, project_id)
    elif batch in Head.from_item(item).aborted_batches:
        rows = table.query(keys.project_partition(project_id), keys.MEMORIES)
        delete_rows(table, project_id, (row for row in rows if row.get("batch") == batch))
        with suppress(ConditionFailed):
            table.commit([Update(head_key, "DELETE #aborted :batches", values=values)])


def _add_at_once(writer: Writer, memories: Sequence[Memory]) -> list[Memory]:
    new = _with_ids([memory for memory in memories if not writer.cached.with_text(memory.text)], None)
    if new:
        rows = [put for memory in new for put in writer.rows.add(memory)]
        writer.commit([*rows, _still_signed_in(writer.call)], writes=len(new), stored=new)
    return new


def _add_in_stages(
    call: Call, find_project: Callable[[], Project], memories: Sequence[Memory]
) -> list[Memory]:
    project, batch = call.retrying(lambda: _open_batch(call, find_project()))

    def same_project() -> Project:
        now = find_project()
        if not now.exists and not project.exists and now.head.owner == project.head.owner:
            now = replace(now, head=project.head)
        if (now.id, now.head.owner) != (project.id, project.head.owner):
            raise _Overtaken
        return now

    published: list[Memory] = []
    try:
        staged = [
            memory
            for part in chunks(memories, _PER_TRANSACTION)
            for memory in _stage(call, project, batch, part)
        ]
        published = write(call, same_project, lambda writer: _publish(writer, batch, staged))
        return published
    finally:
        if not published:
            _sweep_soon(call, project, batch)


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


def _stage(call: Call, project: Project, batch: str, memories: Sequence[Memory]) -> list[Memory]:
    rows = rows_of(call.runtime, project)

    def attempt() -> list[Memory]:
        staged = _with_ids(memories, batch)
        try:
            still_open = ConditionCheck(project.head.key, _IS_OPEN, {"batch": batch})
            call.commit([still_open, *(put for memory in staged for put in rows.add(memory))])
        except ConditionFailed:
            _require_open(call, project, batch)  # Otherwise an id clashed, and the next attempt draws again.
            raise
        return staged

    return call.retrying(attempt)


def _publish(writer: Writer, batch: str, staged: list[Memory]) -> list[Memory]:
    call, project = writer.call, writer.project
    # Someone may have saved the same words while the rows were being written.
    for part in chunks(
        [memory for memory in staged if writer.cached.with_text(memory.text)], _PER_TRANSACTION
    ):
        call.runtime.table.commit([delete for memory in part for delete in writer.rows.erase(memory)])
        staged[:] = [memory for memory in staged if memory not in part]
    if staged:
        done: list[Action] = [
            _still_signed_in(call),
            Delete(_sweep(project, batch).planned(call.now).key),
        ]
        try:
            writer.commit(done, writes=len(staged), stored=staged, publishing=batch)
        except ConditionFailed:
            _require_open(call, project, batch)
            raise
    return staged


def _still_signed_in(call: Call) -> ConditionCheck:
    """An import takes long enough for its key to be revoked meanwhile."""
    if call.reads.get(call.credential.key) is None:
        raise Unauthorized("This key or sign-in was revoked during the import, and nothing was saved.")
    return ConditionCheck(call.credential.key)


def _require_open(call: Call, project: Project, batch: str) -> None:
    head = call.runtime.table.get(project.head.key)
    if head is None or batch not in head.get("open", ()):
        raise _Overtaken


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
