"""ministack's services, called in this process with no port open."""

import importlib
import itertools
import json
from typing import Any, NamedTuple

from ministack.core.responses import request_scope

REGION = "us-east-1"

_accounts = itertools.count(100_000_000_000)


class Answer(NamedTuple):
    """An answer in AWS's JSON protocol."""

    status: int
    body: bytes


def success(content: dict[str, Any]) -> Answer:
    return Answer(200, json.dumps(content).encode())


def failure(code: str, message: str, status: int = 400, **details: Any) -> Answer:
    return Answer(status, json.dumps({"__type": code, "message": message, **details}).encode())


class Emulator:
    """ministack keeps its state in modules, by AWS account, so each Emulator is an account of its own."""

    def __init__(self) -> None:
        self._account = str(next(_accounts))

    def answer(self, service: str, operation: str, body: bytes) -> Answer:
        module = importlib.import_module(f"ministack.services.{service}")
        with request_scope(self._account, REGION):
            call = module.handle_request("POST", "/", {"x-amz-target": f"{service}.{operation}"}, body, {})
            # These coroutines never wait, so one step finishes them, with or without an event loop.
            try:
                call.send(None)
            except StopIteration as finished:
                status, _, content = finished.value
                return Answer(status, content if isinstance(content, bytes) else content.encode())
        raise RuntimeError(f"ministack did not answer {operation} at once")

    def call(self, service: str, operation: str, **parameters: Any) -> Any:
        """For the runner's own requests, which have no reason to fail."""
        answer = self.answer(service, operation, json.dumps(parameters).encode())
        if answer.status != 200:
            raise RuntimeError(f"ministack refused {operation}: {answer.body.decode()}")
        return json.loads(answer.body)
