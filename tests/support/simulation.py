"""Many Lambda instances at once, in simulated time, against a table that is slow and has real conflicts.

A request takes 5 ms. A transaction takes 15 ms and holds its items all that while, even if its condition then
fails, and any other write to one of them is refused. The handlers' own work takes no time.
"""

import heapq
import json
import threading
from concurrent.futures import Future
from contextlib import contextmanager, nullcontext
from functools import partial
from itertools import count
from types import SimpleNamespace
from unittest.mock import Mock, patch

from hermit.runtime import Runtime
from hermit.storage import table
from hermit_local.clients import local_client
from hermit_local.emulator import failure
from hermit_local.gateway import Request
from hermit_local.sqlite_reads import typed_key
from hermit_local.stack import Stack

REQUEST_SECONDS, TRANSACTION_SECONDS = 0.005, 0.015


class Scheduler:
    """Threads of which only one runs at a time: the one that is due first. It stands in for a thread pool."""

    def __init__(self):
        self.now = 0.0
        self._due, self._order = [], count()

    def sleep(self, seconds):
        self._wait(lambda turn: self._plan(turn, seconds))

    def submit(self, work, *arguments):
        future, turn = Future(), threading.Event()

        def run():
            turn.wait()
            try:
                future.set_result(work(*arguments))
            except BaseException as error:
                future.set_exception(error)
            self._hand_over()

        def joined():
            if not future.done():
                self._wait(lambda waiter: future.add_done_callback(lambda _: self._plan(waiter, 0)))
            return future

        self._plan(turn, 0)
        threading.Thread(target=run, daemon=True).start()
        return SimpleNamespace(result=lambda: joined().result(), exception=lambda: joined().exception())

    def map(self, work, parts):
        return [started.result() for started in [self.submit(work, part) for part in parts]]

    def _plan(self, turn, seconds):
        heapq.heappush(self._due, (self.now + seconds, next(self._order), turn))

    def _wait(self, arrange):
        arrange(turn := threading.Event())
        self._hand_over()
        turn.wait()

    def _hand_over(self):
        self.now, _, turn = heapq.heappop(self._due)
        turn.set()


class Simulation:
    def __init__(self, hermit):
        self.time = Scheduler()
        self.conflicts = 0
        self._hermit, self._held = hermit, set()
        self._clients = {name: local_client(name, self._answer) for name in ("dynamodb", "kms", "sqs")}

    def caller(self, user):
        """Sends requests as this user, to an instance of its own. Each returns its status."""
        stack = self._hermit.stack
        runtime = Runtime(stack.settings, self._clients.get, stack.root_key, self._clock)
        runtime.table = table.Table(self._clients["dynamodb"], stack.settings.table, self.time.sleep)
        runtime.embedder = self._hermit.runtime.embedder

        def call(method, path, body=None):
            headers = [("authorization", f"Bearer {user.key}")]
            request = Request(method, f"/api/v1{path}", headers, json.dumps(body).encode() if body else b"")
            return stack.gateway.respond(request, partial(stack.run, runtime)).status

        return call

    def _clock(self):
        return self._hermit.clock() + int(self.time.now * 1_000_000)

    def _answer(self, service, operation, body):
        carry_out = partial(Stack.answer, self._hermit.stack, service, operation, body)
        if operation == "TransactWriteItems":
            return self._transact(json.loads(body)["TransactItems"], carry_out)
        self.time.sleep(REQUEST_SECONDS / 2)
        if operation == "UpdateItem" and typed_key(json.loads(body)["Key"]) in self._held:
            self.conflicts += 1
            answer = failure("TransactionConflictException", "Simulated.")
        else:
            answer = carry_out()
        self.time.sleep(REQUEST_SECONDS / 2)
        return answer

    def _transact(self, parts, carry_out):
        keys = [typed_key(action.get("Key") or action["Item"]) for part in parts for action in part.values()]
        reasons = [{"Code": "TransactionConflict" if key in self._held else "None"} for key in keys]
        taken = set(keys) - self._held
        self._held |= taken
        self.time.sleep(TRANSACTION_SECONDS)
        self._held -= taken
        if len(taken) == len(keys):
            return carry_out()
        self.conflicts += 1
        return failure("TransactionCanceledException", "Simulated.", CancellationReasons=reasons)


@contextmanager
def simulating(hermit):
    simulation = Simulation(hermit)
    pool = Mock(return_value=nullcontext(simulation.time))
    clock = SimpleNamespace(monotonic=lambda: simulation.time.now)
    with patch.multiple(table, ThreadPoolExecutor=pool, _side_by_side=simulation.time, time=clock):
        yield simulation
