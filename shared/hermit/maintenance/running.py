"""Doing the chores."""

from collections.abc import Callable
from contextlib import suppress

from hermit.batches.sweeps import sweep_batch
from hermit.chores import Task
from hermit.logs import log_failure, logger
from hermit.maintenance.purging import purge_account, purge_team
from hermit.memories.vectors import fill_vectors
from hermit.projects.purging import drop_history, purge_project
from hermit.runtime import Runtime
from hermit.search.model import ModelUnavailable
from hermit.storage import keys
from hermit.storage.actions import Delete
from hermit.storage.items import Item, key_of
from hermit.storage.table import ConditionFailed
from hermit.times import SECOND

_CLOCK_SKEW = 5 * SECOND

# Each can be cut short and run again, and two may run at once.
_WORK: dict[Task, Callable[[Runtime, str], None]] = {
    Task.PURGE_PROJECT: purge_project,
    Task.PURGE_TEAM: purge_team,
    Task.PURGE_ACCOUNT: purge_account,
    Task.SWEEP_BATCH: sweep_batch,
    Task.DROP_HISTORY: drop_history,
    Task.FILL_VECTORS: fill_vectors,
}


def run_chore(runtime: Runtime, task: str, subject: str) -> None:
    """The stored chore decides, not the message: a repeated or outdated message does nothing."""
    chore = runtime.table.get(keys.chore(task, subject))
    if chore and chore["due"] <= runtime.clock() + _CLOCK_SKEW:
        _run(runtime, chore)


def run_due_chores(runtime: Runtime) -> int:
    """Returns how many failed. One that fails does not hold up the others."""
    failed = 0
    for chore in runtime.table.query(keys.CHORES):
        if chore["due"] <= runtime.clock():
            try:
                _run(runtime, chore)
            except Exception as error:
                log_failure(error)
                failed += 1
    return failed


def _run(runtime: Runtime, chore: Item) -> None:
    try:
        _WORK[Task(chore["task"])](runtime, chore["subject"])
    except ModelUnavailable:
        logger.warning("model unavailable; vectors are left for the next run")
        return
    # If it was asked for again meanwhile, it stays.
    with suppress(ConditionFailed):
        runtime.table.commit([Delete(key_of(chore), "#ticket = :ticket", chore)])
