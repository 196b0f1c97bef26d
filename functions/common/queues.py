"""Working through a batch of SQS messages, so that only those that fail come back."""

import json
from collections.abc import Callable
from typing import Any

from hermit.logs import log_failure


def work_through(event: dict[str, Any], work: Callable[[dict[str, Any]], None]) -> dict[str, Any]:
    # Not Powertools' batch processor: it logs each exception's message, which may quote a memory.
    failures = []
    for record in event["Records"]:
        try:
            work(json.loads(record["body"]))
        except Exception as error:
            log_failure(error)
            failures.append({"itemIdentifier": record["messageId"]})
    return {"batchItemFailures": failures}
