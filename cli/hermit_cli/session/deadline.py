"""Giving up on time."""

import threading
import time
from collections.abc import Callable
from typing import TypeVar

Result = TypeVar("Result")


def until(deadline: float, work: Callable[[], Result]) -> Result:
    """Raises TimeoutError once `time.monotonic()` passes the deadline, and leaves the work to itself.

    Socket timeouts would not do: they cover neither a name lookup nor a reply that trickles in.
    """
    results: list[Result] = []
    errors: list[Exception] = []

    def attempt() -> None:
        try:
            results.append(work())
        except Exception as error:
            errors.append(error)

    worker = threading.Thread(target=attempt, daemon=True)
    worker.start()
    worker.join(deadline - time.monotonic())
    if results:
        return results[0]
    raise errors[0] if errors else TimeoutError("It did not answer in time.")
