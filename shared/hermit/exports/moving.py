"""Moving a project into a team, once what must not go with it, or be lost with its history, is seen to."""

from dataclasses import replace

from hermit.accounts.calls import Call
from hermit.batches.writing import MAX_BATCH, apply_batch
from hermit.errors import Unavailable
from hermit.exports.records import GONE, portable_record, restore_record
from hermit.memories.reading.view import open_view, view_of
from hermit.memories.writing.writer import Writer, write
from hermit.projects.access import existing_project
from hermit.projects.destination import writing_to
from hermit.projects.lifecycle import move_project, plan_move
from hermit.projects.names import private_part
from hermit.projects.project import Project
from hermit.storage.table import chunks
from hermit.sync.adoption import with_early_corrections
from hermit.sync.source_list import erase_sources, memories_of
from hermit.sync.sources import load_sources, storing


def move_to_team(call: Call, written: str, to_team: str, new_name: str | None = None) -> Project:
    """Each step can be repeated, so a move that stopped is finished by asking for it again."""
    _, target = plan_move(call, written, to_team, new_name)
    write(call, lambda: existing_project(call, written), _note_corrections)
    left = _leave_private_files_behind(call, written, part := private_part(target.ref))
    told = f"The rules of {', '.join(sorted(left))} stay yours, in {part}, unless git shares the file."
    moved = move_project(call, written, to_team, new_name)
    return replace(moved, notices=(f"{told} `hermit import` checks that.",) if left else ())


def _note_corrections(writer: Writer) -> None:
    stored = load_sources(writer.call, writer.project)
    noted = with_early_corrections(writer.call, writer.project, view_of(writer.call, writer.cached), stored)
    if noted != stored:
        writer.commit([storing(writer, noted)], writes=0)


def _leave_private_files_behind(call: Call, written: str, part: str) -> set[str]:
    project = existing_project(call, written)
    stored = load_sources(call, project)
    if not (names := stored.private_names):
        return names
    with open_view(call, project) as view:
        memories = memories_of(view, stored, names, with_corrections=True)
        record = portable_record(call, project, view)
    find_part = writing_to(call, part)
    for some in chunks(memories, MAX_BATCH):
        copies = [replace(memory, id="", version=1, rewrites=0, batch=None) for memory in some]
        apply_batch(call, find_part, copies, (), writes=0)
    if memories:
        ids = {record.hash(memory.text) for memory in memories}
        named = {
            name: replace(
                source,
                private=True,
                entries=[e for e in source.entries if e.id in ids or e.id.startswith(GONE)],
            )
            for name, source in record.named.items()
            if name in names
        }
        restore_record(call, find_part, replace(record, named=named, inherited={}))
    if erase_sources(call, lambda: existing_project(call, written), names, with_corrections=True).remaining:
        raise Unavailable("Your private files' rules are still being set aside. Move it again to finish.")
    return names
