"""A whole Hermit in memory. tests/support/__init__.py shows how to use it."""

import json
import os
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from pathlib import Path

import httpx

from hermit.amounts import parse_credits
from hermit.api_keys import issue_key
from hermit.credit.ledger import add_credit
from hermit.search.embedding import Embedder
from hermit.settings import Settings
from hermit.signin.new_accounts import find_or_create_account
from hermit.storage.answers import parse_answer
from hermit.storage.items import decode_item
from hermit.storage.table import Table
from hermit.times import SECOND
from hermit_local import http_listener
from hermit_local.database import Database
from hermit_local.gateway import Request
from hermit_local.schedules import schedule_event
from hermit_local.stack import Stack
from tests.support.clock import Clock
from tests.support.expressions import expression_faults
from tests.support.faults import AwsRequest, Faults
from tests.support.roles import role_faults
from tests.support.users import User

_MAX_BATCHES = 2000

_function = ContextVar("function", default=None)


@contextmanager
def _acting_as(function):
    token = _function.set(function)
    try:
        yield
    finally:
        _function.reset(token)


class FaultyStack(Stack):
    def __init__(self, settings, clock, embedder):
        super().__init__(Database(), settings, clock=clock)
        self.faults = Faults(self.database)
        self.runtimes = []
        # Why real AWS would have refused requests that passed here. The fixture fails the test for any.
        self.refusable = set()
        self._embedder = embedder or Embedder(Path(os.devnull))

    def new_runtime(self):
        runtime = super().new_runtime()
        runtime.table = Table(runtime.client("dynamodb"), self.settings.table, pause=lambda _: None)
        runtime.embedder = self._embedder
        self.runtimes.append(runtime)
        return runtime

    def run(self, runtime, function, event):
        with _acting_as(function):
            return super().run(runtime, function, event)

    def answer(self, service, operation, body):
        request = AwsRequest(service, operation, body.decode())
        self.refusable.update(expression_faults(request))
        if function := _function.get():
            self.refusable.update(role_faults(function, request))
        # A fault's callback is the test acting, not the function.
        with _acting_as(None):
            return self.faults.send(request, lambda: Stack.answer(self, service, operation, body))


class Instance(httpx.BaseTransport):
    """One Lambda instance, and the transport that reaches it."""

    def __init__(self, stack, runtime):
        self.stack = stack
        self.runtime = runtime

    @property
    def url(self):
        return self.stack.settings.url

    def http(self, path="", headers=None):
        return httpx.Client(base_url=self.url + path, headers=headers, transport=self, trust_env=False)

    def handle_request(self, request):
        sent = Request(
            request.method, request.url.raw_path.decode(), request.headers.multi_items(), request.read()
        )
        response = self.stack.respond(sent, self.runtime).result()
        headers = [(name.encode(), value.encode()) for name, value in response.headers]
        body = b"" if request.method == "HEAD" else response.body
        return httpx.Response(response.status, headers=headers, content=body)

    def user(self, name, scope="write", credits=0):
        account = find_or_create_account(self.runtime, "operator", name, name)
        if credits:
            amount = parse_credits(str(credits))
            self.runtime.table.commit(add_credit(account.id, amount, "grant", self.runtime.clock()))
        return User(name, account.id, issue_key(self.runtime, account.id, "test", scope).secret, self)

    def invoke(self, function, event):
        return json.loads(json.dumps(self.stack.invoke(function, event, self.runtime)))

    def run_schedule(self, function):
        return self.invoke(function, schedule_event(function, self.runtime.clock()))

    def deliver(self):
        """Delivers the messages that are due, and those that they send. Returns how many."""
        total, queues = 0, self.stack.template.queues.values()
        for _ in range(_MAX_BATCHES):
            if not (count := sum(self.stack.queues.deliver(queue, self.invoke) for queue in queues)):
                return total
            total += count
        raise AssertionError("The queues never run dry.")


class Hermit(Instance):
    def __init__(self, embedder=None, **settings):
        self.clock = Clock()
        stack = FaultyStack(Settings(**{"rate_limit": 1_000_000} | settings), self.clock, embedder)
        super().__init__(stack, stack.runtime)
        self.faults = stack.faults

    def configure(self, **settings):
        self.stack.settings = replace(self.stack.settings, **settings)
        for runtime in self.stack.runtimes:
            runtime.settings = self.stack.settings

    def instance(self):
        return Instance(self.stack, self.stack.new_runtime())

    def items(self):
        rows = self.stack.database.read("SELECT item FROM items ORDER BY pk, sk")
        return [decode_item(parse_answer(item)) for (item,) in rows]

    def messages(self):
        return self.stack.queues.messages()

    def remove_expired(self):
        self.stack.table.remove_expired(self.clock() // SECOND)

    @contextmanager
    def listen(self):
        listener, before = http_listener.bind(0), self.url
        self.configure(url=http_listener.address_of(listener))
        try:
            with http_listener.serving(listener, self.stack.respond, self.url):
                yield self.url
        finally:
            self.configure(url=before)
