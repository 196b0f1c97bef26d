"""The parts of a transaction. In an expression, `#name` is that attribute and `:name` is `values[name]`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from hermit.storage.items import Item, Key, encode, encode_item, encode_key

ABSENT = "attribute_not_exists(PK)"
PRESENT = "attribute_exists(PK)"


@dataclass(frozen=True)
class Put:
    key: Key
    attributes: Mapping[str, Any]
    condition: str | None = None
    values: Mapping[str, Any] = field(default_factory=dict)

    def request(self) -> Item:
        item = encode_item(self.key, self.attributes)
        return {"Item": item} | _expressions(self.values, ConditionExpression=self.condition)


@dataclass(frozen=True)
class Update:
    """The default condition keeps an update from creating a fragment with no format version."""

    key: Key
    change: str
    condition: str | None = PRESENT
    values: Mapping[str, Any] = field(default_factory=dict)

    def request(self) -> Item:
        expressions = _expressions(
            self.values, UpdateExpression=self.change, ConditionExpression=self.condition
        )
        return {"Key": encode_key(self.key)} | expressions


@dataclass(frozen=True)
class Delete:
    key: Key
    condition: str | None = None
    values: Mapping[str, Any] = field(default_factory=dict)

    def request(self) -> Item:
        return {"Key": encode_key(self.key)} | _expressions(self.values, ConditionExpression=self.condition)


@dataclass(frozen=True)
class ConditionCheck:
    key: Key
    condition: str = PRESENT
    values: Mapping[str, Any] = field(default_factory=dict)

    def request(self) -> Item:
        return {"Key": encode_key(self.key)} | _expressions(self.values, ConditionExpression=self.condition)


Action = Put | Update | Delete | ConditionCheck


def _expressions(values: Mapping[str, Any], **expressions: str | None) -> Item:
    """DynamoDB refuses names and values that no expression uses, so only those in use are sent."""
    request: Item = {part: text for part, text in expressions.items() if text}
    text = " ".join(request.values())
    if names := re.findall(r"#(\w+)", text):
        request["ExpressionAttributeNames"] = {f"#{name}": name for name in names}
    if used := re.findall(r":(\w+)", text):
        request["ExpressionAttributeValues"] = {f":{name}": encode(values[name]) for name in used}
    return request
