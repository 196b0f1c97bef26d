"""Calling a function's handler as Lambda does."""

import importlib
import threading
import time
import uuid
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from hermit.runtime import Runtime, using
from hermit_local.emulator import REGION
from hermit_local.gateway import Event
from hermit_local.template import Function

# Handlers run on these threads only: the MCP function keeps an event loop on each.
workers = ThreadPoolExecutor(32, thread_name_prefix="function")

_handlers: dict[str, Callable[[Event, object], Any]] = {}
# Functions share modules, and two threads importing them in different orders can deadlock.
_importing = threading.Lock()


class LambdaContext:
    function_version = "$LATEST"
    log_stream_name = "local"

    def __init__(self, function: Function) -> None:
        self.function_name = function.name
        self.memory_limit_in_mb = function.memory_mb
        self.invoked_function_arn = f"arn:aws:lambda:{REGION}:000000000000:function:{function.name}"
        self.log_group_name = f"/aws/lambda/{function.name}"
        self.aws_request_id = str(uuid.uuid4())
        self._deadline = time.monotonic() + function.timeout_seconds

    def get_remaining_time_in_millis(self) -> int:
        return max(int((self._deadline - time.monotonic()) * 1000), 0)


def load_handler(function: Function) -> Callable[[Event, object], Any]:
    if function.handler not in _handlers:
        module, _, name = function.handler.rpartition(".")
        with _importing:
            _handlers[function.handler] = getattr(importlib.import_module(module), name)
    return _handlers[function.handler]


def run(function: Function, runtime: Runtime, event: Event) -> Any:
    handler = load_handler(function)
    with using(runtime):
        return handler(event, LambdaContext(function))
