"""What AWS does between requests: deliver messages, fire schedules and remove expired items."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from hermit.logs import log_failure
from hermit.times import SECOND
from hermit_local.schedules import last_due, schedule_event
from hermit_local.stack import Stack
from hermit_local.template import Schedule

_POLL_SECONDS = 0.25
_TICK_SECONDS = 30
_GRACE_SECONDS = 3


@contextmanager
def working(stack: Stack) -> Iterator[None]:
    stack.queues.resume()
    make_rates_due(stack)
    stopping, template = threading.Event(), stack.template
    jobs: list[tuple[Callable[[], object], float]] = [
        *((partial(stack.queues.deliver, q, stack.invoke), _POLL_SECONDS) for q in template.queues.values()),
        *((partial(fire_if_due, stack, schedule), _TICK_SECONDS) for schedule in template.schedules),
        (lambda: stack.table.remove_expired(stack.clock() // SECOND), _TICK_SECONDS),
    ]
    threads = [threading.Thread(target=_repeat, args=(*job, stopping), daemon=True) for job in jobs]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stopping.set()
        for thread in threads:
            thread.join(_GRACE_SECONDS)


def make_rates_due(stack: Stack) -> None:
    """A schedule with a date is left alone: it fires once, and late if it was missed."""
    for schedule in stack.template.schedules:
        if schedule.expression.startswith("rate"):
            stack.database.set_note(_note_of(schedule), "0")


def fire_if_due(stack: Stack, schedule: Schedule) -> None:
    due = last_due(schedule.expression, stack.clock())
    if due > int(stack.database.note(_note_of(schedule)) or 0):
        stack.invoke(schedule.function, schedule_event(schedule.function, due))
        stack.database.set_note(_note_of(schedule), str(due))


def _note_of(schedule: Schedule) -> str:
    return f"last run of {schedule.function}"


def _repeat(job: Callable[[], object], pause: float, stopping: threading.Event) -> None:
    """A job that reports having done something is run again without the pause."""
    while not stopping.is_set():
        try:
            if job():
                continue
        except Exception as error:
            if not stopping.is_set():
                log_failure(error)
        stopping.wait(pause)
