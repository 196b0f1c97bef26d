"""Reading a JSON export, and cutting it into requests."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from hermit.errors import InvalidRequest

PROJECT_FORMAT = "hermit-export-1"
ACCOUNT_FORMAT = "hermit-account-export-1"

# A request may be 6 MB once the gateway has escaped it again.
_PAGE_BYTES = 2_500_000
_PAGE_MEMORIES = 2000


@dataclass(frozen=True)
class ExportedProject:
    name: str | None
    memories: list[Any]
    is_partial: bool
    owner: object = None
    sync: object = None
    """The record of synced files, which goes with the last page."""

    def pages(self) -> Iterator[tuple[int, list[Any]]]:
        """Each page, after how many memories came before it."""
        start = size = 0
        for index, memory in enumerate(self.memories):
            length = len(json.dumps(memory))
            if index > start and (size + length > _PAGE_BYTES or index - start == _PAGE_MEMORIES):
                yield start, self.memories[start:index]
                start, size = index, 0
            size += length
        if self.memories or self.sync:
            yield start, self.memories[start:]


def read_export(name: str, data: bytes) -> list[ExportedProject]:
    match document := _parse(name, data):
        case {"format": str(format), "projects": list(projects)} if format == ACCOUNT_FORMAT:
            return [_project(name, project) for project in projects]
    return [_project(name, document)]


def _parse(name: str, data: bytes) -> object:
    try:
        return json.loads(data)
    except UnicodeDecodeError as error:
        raise InvalidRequest(
            f"{name} is not a Hermit JSON export: it is binary or compressed, or was saved again in an "
            f"encoding other than Unicode (byte {error.start:,})."
        ) from error
    except json.JSONDecodeError as error:
        if not error.doc.lstrip().startswith("{"):
            raise _not_an_export(name) from error
        raise InvalidRequest(
            f"{name} is cut short or damaged at line {error.lineno}, column {error.colno} ({error.msg}). "
            "Nothing was saved."
        ) from error
    except (ValueError, RecursionError) as error:
        raise _not_an_export(name) from error


def _project(name: str, document: object) -> ExportedProject:
    match document:
        case {"format": str(format), "memories": list(memories), **rest} if format == PROJECT_FORMAT:
            project = rest.get("project")
            return ExportedProject(
                project if isinstance(project, str) else None,
                memories,
                bool(rest.get("next")),
                rest.get("owner"),
                rest.get("sync"),
            )
    raise _not_an_export(name)


def _not_an_export(name: str) -> InvalidRequest:
    return InvalidRequest(
        f"{name} is not a Hermit JSON export, which has `format` {PROJECT_FORMAT} and `memories`. "
        "For Markdown or another program's file, use `hermit import`."
    )
