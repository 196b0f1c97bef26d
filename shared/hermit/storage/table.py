"""The table's requests: strongly consistent, paged to the end, and retried where that is safe."""

import random
import time
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from itertools import count
from typing import Any, TypeVar

from botocore.exceptions import BotoCoreError, ClientError

from hermit.errors import Unavailable
from hermit.logs import logger
from hermit.storage.actions import Action, Update
from hermit.storage.items import Item, Key, decode_item, encode_key, key_of

T = TypeVar("T")
R = TypeVar("R")

MAX_ACTIONS = 100
_KEYS_PER_READ = 100
_KEYS_PER_DELETE = 25
_MAX_LOST_ANSWERS = 10
_LONGEST_PAUSE_SECONDS = 0.4
_PATIENCE_SECONDS = 8
_TURNED_AWAY = {
    "ProvisionedThroughputExceededException",
    "RequestLimitExceeded",
    "ThrottlingException",
    "TransactionConflictException",
}
_BUSY_REASONS = {"ProvisionedThroughputExceeded", "ThrottlingError", "TransactionConflict"}

_side_by_side = ThreadPoolExecutor(64, "storage")


class ConditionFailed(Exception):
    """Nothing was written, because what the writer had read is no longer true."""


class OutcomeUnknown(Unavailable):
    """The request may have been carried out, but its answer never came."""


class Table:
    def __init__(self, client: Any, name: str, pause: Callable[[float], None] = time.sleep) -> None:
        self._client = client
        self._name = name
        self._pause = pause

    def get(self, key: Key) -> Item | None:
        return self.get_many([key]).get(key)

    def get_many(self, keys: Iterable[Key]) -> dict[Key, Item]:
        parts = in_parallel(self._read, list(chunks(list(dict.fromkeys(keys)), _KEYS_PER_READ)))
        return {key_of(item): item for part in parts for item in part}

    def query(
        self,
        pk: str,
        prefix: str = "",
        *,
        descending: bool = False,
        after: Key | None = None,
        page_size: int | None = None,
    ) -> Iterator[Item]:
        request: Item = {
            "TableName": self._name,
            "ConsistentRead": True,
            "ScanIndexForward": not descending,
            "KeyConditionExpression": "PK = :pk" + (" AND begins_with(SK, :prefix)" if prefix else ""),
            "ExpressionAttributeValues": {":pk": {"S": pk}} | ({":prefix": {"S": prefix}} if prefix else {}),
        }
        if after:
            request["ExclusiveStartKey"] = encode_key(after)
        if page_size:
            request["Limit"] = page_size
        return self._pages("query", request)

    def scan(self, sk: str) -> Iterator[Item]:
        """Every item with this sort key, by reading the whole table. For operators, never for a request."""
        request: Item = {"FilterExpression": "SK = :sk", "ExpressionAttributeValues": {":sk": {"S": sk}}}
        return self._pages("scan", request | {"TableName": self._name, "ConsistentRead": True})

    def commit(self, actions: Sequence[Action], *, yields: bool = False) -> None:
        """All or nothing. Every attempt carries one token, so a lost answer cannot apply it twice.

        One that `yields` takes a conflict for a failed condition. The rival will have moved what it read, and
        sending it again would only hold the items against writers who could succeed.
        """
        parts = [{type(action).__name__: {"TableName": self._name} | action.request()} for action in actions]
        request = {"TransactItems": parts, "ClientRequestToken": str(uuid.uuid4())}
        self._send("transact_write_items", request, yields=yields)

    def update_at_most_once(self, update: Update) -> None:
        """Half the price of a transaction, but with no token: it is not repeated after a lost answer."""
        self._send("update_item", {"TableName": self._name} | update.request(), repeatable=False)

    def delete_many(self, keys: Iterable[Key]) -> None:
        for part in chunks(list(dict.fromkeys(keys)), _KEYS_PER_DELETE):
            pending = {self._name: [{"DeleteRequest": {"Key": encode_key(key)}} for key in part]}
            for _ in self.attempts():
                pending = self._send("batch_write_item", {"RequestItems": pending}).get(
                    "UnprocessedItems", {}
                )
                if not pending:
                    break
            else:
                raise _busy()

    def attempts(self, seconds: float = _PATIENCE_SECONDS) -> Iterator[int]:
        """Paces retries until the time is up. In a crowd, any fixed number of them runs out too soon."""
        deadline, paused = time.monotonic() + seconds, 0.0
        for attempt in count():
            yield attempt
            if paused > seconds or time.monotonic() > deadline:
                return
            if attempt:
                paused += self.back_off(attempt)

    def back_off(self, attempt: int) -> float:
        seconds = random.uniform(0, min(0.01 * 2 ** min(attempt, 10), _LONGEST_PAUSE_SECONDS))
        self._pause(seconds)
        return seconds

    def together(self, *works: Callable[[], object]) -> None:
        """Makes requests side by side, the last on this thread. A Lambda freezes, so none outlives this."""
        started = [_side_by_side.submit(copy_context().run, work) for work in works[:-1]]
        try:
            works[-1]()
        finally:
            for future in started:
                future.exception()
        for future in started:
            future.result()

    def _pages(self, operation: str, request: Item) -> Iterator[Item]:
        while True:
            page = self._send(operation, request)
            yield from map(decode_item, page["Items"])
            if "LastEvaluatedKey" not in page:
                return
            request["ExclusiveStartKey"] = page["LastEvaluatedKey"]

    def _read(self, keys: Sequence[Key]) -> list[Item]:
        items: list[Item] = []
        pending = [encode_key(key) for key in keys]
        for _ in self.attempts():
            wanted = {self._name: {"Keys": pending, "ConsistentRead": True}}
            answer = self._send("batch_get_item", {"RequestItems": wanted})
            items += map(decode_item, answer["Responses"].get(self._name, []))
            pending = answer.get("UnprocessedKeys", {}).get(self._name, {}).get("Keys")
            if not pending:
                return items
        raise _busy()

    def _send(self, operation: str, request: Item, *, repeatable: bool = True, yields: bool = False) -> Item:
        lost_answers, code = 0, ""
        for _ in self.attempts():
            try:
                answer: Item = getattr(self._client, operation)(**request)
                return answer
            except (BotoCoreError, ClientError) as error:
                code = _code_of(error)
                lost_answers += not _was_turned_away(error)
                if yields and not lost_answers and code.endswith("TransactionConflict"):
                    raise ConditionFailed from error
                if lost_answers >= (_MAX_LOST_ANSWERS if repeatable else 1):
                    break
        logger.warning("storage unavailable", extra={"operation": operation, "code": code})
        if lost_answers:
            raise OutcomeUnknown(
                "Storage did not answer. Try again: a repeated save is not stored or charged twice."
            )
        raise _busy()


def _code_of(error: Exception) -> str:
    if not isinstance(error, ClientError):
        return type(error).__name__
    reasons = {reason.get("Code") for reason in error.response.get("CancellationReasons", [])}
    return " ".join([error.response.get("Error", {}).get("Code", ""), *sorted(reasons & _BUSY_REASONS)])


def _was_turned_away(error: Exception) -> bool:
    """True if the request surely did nothing, False if that is unknown. Raises what no retry can cure."""
    if not isinstance(error, ClientError):
        return False
    code = error.response.get("Error", {}).get("Code")
    reasons = {reason.get("Code") for reason in error.response.get("CancellationReasons", [])}
    if code == "ConditionalCheckFailedException" or "ConditionalCheckFailed" in reasons:
        raise ConditionFailed from error
    if code in _TURNED_AWAY or reasons & _BUSY_REASONS:
        return True
    status = error.response.get("ResponseMetadata", {}).get("HTTPStatusCode", 0)
    if status >= 500 or code in ("InternalServerError", "TransactionInProgressException"):
        return False
    raise error


def _busy() -> Unavailable:
    return Unavailable("Storage is busy, and nothing was changed. Try again in a moment.")


def chunks(values: Sequence[T], size: int) -> Iterator[Sequence[T]]:
    return (values[start : start + size] for start in range(0, len(values), size))


def in_parallel(work: Callable[[T], R], parts: Sequence[T]) -> list[R]:
    if len(parts) < 2:
        return [work(part) for part in parts]
    with ThreadPoolExecutor(min(len(parts), 10)) as pool:
        return list(pool.map(work, parts))
