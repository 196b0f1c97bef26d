"""JSON: Hermit's export, mem0's listing, the MCP memory server's graph, and rules in any other shape."""

import json
import re
from collections.abc import Iterator
from typing import Any

from hermit.errors import InvalidRequest
from hermit.globs import parse_globs
from hermit.rules_files import field_names
from hermit.rules_files.decoding import UnreadableFile
from hermit.rules_files.findings import UNREADABLE_LIMITS, Draft, Findings
from hermit.rules_files.kinds import KINDS
from hermit.rules_files.masking import mask, short_label, tidy
from hermit.times import parse_expiry

_MOST_KEYS = 4
# A string, or what people add to JSON that they write by hand: a comment, a trailing comma.
_LOOSE = re.compile(r'("(?:[^"\\]|\\.)*+"?)|//.*|,(?=(?:\s|//.{0,200}\n){0,200}+[\]}])')
_FENCED = re.compile(r"^(?:`{3,}|~{3,}) *(?:json[lc5]?|ndjson)? *\n\s*+(?=[{\[])", re.M | re.I)
_CLOSING_FENCE = re.compile(r"\n(?:`{3,}|~{3,}) *$", re.M)
_EXPORT = re.compile(r'\{\s*"format" ?: ?"hermit-')
_Labels = tuple[str, ...]


class _Masked(str):
    """A string already tidied and masked, which tidying again would damage."""


def read_json(text: str, found: Findings) -> bool:
    """Reads a JSON or JSON Lines file. False, with nothing read, if the text is neither."""
    text = _unfenced(text.strip())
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
        if _EXPORT.match(text):
            raise UnreadableFile(
                "The file is a Hermit export, but its JSON is damaged or cut short. Export it again."
            )
        return False
    lists_records = any(_is_known(record) for _, _, record in rows)
    for number, row, record in rows:
        if record is None:
            found.omit("line that is not valid JSON", number, row)
        elif lists_records:
            _read_record(record, found, number)
        else:
            _read_document(record, found)
    return True


def _unfenced(text: str) -> str:
    """JSON copied from a chat comes in a fence. Among other text it is an example, or else an export."""
    if (opening := _FENCED.search(text)) and (closing := _CLOSING_FENCE.search(text, opening.end())):
        is_whole_file = opening.start() == 0 and closing.end() == len(text)
        inside = text[opening.end() : closing.start()]
        if is_whole_file or (_EXPORT.match(inside) and len(text) - len(inside) < 300):
            return inside
    return text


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
    if (records := _listed_records(document)) is not None:
        for record in records:
            _read_record(record, found)
        return
    # An explicit stack, because a file may nest deeper than Python recurses.
    stack: list[tuple[_Labels, str, Any]] = [((), "", document)]
    while stack:
        labels, key, value = stack.pop()
        if isinstance(value, list):
            stack.extend((labels, key, item) for item in reversed(_items(value)))
        elif not isinstance(value, dict):
            _read_setting(labels, key, value, found)
        elif _is_known(value):
            _read_record(value, found)
        else:
            stack.extend(reversed(list(_members(_under(labels, key), value))))


def _listed_records(document: Any) -> list[Any] | None:
    """The records of a listing, without its envelope (counts, cursors, the project's name)."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) and document and all(map(_is_known, document)) else None
    projects = document["projects"] if isinstance(document.get("projects"), list) else []
    listings = [each for each in (document, *projects) if isinstance(each, dict)]
    lists = [each.get(key) for each in listings for key in ("memories", "results", "entities", "relations")]
    records = [record for listed in lists if isinstance(listed, list) for record in listed]
    is_export = str(document.get("format")).startswith("hermit-")
    return records if is_export or any(map(_is_known, records)) or (not records and [] in lists[:2]) else None


def _is_known(record: Any) -> bool:
    return _known_record(record) is not None


def _read_record(record: Any, found: Findings, line: int | None = None) -> None:
    if not (drafts := [draft for draft in _known_record(record) or [] if draft.body]):
        found.omit("record with no text", line, json.dumps(record, ensure_ascii=False))
        return
    expiry, paths = record.get("expiresAt") or record.get("expiration_date"), record.get("paths") or ()
    try:
        expires_at = parse_expiry(str(expiry)) if expiry else None
        scope = parse_globs([*map(str, paths)] if isinstance(paths, list | tuple) else str(paths))
    except InvalidRequest:
        found.omit(UNREADABLE_LIMITS, line, drafts[0].body)
        return
    found.drafts += [draft._replace(expires_at=expires_at, paths=scope) for draft in drafts]


def _known_record(record: Any) -> list[Draft] | None:
    match record:
        case {"text": str() | None as text, "kind": str(kind)} if kind in KINDS:
            return [Draft(tidy(text or "").strip(), kind=kind, pinned=record.get("pinned") is True)]
        case {"memory": str() | None as text, **rest} if not rest or rest.keys() & {"id", "hash", "user_id"}:
            return [Draft(_one_line(text or ""))]
        case {"type": str(marker)} if marker.startswith("_"):
            return []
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
    is_telling = field_names.is_telling(key.strip())
    return (*labels, short_label(_one_line(key)))[-_MOST_KEYS:] if is_telling else labels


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
