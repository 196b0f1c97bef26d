"""What a batch of additions and changes comes to against the project as it is, and the write that ends it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from hermit.accounts.calls import Call
from hermit.errors import Conflict, Unauthorized
from hermit.memories.formatting import fingerprint
from hermit.memories.ids import new_memory_id
from hermit.memories.memory import Adjustment, Memory, adjusted
from hermit.memories.rows import Rows
from hermit.memories.writing.approval import adopted, sets_rules, vetted
from hermit.memories.writing.writer import Writer
from hermit.storage.actions import Action, ConditionCheck, Put

Pair = tuple[Memory, Memory]
Also = Callable[[Writer, list[Memory]], Sequence[Action]]

# Two actions each, which leaves room for the head, the name, the charge and a few from `also`.
PER_TRANSACTION = 40
_ADJUSTMENTS_KEPT = 10


@dataclass(frozen=True)
class Request:
    added: Sequence[Memory]
    changed: Sequence[Pair]
    writes: int
    also: Also | None
    vectors: dict[str, bytes | None]


@dataclass(frozen=True)
class Plan:
    """The request as it is to be stored. Each change is from one stored memory to the next."""

    added: list[Memory]
    changed: list[Pair]
    taken_over: Sequence[Memory] = ()
    """Those of `changed` that were hidden from the caller, who asked to add their words."""

    @property
    def saved(self) -> list[Memory]:
        return [*self.added, *self.taken_over]


def plan_batch(writer: Writer, request: Request) -> Plan:
    changed = [_change(writer, old, new, request.vectors) for old, new in request.changed if new != old]
    added = [
        replace(vetted(writer.project, None, memory), vector=request.vectors[memory.text])
        for memory in request.added
    ]
    changed = [(before, after) for before, after in changed if after != before]
    adoptions = _adoptions(writer, added, changed) if sets_rules(writer.project) else []
    taken_over = [after for before, after in adoptions if before.proposer]
    return without_duplicates(writer, Plan(added, changed + adoptions, taken_over))


def _adoptions(writer: Writer, added: list[Memory], changed: list[Pair]) -> list[Pair]:
    """An owner's words approve the same words of a member's, where they would be skipped as a duplicate."""
    pairs, taken = [], {before.id for before, _ in changed}
    for said in added:
        twin = None if said.handoff or said.suggester else writer.cached.with_text(said.text)
        if twin and (twin.suggester or twin.proposer) and twin.id not in taken:
            taken.add(twin.id)
            pairs.append(_succeeding(twin, adopted(twin, said), said.vector))
    return pairs


def _change(writer: Writer, old: Memory, new: Memory, vectors: dict[str, bytes | None]) -> Pair:
    call, before = writer.call, writer.cached.memories.get(old.id)
    seen = before and before.seen_by(call.account.id)
    if not before or not seen or replace(seen, vector=None) != replace(old, vector=None):
        message = f"Memory {old.id} was changed or forgotten meanwhile, so nothing was saved. Try again."
        raise Conflict(message, code="version_conflict")
    login = call.account.display_name
    made = [Adjustment(call.now, login, action) for action in adjusted(old, new, call.now)]
    adjustments = (*old.adjustments, *made)[-_ADJUSTMENTS_KEPT:]
    new = replace(new, id=old.id, version=old.version + 1, editor=login, adjustments=adjustments)
    after = vetted(writer.project, before, new)
    return _succeeding(before, after, vectors.get(after.text))


def _succeeding(before: Memory, after: Memory, vector: bytes | None) -> Pair:
    is_reworded = after.wording != before.wording and before.proposer is None
    vector = before.vector if after.text == before.text else vector
    return before, replace(after, rewrites=before.rewrites + is_reworded, batch=before.batch, vector=vector)


def without_duplicates(writer: Writer, plan: Plan) -> Plan:
    reworded = {after.id: after.text for before, after in plan.changed if after.text != before.text}
    taken: set[bytes] = set()

    def claim(text: str) -> bool:
        twin, key = writer.cached.with_text(text), fingerprint(text)
        is_free = key not in taken and (twin is None or twin.id in reworded)
        taken.add(key)
        return is_free

    for memory_id, text in reworded.items():
        if not claim(text):
            message = f"Another memory already says what {memory_id} would, so nothing was saved. Try again."
            raise Conflict(message, code="duplicate")
    return replace(plan, added=[memory for memory in plan.added if memory.handoff or claim(memory.text)])


def archived(rows: Rows, revision: int, change: Pair, batch: str | None = None) -> list[Put]:
    before, after = change
    is_reworded = after.rewrites > before.rewrites
    return [rows.archive(replace(before, proposal=None), revision + 1, batch)] if is_reworded else []


def with_ids(memories: Sequence[Memory], batch: str | None) -> list[Memory]:
    ids: set[str] = set()
    while len(ids) < len(memories):
        ids.add(new_memory_id())
    return [replace(memory, id=id, batch=batch) for memory, id in zip(memories, ids, strict=True)]


def commit_plan(
    writer: Writer, request: Request, plan: Plan, actions: Sequence[Action], batch: str | None = None
) -> None:
    stored = [*plan.added, *(after for _, after in plan.changed)]
    also = request.also(writer, plan.saved) if request.also else ()
    if stored or also:
        writer.commit(
            [*actions, *also, _still_signed_in(writer.call)],
            writes=max(request.writes - (len(request.added) - len(plan.saved)), 0),
            stored=stored,
            publishing=batch,
        )


def _still_signed_in(call: Call) -> ConditionCheck:
    """An import takes long enough for its key to be revoked meanwhile."""
    if call.reads.get(call.credential.key) is None:
        raise Unauthorized("This key or sign-in was revoked during the import, and nothing was saved.")
    return ConditionCheck(call.credential.key)
