"""What real AWS does and the emulator never would, injected beneath botocore."""

import enum
import json
import math
import threading
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from unittest.mock import patch

from botocore.exceptions import ReadTimeoutError

from hermit.storage.table import Table
from hermit_local.emulator import failure, success
from hermit_local.sqlite_reads import TABLE, stored_items, typed_key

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


class Lag:
    """A plain read may see one item of a transaction as it was before, and the others as they are after."""

    def __init__(self, database):
        # Called with each key that a project's next revision writes. It returns how many reads miss that.
        self.reads_of = None
        self.fired = 0
        self._database = database
        self._before = {}

    def end(self):
        self.reads_of, self._before = None, {}

    def send(self, request, carry_out):
        if request.service != "dynamodb" or not (self.reads_of or self._before):
            return carry_out()
        with self._database.lock:
            if request.operation == "TransactWriteItems":
                return self._commit(request.parameters["TransactItems"], carry_out)
            answer = carry_out()
            if request.operation in ("BatchGetItem", "Query") and self._before and answer.status == 200:
                return success(self._as_before(request.parameters, json.loads(answer.body)))
            return answer

    def _commit(self, parts, carry_out):
        actions = [action for part in parts for action in part.values()]
        written = [typed_key(action.get("Key") or action["Item"]) for action in actions]
        if written[0].sk != "HEAD" or "#revision" not in actions[0].get("UpdateExpression", ""):
            return carry_out()
        before = {key: stored_items(self._database, [key]) for key in written}
        answer = carry_out()
        if answer.status == 200:
            # By the project's next revision, the one before has long been whole.
            self._before = {key: late for key, late in self._before.items() if key.pk != written[0].pk}
            for key, stored in before.items():
                if self.reads_of and (reads := self.reads_of(key)):
                    self._before[key] = (reads, [json.loads(item) for item in stored])
        return answer

    def _as_before(self, asked, answer):
        if "Items" in answer:
            items, values = answer["Items"], asked["ExpressionAttributeValues"]
            pk, prefix = values[":pk"]["S"], values.get(":prefix", {}).get("S", "")
            is_whole = "LastEvaluatedKey" not in answer and "ExclusiveStartKey" not in asked
            late = [key for key in self._before if is_whole and key.pk == pk and key.sk.startswith(prefix)]
        else:
            items = answer["Responses"][TABLE]
            late = self._before.keys() & map(typed_key, asked["RequestItems"][TABLE]["Keys"])
        for key in late:
            reads, before = self._before.pop(key)
            items[:] = [item for item in items if typed_key(item) != key] + before
            self.fired += 1
            if reads > 1:
                self._before[key] = (reads - 1, before)
        return answer


class Faults:
    def __init__(self, database=None):
        self.lag = Lag(database)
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
        self.lag.end()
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
            return self.lag.send(request, carry_out)
        if fault is Fault.LOST_ANSWER:
            self.lag.send(request, carry_out)
        return _refuse(request, fault)

    def _add(self, rule):
        with self._lock:
            self._rules.append(rule)
        return rule


@contextmanager
def trips_in_sequence(hermit):
    """The requests of each trip that `hermit`'s own instance makes. Those sent side by side are one trip."""
    table, trips, current = hermit.runtime.table, {}, ContextVar("trip", default=None)

    def together(*works):
        token = current.set(object())
        try:
            Table.together(table, *works)
        finally:
            current.reset(token)

    def note(request):
        trips.setdefault(current.get() or object(), []).append(request)

    with patch.object(table, "together", together), patch.object(hermit.faults, "hook", note):
        yield trips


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
