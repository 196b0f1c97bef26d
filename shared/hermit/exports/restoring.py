"""Restore: a JSON export comes back, in atomic batches.

What is already there is skipped, so a restore that stopped is resumed by sending it again.
"""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from hermit import amounts
from hermit.accounts.calls import Call
from hermit.batches.writing import MAX_BATCH, apply_batch
from hermit.credit.charging import charge_one_read, check_affordable
from hermit.errors import HermitError, OutOfCredit, TooLarge
from hermit.exports.destination import Origin, destination_of
from hermit.exports.reading import ExportedMemory, ExportedPage, about_memory, read_page
from hermit.exports.records import restore_record
from hermit.memories.changes import trim_text
from hermit.memories.formatting import fingerprint
from hermit.memories.memory import Memory
from hermit.memories.reading.view import open_view
from hermit.memories.writing.approval import may_pin, waiting_notices
from hermit.memories.writing.planning import HANDOFF_LIFE
from hermit.memories.writing.remembering import MAX_HANDOFFS
from hermit.memories.writing.writer import Writer
from hermit.projects.destination import writing_to
from hermit.projects.project import Project
from hermit.storage.actions import Put
from hermit.storage.table import chunks
from hermit.sync.receipts import earlier_outcome, receipt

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
    idempotency_key: str | None = None,
) -> Restore:
    """`upcoming` is how many new memories other pages hold, so that the whole cost is checked first.

    `beside` names the file's other projects, and `offset` is how many memories came before this page.
    """
    call.require("write")
    started, page = time.monotonic(), read_page(document)
    place = destination_of(call, project, team, Origin(page.project, page.team, beside), share=share)
    find_project = writing_to(call, place.name, place.team)
    target = find_project()
    record = page.sync and page.sync.restored(call.account.id)
    new, redacted = _new_memories(call, target, page, offset, upcoming, dry_run)
    notices = waiting_notices(target) if new and not dry_run else []
    if place.kept_from:
        notices.append(f"This export is not team {place.kept_from}'s, so it stays private, in {target.ref}.")
    if target.team and (private := sum(memory.get("private") is True for memory in page.memories)):
        notices.append(f"Left out, as they came from private files: {private:,}.")
    if place.profile_of:
        notices.append(f"You are not in team {place.profile_of}, so its profile is a project of your own.")
    if not may_pin(target) and any(memory.pinned for memory in new):
        new = [replace(memory, pinned=False) for memory in new]
        notices.append(f"In team {target.team} only owners can pin, so the pins are left off.")
    plan = Restore(
        target.ref, len(page.memories), len(new), redacted, 0, len(new), target.team, place.kept_from, notices
    )
    request = idempotency_key and f"{idempotency_key} {offset} {len(page.memories)}"
    if earlier := 0 if dry_run else earlier_outcome(call, target, request):
        plan = replace(plan, new=plan.new + earlier, saved=earlier)
    elif dry_run or not new:
        charge_one_read(call, target.membership)
        call.reads.expire()
    if dry_run:
        short = _shortfall(call, target, len(new) + upcoming)
        return replace(plan, shortfall=short.message if short else None)
    plan = _saving(call, find_project, plan, new, started + _WORKING_SECONDS, request)
    if record and not plan.remaining:
        restore_record(call, find_project, record)
    return plan


def _saving(
    call: Call,
    find_project: Callable[[], Project],
    plan: Restore,
    new: list[Memory],
    deadline: float,
    request: str | None,
) -> Restore:
    def noting(writer: Writer, saved: list[Memory]) -> list[Put]:
        return [receipt(call, writer.project, request, plan.saved + len(saved))] if request and saved else []

    for batch in chunks(new, MAX_BATCH):
        try:
            saved = len(apply_batch(call, find_project, batch, (), writes=len(batch), also=noting))
        except HermitError:
            if not plan.saved:
                raise
            break  # What was saved and charged must be reported. Sending it again meets the error.
        plan = replace(plan, saved=plan.saved + saved, remaining=plan.remaining - len(batch))
        if time.monotonic() > deadline:
            break
    return plan


def _new_memories(
    call: Call, target: Project, page: ExportedPage, offset: int, upcoming: int, dry_run: bool
) -> tuple[list[Memory], int]:
    """Redacting stops as soon as the credit cannot pay for what it has found."""
    unseen: dict[bytes, tuple[int, ExportedMemory]] = {}
    handoffs: dict[str | None, tuple[int, ExportedMemory]] = {}
    with open_view(call, target) as view:
        branches = {memory.branch for memory in replace(view, now=0).own_handoffs()}
        for number, entry in enumerate(page.memories, offset + 1):
            with about_memory(number):
                exported = ExportedMemory.model_validate(entry)
                text = trim_text(exported.text)
            if exported.private and target.team:
                continue
            if not exported.handoff and not view.cached.with_text(text):
                unseen.setdefault(fingerprint(text), (number, exported))
            elif exported.handoff and (page.team is None or exported.is_by(call.account.id)):
                handoffs[exported.branch] = number, exported
    # Each person has one for a branch, and one that they have here is the later.
    lacking = [each for branch, each in handoffs.items() if branch not in branches]
    wanted = [*unseen.values(), *lacking[::-1][: max(MAX_HANDOFFS - len(branches), 0)]]
    short = _shortfall(call, target, len(wanted) + upcoming)
    try:
        check_affordable(call, target.membership, reads=1)
    except OutOfCredit as refusal:
        raise short or refusal from None
    new: dict[object, Memory] = {}
    redacted, deadline = 0, time.thread_time() + _REDACTING_SECONDS
    for number, exported in wanted:
        with about_memory(number):
            memory, held_secret = exported.restored(call)
        redacted += held_secret
        if memory.handoff:
            latest = memory.updated_at + HANDOFF_LIFE
            ends = min(memory.expires_at or latest, latest)
            if ends > call.now and memory.branch not in branches:
                new[memory.branch] = replace(memory, expires_at=ends, pinned=False, paths=())
        elif not view.cached.with_text(memory.text):
            new.setdefault(fingerprint(memory.text), memory)
        if short and new and not dry_run and _shortfall(call, target, len(new) + upcoming):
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
