"""What waits for a team owner's approval, the owner's answer, and taking it back. None costs credit."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from hermit.accounts.calls import Call
from hermit.errors import Conflict, Forbidden
from hermit.memories.cache.instance import open_cached
from hermit.memories.formatting import fingerprint
from hermit.memories.ids import check_count, parse_memory_id
from hermit.memories.memory import Found, Memory
from hermit.memories.reading.lookup import memory_in, project_holding
from hermit.memories.writing import planning
from hermit.memories.writing.approval import without_proposal
from hermit.memories.writing.writer import Writer, write
from hermit.projects.access import existing_project
from hermit.projects.project import Project


@dataclass(frozen=True)
class Waiting:
    proposed: Memory
    current: Memory | None
    """What everyone else sees meanwhile. None for a new memory."""

    @property
    def by(self) -> str | None:
        return self.proposed.proposer or self.proposed.suggester


def may_approve(call: Call, project: Project) -> bool:
    """Never an agent's key, or a memory could talk the owner's agent into approving more."""
    is_owner = project.membership is not None and project.membership.member.role == "owner"
    return is_owner and call.credential.allows("admin") and call.credential.projects is None


def list_waiting(call: Call, project: Project) -> list[Waiting]:
    """Oldest first: everyone's for someone who may approve, and otherwise the caller's own."""
    with open_cached(call.runtime, project) as cached:
        found = filter(None, (_waiting(cached.memories[memory_id]) for memory_id in cached.unsettled))
        sees_all = may_approve(call, project)
        shown = [each for each in found if sees_all or each.by == call.account.id]
    return sorted(shown, key=lambda each: (each.proposed.updated_at, each.proposed.id))


def count_waiting(call: Call, project: Project) -> int:
    """How many wait for this caller's verdict. The head tells, so a page can ask it of every project."""
    if not may_approve(call, project):
        return 0
    return len(list_waiting(call, project)) if project.head.unsettled is None else project.head.unsettled


def settle(
    call: Call, project: str, versions: Mapping[str, int], *, approve: bool, team: str | None = None
) -> None:
    """All or none. `versions` says which version of each id the owner read, as its author may change it."""
    read = {parse_memory_id(each): versions[each] for each in check_count(list(versions), "memories")}

    def change(writer: Writer) -> None:
        if not may_approve(call, writer.project):
            raise Forbidden(
                "Only an owner of the team can approve or reject, in the app or with an admin key."
            )
        listed = [_as_read(writer, *each) for each in read.items()]
        if approve:
            _refuse_repeats(writer, [each.proposed for each in listed])
        steps = [(_approval if approve else _rejection)(writer, each) for each in listed]
        planning.commit(writer, steps, verdict="approved" if approve else "rejected")

    write(call, lambda: existing_project(call, project, team), change)


def take_back(call: Call, memory_id: str) -> Found:
    """Drops the caller's waiting change, and gives the memory as everyone else has it."""
    memory_id = parse_memory_id(memory_id)

    def change(writer: Writer) -> Found:
        seen = memory_in(writer.cached, memory_id, call.account.id)
        stored = writer.cached.memories[memory_id]
        if seen is not stored.proposal:
            message = (
                f"No change of yours to {memory_id} is waiting. A new memory is taken back by forgetting it."
            )
            raise Conflict(message, code="nothing_waiting")
        step = _rejection(writer, Waiting(seen, stored))
        planning.commit(writer, [step], verdict="withdrew")
        return writer.found(step.memory)

    return write(call, lambda: project_holding(call, memory_id), change)


def _waiting(stored: Memory) -> Waiting | None:
    if stored.proposal:
        return Waiting(stored.proposal, stored)
    return Waiting(stored, None) if stored.is_unsettled else None


def _as_read(writer: Writer, memory_id: str, version: int) -> Waiting:
    stored = writer.cached.memories.get(memory_id)
    if stored and (waiting := _waiting(stored)) and waiting.proposed.version == version:
        return waiting
    message = f"Memory {memory_id} was changed or settled since you read it. Nothing was done; look again."
    raise Conflict(message, code="version_conflict")


def _refuse_repeats(writer: Writer, proposals: list[Memory]) -> None:
    first: dict[bytes, Memory] = {}
    for proposed in proposals:
        in_batch = first.setdefault(fingerprint(proposed.text), proposed)
        if (twin := writer.cached.with_text(proposed.text) or in_batch).id != proposed.id:
            message = f"Memories {twin.id} and {proposed.id} would say the same. Reject or forget one first."
            raise Conflict(message, code="duplicate")


def _approval(writer: Writer, waiting: Waiting) -> planning.Step:
    before = waiting.current or waiting.proposed
    return planning.replacement(writer, before, replace(waiting.proposed, proposer=None, suggester=None))


def _rejection(writer: Writer, waiting: Waiting) -> planning.Step:
    if current := waiting.current:
        return planning.replacement(writer, current, without_proposal(current))
    return planning.erasure(writer, waiting.proposed)
