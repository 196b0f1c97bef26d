"""The template's resources in one process."""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

from hermit.encryption import RootKey
from hermit.runtime import Runtime
from hermit.settings import Settings
from hermit.times import system_clock
from hermit_local import functions
from hermit_local.clients import local_client
from hermit_local.database import Database
from hermit_local.emulator import Answer, Emulator
from hermit_local.gateway import Event, Gateway, Request, Response
from hermit_local.queues import LocalQueues, queue_url
from hermit_local.sqlite_reads import TABLE
from hermit_local.table import LocalTable
from hermit_local.template import read_template


class Stack:
    """Without a root key it makes one in the emulator's KMS, which lasts as long as the process."""

    def __init__(
        self,
        database: Database,
        settings: Settings,
        root_key: RootKey | None = None,
        clock: Callable[[], int] = system_clock,
    ) -> None:
        self.template = read_template()
        self.database = database
        self.root_key = root_key
        self.clock = clock
        self._emulator = Emulator()
        self.table = LocalTable(self._emulator, database, self.template.table)
        self.queues = LocalQueues(database, self.template.queues, clock)
        self.gateway = Gateway(self.template.routes, clock)
        self.settings = replace(
            settings,
            table=TABLE,
            kms_key="local" if root_key else self._emulator.call("kms", "CreateKey")["KeyMetadata"]["Arn"],
            chore_queue=queue_url("ChoreQueue"),
            burn_queue=queue_url("BurnQueue"),
        )

    @cached_property
    def runtime(self) -> Runtime:
        return self.new_runtime()

    def new_runtime(self) -> Runtime:
        """Another instance, with nothing cached."""
        return Runtime(
            self.settings, lambda service: local_client(service, self.answer), self.root_key, self.clock
        )

    def answer(self, service: str, operation: str, body: bytes) -> Answer:
        if service == "dynamodb":
            return self.table.answer(operation, body)
        if service == "sqs":
            return self.queues.answer(operation, body)
        return self._emulator.answer(service, operation, body)

    def invoke(self, function: str, event: Event, runtime: Runtime | None = None) -> Any:
        return functions.workers.submit(self.run, runtime or self.runtime, function, event).result()

    def respond(self, request: Request, runtime: Runtime | None = None) -> Future[Response]:
        return functions.workers.submit(
            self.gateway.respond, request, partial(self.run, runtime or self.runtime)
        )

    def run(self, runtime: Runtime, function: str, event: Event) -> Any:
        """On the calling thread, which must be one of `functions.workers`."""
        return functions.run(self.template.functions[function], runtime, event)

    def close(self) -> None:
        with self.database.lock:
            self.table.close()
            self.database.close()
