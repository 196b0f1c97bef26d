"""Takes one look at each queued claim."""

from typing import Any

from hermit import runtime
from hermit.burns.claims import Check
from hermit.burns.verifying import verify_claim

from ..common.queues import work_through


def handler(event: dict[str, Any], context: object) -> dict[str, Any]:
    instance = runtime.current()
    return work_through(event, lambda message: verify_claim(instance, Check(**message)))
