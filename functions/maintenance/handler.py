"""Runs the chores that the queue announces and, on the hourly schedule, all that are due."""

import json
from typing import Any

from hermit import runtime
from hermit.logs import log_failure
from hermit.maintenance import run_chore, run_due_chores


def handler(event: dict[str, Any], context: object) -> dict[str, Any]:
    instance = runtime.current()
    if "Records" not in event:
        if failed := run_due_chores(instance):
            raise RuntimeError(f"{failed} chores failed")  # Lambda's error count is what the alarm watches.
        return {}
    # Not Powertools' batch processor: it logs each exception's message, which may quote a memory.
    failures = []
    for record in event["Records"]:
        try:
            message = json.loads(record["body"])
            run_chore(instance, message["task"], message["subject"])
        except Exception as error:
            log_failure(error)
            failures.append({"itemIdentifier": record["messageId"]})
    return {"batchItemFailures": failures}
