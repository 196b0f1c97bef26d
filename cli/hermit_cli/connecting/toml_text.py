"""Changing one table in a TOML settings file, leaving its comments and layout as they are."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import tomlkit


def parse(text: str) -> dict[str, Any]:
    return tomllib.loads(text.removeprefix("\ufeff"))


def put(text: str, place: Sequence[str], value: Mapping[str, Any]) -> str:
    group, name = place
    document: Any = tomlkit.parse(text)
    if name in document.get(group, {}):
        table = document[group][name]
        for key in set(table) - set(value):
            del table[key]
        table.update({key: new for key, new in value.items() if table.get(key) != new})
        return tomlkit.dumps(document)
    # At the end: beside its siblings, it would come between the next table and that table's comment.
    addition = ("\n" if text else "") + tomlkit.dumps({group: {name: value}})
    appended = text + (addition.replace("\n", "\r\n") if "\r\n" in text else addition)
    try:
        parse(appended)
    except tomllib.TOMLDecodeError:  # The group is an inline table, which a header cannot extend.
        document[group][name] = value
        return tomlkit.dumps(document)
    return appended


def remove(text: str, place: Sequence[str]) -> str:
    group, name = place
    # tomlkit takes the comments above the next table away with this one, so lines are tried first.
    header = rf'[ \t]*\[{group}\."?{name}"?[\].]'
    section = re.compile(rf"(?:\r?\n|\A){header}.*(?:\n(?![ \t]*\[).*)*")
    by_lines = section.sub(lambda found: _comments_of(found[0]), text)
    document: Any = tomlkit.parse(text)
    del document[group][name]
    with suppress(tomllib.TOMLDecodeError):
        if {group: {}} | parse(by_lines) == {group: {}} | parse(tomlkit.dumps(document)):
            return by_lines
    return tomlkit.dumps(document)


def _comments_of(section: str) -> str:
    comments = re.findall(r"\n[ \t]*#.*", section)
    return "".join(comments) + ("\n" if comments and section.endswith("\n") else "")
