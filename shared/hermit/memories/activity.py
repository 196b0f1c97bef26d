"""Who did what to which memory, and when. It holds no text, so it outlives what is forgotten."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, takewhile

from cryptography.exceptions import InvalidTag

from hermit.accounts.calls import Call
from hermit.credit.charging import check_can_read, pay_for_read
from hermit.encryption import seal, unseal
from hermit.memories.approval import differences
from hermit.memories.cache import rows_of
from hermit.memories.cursors import check_limit, parse_offset
from hermit.memories.memory import Memory, adjusted
from hermit.memories.rows import Rows
from hermit.projects.access import existing_project
from hermit.storage import keys
from hermit.storage.actions import Put
from hermit.storage.items import Item
from hermit.times import DAY, SECOND, ttl

KEPT_FOR = 90 * DAY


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


def recorded(
    call: Call,
    rows: Rows,
    revision: int,
    before: Mapping[str, Memory],
    stored: Sequence[Memory],
    removed: Sequence[str],
) -> Put:
    """The record of a write, for its own transaction."""
    done: dict[str, list[str]] = {"forgot": list(removed)} if removed else {}
    for memory in stored:
        for action in _actions(before.get(memory.id), memory, call.now):
            done.setdefault(action, []).append(memory.id)
    key = keys.activity(rows.project_id, revision)
    body = json.dumps([call.now, call.account.id, call.account.display_name, done], separators=(",", ":"))
    sealed = seal(rows.key, body.encode(), f"{rows.project_id}/{key.sk}")
    return Put(key, {"body": sealed, "revision": revision, "ttl": ttl(call.now + KEPT_FOR)})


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


def _actions(old: Memory | None, new: Memory, now: int) -> list[str]:
    if new.awaits_approval or (new.proposal and (old is None or new.version == old.version)):
        return ["proposed"]
    if old is None:
        return ["added", "pinned"] if new.pinned else ["added"]
    actions = ["changed"] if (new.text, new.kind) != (old.text, old.kind) else []
    if old.awaits_approval or (old.proposal and not new.proposal):
        actions.insert(0, "rejected" if old.proposal and differences(old.proposal, new) else "approved")
    return actions + adjusted(old, new, now)
