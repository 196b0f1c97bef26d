"""Reading and correcting a memory by its id, and its history."""

from dataclasses import replace

from hermit.accounts.calls import Call
from hermit.credit.charging import pay_for_read
from hermit.errors import Conflict, InvalidRequest, NotFound
from hermit.memories.cache.instance import open_cached, rows_of
from hermit.memories.changes import Changes, parse_changes
from hermit.memories.ids import parse_memory_id
from hermit.memories.memory import Found, Memory
from hermit.memories.reading.lookup import memory_in, project_holding
from hermit.memories.writing import planning
from hermit.memories.writing.writer import Writer, write
from hermit.projects.project import Project
from hermit.storage import keys


def read_memory(call: Call, memory_id: str) -> Found:
    project, memory = _current(call, parse_memory_id(memory_id))
    pay_for_read(call, project.membership)
    return Found(memory, project.ref)


def update_memory(call: Call, memory_id: str, changes: Changes, version: int | None = None) -> Found:
    return edit_memory(call, memory_id, changes, version)[0]


def edit_memory(
    call: Call, memory_id: str, changes: Changes, version: int | None = None
) -> tuple[Found, Memory]:
    """The memory as it now is, and as it was."""
    # An agent that rewords an expired memory means it to hold again. The app's form has a field for that.
    return _update(call, memory_id, changes, version, renews=bool(changes.text) and not call.in_app)


def memory_history(call: Call, memory_id: str) -> list[Found]:
    """The current version, then the earlier ones, newest first."""
    project, versions = _versions(call, parse_memory_id(memory_id))
    pay_for_read(call, project.membership)
    return [Found(memory, project.ref) for memory in versions]


def restore_version(call: Call, memory_id: str, version: int) -> Found:
    """Brings back an earlier text, kind and guards as a new version, so a restore can be undone too."""
    call.require("write")
    _, versions = _versions(call, parse_memory_id(memory_id))
    for earlier in versions:
        if earlier.version == version:
            changes = replace(
                parse_changes(earlier.text, earlier.kind, model=earlier.model), restoring=earlier
            )
            return _update(call, memory_id, changes, None, renews=False)[0]
    kept = ", ".join(str(memory.version) for memory in versions)
    raise NotFound(f"Version {version} is not in this memory's history, which holds: {kept}.")


def _update(
    call: Call, memory_id: str, changes: Changes, version: int | None, *, renews: bool
) -> tuple[Found, Memory]:
    memory_id = parse_memory_id(memory_id)
    if changes == Changes():
        raise InvalidRequest(
            "Give something to change: `text`, `kind`, `pinned`, `paths`, `expires` or guards."
        )

    def change(writer: Writer) -> tuple[Found, Memory]:
        old = memory_in(writer.cached, memory_id, call.account.id)
        if version is None or version == old.version:
            step = planning.revision(
                writer, old, planning.renewing(writer, old, changes) if renews else changes
            )
            planning.commit(writer, [step])
            return writer.found(step.memory), old
        # The caller's own edit, sent again because its answer was lost.
        is_own = old.version == version + 1 and old.editor == call.account.display_name
        if is_own and not planning.would_change(writer, old, changes):
            return writer.found(old), old
        raise Conflict(
            f"Memory {memory_id} is at version {old.version}, not {version}: it was changed since "
            "you read it. Read it again, and merge your change.",
            code="version_conflict",
        )

    return write(call, lambda: project_holding(call, memory_id), change)


def _current(call: Call, memory_id: str) -> tuple[Project, Memory]:
    project = project_holding(call, memory_id)
    with open_cached(call.runtime, project) as cached:
        return project, memory_in(cached, memory_id, call.account.id)


def _versions(call: Call, memory_id: str) -> tuple[Project, list[Memory]]:
    project, current = _current(call, memory_id)
    return project, versions_of(call, project, current)


def versions_of(call: Call, project: Project, current: Memory) -> list[Memory]:
    rows, partition = rows_of(call.runtime, project), keys.project_partition(project.id)
    items = call.runtime.table.query(partition, keys.history_of(current.id)) if current.rewrites else ()
    shown = (item for item in items if item["revision"] > project.head.history_from)
    return [current, *rows.read_history(shown, current)]
