"""Secrets in a Markdown table, where the label is the heading of their column."""

import re
from collections.abc import Iterator

from hermit.redaction.credential_words import Kind, find_labels
from hermit.redaction.spans import Span
from hermit.redaction.values import Look, full_span, read_value

_RULE = re.compile(r"[ \t|:]*+-[ \t|:-]*+\r?")
_LEAST = {Kind.PASSWORD: Look.MIXED, Kind.CREDENTIAL: Look.MIXED, Kind.TOKEN: Look.GENERATED}


def find_in_tables(text: str) -> Iterator[Span]:
    if "|" not in text or "\n" not in text:
        return
    columns: dict[int, Look] = {}
    previous, offset = "", 0
    for line in text.split("\n"):
        if "|" not in line:
            columns = {}
        elif _RULE.fullmatch(line):
            columns = _secret_columns(previous)
        elif columns:
            yield from _in_row(line, offset, columns)
        previous, offset = line, offset + len(line) + 1


def _secret_columns(headings: str) -> dict[int, Look]:
    return {
        column: _LEAST[label.kind]
        for column, heading in enumerate(headings.split("|"))
        for label in find_labels(heading)
        if label.kind in _LEAST and not heading[label.end :].strip(" *`\r")
    }


def _in_row(row: str, offset: int, columns: dict[int, Look]) -> Iterator[Span]:
    for column, cell in enumerate(row.split("|")):
        value = read_value(cell, len(cell) - len(cell.lstrip())) if column in columns else None
        if value and value.look >= columns[column] and not value.text.isdigit():
            start, end = full_span(cell, value)
            if not cell[end:].strip(" *`\"'\r"):
                yield offset + start, offset + end
        offset += len(cell) + 1
