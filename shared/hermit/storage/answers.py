"""Reading DynamoDB's answers without botocore's parser, which takes ten times as long over many items."""

import json
from binascii import a2b_base64
from typing import Any

from hermit.storage.items import Item


def parse_answer(body: bytes | str) -> Item:
    """An answer is already in the shape that botocore returns, except that bytes are in base64."""
    text = body if isinstance(body, str) else body.decode(errors="replace")
    answer: Item = json.loads(text, object_hook=_with_bytes)
    return answer


def skip_slow_parsing(client: Any) -> None:
    for operation in ("Query", "BatchGetItem"):
        client.meta.events.register(f"before-parse.dynamodb.{operation}", _parse_first, "hermit-" + operation)


def _parse_first(response_dict: Item, customized_response_dict: Item, **_: object) -> None:
    if response_dict["status_code"] == 200:
        customized_response_dict.update(parse_answer(response_dict["body"]))
        response_dict["body"] = b"{}"


def _with_bytes(value: Item) -> Item:
    # An attribute that happens to be named B holds a typed value, not a string.
    if "B" in value and isinstance(value["B"], str):
        try:
            value["B"] = a2b_base64(value["B"])
        except ValueError:
            value["B"] = b""  # Damage to one item must not fail the page that it is on.
    return value
