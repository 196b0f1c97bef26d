"""Memories that were imported without syncing, and which file each came from.

Their `source` may be a bare `AGENTS.md` that stood for any of several files, so a name is not enough.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from hermit.accounts.calls import Call
from hermit.memories.cache.instance import rows_of
from hermit.memories.memory import IMPORT_MODEL, Memory
from hermit.memories.reading.view import View
from hermit.projects.project import Project
from hermit.storage import keys
from hermit.sync.pairing import Version, most_alike
from hermit.sync.sources import Sources

# One import's memories are a microsecond apart, and a little more where it skipped duplicates.
_SAME_IMPORT_MICROSECONDS = 2000


def adopt(
    sources: Sources, oldest_first: Iterable[Memory], files: Mapping[str, Sequence[Version]]
) -> tuple[dict[str, list[Memory]], list[Memory]]:
    """Gives each earlier import to the file of its name that still says half of it, or something like it.

    Also returns the memories that no file took, although they bear the name of one that is new here.
    """
    listed = sources.ids
    known = {entry.whole for _, entry in sources.entries()}
    answering: dict[str | None, list[str]] = defaultdict(list)
    for name in files:
        for label in {name, name.rpartition("/")[2]}:
            answering[label].append(name)
    unlisted = (
        memory
        for memory in oldest_first
        if memory.source in answering and memory.model == IMPORT_MODEL and memory.id not in listed
    )
    adopted: dict[str, list[Memory]] = defaultdict(list)
    strays: list[Memory] = []
    new = files.keys() - sources.named.keys()
    for group in _imports(unlisted):
        before = [Version(sources.hash(memory.text), "", memory.text) for memory in group]
        shares = {name: _share(before, files[name], known) for name in answering[group[0].source]}
        best = max(shares, key=shares.__getitem__)
        if shares[best] >= 0.5:
            adopted[best] += group
        else:
            strays += [each for each in group if each.source in new]
    return adopted, strays


def with_early_corrections(call: Call, project: Project, view: View, sources: Sources) -> Sources:
    """Adds the imported rules that a person reworded before any sync knew them. Only their history tells."""
    listed, earlier = sources.ids, defaultdict(list)
    reworded = {m.id: m for m in view.oldest_first() if m.rewrites and not m.source and m.id not in listed}
    for item in (
        call.runtime.table.query(keys.project_partition(project.id), keys.HISTORY) if reworded else ()
    ):
        memory_id = item["SK"].removeprefix(keys.HISTORY).partition("#")[0]
        if memory_id in reworded and item["revision"] > project.head.history_from:
            earlier[memory_id].append(item)
    found = {
        sources.hash(version.text): memory_id
        for memory_id, items in earlier.items()
        for version in rows_of(call.runtime, project).read_history(items, reworded[memory_id])
        if version.model == IMPORT_MODEL
    }
    return sources.inheriting(sources.key, found)


def _imports(memories: Iterable[Memory]) -> Iterator[list[Memory]]:
    latest: dict[str | None, list[Memory]] = {}
    for memory in memories:
        group = latest.setdefault(memory.source, [])
        if group and memory.created_at - group[-1].created_at > _SAME_IMPORT_MICROSECONDS:
            yield group
            group = latest[memory.source] = []
        group.append(memory)
    yield from latest.values()


def _share(before: list[Version], after: Sequence[Version], known: set[str]) -> float:
    old, now = {version.whole for version in before}, {version.whole for version in after}
    gone = [place for place, version in enumerate(before) if version.whole not in now]
    fresh = [
        place for place, version in enumerate(after) if not (version.whole in old or version.whole in known)
    ]
    return 1 - (len(gone) - len(most_alike(before, after, gone, fresh))) / len(before)
