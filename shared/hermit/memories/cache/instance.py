"""An instance's projects. One is used only after catching up with the revision that the call has read."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager

from hermit.memories.cache.catching_up import catch_up
from hermit.memories.cache.project import CachedProject
from hermit.memories.rows import Rows
from hermit.projects.head import Head
from hermit.projects.project import Project
from hermit.runtime import Runtime
from hermit.storage.table import Table, in_parallel
from hermit.times import system_clock

MAX_BYTES = 200 * 2**20
_TURNS = 64


class ProjectCache:
    def __init__(
        self, table: Table, max_bytes: int = MAX_BYTES, clock: Callable[[], int] = system_clock
    ) -> None:
        self._table = table
        self._clock = clock
        self._max_bytes = max_bytes
        self._cached: OrderedDict[str, CachedProject] = OrderedDict()
        self._counted: dict[str, int] = {}
        self._bytes = 0
        self._lock = threading.Lock()
        self._turns = [threading.RLock() for _ in range(_TURNS)]

    def turn(self, project: Project) -> threading.RLock:
        """Threads of one instance take turns to write, as racing each other would only waste transactions."""
        return self._turns[hash((project.head.owner, project.head.name)) % _TURNS]

    @contextmanager
    def opened(self, projects: Sequence[tuple[Head, Rows]]) -> Iterator[list[CachedProject]]:
        """The projects, at least as new as the heads, and held still until the block ends."""
        with self._lock:
            all_cached = {head.id: self._cached.get(head.id) or CachedProject() for head, _ in projects}
            self._cached.update(all_cached)
        try:
            with ExitStack() as held:
                for project_id in sorted(all_cached):
                    held.enter_context(all_cached[project_id].lock)
                behind = [
                    (cached, head, rows)
                    for head, rows in projects
                    if (cached := all_cached[head.id]).revision < head.revision or cached.doubted
                ]
                in_parallel(lambda project: catch_up(self._table, *project, self._clock()), behind)
                yield [all_cached[head.id] for head, _ in projects]
        finally:
            self._make_room(all_cached)

    def evict(self, project_id: str) -> None:
        with self._lock:
            self._drop(project_id)

    def _make_room(self, used: dict[str, CachedProject]) -> None:
        with self._lock:
            for project_id, cached in used.items():
                if self._cached.get(project_id) is cached:
                    self._cached.move_to_end(project_id)
                    size = cached.nbytes
                    self._bytes += size - self._counted.get(project_id, 0)
                    self._counted[project_id] = size
            while self._bytes > self._max_bytes and len(self._cached) > len(used):
                self._drop(next(iter(self._cached)))

    def _drop(self, project_id: str) -> None:
        self._cached.pop(project_id, None)
        self._bytes -= self._counted.pop(project_id, 0)


def rows_of(runtime: Runtime, project: Project, cached: CachedProject | None = None) -> Rows:
    """Given the cached project, they refuse to write over a row that is newer than its copy."""
    seen = cached.row_revisions if cached else None
    return Rows(project.id, project.open_key(runtime.keyring), project.head.revision + 1, seen)


@contextmanager
def open_all_cached(runtime: Runtime, projects: Sequence[Project]) -> Iterator[list[CachedProject]]:
    with runtime.projects.opened(
        [(project.head, rows_of(runtime, project)) for project in projects]
    ) as all_cached:
        yield all_cached


@contextmanager
def open_cached(runtime: Runtime, project: Project) -> Iterator[CachedProject]:
    with open_all_cached(runtime, [project]) as (cached,):
        yield cached
