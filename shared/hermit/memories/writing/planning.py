"""What one memory's addition or change will write. Several steps can share a transaction."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from hermit.accounts.calls import Call
from hermit.chores import Chore, Task
from hermit.errors import Conflict, Forbidden, Unavailable
from hermit.guards.deriving import derive
from hermit.memories.changes import Changes
from hermit.memories.formatting import fingerprint, is_excerpt, read_pasted_line
from hermit.memories.ids import new_memory_id
from hermit.memories.memory import Adjustment, Memory, adjusted
from hermit.memories.reading.view import view_of
from hermit.memories.vectors import vector_of
from hermit.memories.writing.approval import adopted, check_may_forget, sets_rules, vetted
from hermit.memories.writing.writer import Writer
from hermit.storage import keys
from hermit.storage.actions import Action, Delete
from hermit.storage.table import MAX_ACTIONS, chunks
from hermit.times import DAY, HOUR

HANDOFF_LIFE = 14 * DAY

_ADJUSTMENTS_KEPT = 10
_RETRIED_WITHIN = HOUR
# The rest of a transaction is for the head, the activity, the charge and a chore.
_OWN_ACTIONS = MAX_ACTIONS - 10


@dataclass(frozen=True)
class Step:
    memory: Memory
    """As the caller will see it."""
    stored: Memory | None = None
    """None when there is nothing to write."""
    actions: Sequence[Action] = ()
    removed: Sequence[str] = ()
    writes: int = 0


def commit(
    writer: Writer, steps: Sequence[Step], also: Sequence[Action] = (), verdict: str | None = None
) -> None:
    """If the steps change nothing, nothing is written or charged."""
    if actions := [action for step in steps for action in step.actions]:
        commit_actions(
            writer,
            [*actions, *also],
            writes=sum(step.writes for step in steps),
            stored=[step.stored for step in steps if step.stored],
            removed=[memory_id for step in steps for memory_id in step.removed],
            verdict=verdict,
        )


def commit_actions(
    writer: Writer,
    actions: Sequence[Action],
    *,
    writes: int = 0,
    stored: Sequence[Memory] = (),
    removed: Sequence[str],
    verdict: str | None = None,
) -> None:
    """Nothing can read an erased memory's earlier versions, so those that do not fit go right after."""
    history = [each for each in actions if isinstance(each, Delete) and each.key.sk.startswith(keys.HISTORY)]
    if later := history if len(actions) > _OWN_ACTIONS else []:
        chore = Chore(Task.DROP_HISTORY, writer.project.id)
        actions = [*(each for each in actions if each not in later), chore.planned(writer.call.now)]
    writer.commit(actions, writes=writes, stored=stored, removed=removed, verdict=verdict)
    with suppress(Unavailable):  # The chore will finish it.
        for some in chunks(later, MAX_ACTIONS):
            writer.call.commit(some)


def addition(writer: Writer, text: str, changes: Changes) -> Step:
    memory = vetted(writer.project, None, _drafted(writer.call, text, changes))
    if not memory.handoff and (unseen := _unseen_twin(writer, text)):
        if not sets_rules(writer.project):
            raise _already_waiting()
        return replace(replacement(writer, unseen, adopted(unseen, memory)), writes=1)
    memory = replace(memory, vector=vector_of(writer.call, text))
    return Step(memory, memory, writer.rows.add(memory), writes=1)


def adoption(writer: Writer, suggestion: Memory, changes: Changes) -> Step:
    """An owner says what a member has suggested. It is free, as any approval is."""
    stored = writer.cached.memories[suggestion.id]
    said = _drafted(writer.call, stored.text, replace(changes, kind=changes.kind or stored.kind))
    return replacement(writer, stored, adopted(stored, said))


def revision(writer: Writer, old: Memory, changes: Changes, absorbing: Memory | None = None) -> Step:
    """`absorbing` is another memory that already has the new text, and goes in the same transaction."""
    call, new = writer.call, _changed(writer, old, changes)
    if new == old:
        return Step(old)
    if old.handoff and old.author_id != call.account.id:
        raise Forbidden(f"Memory {old.id} is {old.author_login}'s handoff, which only they can change.")
    is_reworded = new.text != old.text and not new.handoff
    if is_reworded and _unseen_twin(writer, new.text):
        raise _already_waiting()
    twin = twin_of(writer, new.text) if is_reworded else None
    if twin and twin.id != old.id and twin.suggester and sets_rules(writer.project):
        absorbing = twin  # A member cannot keep an owner from a wording by suggesting it first.
    if twin and twin.id != old.id and twin != absorbing:
        message = f"Memory {twin.id} already says exactly that. Forget {old.id} instead of changing it."
        raise Conflict(message, code="duplicate")
    only_pinned = replace(new, pinned=old.pinned, suggester=old.suggester) == old
    login = call.account.display_name
    made = [Adjustment(call.now, login, action) for action in adjusted(old, new, call.now)]
    new = replace(
        new,
        version=old.version + 1,
        # The age that recall shows is that of the statement, which pinning does not renew.
        updated_at=old.updated_at if only_pinned else call.now,
        editor=login,
        adjustments=(*old.adjustments, *made)[-_ADJUSTMENTS_KEPT:],
    )
    before = writer.cached.memories[old.id]
    if (after := vetted(writer.project, before, new)) == before:
        return Step(old)  # A member's change to nothing that can be proposed.
    step = replacement(writer, before, after)
    erasing = erasure(writer, absorbing) if absorbing else Step(old)
    return Step(
        step.memory,
        step.stored,
        [*step.actions, *erasing.actions],
        erasing.removed,
        writes=0 if only_pinned and call.in_app else 1,
    )


def would_change(writer: Writer, old: Memory, changes: Changes) -> bool:
    return _changed(writer, old, changes) != old


def replacement(writer: Writer, before: Memory, after: Memory) -> Step:
    """Puts `after` in place of the stored memory, whose wording goes into history if others could see it."""
    actions: list[Action] = []
    vector = before.vector if after.text == before.text else vector_of(writer.call, after.text)
    after = replace(after, rewrites=before.rewrites, batch=before.batch, vector=vector)
    if after.wording != before.wording and before.proposer is None:
        actions.append(writer.rows.archive(replace(before, proposal=None), writer.project.head.revision + 1))
        after = replace(after, rewrites=before.rewrites + 1)
    seen = after.seen_by(writer.call.account.id) or after
    return Step(seen, after, [writer.rows.store(after), *actions])


def erasure(writer: Writer, memory: Memory) -> Step:
    stored = writer.cached.memories[memory.id]
    check_may_forget(writer.project, stored)
    return Step(memory, None, writer.rows.erase(stored), [memory.id])


def twin_of(writer: Writer, text: str) -> Memory | None:
    """The memory that already says exactly this, as the caller sees it."""
    view, wanted = view_of(writer.call, writer.cached), fingerprint(text)
    for memory_id in writer.cached.waiting:
        if (own := view.get(memory_id)) and own.awaits_approval and fingerprint(own.text) == wanted:
            return own
    twin = writer.cached.with_text(text)
    return twin and view.get(twin.id)


def own_words(writer: Writer, text: str) -> str:
    """The text without the id and details that came along if it is one of our lines, pasted back."""
    pasted = read_pasted_line(text)
    memory = view_of(writer.call, writer.cached).get(pasted[0]) if pasted else None
    if pasted and memory and is_excerpt(pasted[1], memory.text):
        return memory.text
    if pasted and (pasted[0] in writer.cached.memories or writer.cached.with_text(pasted[1])):
        return pasted[1]
    return text


def renewing(writer: Writer, old: Memory, changes: Changes) -> Changes:
    """Saying an expired thing again means that it holds again. A handoff gets its whole time anew."""
    now = writer.call.now
    is_retry = changes.text == old.text and now - old.updated_at < _RETRIED_WITHIN
    lapsed = ((old.handoff and not is_retry) or old.has_expired(now)) and not changes.sets_expiry
    return replace(changes, sets_expiry=True, expires_at=None) if lapsed else changes


def model_of(call: Call, changes: Changes) -> str | None:
    """MCP never carries the model's name, so a connected app's name stands in when none is given."""
    return changes.model or (call.credential.name if call.credential.kind == "app" else None)


def _drafted(call: Call, text: str, changes: Changes) -> Memory:
    memory = Memory(
        id=new_memory_id(),
        text=text,
        kind=changes.kind or ("note" if changes.handoff else "fact"),
        author_id=call.account.id,
        author_login=call.account.display_name,
        created_at=call.now,
        updated_at=call.now,
        pinned=bool(changes.pinned),
        model=model_of(call, changes),
        expires_at=changes.expires_at,
        paths=changes.paths or (),
        handoff=bool(changes.handoff),
        guards=changes.guards or (),
        branch=changes.branch,
    )
    return _lapsing(call, memory)


def _unseen_twin(writer: Writer, text: str) -> Memory | None:
    """Someone else's memory that says exactly this, and waits for approval."""
    twin = writer.cached.with_text(text)
    return twin if twin and not twin.seen_by(writer.call.account.id) else None


def _already_waiting() -> Conflict:
    message = "Someone has saved exactly that already. It waits in Review for an owner's approval."
    return Conflict(message, code="awaits_approval")


def _changed(writer: Writer, old: Memory, changes: Changes) -> Memory:
    call = writer.call
    new = replace(
        old,
        kind=changes.kind or old.kind,
        pinned=old.pinned if changes.pinned is None else changes.pinned,
        model=changes.model or old.model,
        expires_at=changes.expires_at if changes.sets_expiry else old.expires_at,
        paths=old.paths if changes.paths is None else changes.paths,
        branch=changes.branch if changes.handoff else old.branch,
        suggester=None if changes.pinned and sets_rules(writer.project) else old.suggester,
    )
    new = replace(new, retired=old.retired and new.expires_at == old.expires_at)
    text = old.text if changes.text is None else own_words(writer, changes.text)
    if text != old.text:
        new = replace(
            new,
            text=text,
            author_id=call.account.id,
            author_login=call.account.display_name,
            model=model_of(call, changes),
            source=changes.restoring.source if changes.restoring else None,
        )
        if old.suggester and sets_rules(writer.project) and not call.in_app:
            # The owner's words will stand. Only the app's form shows them what would stand along with them.
            new = replace(new, pinned=bool(changes.pinned), guards=())
    if changes.restoring:
        new = replace(new, guards=changes.restoring.guards, guards_derived=changes.restoring.guards_derived)
    elif changes.guards is not None and (changes.guards, text) != (old.guards, old.text):
        new = replace(new, guards=changes.guards, guards_derived=False)
    elif old.guards_derived and text != old.text:
        derived = derive(text)
        new = replace(new, guards=derived, guards_derived=bool(derived))
    return _lapsing(call, new)


def _lapsing(call: Call, memory: Memory) -> Memory:
    if not memory.handoff:
        return memory
    latest = call.now + HANDOFF_LIFE
    ends = min(memory.expires_at or latest, latest)
    return replace(memory, expires_at=ends, pinned=False, paths=(), guards=())
