"""Finding a memory by its id alone."""

from hermit.accounts.calls import Call
from hermit.errors import Conflict, NotFound
from hermit.memories.cache.project import CachedProject
from hermit.memories.memory import Memory
from hermit.projects.access import project_by_id
from hermit.projects.project import Project
from hermit.storage import keys


def project_holding(call: Call, memory_id: str) -> Project:
    # No hint is worth keeping for one id; those for its project serve all of the project's ids.
    call.reads.prefetch_for(None)
    if pointer := call.reads.get(keys.memory_pointer(memory_id)):
        call.reads.prefetch_for((call.credential.id, pointer["project"]))
        if project := project_by_id(call, pointer["project"]):
            return project
    raise _unknown(memory_id)


def memory_in(cached: CachedProject, memory_id: str, viewer: str = "") -> Memory:
    if memory_id in cached.damaged:
        raise Conflict(
            f"Memory {memory_id} is damaged in storage, and can only be forgotten.", code="damaged"
        )
    stored = cached.memories.get(memory_id)
    if not (memory := stored and stored.seen_by(viewer)):
        raise _unknown(memory_id)
    return memory


def _unknown(memory_id: str) -> NotFound:
    return NotFound(
        f"No memory has the id {memory_id}. It may have been forgotten; search for it to get its id."
    )
