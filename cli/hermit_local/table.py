"""The DynamoDB table: ministack decides each write, and the database keeps the outcome.

ministack is given an item when a request first names it, so starting takes the same time whatever
is stored, and memory stays bounded.
"""

import json
import sqlite3
from collections.abc import Sequence
from typing import Any

from hermit.logs import log_failure
from hermit.storage.items import Item, Key, encode_key
from hermit.storage.keys import HISTORY, MEMORIES
from hermit.storage.table import chunks
from hermit_local.database import Database
from hermit_local.emulator import Answer, Emulator, failure, success
from hermit_local.sqlite_reads import TABLE, read_plainly, stored_items, typed_key

_READS = ("GetItem", "BatchGetItem", "TransactGetItems")
_WRITES = ("PutItem", "UpdateItem", "DeleteItem", "BatchWriteItem", "TransactWriteItems")
_COUNTING = {
    "TableName",
    "Key",
    "UpdateExpression",
    "ConditionExpression",
    "ExpressionAttributeNames",
    "ExpressionAttributeValues",
}
_MAX_LOADED = 5000


class LocalTable:
    def __init__(self, emulator: Emulator, database: Database, declared: dict[str, Any]) -> None:
        self._emulator = emulator
        self._database = database
        self._schema = {part: declared[part] for part in ("AttributeDefinitions", "KeySchema", "BillingMode")}
        self._ttl_attribute = declared["TimeToLiveSpecification"]["AttributeName"]
        # The keys on which ministack and the database are known to agree.
        self._loaded: set[Key] = set()
        self._valid_forms: set[tuple[str, str]] = set()
        self._call("CreateTable", TableName=TABLE, **self._schema)

    def answer(self, operation: str, body: bytes) -> Answer:
        request = json.loads(body)
        with self._database.lock:
            try:
                return self._answer(operation, request, body)
            except sqlite3.Error as error:
                log_failure(error)
                # ministack has the write and the file does not. A retry must not be told that it is done.
                self._unload()
                self._emulator.forget_transaction(request.get("ClientRequestToken"))
                return failure("InternalServerError", f"The data file failed: {error}", 500)

    def remove_expired(self, now_seconds: int) -> None:
        with self._database.lock:
            if rows := self._database.read("SELECT pk, sk FROM items WHERE ttl <= ?", now_seconds):
                self._store({Key(*row): None for row in rows}, flush=False)
                self._unload()

    def close(self) -> None:
        self._call("DeleteTable", TableName=TABLE)

    def _answer(self, operation: str, request: Item, body: bytes) -> Answer:
        if answer := read_plainly(self._database, operation, request):
            return answer
        if operation in ("Query", "Scan"):
            keys = [Key(*row) for row in self._database.read("SELECT pk, sk FROM items")]
        elif operation in (*_READS, *_WRITES, "DescribeTable"):
            keys = _named_keys(request)
        else:
            return failure("UnknownOperationException", f"The local table does not offer {operation}.")
        self._load(set(keys) - _erased(request))
        if operation == "UpdateItem" and request.keys() == _COUNTING:
            answer = self._count(request, body)
        else:
            answer = self._emulator.answer("dynamodb", operation, body)
        if operation in _WRITES and answer.status == 200:
            # A lone UpdateItem counts a request or charges a read. Flushing it would slow every call.
            self._store(self._outcome(keys), flush=operation != "UpdateItem")
        return answer

    def _count(self, request: Item, body: bytes) -> Answer:
        """Every call makes one or two of these, with the same few expressions."""
        form = request["UpdateExpression"], request["ConditionExpression"]
        if form in self._valid_forms and self._emulator.update_unchecked(TABLE, request):
            return success({})
        answer = self._emulator.answer("dynamodb", "UpdateItem", body)
        if answer.status == 200:
            self._valid_forms.add(form)
        return answer

    def _load(self, keys: set[Key]) -> None:
        if len(self._loaded) > _MAX_LOADED:
            self._unload()
        for part in chunks(stored_items(self._database, keys - self._loaded), 25):
            puts = [{"PutRequest": {"Item": json.loads(item)}} for item in part]
            self._call("BatchWriteItem", RequestItems={TABLE: puts})
        self._loaded.update(keys)

    def _unload(self) -> None:
        self.close()
        self._call("CreateTable", TableName=TABLE, **self._schema)
        self._loaded.clear()

    def _outcome(self, keys: Sequence[Key]) -> dict[Key, Item | None]:
        return {key: self._emulator.item(TABLE, encode_key(key)) for key in keys}

    def _store(self, outcome: dict[Key, Item | None], *, flush: bool) -> None:
        kept = [
            (*key, item.get(self._ttl_attribute, {}).get("N"), json.dumps(item, separators=(",", ":")))
            for key, item in outcome.items()
            if item
        ]
        gone = [key for key, item in outcome.items() if not item]
        with self._database.writing(flush=flush) as connection:
            connection.executemany(
                "INSERT INTO items VALUES (?, ?, ?, ?)"
                " ON CONFLICT (pk, sk) DO UPDATE SET ttl = excluded.ttl, item = excluded.item",
                kept,
            )
            deleted = connection.executemany("DELETE FROM items WHERE pk = ? AND sk = ?", gone).rowcount
        if deleted > 0:
            self._database.erase_traces()

    def _call(self, operation: str, **parameters: Any) -> Any:
        return self._emulator.call("dynamodb", operation, **parameters)


def _named_keys(request: Item) -> list[Key]:
    batch = request.get("RequestItems", {}).get(TABLE, [])
    if isinstance(batch, dict):
        return [typed_key(key) for key in batch["Keys"]]
    actions = [action for part in (*request.get("TransactItems", ()), *batch) for action in part.values()]
    named = (action.get("Key") or action.get("Item") for action in (request, *actions))
    return [typed_key(item) for item in named if item]


def _erased(request: Item) -> set[Key]:
    """Memories and versions that go whatever they hold, which may be damage that ministack would refuse."""
    parts = (*request.get("TransactItems", ()), *request.get("RequestItems", {}).get(TABLE, ()))
    deletes = (part.get("Delete") or part.get("DeleteRequest") for part in parts if isinstance(part, dict))
    keys = (typed_key(delete["Key"]) for delete in deletes if delete and "ConditionExpression" not in delete)
    return {key for key in keys if key.sk.startswith((MEMORIES, HISTORY))}
