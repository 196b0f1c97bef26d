"""What real AWS does and the emulator never would, injected beneath botocore."""

import enum
import json
import math
import threading
from contextlib import contextmanager
from dataclasses import dataclass

from botocore.exceptions import ReadTimeoutError

from hermit_local.emulator import failure

ALWAYS = math.inf


class Fault(enum.Enum):
    THROTTLE = "throttle"
    # Reads never conflict, so they are throttled instead.
    CONFLICT = "conflict"
    ERROR = "error"
    TIMEOUT = "timeout"
    # The only fault under which the request is carried out.
    LOST_ANSWER = "lost answer"
    DENIED = "denied"


@dataclass(frozen=True)
class AwsRequest:
    service: str
    operation: str
    text: str

    @property
    def parameters(self):
        """As on the wire: attribute values are typed, and bytes are in base64."""
        return json.loads(self.text)


@dataclass
class Rule:
    service: str
    operation: str | None
    containing: str
    after: int
    times: float
    act: object
    fired: int = 0

    def takes(self, request):
        if request.service != self.service or self.operation not in (None, request.operation):
            return False
        if self.containing not in request.text or self.fired >= self.times:
            return False
        if self.after:
            self.after -= 1
            return False
        self.fired += 1
        return True


class Faults:
    def __init__(self):
        # Called with every DynamoDB request. It returns a Fault, or None to let the request pass.
        self.hook = None
        self.requests = []
        self._rules = []
        self._lock = threading.Lock()

    def fail(self, fault, operation=None, *, after=0, times=1, containing="", service="dynamodb"):
        """Lets `after` matching requests pass and fails the next `times`. The rule's `.fired` counts them."""
        return self._add(Rule(service, operation, containing, after, times, lambda: Fault(fault)))

    def before(self, operation, callback, *, after=0, times=1, containing="", service="dynamodb"):
        """Runs `callback` just before a matching request goes on. It may make calls of its own."""

        def interleave():
            callback()

        return self._add(Rule(service, operation, containing, after, times, interleave))

    def clear(self):
        self.hook = None
        with self._lock:
            self._rules.clear()

    @contextmanager
    def recording(self, service="dynamodb"):
        """The list is filled when the block ends."""
        start, seen = len(self.requests), []
        try:
            yield seen
        finally:
            seen += [request for request in self.requests[start:] if request.service == service]

    def send(self, request, carry_out):
        with self._lock:
            self.requests.append(request)
            rule = next((rule for rule in self._rules if rule.takes(request)), None)
        fault = rule.act() if rule else None
        if not fault and self.hook and request.service == "dynamodb":
            fault = self.hook(request)
        if not fault:
            return carry_out()
        if fault is Fault.LOST_ANSWER:
            carry_out()
        return _refuse(request, fault)

    def _add(self, rule):
        with self._lock:
            self._rules.append(rule)
        return rule


def _refuse(request, fault):
    match fault, request.operation:
        case Fault.TIMEOUT | Fault.LOST_ANSWER, _:
            raise ReadTimeoutError(endpoint_url="http://127.0.0.1")
        case Fault.ERROR, _:
            return failure("InternalServerError", "Injected.", 500)
        case Fault.DENIED, _:
            return failure("AccessDeniedException", "Injected.")
        case Fault.CONFLICT, "TransactWriteItems":
            others = [{"Code": "None"}] * (len(request.parameters["TransactItems"]) - 1)
            reasons = [*others, {"Code": "TransactionConflict"}]
            return failure("TransactionCanceledException", "Injected.", CancellationReasons=reasons)
        case Fault.CONFLICT, "PutItem" | "UpdateItem" | "DeleteItem":
            return failure("TransactionConflictException", "Injected.")
    return failure("ThrottlingException", "Injected.")
