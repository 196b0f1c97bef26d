"""JSON: Hermit's export, mem0's listing, the MCP memory server's graph, and rules in any other shape."""

import json
import re
from collections.abc import Iterator
from typing import Any

from hermit.rules import field_names
from hermit.rules.findings import Draft, Findings
from hermit.rules.kinds import KINDS
from hermit.rules.masking import mask, short_label, tidy

_MOST_KEYS = 4
# A string, or what people add to JSON that they write by hand: a comment, a trailing comma.
_LOOSE = re.compile(r'("(?:[^"\\]|\\.)*+"?)|//.*|,(?=(?:\s|//.{0,200}\n){0,200}+[\]}])')
_Labels = tuple[str, ...]


class _Masked(str):
    """A string already tidied and masked, which tidying again would damage."""


def read_json(text: str, found: Findings) -> bool:
    """Reads a JSON or JSON Lines file. False, with nothing read, if the text is neither."""
    text = text.strip()
    if not text.startswith(("{", "[", "//")):
        return False
    comments = []
    if (whole := _parse(text)) is None:
        comments = [token[0] for token in _LOOSE.finditer(text) if token[0].startswith("//")]
        whole = _parse(_LOOSE.sub(lambda token: token[1] or "", text))
    if isinstance(whole, dict | list):
        for comment in comments:
            found.omit("comment", None, comment)
        _read_document(whole, found)
        return True
    rows = [(number, row, _parse(row)) for number, row in enumerate(text.split("\n"), 1) if row.strip()]
    if sum(isinstance(record, dict) for _, _, record in rows) * 2 < len(rows):
        return False
    for number, row, record in rows:
        if record is None:
            found.omit("line that is not valid JSON", number, row)
        else:
            _read_document(record, found)
    return True


def _parse(text: str) -> Any:
    try:
        # Numbers stay as written: version 3.10 is not 3.1.
        return json.loads(text, strict=False, parse_float=str, object_pairs_hook=_keep_repeated_keys)
    except (ValueError, RecursionError):
        return None


def _keep_repeated_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    grouped: dict[str, list[Any]] = {}
    for key, value in pairs:
        grouped.setdefault(key, []).append(value)
    return {key: values[0] if len(values) == 1 else values for key, values in grouped.items()}


def _read_document(document: Any, found: Findings) -> None:
    if isinstance(document, dict) and (records := _listed_records(document)) is not None:
        document = records
    # An explicit stack, because a file may nest deeper than Python recurses.
    stack: list[tuple[_Labels, str, Any]] = [((), "", document)]
    while stack:
        labels, key, value = stack.pop()
        if isinstance(value, list):
            stack.extend((labels, key, item) for item in reversed(_items(value)))
        elif not isinstance(value, dict):
            _read_setting(labels, key, value, found)
        elif (drafts := _known_record(value)) is not None:
            found.drafts.extend(draft for draft in drafts if draft.body)
        else:
            stack.extend(reversed(list(_members(_under(labels, key), value))))


def _listed_records(document: dict[str, Any]) -> list[Any] | None:
    """The records of a listing, without its envelope (counts, cursors, the project's name)."""
    lists = [document.get(key) for key in ("memories", "results", "entities", "relations")]
    records = [record for listed in lists if isinstance(listed, list) for record in listed]
    known = any(isinstance(record, dict) and _known_record(record) is not None for record in records)
    return records if known or (not records and [] in lists[:2]) else None


def _known_record(record: dict[str, Any]) -> list[Draft] | None:
    match record:
        case {"text": str(text), "kind": str(kind)} if kind in KINDS:
            return [Draft(tidy(text).strip(), kind=kind, pinned=record.get("pinned") is True)]
        case {"memory": str(text)} if len(record) == 1 or record.keys() & {"id", "hash", "user_id"}:
            return [Draft(_one_line(text))]
        case {"name": str(name), "entityType": str(entity_type), "observations": list(observations)}:
            entity = _one_line(f"{name} ({entity_type})" if entity_type else name)
            labels = (short_label(entity),)
            facts = [_one_line(fact) for fact in _items(observations) if isinstance(fact, str | int)]
            return [Draft(fact, labels) for fact in facts] or [Draft(entity)]
        case (
            {"from": str(source), "relationType": str(relation), "to": str(target)}
            | {"source": str(source), "relationship": str(relation), "target": str(target)}
            | {"source": str(source), "relationship": str(relation), "destination": str(target)}
        ):
            return [Draft(_one_line(f"{source} {relation.replace('_', ' ')} {target}"))]
    return None


def _items(values: list[Any]) -> list[Any]:
    """A list's items, kept as one where together they may be a key: bytes, or the lines of a PEM block."""
    if len(values) > 1 and all(isinstance(value, int) for value in values):
        return [json.dumps(values)]
    if len(values) > 1 and all(isinstance(value, str) for value in values):
        masked = mask("\n".join(_one_line(value) for value in values))
        return [_Masked(row) for row in masked.split("\n")]
    return values


def _members(labels: _Labels, record: dict[str, Any]) -> Iterator[tuple[_Labels, str, Any]]:
    naming = next((key for key in field_names.NAMING_KEYS if isinstance(record.get(key), str)), None)
    others = {key: value for key, value in record.items() if key != naming}
    if naming and any(isinstance(value, str | list | dict) and value for value in others.values()):
        labels, record = _under(labels, record[naming]), others
    return ((labels, key, value) for key, value in record.items())


def _under(labels: _Labels, key: str) -> _Labels:
    return (
        (*labels, short_label(_one_line(key)))[-_MOST_KEYS:]
        if field_names.is_telling(key.strip())
        else labels
    )


def _read_setting(labels: _Labels, key: str, value: object, found: Findings) -> None:
    text = _one_line(value if isinstance(value, str) else json.dumps(value))
    if value is None or not text:
        return
    if reason := field_names.machinery(key, text):
        found.omit(reason, None, f"{_one_line(key[:200])}: {text}")
    else:
        found.drafts.append(Draft(text, _under(labels, key)))


def _one_line(value: object) -> str:
    if isinstance(value, _Masked):
        return value
    # Redacted while it still has its line breaks, which some secrets are recognised by.
    text = tidy(str(value))
    return " ".join((mask(text) if "\n" in text else text).split())
