"""Removing rows that nobody can read any more. Each of these can be cut short and run again."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import islice

from hermit.projects.head import Head
from hermit.runtime import Runtime
from hermit.storage import keys
from hermit.storage.actions import Delete
from hermit.storage.items import Item, key_of
from hermit.storage.table import ConditionFailed, Table

_ROWS_AT_A_TIME = 500


def purge_project(runtime: Runtime, project_id: str) -> None:
    """The head goes first, if it is still there: without it no row can be read or added."""
    runtime.table.commit([Delete(keys.project(project_id))])
    runtime.projects.evict(project_id)
    delete_rows(runtime.table, project_id, runtime.table.query(keys.project_partition(project_id)))


def drop_history(runtime: Runtime, project_id: str) -> None:
    """Removes the earlier versions that a move into a team has hidden, or whose memory is erased."""
    table, item = runtime.table, runtime.table.get(keys.project(project_id))
    hidden_before = Head.from_item(item).history_from if item else 0
    for version in table.query(keys.project_partition(project_id), keys.HISTORY):
        row = keys.memory(project_id, version["SK"].removeprefix(keys.HISTORY).partition("#")[0])
        if version["revision"] < hidden_before or not table.get(row):
            with suppress(ConditionFailed):  # A newer edit has taken the slot.
                table.commit([Delete(key_of(version), "#revision = :revision", version)])


def delete_rows(table: Table, project_id: str, rows: Iterable[Item]) -> None:
    """Pointers go before their rows, as a row is the only way to find its pointer."""
    remaining = map(key_of, rows)
    while part := list(islice(remaining, _ROWS_AT_A_TIME)):
        ids = [key.sk.removeprefix(keys.MEMORIES) for key in part if key.sk.startswith(keys.MEMORIES)]
        pointers = table.get_many(map(keys.memory_pointer, ids))
        table.delete_many(key for key, pointer in pointers.items() if pointer["project"] == project_id)
        table.delete_many(part)
