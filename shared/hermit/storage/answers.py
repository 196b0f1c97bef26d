"""Reading DynamoDB's answers without botocore's parser, which takes ten times as long over many items."""

import json
from typing import Any

from hermit.storage.items import Item


def parse_answer(body: bytes | str) -> Item:
    """The shape that botocore returns, except that bytes stay in base64, which `decode_item` takes too."""
    answer: Item = json.loads(body if isinstance(body, str) else body.decode(errors="replace"))
    return answer


def skip_slow_parsing(client: Any) -> None:
    for operation in ("Query", "BatchGetItem"):
        client.meta.events.register(f"before-parse.dynamodb.{operation}", _parse_first, "hermit-" + operation)


def _parse_first(response_dict: Item, customized_response_dict: Item, **_: object) -> None:
    if response_dict["status_code"] == 200:
        customized_response_dict.update(parse_answer(response_dict["body"]))
        response_dict["body"] = b"{}"
