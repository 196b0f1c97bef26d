"""Forgetting memories, so that an imported one stays forgotten when its file is first synced."""

from collections.abc import Sequence

from hermit.accounts.calls import Call
from hermit.memories.ids import check_count, parse_memory_id
from hermit.memories.memory import IMPORT_MODEL, Memory
from hermit.memories.reading.lookup import memory_in, project_holding
from hermit.memories.writing import planning
from hermit.memories.writing.editing import versions_of
from hermit.memories.writing.writer import Writer, write
from hermit.projects.access import existing_project
from hermit.storage.actions import Put
from hermit.sync.sources import load_sources, storing


def forget_memory(call: Call, memory_id: str) -> None:
    memory_id = parse_memory_id(memory_id)
    write(call, lambda: project_holding(call, memory_id), lambda writer: _erase(writer, [memory_id]))


def forget_memories(call: Call, project: str, ids: Sequence[str], team: str | None = None) -> list[str]:
    """All of them, or none."""
    wanted = list(dict.fromkeys(map(parse_memory_id, check_count(ids, "ids"))))
    write(call, lambda: existing_project(call, project, team), lambda writer: _erase(writer, wanted))
    return wanted


def _erase(writer: Writer, ids: Sequence[str]) -> None:
    cached, viewer = writer.cached, writer.call.account.id
    memories = [memory_in(cached, each, viewer) for each in ids if each not in cached.damaged]
    actions = [action for memory in memories for action in planning.erasure(writer, memory).actions]
    actions += [
        action for each in ids if each in cached.damaged for action in writer.rows.erase_damaged(each)
    ]
    # What was never approved leaves no trace.
    stood = [
        each for memory in memories if not ((each := cached.memories[memory.id]).suggester or each.proposer)
    ]
    planning.commit_actions(writer, [*actions, *_noting(writer, stood)], removed=ids)


def _noting(writer: Writer, memories: list[Memory]) -> list[Put]:
    """Keeps a keyed hash of the words that were imported, unless a file's record has one."""
    call, project = writer.call, writer.project
    versions = (version for memory in memories for version in versions_of(call, project, memory))
    if not (imported := [each for each in versions if each.model == IMPORT_MODEL]):
        return []
    sources = load_sources(call, project)
    listed = sources.ids
    rules = {sources.hash(each.text): each.id for each in imported if each.id not in listed}
    return [storing(writer, sources.inheriting(sources.key, rules))] if rules else []
