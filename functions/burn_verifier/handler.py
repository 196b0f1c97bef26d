"""Checks a claim, or looks for a wallet's unclaimed burns."""

from typing import Any

from hermit import runtime
from hermit.burns.claims import Check
from hermit.burns.finding import look_for_burns
from hermit.burns.verifying import verify_claim
from hermit.burns.watching import Look

from ..common.queues import work_through


def handler(event: dict[str, Any], context: object) -> dict[str, Any]:
    return work_through(event, _work)


def _work(message: dict[str, Any]) -> None:
    if "watch" in message:
        look_for_burns(runtime.current(), Look(**message))
    else:
        verify_claim(runtime.current(), Check(**message))
