"""Tidying up after a staged batch, or undoing one that was never published."""

from contextlib import suppress

from hermit.accounts.calls import Call
from hermit.chores import Chore, Task
from hermit.errors import HermitError
from hermit.memories.rows import unstaged
from hermit.projects.head import Head
from hermit.projects.project import Project
from hermit.projects.purging import delete_rows, purge_project
from hermit.runtime import Runtime
from hermit.storage import keys
from hermit.storage.actions import Action, Delete, Put, Update
from hermit.storage.items import Item, key_of
from hermit.storage.table import ConditionFailed

IS_OPEN = "contains(#open, :batch)"


def sweep_of(project: Project, batch: str, delay_seconds: int = 0) -> Chore:
    return Chore(Task.SWEEP_BATCH, f"{project.id}/{batch}", delay_seconds)


def sweep_soon(call: Call, project: Project, batch: str) -> None:
    """If this fails too, the sweep planned when the batch was opened still comes."""
    with suppress(HermitError):
        call.commit([sweep_of(project, batch).planned(call.now)])
        sweep_of(project, batch).announce(call.runtime)


def sweep_batch(runtime: Runtime, subject: str) -> None:
    """An open batch is marked aborted first: from then on it can be neither added to nor published."""
    project_id, _, batch = subject.partition("/")
    table, head_key, values = runtime.table, keys.project(project_id), {"batch": batch, "batches": {batch}}
    with suppress(ConditionFailed):
        table.commit([Update(head_key, "DELETE #open :batches ADD #aborted :batches", IS_OPEN, values)])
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
