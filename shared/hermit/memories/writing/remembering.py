"""Remembering. Only exact duplicates merge; what is merely similar is shown, for the agent to judge."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce

from hermit.accounts.calls import Call
from hermit.credit.charging import check_affordable
from hermit.errors import InvalidRequest, NotFound, OutOfCredit
from hermit.memories.changes import Changes
from hermit.memories.formatting import fingerprint
from hermit.memories.ids import check_count, parse_memory_id
from hermit.memories.memory import Found, Memory
from hermit.memories.reading.view import View, view_of
from hermit.memories.writing import planning
from hermit.memories.writing.approval import needs_approval, sets_rules, what_holds
from hermit.memories.writing.idempotency import Receipt
from hermit.memories.writing.writer import Writer, write
from hermit.projects.destination import writing_to
from hermit.storage.table import ConditionFailed

MAX_HANDOFFS = 10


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
    before: Memory | None = None
    """The memory as it was, unless it is new."""
    notices: Sequence[str] = ()


def remember(
    call: Call,
    project: str,
    changes: Changes,
    *,
    team: str | None = None,
    replaces: str | None = None,
    idempotency_key: str | None = None,
) -> Saved:
    text, replaced_id = _text_of(changes), parse_memory_id(replaces) if replaces else None

    def change(writer: Writer) -> Saved:
        receipt = Receipt.of(writer, idempotency_key, changes, replaced_id) if idempotency_key else None
        words = planning.own_words(writer, text)
        # A plain new save does not look first: if the key was used before, writing its receipt fails.
        is_plain = not (replaced_id or changes.handoff or planning.twin_of(writer, words))
        if not is_plain and (first := _first_answer(writer, changes, receipt)):
            return first
        try:
            return _save(writer, replace(changes, text=words), replaced_id, receipt)
        except (ConditionFailed, OutOfCredit):
            if is_plain and (first := _first_answer(writer, changes, receipt)):
                return first
            raise

    return write(call, writing_to(call, project, team), change)


def remember_many(
    call: Call, project: str, listed: Sequence[Changes], team: str | None = None
) -> list[Saved]:
    """All of them, or none. Sending them again is safe, as they are then duplicates."""
    if any(changes.handoff for changes in check_count(listed, "memories")):
        raise InvalidRequest("Save a handoff by itself.")

    def change(writer: Writer) -> list[Saved]:
        texts = [planning.own_words(writer, _text_of(changes)) for changes in listed]
        twins = [planning.twin_of(writer, text) for text in texts]
        keys = [twin.id if twin else fingerprint(text) for text, twin in zip(texts, twins, strict=True)]
        check_affordable(
            call, writer.project.membership, writes=len({key for key in keys if isinstance(key, bytes)})
        )
        planned: dict[str | bytes, planning.Step] = {}
        results = []
        for number, (key, text, twin) in enumerate(zip(keys, texts, twins, strict=True)):
            if is_first := key not in planned:
                repeats = [each for other, each in zip(keys, listed, strict=True) if other == key]
                changes = replace(reduce(Changes.then, repeats), text=text)
                # A microsecond apart, which keeps the list's order.
                later = replace(writer, call=replace(call, now=call.now + number))
                planned[key] = (
                    _restating(later, twin, changes) if twin else planning.addition(later, text, changes)
                )
            step = planned[key] if is_first else planning.Step(planned[key].memory)
            results.append(_saved(writer, step, listed[number], duplicate=bool(twin) or not is_first))
        planning.commit(writer, list(planned.values()))
        return results

    return write(call, writing_to(call, project, team), change)


def _text_of(changes: Changes) -> str:
    if changes.text is None:
        raise InvalidRequest("`text` is required.")
    return changes.text


def _save(writer: Writer, changes: Changes, replaced_id: str | None, receipt: Receipt | None) -> Saved:
    view, text, similar = view_of(writer.call, writer.cached), _text_of(changes), list[Found]()
    twin = None if changes.handoff else planning.twin_of(writer, text)
    old = (
        _last_handoff(view, changes, replaced_id) if changes.handoff else _replaced(writer, view, replaced_id)
    )
    if old and replaced_id:
        changes = replace(changes, branch=changes.branch or old.branch)
    if old:
        step = _replacing(writer, old, twin, changes)
    elif twin:
        step = _restating(writer, twin, changes)
    else:
        check_affordable(writer.call, writer.project.membership, writes=1)
        step = planning.addition(writer, text, changes)
        # Before the commit: nothing that can fail may come between storing a memory and saying so.
        similar = _similar(writer, step.memory)
    duplicate = step.stored is None if old else twin is not None
    saved = replace(_saved(writer, step, changes, duplicate=duplicate), similar=similar, before=old or twin)
    planning.commit(
        writer, [step], [receipt.issued_for(step.memory.id, duplicate=duplicate)] if receipt else []
    )
    return saved


def _last_handoff(view: View, changes: Changes, memory_id: str | None) -> Memory | None:
    """The caller's own on this branch, or their oldest once they have their fill. Lapsed ones count."""
    own = replace(view, now=0).own_handoffs()
    on_branch = next((each for each in own if each.branch == changes.branch), None)
    if not memory_id:
        return on_branch or (own[-1] if len(own) >= MAX_HANDOFFS else None)
    named = next((each for each in own if each.id == memory_id), None)
    if not named or (changes.branch and on_branch not in (None, named)):
        raise InvalidRequest("A handoff replaces your last on its branch by itself. Leave out `replaces`.")
    return named


def _replaced(writer: Writer, view: View, memory_id: str | None) -> Memory | None:
    if memory_id and not view.get(memory_id):
        where = f"a memory of {writer.project.ref}"
        raise NotFound(f"`replaces` must be {where}, and {memory_id} is not. Nothing was saved.")
    return view.get(memory_id) if memory_id else None


def _restating(writer: Writer, twin: Memory, changes: Changes) -> planning.Step:
    if twin.suggester and sets_rules(writer.project):
        return planning.adoption(writer, twin, changes)
    # Someone whose rewording waits, and who says the approved words again, takes the rewording back.
    approved = writer.cached.memories[twin.id].text
    is_taken_back = twin.awaits_approval and fingerprint(twin.text) != fingerprint(_text_of(changes))
    changes = replace(changes, text=approved if is_taken_back else None, model=None)
    return planning.revision(writer, twin, planning.renewing(writer, twin, changes))


def _replacing(writer: Writer, old: Memory, twin: Memory | None, changes: Changes) -> planning.Step:
    # An agent learns what its save contradicts only by saving it, so the correction is often there
    # already. The two become one, unless that would lose the correction's own history.
    absorbed = twin if twin and twin.id != old.id and not old.handoff and _may_go(writer, twin) else None
    if absorbed and absorbed.stands_for(writer.call.account.id):
        changes = _inheriting(absorbed, changes, writer.call.now)
    return planning.revision(writer, old, planning.renewing(writer, old, changes), absorbed)


def _may_go(writer: Writer, twin: Memory) -> bool:
    """Nor does a member's change, which has yet to be approved, remove what others have."""
    stored, project = writer.cached.memories[twin.id], writer.project
    is_own = stored.proposer or (stored.suggester == writer.call.account.id and not needs_approval(project))
    return not (stored.rewrites or stored.proposal) and bool(is_own or sets_rules(project))


def _inheriting(absorbed: Memory, changes: Changes, now: int) -> Changes:
    """What was chosen for the absorbed copy holds, unless this save says otherwise."""
    if absorbed.kind != "fact" and not changes.kind:
        changes = replace(changes, kind=absorbed.kind)
    if absorbed.pinned and changes.pinned is None:
        changes = replace(changes, pinned=True)
    if absorbed.paths and changes.paths is None:
        changes = replace(changes, paths=absorbed.paths)
    if absorbed.guards and not absorbed.guards_derived and changes.guards is None:
        changes = replace(changes, guards=absorbed.guards)
    if absorbed.expires_at and not absorbed.has_expired(now) and not changes.sets_expiry:
        changes = replace(changes, sets_expiry=True, expires_at=absorbed.expires_at)
    return changes


def _saved(writer: Writer, step: planning.Step, changes: Changes, *, duplicate: bool) -> Saved:
    found, changed = writer.found(step.memory), step.stored is not None
    absorbed = step.removed[0] if step.removed else None
    team, notices = writer.project.team, [*writer.project.notices, *what_holds(step.memory)]
    return Saved(found, team, changes.redacted, duplicate, changed, (), absorbed, notices=notices)


def _first_answer(writer: Writer, changes: Changes, receipt: Receipt | None) -> Saved | None:
    if not (earlier := receipt.earlier() if receipt else None):
        return None
    if not (memory := view_of(writer.call, writer.cached).get(earlier["memory"])):
        raise NotFound("The memory that this Idempotency-Key saved has since been forgotten. Use a new key.")
    similar = [] if earlier["duplicate"] or memory.version > 1 else _similar(writer, memory)
    return replace(
        _saved(writer, planning.Step(memory), changes, duplicate=earlier["duplicate"]), similar=similar
    )


def _similar(writer: Writer, memory: Memory) -> list[Found]:
    from hermit.conflicts.similarity import similar

    view = view_of(writer.call, writer.cached)

    def is_rival(memory_id: str) -> bool:
        other = view.in_force(memory_id)
        return other is not None and other.id != memory.id and not other.handoff

    ids = [] if memory.handoff else similar(writer.cached.index, memory.text, memory.vector, keep=is_rival)
    return [writer.found(other) for other in map(view.get, ids) if other]
