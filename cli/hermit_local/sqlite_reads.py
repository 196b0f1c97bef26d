"""Plain reads, answered straight from the database.

ministack would test a whole partition for every page of a query. The stored items are already in the
form that goes on the wire, and the database's index has them in order. Whatever is not plain, invalid
requests included, gets None here and is left to ministack.
"""

import json
from collections.abc import Iterable

from hermit.storage.answers import parse_answer
from hermit.storage.items import Item, Key, encode_key
from hermit.storage.keys import MEMORIES
from hermit_local.database import Database
from hermit_local.emulator import Answer

TABLE = "hermit"

_PAGE_BYTES = 1024 * 1024
# A memory that the disk has mangled is answered with its key alone, so that the rest of the page is read.
_ITEM = f"""CAST(CASE
    WHEN sk NOT GLOB '{MEMORIES}*' OR CASE WHEN json_valid(item) THEN
        json_extract(item, '$.PK.S', '$.SK.S') = json_array(pk, sk) END THEN item
    ELSE json_object('PK', json_object('S', pk), 'SK', json_object('S', sk)) END AS BLOB)"""
_RANGE_CONDITIONS = ("PK = :pk", "PK = :pk AND begins_with(SK, :prefix)")
_RANGE_PARAMETERS = {
    "TableName",
    "ConsistentRead",
    "ScanIndexForward",
    "KeyConditionExpression",
    "ExpressionAttributeValues",
    "ExclusiveStartKey",
    "Limit",
}


def read_plainly(database: Database, operation: str, request: Item) -> Answer | None:
    if operation == "BatchGetItem":
        return _read_batch(database, request["RequestItems"].get(TABLE, {}))
    if operation == "Scan" and request.get("FilterExpression") == "SK = :sk":
        after = typed_key(request["ExclusiveStartKey"]).pk if "ExclusiveStartKey" in request else ""
        query = f"SELECT {_ITEM} FROM items WHERE sk = ? AND pk > ? ORDER BY pk"
        with database.reading(query, request["ExpressionAttributeValues"][":sk"]["S"], after) as rows:
            return _page((item for (item,) in rows), None)
    return _read_range(database, request) if operation == "Query" else None


def stored_items(database: Database, keys: Iterable[Key]) -> list[bytes]:
    query = f"SELECT {_ITEM} FROM items WHERE pk = ? AND sk = ?"
    return [item for key in keys for (item,) in database.read(query, *key)]


def typed_key(typed: Item) -> Key:
    return Key(typed["PK"]["S"], typed["SK"]["S"])


def _read_batch(database: Database, wanted: Item) -> Answer | None:
    keys = [typed_key(key) for key in wanted.get("Keys", ())]
    is_valid = 0 < len(set(keys)) == len(keys) <= 100 and all(
        0 < len(pk.encode()) <= 2048 and 0 < len(sk.encode()) <= 1024 for pk, sk in keys
    )
    if not is_valid or wanted.keys() - {"Keys", "ConsistentRead"}:
        return None
    items = b",".join(stored_items(database, keys))
    return Answer(200, b'{"Responses":{"%s":[%s]},"UnprocessedKeys":{}}' % (TABLE.encode(), items))


def _read_range(database: Database, request: Item) -> Answer | None:
    if (
        request.keys() - _RANGE_PARAMETERS
        or request.get("TableName") != TABLE
        or request.get("KeyConditionExpression") not in _RANGE_CONDITIONS
    ):
        return None
    values, forward = request["ExpressionAttributeValues"], request.get("ScanIndexForward", True)
    prefix = values.get(":prefix", {}).get("S", "")
    # SQLite compares text as UTF-8 bytes, as DynamoDB does. Adding NUL makes the very next key.
    low, high = prefix, prefix + "\U0010ffff"
    if start := request.get("ExclusiveStartKey"):
        low, high = (start["SK"]["S"] + "\0", high) if forward else (low, start["SK"]["S"])
    order = "ASC" if forward else "DESC"
    query = f"SELECT {_ITEM} FROM items WHERE pk = ? AND sk >= ? AND sk < ? ORDER BY sk {order}"
    with database.reading(query, values[":pk"]["S"], low, high) as rows:
        return _page((item for (item,) in rows), request.get("Limit"))


def _page(stored: Iterable[bytes], limit: int | None) -> Answer:
    items, size, more = [], 0, ""
    for item in stored:
        items.append(item)
        if (size := size + len(item)) >= _PAGE_BYTES or len(items) == limit:
            more = f',"LastEvaluatedKey":{json.dumps(encode_key(typed_key(parse_answer(item))))}'
            break
    counts = f'"Count":{len(items)},"ScannedCount":{len(items)}'
    return Answer(200, b'{"Items":[%s],%s}' % (b",".join(items), (counts + more).encode()))
