"""Restore: a JSON export comes back, in atomic batches.

What is already there is skipped, so a restore that stopped is resumed by sending it again.
"""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from hermit import amounts
from hermit.accounts.calls import Call
from hermit.batches.writing import MAX_BATCH, add_batch
from hermit.credit.charging import charge_one_read, check_affordable
from hermit.errors import HermitError, OutOfCredit, TooLarge
from hermit.exports.destination import Origin, destination_of
from hermit.exports.reading import ExportedMemory, ExportedPage, about_memory, read_page
from hermit.memories.changes import trim_text
from hermit.memories.formatting import fingerprint
from hermit.memories.memory import Memory
from hermit.memories.reading.view import open_view
from hermit.memories.writing.approval import may_pin, waiting_notices
from hermit.memories.writing.planning import HANDOFF_LIFE
from hermit.projects.destination import writing_to
from hermit.projects.project import Project
from hermit.storage.table import chunks

# No batch starts after this, which leaves the last one time to finish within the gateway's 30 seconds.
_WORKING_SECONDS = 10
# Room for the largest request of ordinary text. Text made to look like passwords would take far longer.
_REDACTING_SECONDS = 12


@dataclass(frozen=True)
class Restore:
    project: str
    found: int
    new: int
    redacted: int
    saved: int = 0
    remaining: int = 0
    """New memories that this request had no time for. Send it again."""
    team: str | None = None
    kept_from: str | None = None
    """The team whose project of this name was passed over for the caller's own."""
    notices: Sequence[str] = ()
    shortfall: str | None = None
    """In a dry run, why the credit will not cover it."""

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
    share: bool = False,
    beside: Sequence[str] = (),
    offset: int = 0,
) -> Restore:
    """`upcoming` is how many new memories other pages hold, so that the whole cost is checked first.

    `beside` names the file's other projects, and `offset` is how many memories came before this page.
    """
    call.require("write")
    started, page = time.monotonic(), read_page(document)
    place = destination_of(call, project, team, Origin(page.project, page.team, beside), share=share)
    find_project = writing_to(call, place.name, place.team)
    target = find_project()
    check_affordable(call, target.membership, reads=1)
    new, redacted = _new_memories(call, target, page, offset, None if dry_run else upcoming)
    notices = waiting_notices(target) if new and not dry_run else []
    if place.kept_from:
        notices.append(f"This export is not team {place.kept_from}'s, so it stays private, in {target.ref}.")
    if not may_pin(target) and any(memory.pinned for memory in new):
        new = [replace(memory, pinned=False) for memory in new]
        notices.append(f"In team {target.team} only owners can pin, so the pins are left off.")
    plan = Restore(
        target.ref, len(page.memories), len(new), redacted, 0, len(new), target.team, place.kept_from, notices
    )
    if dry_run or not new:
        charge_one_read(call, target.membership)
        call.reads.expire()
        short = _shortfall(call, target, len(new) + upcoming) if dry_run else None
        return replace(plan, shortfall=short.message if short else None)
    return _saving(call, find_project, plan, new, started + _WORKING_SECONDS)


def _saving(
    call: Call, find_project: Callable[[], Project], plan: Restore, new: list[Memory], deadline: float
) -> Restore:
    for batch in chunks(new, MAX_BATCH):
        try:
            saved = len(add_batch(call, find_project, batch))
        except HermitError:
            if not plan.saved:
                raise
            break  # What was saved and charged must be reported. Sending it again meets the error.
        plan = replace(plan, saved=plan.saved + saved, remaining=plan.remaining - len(batch))
        if time.monotonic() > deadline:
            break
    return plan


def _new_memories(
    call: Call, target: Project, page: ExportedPage, offset: int, upcoming: int | None
) -> tuple[list[Memory], int]:
    """With `upcoming`, redacting stops as soon as the credit cannot pay for what it has found."""
    unseen: dict[bytes, tuple[int, ExportedMemory]] = {}
    handoffs = []
    with open_view(call, target) as view:
        has_handoff = replace(view, now=0).own_handoff() is not None
        for number, entry in enumerate(page.memories, offset + 1):
            with about_memory(number):
                exported = ExportedMemory.model_validate(entry)
                text = trim_text(exported.text)
            if exported.handoff:
                if not has_handoff and (page.team is None or exported.is_by(call.account.id)):
                    handoffs.append((number, exported))
            elif not view.cached.with_text(text):
                unseen.setdefault(fingerprint(text), (number, exported))
    # Each person has one, which is replaced in place, so an export holds no more than that.
    wanted = [*unseen.values(), *handoffs[-1:]]
    short = None if upcoming is None else _shortfall(call, target, len(wanted) + upcoming)
    new: dict[bytes, Memory] = {}
    redacted, deadline = 0, time.thread_time() + _REDACTING_SECONDS
    for number, exported in wanted:
        with about_memory(number):
            memory, held_secret = exported.restored(call)
        redacted += held_secret
        if memory.handoff:
            latest = memory.updated_at + HANDOFF_LIFE
            ends = min(memory.expires_at or latest, latest)
            if ends > call.now:
                new[b"handoff"] = replace(memory, expires_at=ends, pinned=False, paths=())
        elif not view.cached.with_text(memory.text):
            new.setdefault(fingerprint(memory.text), memory)
        if short and new and _shortfall(call, target, len(new) + (upcoming or 0)):
            raise short
        if time.thread_time() > deadline:
            raise TooLarge("This page takes too long to check for secrets. Send fewer memories at a time.")
    return list(new.values()), redacted


def _shortfall(call: Call, target: Project, writes: int) -> OutOfCredit | None:
    try:
        check_affordable(call, target.membership, writes=writes)
    except OutOfCredit as refusal:
        return refusal
    return None
