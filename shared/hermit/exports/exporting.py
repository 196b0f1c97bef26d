"""Export: free, and whole or refused, never cut short."""

import json
from collections.abc import Iterator
from dataclasses import dataclass

from hermit.accounts.calls import Call
from hermit.errors import InvalidRequest, TooLarge
from hermit.memories.memory import Found, Memory
from hermit.memories.reading.cursors import cursor_at, parse_position
from hermit.memories.reading.view import open_view
from hermit.projects.access import existing_project
from hermit.projects.project import Project
from hermit.rules_files.markdown_export import render_markdown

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
    if sum(len(memory.text) for memory in memories) > MAX_REPLY_BYTES:
        raise _too_large()
    following = cursor_at(memories[-1]) if has_more else None
    if format == "md":
        body = _markdown(opened.ref, memories, call.now)
        body += "".join(f"\n<!-- {line} -->\n" for line in warning if not following)
        export = Export(opened.ref, body, "text/markdown; charset=utf-8", following)
    else:
        export = Export(
            opened.ref, _json(call, opened, memories, following, damaged), "application/json", following
        )
    if len(json.dumps(export.body)) > MAX_REPLY_BYTES:
        raise _too_large()
    return export


def _page(memories: Iterator[Memory]) -> tuple[list[Memory], bool]:
    page: list[Memory] = []
    size = 0
    for memory in memories:
        # Twice the escaped length covers the second escaping, and Markdown's backslashes.
        size += _DETAILS_BYTES + 2 * len(json.dumps([memory.text, memory.model, memory.source, memory.paths]))
        if size > _PAGE_BYTES:
            return page, True
        page.append(memory)
    return page, False


def _json(
    call: Call, project: Project, memories: list[Memory], following: str | None, damaged: list[str]
) -> str:
    document = {
        "format": EXPORT_FORMAT,
        "project": project.ref,
        "owner": {
            "kind": "team" if project.team else "account",
            "name": project.team or call.account.display_name,
        },
        "memories": [Found(memory, project.ref).as_json() for memory in memories],
        "next": following,
    } | ({"damaged": damaged} if damaged else {})
    return json.dumps(document, ensure_ascii=False, separators=(",", ":"))


def _markdown(project: str, memories: list[Memory], now: int) -> str:
    """An agent will obey this file, so handoffs and what has expired are left to the JSON export."""
    rules = [memory for memory in memories if not memory.handoff]
    in_force = [memory for memory in rules if not memory.has_expired(now)]
    return render_markdown(project, in_force, expired=len(rules) - len(in_force))


def _too_large() -> TooLarge:
    return TooLarge(
        "This project is too large to export in one reply. Ask for pages with an empty `cursor`, then each "
        "page's `next`; or use `hermit export`, which does that for you."
    )
