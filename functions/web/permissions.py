"""Which controls a page offers. Each asks the rule that would refuse the request."""

from collections.abc import Callable

from hermit.errors import Forbidden
from hermit.memories.memory import Memory
from hermit.memories.writing.approval import check_may_forget, check_may_touch
from hermit.projects.project import Project


def may_change(project: Project, memory: Memory) -> bool:
    return _passes(check_may_touch, project, memory)


def may_forget(project: Project, memory: Memory) -> bool:
    return _passes(check_may_forget, project, memory)


def _passes(check: Callable[[Project, Memory], None], project: Project, memory: Memory) -> bool:
    try:
        check(project, memory)
    except Forbidden:
        return False
    return True
