"""The record of who did what in one write. It holds no text, so it outlives what is forgotten."""

import json
from collections.abc import Mapping, Sequence

from hermit.accounts.calls import Call
from hermit.encryption import seal
from hermit.memories.memory import Memory, adjusted
from hermit.memories.rows import Rows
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
    verdict: str | None = None,
) -> Put:
    """The record of a write, for its own transaction. A `verdict` is all that it says, whatever followed."""
    done: dict[str, list[str]] = {verdict or "forgot": list(removed)} if removed else {}
    for memory in stored:
        for action in [verdict] if verdict else _actions(call, before.get(memory.id), memory):
            done.setdefault(action, []).append(memory.id)
    key = keys.activity(rows.project_id, revision)
    body = json.dumps([call.now, call.account.id, call.account.display_name, done], separators=(",", ":"))
    sealed = seal(rows.key, body.encode(), f"{rows.project_id}/{key.sk}")
    return Put(key, {"body": sealed, "revision": revision, "ttl": ttl(call.now + KEPT_FOR)})


def _actions(call: Call, old: Memory | None, new: Memory) -> list[str]:
    if new.awaits_approval or (new.proposal and new.proposal.proposer == call.account.id):
        return ["proposed"]
    if old is None:
        return ["added", "pinned"] if new.pinned else ["added"]
    actions = ["changed"] * (new.wording != old.wording) + adjusted(old, new, call.now)
    if old.proposal and old.proposal.proposer == call.account.id and not actions:
        return ["withdrew"]
    if (old.awaits_approval or old.suggester) and not new.suggester:
        return ["approved", *actions]
    return actions or ["added"] * old.awaits_approval
