"""Items as plain values, and their translation to and from DynamoDB's typed form."""

from binascii import a2b_base64
from collections.abc import Mapping
from typing import Any, NamedTuple

# Each format only adds attributes and kinds of item, so earlier ones are read as they are.
FORMAT_VERSION = 3

Item = dict[str, Any]


class Key(NamedTuple):
    pk: str
    sk: str


class NewerFormat(Exception):
    """The item was written by a later release, so reading it here could misread it."""


def key_of(item: Item) -> Key:
    return Key(item["PK"], item["SK"])


def encode_key(key: Key) -> Item:
    return {"PK": {"S": key.pk}, "SK": {"S": key.sk}}


def encode_item(key: Key, attributes: Mapping[str, Any]) -> Item:
    # DynamoDB has no empty set; that and None are stored as an absent attribute.
    present = {name: value for name, value in attributes.items() if value is not None and value != set()}
    return {name: encode(value) for name, value in (present | {"v": FORMAT_VERSION}).items()} | encode_key(
        key
    )


def decode_item(typed: Item) -> Item:
    """Of an item that is mangled, only the key comes back. Whoever reads it knows what that means."""
    try:
        item = _decode_all(typed)
        if item["v"] > FORMAT_VERSION:
            raise NewerFormat
    except (AttributeError, KeyError, TypeError, ValueError):
        return {name: typed[name]["S"] for name in ("PK", "SK")}
    return item


# boto3's own translation returns Decimal and Binary wrappers, at several times the cost.
def encode(value: Any) -> Item:
    match value:
        case str():
            return {"S": value}
        case bool():
            return {"BOOL": value}
        case int():
            return {"N": str(value)}
        case bytes():
            return {"B": value}
        case set() | frozenset():
            return {"SS": sorted(value)}
        case list() | tuple():
            return {"L": [encode(element) for element in value]}
        case dict():
            return {"M": {name: encode(element) for name, element in value.items()}}
    raise TypeError(f"{type(value).__name__} cannot be stored")


def _decode_all(attributes: Item) -> Item:
    """The common types come first and need no call, as this runs for each row of a project."""
    plain: Item = {}
    for name, typed in attributes.items():
        if "S" in typed:
            plain[name] = typed["S"]
        elif "B" in typed:
            plain[name] = a2b_base64(typed["B"]) if type(typed["B"]) is str else typed["B"]
        elif "N" in typed:
            plain[name] = int(typed["N"])
        else:
            plain[name] = _decode_other(typed)
    return plain


def _decode_other(typed: Item) -> Any:
    [(tag, value)] = typed.items()
    match tag:
        case "SS":
            return frozenset(value)
        case "L":
            return [_decode_all({"": element})[""] for element in value]
        case "M":
            return _decode_all(value)
    return value
