"""Runs the chores that the queue announces and, on the hourly schedule, all that are due."""

from typing import Any

from hermit import runtime
from hermit.credit.monthly_reset import reset_is_overdue
from hermit.logs import logger
from hermit.maintenance.running import run_chore, run_due_chores

from ..common.queues import work_through


def handler(event: dict[str, Any], context: object) -> dict[str, Any]:
    instance = runtime.current()
    if "Records" not in event:
        # Metric filters in template.yaml match the words of both lines.
        logger.info("hourly run")
        if reset_is_overdue(instance):
            logger.warning("monthly reset overdue")
        if failed := run_due_chores(instance):
            raise RuntimeError(f"{failed} chores failed")  # Lambda's error count is what the alarm watches.
        return {}
    return work_through(event, lambda message: run_chore(instance, message["task"], message["subject"]))
