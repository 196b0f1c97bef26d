"""Remembering. Only exact duplicates merge; what is merely similar is shown, for the agent to judge."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count

from hermit.accounts.calls import Call
from hermit.credit.charging import check_affordable
from hermit.errors import InvalidRequest, NotFound
from hermit.memories.changes import Changes
from hermit.memories.editing import model_of, own_words, renewing, revise
from hermit.memories.idempotency import Receipt
from hermit.memories.ids import new_memory_id, parse_memory_id
from hermit.memories.memory import Found, Memory
from hermit.memories.vectors import vector_for
from hermit.memories.writer import Writer, write
from hermit.projects.access import writing_to
from hermit.storage.actions import Action


@dataclass(frozen=True)
class Saved:
    found: Found
    team: str | None
    redacted: bool
    duplicate: bool
    changed: bool
    """False when nothing was written, and so nothing charged."""
    similar: Sequence[Found]
    absorbed: str | None = None
    """The id of the copy of this text that `replaces` merged into the memory."""


def remember(
    call: Call,
    project: str,
    changes: Changes,
    *,
    team: str | None = None,
    replaces: str | None = None,
    idempotency_key: str | None = None,
) -> Saved:
    if changes.text is None:
        raise InvalidRequest("`text` is required.")
    text, replaced_id = changes.text, parse_memory_id(replaces) if replaces else None

    attempts = count()

    def change(writer: Writer) -> Saved:
        receipt = Receipt.of(writer, idempotency_key, changes, replaced_id) if idempotency_key else None
        words = own_words(writer, text)
        twin = writer.cached.with_text(words)
        # A plain new save skips this read: if the key was used before, writing its receipt fails.
        if receipt and (next(attempts) or twin or replaced_id) and (earlier := receipt.earlier()):
            return _repeat(writer, changes, earlier["memory"], duplicate=earlier["duplicate"])
        if replaced_id:
            return _replace(writer, replaced_id, twin, replace(changes, text=words), receipt)
        if twin:
            return _restate(writer, twin, changes, receipt)
        return _add(writer, words, changes, receipt)

    return write(call, writing_to(call, project, team), change)


def _add(writer: Writer, text: str, changes: Changes, receipt: Receipt | None) -> Saved:
    call = writer.call
    check_affordable(call, writer.project.membership, writes=1)
    memory = Memory(
        id=new_memory_id(),
        text=text,
        kind=changes.kind or "fact",
        author_id=call.account.id,
        author_login=call.account.display_name,
        created_at=call.now,
        updated_at=call.now,
        pinned=bool(changes.pinned),
        model=model_of(call, changes),
        expires_at=changes.expires_at,
        vector=vector_for(call.runtime, text),
    )
    # Before the commit: nothing that can fail may come between storing a memory and saying so.
    similar = _similar(writer, memory)
    writer.commit(
        [*writer.rows.add(memory), *_issued(receipt, memory, duplicate=False)], writes=1, stored=[memory]
    )
    return _saved(writer, memory, changes, duplicate=False, changed=True, similar=similar)


def _restate(writer: Writer, twin: Memory, changes: Changes, receipt: Receipt | None) -> Saved:
    changes = renewing(writer, twin, replace(changes, text=None, model=None))
    new = revise(writer, twin, changes, _issued(receipt, twin, duplicate=True))
    return _saved(writer, new, changes, duplicate=True, changed=new != twin)


def _replace(
    writer: Writer, memory_id: str, twin: Memory | None, changes: Changes, receipt: Receipt | None
) -> Saved:
    if not (old := writer.cached.memories.get(memory_id)):
        where = f"a memory of {writer.project.ref}"
        raise NotFound(f"`replaces` must be {where}, and {memory_id} is not. Nothing was saved.")
    # An agent learns what its save contradicts only by saving it, so the correction is often there
    # already. The two become one, unless that would lose the correction's own history.
    absorbed = twin if twin and twin.id != old.id and not twin.rewrites else None
    if absorbed:
        changes = _inheriting(absorbed, changes, writer.call.now)
    issued = _issued(receipt, old, duplicate=False)
    new = revise(writer, old, renewing(writer, old, changes), issued, absorbed)
    saved = _saved(writer, new, changes, duplicate=new == old, changed=new != old)
    return replace(saved, absorbed=absorbed.id if absorbed else None)


def _inheriting(absorbed: Memory, changes: Changes, now: int) -> Changes:
    """What was chosen for the absorbed copy holds, unless this save says otherwise."""
    if absorbed.kind != "fact" and not changes.kind:
        changes = replace(changes, kind=absorbed.kind)
    if absorbed.pinned and changes.pinned is None:
        changes = replace(changes, pinned=True)
    if absorbed.expires_at and not absorbed.has_expired(now) and not changes.sets_expiry:
        changes = replace(changes, sets_expiry=True, expires_at=absorbed.expires_at)
    return changes


def _saved(
    writer: Writer,
    memory: Memory,
    changes: Changes,
    *,
    duplicate: bool,
    changed: bool,
    similar: Sequence[Found] = (),
) -> Saved:
    return Saved(writer.found(memory), writer.project.team, changes.redacted, duplicate, changed, similar)


def _repeat(writer: Writer, changes: Changes, memory_id: str, *, duplicate: bool) -> Saved:
    if not (memory := writer.cached.memories.get(memory_id)):
        raise NotFound("The memory that this Idempotency-Key saved has since been forgotten. Use a new key.")
    similar = [] if duplicate or memory.version > 1 else _similar(writer, memory)
    return _saved(writer, memory, changes, duplicate=duplicate, changed=False, similar=similar)


def _issued(receipt: Receipt | None, memory: Memory, *, duplicate: bool) -> list[Action]:
    return [receipt.issued_for(memory.id, duplicate=duplicate)] if receipt else []


def _similar(writer: Writer, memory: Memory) -> list[Found]:
    from hermit.search.similarity import similar

    memories = writer.cached.memories

    def is_another_in_force(memory_id: str) -> bool:
        return memory_id != memory.id and not memories[memory_id].has_expired(writer.call.now)

    ids = similar(writer.cached.index, memory.text, memory.vector, keep=is_another_in_force)
    return [writer.found(memories[memory_id]) for memory_id in ids]
