"""Which controls a page offers. Each asks the rule that would refuse the request."""

from collections.abc import Callable

from hermit.errors import Forbidden
from hermit.memories.cache.instance import open_cached
from hermit.memories.memory import Memory
from hermit.memories.writing.approval import check_may_forget, check_may_touch
from hermit.projects.project import Project

from .request import current_call


def may_change(project: Project, memory: Memory) -> bool:
    return _passes(check_may_touch, project, memory)


def may_forget(project: Project, memory: Memory) -> bool:
    return _passes(check_may_forget, project, memory)


def as_others_see(project: Project, memory: Memory) -> Memory | None:
    """If this is the visitor's waiting change, the memory that it would change."""
    if not memory.awaits_approval:
        return None
    with open_cached(current_call().runtime, project) as cached:
        stored = cached.memories.get(memory.id)
    return stored if stored and stored.proposal else None


def _passes(check: Callable[[Project, Memory], None], project: Project, memory: Memory) -> bool:
    try:
        check(project, as_others_see(project, memory) or memory)
    except Forbidden:
        return False
    return True
