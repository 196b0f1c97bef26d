"""As much of a difference as one atomic write takes, and the record of sources that goes with it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from hermit.accounts.calls import Call
from hermit.batches.plans import Pair
from hermit.batches.writing import MAX_BATCH, apply_batch
from hermit.errors import Conflict, Forbidden
from hermit.memories.formatting import fingerprint
from hermit.memories.memory import Memory
from hermit.memories.writing.approval import may_pin, vetted
from hermit.memories.writing.writer import Writer
from hermit.projects.project import Project
from hermit.storage.actions import Action
from hermit.sync.clashes import Clash
from hermit.sync.difference import Difference
from hermit.sync.file_rules import FileState
from hermit.sync.sources import Entry, Source, Sources, packed, storing


@dataclass(frozen=True)
class Round:
    project: Project
    difference: Difference
    added: dict[str, Memory]
    changed: dict[str, Pair]
    refused: dict[str, Clash]
    """Changes that the team does not let this member make. An owner's sync will make them."""
    later: frozenset[str]
    """What did not fit. Those rules stay in the record as they were, so the next round finds them again."""
    sources: Sources | None
    """None if the record stays as it is."""

    def writes(self, *, later: bool = False) -> int:
        """New words and returns are paid for. Retiring is free, and so is a new scope or file name."""
        paid = (
            key
            for key, (old, new) in self.changed.items()
            if old.text != new.text or old.retired > new.retired
        )
        return sum((key in self.later) == later for key in (*self.added, *paid))


def plan_round(call: Call, project: Project, difference: Difference) -> Round:
    view, changed, refused = difference.view, {}, {}
    for memory_id, new in difference.changed.items():
        old = view.get(memory_id)
        assert old
        try:
            proposal = vetted(project, view.cached.memories[memory_id], new).proposal
        except (Forbidden, Conflict):
            refused[memory_id] = Clash(
                new.source or "", "not_allowed", old, None if new.retired else new.text
            )
            continue
        # A new name for its source is not worth an owner's attention.
        is_proposed = proposal is not None and proposal.proposer == call.account.id
        if not (is_proposed and replace(new, source=old.source) == old):
            changed[memory_id] = (old, new)
    added = {
        key: replace(memory, pinned=memory.pinned and may_pin(project))
        for key, memory in difference.added.items()
    }
    # What is wrong goes before what is missing.
    later = frozenset([*changed, *added][MAX_BATCH:])
    round_ = Round(project, difference, added, changed, refused, later, None)
    sources = _sources_after(call, round_)
    if sources == difference.sources:
        return round_
    sources.check_size()
    packed(sources)
    return replace(round_, sources=sources)


def commit_round(call: Call, find_project: Callable[[], Project], round_: Round) -> list[Memory]:
    added = {key: memory for key, memory in round_.added.items() if key not in round_.later}
    changed = [pair for key, pair in round_.changed.items() if key not in round_.later]

    def record(writer: Writer, saved: list[Memory]) -> list[Action]:
        if round_.project.exists and writer.project.id != round_.project.id:
            raise Conflict("The project was replaced meanwhile. Try again.", code="version_conflict")
        assert round_.sources
        drawn = {fingerprint(memory.text): memory.id for memory in saved}
        # One that is missing was saved by someone else meanwhile. The next sync finds it by its words.
        ids = {key: drawn.get(fingerprint(memory.text)) for key, memory in added.items()}
        return [storing(writer, _with_ids(round_.sources, ids))]

    if not (added or changed or (round_.sources and round_.project.exists)):
        return []
    also = record if round_.sources else None
    return apply_batch(call, find_project, list(added.values()), changed, writes=round_.writes(), also=also)


def _sources_after(call: Call, round_: Round) -> Sources:
    difference, old = round_.difference, round_.difference.sources
    waiting = round_.later.union(round_.refused)
    named = old.named | {
        file.name: _source_after(old.named.get(file.name, Source()), file, round_, waiting)
        for file in difference.files
        if file.syncs
    }
    # A former rule's hash would pass for a person's correction once a sync has reworded its memory.
    reworded = {key for key, (was, new) in round_.changed.items() if was.text != new.text} - waiting
    stated = {entry.whole for source in named.values() for entry in source.entries}
    for name, source in list(named.items()):
        former = [each for each in source.former if each.id not in reworded and each.whole not in stated]
        named[name] = source = replace(source, former=former)
        if not source.entries and not former:
            del named[name]
        elif source != old.named.get(name) and any(file.name == name for file in difference.files):
            named[name] = replace(source, synced_at=call.now, synced_by=call.account.id)
    lines = [line for file in difference.files for line in file.lines]
    taken = {line.version.whole for line in lines if line.is_new}
    declined = dict.fromkeys([*old.declined, *(line.version.whole for line in lines if line.is_declined)])
    return replace(old, named=named, declined=[whole for whole in declined if whole not in taken])


def _source_after(source: Source, state: FileState, round_: Round, waiting: frozenset[str]) -> Source:
    kept = {entry.id: entry for entry in state.before if entry.id in waiting}
    is_whole = not kept
    entries: list[Entry] = []
    for entry in state.entries():
        if entry.id not in waiting:
            entries.append(entry)
        elif entry.id in kept:
            entries.append(kept.pop(entry.id))
        else:
            is_whole = False
    left = [
        entry._replace(until=pair[0].expires_at if (pair := round_.changed.get(entry.id)) else None)
        for entry in state.gone()
        if entry.id not in waiting
    ]
    file = state.read.file
    return replace(
        source,
        entries=[*entries, *kept.values()],
        former=[*left, *source.former],
        digest=state.read.digest if is_whole else None,
        origin=file.origin or source.origin,
        place=file.place if file.origin else source.place,
        paths=None if file.paths is None else list(file.paths),
        commands=file.commands,
        note=file.note,
    )


def _with_ids(sources: Sources, ids: Mapping[str, str | None]) -> Sources:
    def entries(source: Source) -> list[Entry]:
        return [entry._replace(id=real) for entry in source.entries if (real := ids.get(entry.id, entry.id))]

    return replace(
        sources, named={name: replace(each, entries=entries(each)) for name, each in sources.named.items()}
    )
