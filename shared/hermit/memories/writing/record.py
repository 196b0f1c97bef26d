"""The record of who did what in one write. It holds no text, so it outlives what is forgotten."""

import json
from collections.abc import Mapping, Sequence

from hermit.accounts.calls import Call
from hermit.encryption import seal
from hermit.memories.memory import Memory, adjusted
from hermit.memories.rows import Rows
from hermit.memories.writing.approval import differences
from hermit.storage import keys
from hermit.storage.actions import Put
from hermit.times import DAY, ttl

KEPT_FOR = 90 * DAY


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


def _actions(old: Memory | None, new: Memory, now: int) -> list[str]:
    if new.awaits_approval or (new.proposal and (old is None or new.version == old.version)):
        return ["proposed"]
    if old is None:
        return ["added", "pinned"] if new.pinned else ["added"]
    actions = ["changed"] if (new.text, new.kind) != (old.text, old.kind) else []
    if old.awaits_approval or (old.proposal and not new.proposal):
        actions.insert(0, "rejected" if old.proposal and differences(old.proposal, new) else "approved")
    return actions + adjusted(old, new, now)
