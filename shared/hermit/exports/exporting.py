"""Export: free, and whole or refused, never cut short."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from hermit.accounts.calls import Call
from hermit.errors import InvalidRequest, TooLarge
from hermit.exports.record_shape import record_as_json
from hermit.exports.records import portable_record
from hermit.memories.memory import Found, Memory
from hermit.memories.reading.cursors import cursor_at, parse_position
from hermit.memories.reading.view import open_view
from hermit.projects.access import existing_project
from hermit.projects.project import Project
from hermit.rules_files.markdown_export import render_markdown
from hermit.sync.source_list import memories_of
from hermit.sync.sources import load_sources

EXPORT_FORMAT = "hermit-export-1"

# Lambda allows 6 MB, counted after the body is escaped into its JSON reply.
MAX_REPLY_BYTES = 5_800_000
# Small enough that a page can also be sent back, as it is, to be restored.
_PAGE_BYTES = 2_500_000
_DETAILS_BYTES = 800


@dataclass(frozen=True)
class Export:
    project: str
    body: str
    content_type: str
    next: str | None


def export_project(
    call: Call, project: str, format: str | None = None, *, team: str | None = None, cursor: str | None = None
) -> Export:
    """Oldest first. With no cursor, the whole project; with an empty one, the first page."""
    format, after = (format or "json").lower(), parse_position(cursor)
    if format not in ("json", "md"):
        raise InvalidRequest("The format must be json or md.", field="format")
    opened = existing_project(call, project, team)
    with open_view(call, opened) as view:
        damaged, warning = sorted(view.cached.damaged), view.damage()
        remaining = view.oldest_first(after)
        memories, has_more = (list(remaining), False) if cursor is None else _page(remaining)
        stored = load_sources(call, opened)
        private = {
            memory.id for memory in memories_of(view, stored, stored.private_names, with_corrections=True)
        }
        record = None if has_more or format == "md" else record_as_json(portable_record(call, opened, view))
    if sum(len(memory.text) for memory in memories) > MAX_REPLY_BYTES:
        raise _too_large()
    following = cursor_at(memories[-1]) if has_more else None
    if format == "md":
        body = _markdown(call, opened.ref, memories)
        body += "".join(f"\n<!-- {line} -->\n" for line in warning if not following)
        export = Export(opened.ref, body, "text/markdown; charset=utf-8", following)
    else:
        listed = [
            Found(memory, opened.ref).as_json() | ({"private": True} if memory.id in private else {})
            for memory in memories
        ]
        body = _json(call, opened, listed, following, {"damaged": damaged, "sync": record})
        export = Export(opened.ref, body, "application/json", following)
    if len(json.dumps(export.body)) > MAX_REPLY_BYTES:
        raise _too_large()
    return export


def _page(memories: Iterator[Memory]) -> tuple[list[Memory], bool]:
    page: list[Memory] = []
    size = 0
    for memory in memories:
        lists = memory.paths, memory.guards, memory.branch
        # Twice the escaped length covers the second escaping, and Markdown's backslashes.
        size += _DETAILS_BYTES + 2 * len(json.dumps([memory.text, memory.model, memory.source, *lists]))
        if size > _PAGE_BYTES:
            return page, True
        page.append(memory)
    return page, False


def _json(
    call: Call, project: Project, memories: Sequence[object], following: str | None, extras: dict[str, object]
) -> str:
    document = {
        "format": EXPORT_FORMAT,
        "project": project.ref,
        "owner": {
            "kind": "team" if project.team else "account",
            "name": project.team or call.account.display_name,
        },
        "memories": memories,
        "next": following,
    } | {name: value for name, value in extras.items() if value}
    return json.dumps(document, ensure_ascii=False, separators=(",", ":"))


def _markdown(call: Call, project: str, memories: list[Memory]) -> str:
    """An agent will obey this file, so handoffs and what has expired or is unapproved are left to JSON."""
    rules = [memory for memory in memories if not memory.handoff and memory.stands_for(call.account.id)]
    in_force = [memory for memory in rules if not memory.has_expired(call.now)]
    return render_markdown(project, in_force, expired=len(rules) - len(in_force))


def _too_large() -> TooLarge:
    return TooLarge(
        "This project is too large to export in one reply. Ask for pages with an empty `cursor`, then each "
        "page's `next`; or use `hermit export`, which does that for you."
    )
