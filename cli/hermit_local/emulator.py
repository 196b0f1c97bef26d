"""ministack's services, called in this process with no port open.

Only this file knows ministack's insides, which is why its version is pinned exactly.
"""

import importlib
import itertools
import json
import pickle
from functools import lru_cache
from types import SimpleNamespace
from typing import Any, NamedTuple

from ministack.core.responses import request_scope
from ministack.services import dynamodb

REGION = "us-east-1"

_PURE_FUNCTIONS = ("_tokenize", "_condition_syntax_error", "_ddb_canonicalize_number", "_number_size_bytes")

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

    def item(self, table: str, key: dict[str, Any]) -> dict[str, Any] | None:
        """GetItem, without checking the request again. The item is not a copy."""
        with request_scope(self._account, REGION):
            item: dict[str, Any] | None = dynamodb._get_item_by_key(dynamodb._tables[table], key)
        return item

    def update_unchecked(self, table: str, request: dict[str, Any]) -> bool:
        """Applies an update to an item that is there, if its condition holds. False if it did nothing.

        Two thirds of an update's time goes on validating it, so this is for expressions that passed before.
        """
        item = self.item(table, request["Key"])
        named = request["ExpressionAttributeValues"], request["ExpressionAttributeNames"]
        if item is None or not dynamodb._evaluate_condition(request["ConditionExpression"], item, *named):
            return False
        updated, _ = dynamodb._apply_update_expression(item, request["UpdateExpression"], *named, set())
        item.clear()
        item.update(updated)
        return True

    def forget_transaction(self, token: str | None) -> None:
        with request_scope(self._account, REGION):
            dynamodb._txn_idempotency.pop(token, None)


def _spare_repeated_work() -> None:
    """Most of a write's time in ministack goes on copying items, and on parsing the same text again."""
    dynamodb.copy = SimpleNamespace(deepcopy=lambda value: pickle.loads(pickle.dumps(value)))
    for pure in _PURE_FUNCTIONS:
        setattr(dynamodb, pure, lru_cache(1024)(getattr(dynamodb, pure)))


_spare_repeated_work()
