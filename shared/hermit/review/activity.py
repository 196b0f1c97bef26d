"""Who did what to which memory, and when. It holds no text, so it outlives what is forgotten."""

import json
from dataclasses import dataclass
from itertools import islice, takewhile

from cryptography.exceptions import InvalidTag

from hermit.accounts.calls import Call
from hermit.credit.charging import check_can_read, pay_for_read
from hermit.encryption import unseal
from hermit.memories.cache.instance import rows_of
from hermit.memories.reading.cursors import check_limit, parse_offset
from hermit.memories.rows import Rows
from hermit.projects.access import existing_project
from hermit.storage import keys
from hermit.storage.items import Item
from hermit.times import SECOND


@dataclass(frozen=True)
class Event:
    """One write, which may have done one thing to many memories."""

    at: int
    account_id: str
    login: str
    action: str
    ids: list[str]


@dataclass(frozen=True)
class Activity:
    events: list[Event]
    next: str | None


def project_activity(
    call: Call, project: str, *, team: str | None = None, limit: int = 50, cursor: str | None = None
) -> Activity:
    """The last `limit` writes, newest first."""
    limit, before = check_limit(limit), parse_offset(cursor)
    opened = existing_project(call, project, team)
    check_can_read(call, opened.membership)
    rows, after = rows_of(call.runtime, opened), keys.activity(opened.id, before) if before else None

    def is_shown(item: Item) -> bool:
        # What came before a move into a team was done in private.
        return bool(item["revision"] > opened.head.history_from and item["ttl"] * SECOND > call.now)

    partition = keys.project_partition(opened.id)
    found = call.runtime.table.query(
        partition, keys.ACTIVITY, descending=True, after=after, page_size=limit + 1
    )
    items = list(islice(takewhile(is_shown, found), limit + 1))
    events = [event for item in items[:limit] for event in _events(rows, item)]
    pay_for_read(call, opened.membership)
    return Activity(events, str(items[limit - 1]["revision"]) if len(items) > limit else None)


def _events(rows: Rows, item: Item) -> list[Event]:
    try:
        body = unseal(rows.key, item["body"], f"{rows.project_id}/{item['SK']}")
    except (KeyError, InvalidTag):  # Maintenance leaves records with no body. A damaged one hides no others.
        return []
    at, account_id, login, done = json.loads(body)
    return [Event(at, account_id, login, action, ids) for action, ids in done.items()]
