"""Changing one table in a TOML settings file, leaving its comments and layout as they are."""

from collections.abc import Mapping, Sequence
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import Comment, InlineTable, Table


def parse(text: str) -> dict[str, Any]:
    try:
        return tomlkit.parse(text.removeprefix("\ufeff")).unwrap()
    except TOMLKitError as error:
        raise ValueError(error) from error


def put(text: str, place: Sequence[str], value: Mapping[str, Any]) -> str:
    group, name = place
    document: Any = tomlkit.parse(text)
    if name in document.get(group, {}):
        table = document[group][name]
        for key in set(table) - set(value):
            del table[key]
        table.update({key: new for key, new in value.items() if table.get(key) != new})
    elif isinstance(document.get(group), InlineTable):
        document[group][name] = value
    else:
        # At the end: beside its siblings, it would come between the next table and that table's comment.
        addition = ("\n" if text else "") + tomlkit.dumps({group: {name: value}})
        return text + (addition.replace("\n", "\r\n") if "\r\n" in text else addition)
    return tomlkit.dumps(document)


def remove(text: str, place: Sequence[str]) -> str:
    group, name = place
    document: Any = tomlkit.parse(text)
    for part in (item for key, item in document.body if key == group):
        if isinstance(part, InlineTable):
            del part[name]
            continue
        # Not `del`: tomlkit counts the comments above the next table as this one's, and would drop them.
        for index, (key, item) in enumerate(part.value.body):
            if key == name:
                part.value.body[index] = (None, tomlkit.ws(_comments(item)))
    rest = tomlkit.dumps(document)
    newline = "\r\n" if "\r\n" in text else "\n"
    was_last = text.startswith(rest) and rest.endswith(newline * 2)
    return rest.removesuffix(newline) if was_last else rest


def _comments(item: object) -> str:
    if isinstance(item, Table):
        return "".join(_comments(inner) for _, inner in item.value.body)
    return item.as_string() if isinstance(item, Comment) else ""
