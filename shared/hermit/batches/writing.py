"""Adding and changing up to 300 memories, all or nothing, although a transaction takes only 100 actions."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from hermit.accounts.calls import Call
from hermit.batches.plans import (
    PER_TRANSACTION,
    Also,
    Pair,
    Request,
    archived,
    commit_plan,
    plan_batch,
    with_ids,
)
from hermit.batches.staging import Overtaken, apply_in_stages
from hermit.credit.charging import check_affordable
from hermit.errors import TooLarge, Unavailable
from hermit.memories.memory import Memory
from hermit.memories.vectors import with_vectors
from hermit.memories.writing.approval import vetted
from hermit.memories.writing.writer import Writer, check_room, write
from hermit.projects.project import Project

MAX_BATCH = 300

_EMBEDDING_SECONDS = 6


def add_batch(call: Call, find_project: Callable[[], Project], memories: Sequence[Memory]) -> list[Memory]:
    """Saves those that are still new, under fresh ids, for one write each."""
    return apply_batch(call, find_project, memories, (), writes=len(memories))


def apply_batch(
    call: Call,
    find_project: Callable[[], Project],
    added: Sequence[Memory],
    changed: Sequence[Pair],
    *,
    writes: int,
    also: Also | None = None,
) -> list[Memory]:
    """Returns the added memories with their ids. One whose words are there already is left out, uncharged.

    `changed` pairs a memory as the caller saw it with what it is to become. Its version, editor, history and
    vector are seen to here. `also` gives up to five more actions, and may be asked more than once.
    """
    call.require("write")
    if len(added) + len(changed) > MAX_BATCH:
        raise TooLarge(f"At most {MAX_BATCH} memories can be added or changed at once.")
    project = find_project()
    check_affordable(call, project.membership, writes=writes)
    check_room(project, len(added))
    for old, new in [*((None, memory) for memory in added), *changed]:
        vetted(project, old, new)
    reworded = [replace(new, vector=None) for old, new in changed if new.text != old.text]
    embedded = with_vectors(call.runtime, [*added, *reworded], _EMBEDDING_SECONDS)
    request = Request(added, changed, writes, also, {memory.text: memory.vector for memory in embedded})
    if len(added) + len(changed) <= PER_TRANSACTION:
        return write(call, find_project, lambda writer: _apply_at_once(writer, request))
    for _ in range(3):
        with suppress(Overtaken):
            return apply_in_stages(call, find_project, request)
        call.reads.expire()
    raise Unavailable("The project kept changing during the import, and nothing was saved. Try again.")


def _apply_at_once(writer: Writer, request: Request) -> list[Memory]:
    plan, rows = plan_batch(writer, request), writer.rows
    plan = replace(plan, added=with_ids(plan.added, None))
    actions = [put for memory in plan.added for put in rows.add(memory)]
    for change in plan.changed:
        actions += [rows.store(change[1]), *archived(rows, writer.project.head.revision, change)]
    commit_plan(writer, request, plan, actions)
    return plan.saved
