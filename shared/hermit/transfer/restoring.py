"""Restore: a JSON export comes back, in atomic batches.

What is already there is skipped, so a restore that stopped is resumed by sending it again.
"""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from hermit import amounts
from hermit.accounts.calls import Call
from hermit.credit.charging import charge_one_read, check_affordable
from hermit.errors import HermitError, InvalidRequest
from hermit.memories import changes
from hermit.memories.cache import open_cached
from hermit.memories.formatting import fingerprint
from hermit.memories.memory import Memory
from hermit.projects.access import writing_to
from hermit.storage.table import chunks
from hermit.times import parse_time
from hermit.transfer.batches import MAX_BATCH, add_batch
from hermit.transfer.exports import EXPORT_FORMAT

# No batch starts after this, which leaves the last one time to finish within the gateway's 30 seconds.
_WORKING_SECONDS = 10


@dataclass(frozen=True)
class Restore:
    project: str
    found: int
    new: int
    redacted: int
    saved: int = 0
    remaining: int = 0
    """New memories that this request had no time for. Send it again."""

    @property
    def cost(self) -> int:
        return self.new * amounts.WRITE


def restore_export(
    call: Call,
    project: str,
    document: Mapping[str, Any],
    *,
    team: str | None = None,
    dry_run: bool = False,
    upcoming: int = 0,
) -> Restore:
    """`upcoming` is how many new memories later pages hold, so that the whole cost is checked first."""
    call.require("write")
    memories, redacted = _read_export(call, document)
    find_project = writing_to(call, project, team)
    target = find_project()
    distinct: dict[bytes, Memory] = {}
    for memory in memories:
        distinct.setdefault(fingerprint(memory.text), memory)
    with open_cached(call.runtime, target) as cached:
        new = [memory for memory in distinct.values() if not cached.with_text(memory.text)]
    if dry_run or not new:
        charge_one_read(call, target.membership)
        return Restore(target.ref, len(memories), len(new), redacted, remaining=len(new))
    check_affordable(call, target.membership, writes=len(new) + upcoming)
    deadline, saved, remaining = time.monotonic() + _WORKING_SECONDS, 0, len(new)
    for batch in chunks(new, MAX_BATCH):
        try:
            saved += len(add_batch(call, find_project, batch))
        except HermitError:
            if not saved:
                raise
            break  # What was saved and charged must be reported. Sending it again meets the error.
        remaining -= len(batch)
        if time.monotonic() > deadline:
            break
    return Restore(target.ref, len(memories), len(new), redacted, saved, remaining)


def _read_export(call: Call, document: Mapping[str, Any]) -> tuple[list[Memory], int]:
    listed = document.get("memories")
    if document.get("format") != EXPORT_FORMAT or not isinstance(listed, Sequence) or isinstance(listed, str):
        raise InvalidRequest(
            f"This is not a Hermit JSON export: it needs `format` {EXPORT_FORMAT} and `memories`."
        )
    memories, redacted = [], 0
    for number, exported in enumerate(listed, 1):
        try:
            memory, was_redacted = _read_memory(call, exported)
        except InvalidRequest as error:
            raise InvalidRequest(
                f"Memory {number} of the export: {error.message} Nothing was saved."
            ) from None
        memories.append(memory)
        redacted += was_redacted
    return memories, redacted


def _read_memory(call: Call, exported: object) -> tuple[Memory, bool]:
    if not isinstance(exported, dict):
        raise InvalidRequest("It must be an object.")

    def text(field: str) -> str | None:
        if not isinstance(value := exported.get(field), str | None):
            raise InvalidRequest(f"`{field}` must be a string.")
        return value

    def moment(field: str) -> int | None:
        try:
            return parse_time(written) if (written := text(field)) else None
        except ValueError:
            raise InvalidRequest(f"`{field}` must be an RFC 3339 time.") from None

    if not isinstance(pinned := exported.get("pinned", False), bool):
        raise InvalidRequest("`pinned` must be true or false.")
    cleaned, created_at = changes.clean_text(text("text") or ""), moment("createdAt") or call.now
    memory = Memory(
        id="",
        text=cleaned.text,
        kind=changes.check_kind(text("kind")) or "fact",
        author_id=call.account.id,
        author_login=call.account.display_name,
        created_at=created_at,
        updated_at=moment("updatedAt") or created_at,
        pinned=pinned,
        model=changes.clean_detail(text("model"), "model", changes.MAX_MODEL),
        source=changes.clean_detail(text("source"), "source", changes.MAX_FILENAME),
        expires_at=moment("expiresAt"),
    )
    return memory, cleaned.changed
