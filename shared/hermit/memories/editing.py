"""Correcting and forgetting a memory, and its history."""

from collections.abc import Sequence
from dataclasses import replace

from hermit.accounts.calls import Call
from hermit.credit.charging import pay_for_read
from hermit.errors import Conflict, InvalidRequest, NotFound
from hermit.memories.cache import open_cached, rows_of
from hermit.memories.changes import Changes, parse_changes
from hermit.memories.formatting import read_pasted_line
from hermit.memories.ids import parse_memory_id
from hermit.memories.lookup import memory_in, project_holding
from hermit.memories.memory import Found, Memory
from hermit.memories.vectors import vector_for
from hermit.memories.writer import Writer, write
from hermit.projects.project import Project
from hermit.storage import keys
from hermit.storage.actions import Action


def update_memory(call: Call, memory_id: str, changes: Changes, version: int | None = None) -> Found:
    memory_id = parse_memory_id(memory_id)
    if changes == Changes():
        raise InvalidRequest("Give something to change: `text`, `kind`, `pinned` or `expires`.")

    def change(writer: Writer) -> Found:
        old = memory_in(writer.cached, memory_id)
        if version is not None and version != old.version:
            raise Conflict(
                f"Memory {memory_id} is at version {old.version}, not {version}: it was changed since "
                "you read it. Read it again, and merge your change.",
                code="version_conflict",
            )
        return writer.found(revise(writer, old, renewing(writer, old, changes) if changes.text else changes))

    return write(call, lambda: project_holding(call, memory_id), change)


def forget_memory(call: Call, memory_id: str) -> None:
    memory_id = parse_memory_id(memory_id)

    def change(writer: Writer) -> None:
        writer.commit(writer.rows.erase(memory_in(writer.cached, memory_id)), writes=0, removed=[memory_id])

    write(call, lambda: project_holding(call, memory_id), change)


def memory_history(call: Call, memory_id: str) -> list[Found]:
    """The current version, then the earlier ones, newest first."""
    project, versions = _versions(call, parse_memory_id(memory_id))
    pay_for_read(call, project.membership)
    return [Found(memory, project.ref) for memory in versions]


def restore_version(call: Call, memory_id: str, version: int) -> Found:
    """Brings back an earlier text and kind as a new version, so a restore can be undone too."""
    call.require("write")
    _, versions = _versions(call, parse_memory_id(memory_id))
    for earlier in versions:
        if earlier.version == version:
            return update_memory(
                call, memory_id, parse_changes(earlier.text, earlier.kind, model=earlier.model)
            )
    kept = ", ".join(str(memory.version) for memory in versions)
    raise NotFound(f"Version {version} is not in this memory's history, which holds: {kept}.")


def revise(
    writer: Writer,
    old: Memory,
    changes: Changes,
    also: Sequence[Action] = (),
    absorbing: Memory | None = None,
) -> Memory:
    """Commits the changes. If they change nothing, nothing is written or charged.

    `absorbing` is another memory that already has the new text, and goes in the same transaction.
    """
    new = _changed(writer, old, changes)
    if new == old:
        return old
    twin = writer.cached.with_text(new.text)
    if twin and twin not in (old, absorbing):
        message = f"Memory {twin.id} already says exactly that. Forget {old.id} instead of changing it."
        raise Conflict(message, code="duplicate")
    only_pinned = replace(new, pinned=old.pinned) == old
    actions = [*also, *(writer.rows.erase(absorbing) if absorbing else ())]
    # A pin or an expiry is not worth a slot: a few clicks would push real wordings out of the history.
    if (new.text, new.kind) != (old.text, old.kind):
        actions.append(writer.rows.archive(old, writer.project.head.revision + 1))
        new = replace(new, rewrites=old.rewrites + 1)
    # The age that recall shows is that of the statement, which pinning does not renew.
    new = replace(new, version=old.version + 1, updated_at=old.updated_at if only_pinned else writer.call.now)
    writer.commit(
        [writer.rows.store(new), *actions],
        writes=0 if only_pinned and writer.call.in_app else 1,
        stored=[new],
        removed=[absorbing.id] if absorbing else [],
    )
    return new


def renewing(writer: Writer, old: Memory, changes: Changes) -> Changes:
    """Saying an expired thing again means that it holds again."""
    lapsed = old.has_expired(writer.call.now) and not changes.sets_expiry
    return replace(changes, sets_expiry=True, expires_at=None) if lapsed else changes


def own_words(writer: Writer, text: str) -> str:
    """The text without the id and details that came along if it is one of our lines, pasted back."""
    pasted = read_pasted_line(text)
    if pasted and (pasted[0] in writer.cached.memories or writer.cached.with_text(pasted[1])):
        return pasted[1]
    return text


def model_of(call: Call, changes: Changes) -> str | None:
    """MCP never carries the model's name, so a connected app's name stands in when none is given."""
    return changes.model or (call.credential.name if call.credential.kind == "app" else None)


def _changed(writer: Writer, old: Memory, changes: Changes) -> Memory:
    call = writer.call
    new = replace(
        old,
        kind=changes.kind or old.kind,
        pinned=old.pinned if changes.pinned is None else changes.pinned,
        model=changes.model or old.model,
        expires_at=changes.expires_at if changes.sets_expiry else old.expires_at,
    )
    text = old.text if changes.text is None else own_words(writer, changes.text)
    if text == old.text:
        return new
    return replace(
        new,
        text=text,
        vector=vector_for(call.runtime, text),
        author_id=call.account.id,
        author_login=call.account.display_name,
        model=model_of(call, changes),
        source=None,
    )


def _versions(call: Call, memory_id: str) -> tuple[Project, list[Memory]]:
    project = project_holding(call, memory_id)
    with open_cached(call.runtime, project) as cached:
        current = memory_in(cached, memory_id)
    rows, partition = rows_of(call.runtime, project), keys.project_partition(project.id)
    items = call.runtime.table.query(partition, keys.history_of(memory_id)) if current.rewrites else ()
    kept = [
        rows.read_earlier(item, memory_id) for item in items if item["revision"] > project.head.history_from
    ]
    earlier = [memory for memory in kept if memory.version < current.version]
    return project, [current, *sorted(earlier, key=lambda memory: memory.version, reverse=True)]
