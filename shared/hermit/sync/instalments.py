"""As much of a difference as one atomic write takes, and the record of sources that goes with it."""

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from hermit.accounts.calls import Call
from hermit.batches.plans import Also, Pair
from hermit.batches.writing import MAX_BATCH, apply_batch
from hermit.errors import Conflict, Forbidden
from hermit.memories.formatting import fingerprint
from hermit.memories.memory import Memory
from hermit.memories.reading.view import View
from hermit.memories.writing.approval import may_pin, sets_rules, vetted
from hermit.memories.writing.writer import Writer
from hermit.projects.project import Project
from hermit.storage.actions import Action
from hermit.sync.clashes import Clash
from hermit.sync.difference import Choices, Difference
from hermit.sync.drafts import as_seen, as_stored
from hermit.sync.file_rules import FileState
from hermit.sync.incoming import ReadFile
from hermit.sync.sources import HASH_LENGTH, Entry, Source, Sources, packed, storing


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
        """New words and returns are paid for. Retiring is free, and so is a new scope, guard or file name."""
        paid = (
            key
            for key, (old, new) in self.changed.items()
            if old.text != new.text or old.retired > new.retired
        )
        return sum((key in self.later) == later for key in (*self.added, *paid))

    @property
    def basis(self) -> str:
        """The same for two rounds that would do the same."""
        added = [(memory.text, memory.paths) for memory in self.added.values()]
        changed = [(old.id, old.text, new.text, new.retired, new.paths) for old, new in self.changed.values()]
        clashes = [(each.text, each.memory and each.memory.text) for each in self.difference.clashes]
        return hashlib.sha256(json.dumps([added, changed, clashes]).encode()).hexdigest()[:16]


def plan_round(
    call: Call, project: Project, view: View, stored: Sources, files: Sequence[ReadFile], choices: Choices
) -> Round:
    is_owner = sets_rules(project)
    seen = as_seen(stored, view, sets_rules=is_owner)
    difference = Difference(view, call.account, seen, files, choices, sets_rules=is_owner)
    changed, refused = {}, {}
    for memory_id, new in difference.changed.items():
        old, before = view.get(memory_id), view.cached.memories[memory_id]
        assert old
        try:
            if vetted(project, before, new) != before and new != old:
                changed[memory_id] = (old, new)
        except (Forbidden, Conflict):
            refused[memory_id] = Clash(
                new.source or "", "not_allowed", old, None if new.retired else new.text
            )
    added = {
        key: replace(memory, pinned=memory.pinned and may_pin(project))
        for key, memory in difference.added.items()
    }
    # What is wrong goes before what is missing.
    later = frozenset([*changed, *added][MAX_BATCH:])
    round_ = Round(project, difference, added, changed, refused, later, None)
    after = _sources_after(call, round_)
    sources = as_stored(stored, after, [f.name for f in difference.files if f.syncs], sets_rules=is_owner)
    if sources == stored:
        return round_
    after.check_size()
    packed(sources)
    return replace(round_, sources=sources)


def commit_round(
    call: Call, find_project: Callable[[], Project], round_: Round, also: Also | None = None
) -> list[Memory]:
    added = {key: memory for key, memory in round_.added.items() if key not in round_.later}
    changed = [pair for key, pair in round_.changed.items() if key not in round_.later]

    def record(writer: Writer, saved: list[Memory]) -> list[Action]:
        more = list(also(writer, saved)) if also and (saved or changed) else []
        if not round_.sources:
            return more
        if round_.project.exists and writer.project.id != round_.project.id:
            raise Conflict("The project was replaced meanwhile. Try again.", code="version_conflict")
        drawn = {fingerprint(memory.text): memory.id for memory in saved}
        # One that is missing was saved by someone else meanwhile. The next sync finds it by its words.
        ids = {key: drawn.get(fingerprint(memory.text)) for key, memory in added.items()}
        return [storing(writer, _with_ids(round_.sources, ids)), *more]

    if not (added or changed or (round_.sources and round_.project.exists)):
        return []
    return apply_batch(call, find_project, list(added.values()), changed, writes=round_.writes(), also=record)


def _sources_after(call: Call, round_: Round) -> Sources:
    difference, old = round_.difference, round_.difference.sources
    waiting = round_.later.union(round_.refused)
    synced = {
        file.name: _source_after(old.named.get(file.name, Source()), file, round_, waiting)
        for file in difference.files
        if file.syncs
    }
    named = old.named | synced
    # A former rule's hash would pass for a person's correction once a sync has reworded its memory.
    reworded = {key: new for key, (was, new) in round_.changed.items() if was.text != new.text}
    reworded = {key: new for key, new in reworded.items() if key not in waiting}
    stated = {entry.whole for source in named.values() for entry in source.entries}
    for name, source in list(named.items()):
        former = [each for each in source.former if each.id not in reworded and each.whole not in stated]
        named[name] = source = replace(source, former=former)
        if not source.entries and not former:
            del named[name]
        elif name in synced and (source != old.named.get(name) or not difference.sets_rules):
            named[name] = replace(source, synced_at=call.now, synced_by=call.account.id)
    lines = [line for file in difference.files for line in file.lines]
    taken = {line.version.whole for line in lines if line.is_new}
    declined = {each[:HASH_LENGTH]: each[HASH_LENGTH:] for each in old.declined}
    declined |= {line.version.whole: line.version.body for line in lines if line.is_declined}
    proposed = [] if difference.sets_rules else [old.hash(memory.text) for memory in reworded.values()]
    tied = {entry.id for source in synced.values() for entry in source.entries}
    inherited = {
        key: {whole: id for whole, id in rules.items() if id not in tied}
        for key, rules in old.inherited.items()
    }
    added = (file.name for file in difference.files if file.read.file.is_private)
    return replace(
        old,
        named=named,
        added_privately=[
            name for name in dict.fromkeys([*old.added_privately, *added]) if name not in synced
        ],
        declined=[whole + body for whole, body in declined.items() if whole not in taken],
        proposed=list(dict.fromkeys([*old.proposed, *proposed])),
        inherited={key: rules for key, rules in inherited.items() if rules},
    )


def _source_after(source: Source, state: FileState, round_: Round, waiting: frozenset[str]) -> Source:
    kept = {entry.id: entry for entry in state.before if entry.id in waiting}
    is_whole = not kept
    entries: list[Entry] = []
    for entry in state.entries():
        if entry.id not in waiting:
            entries.append(entry._replace(guarded=entry.id in round_.difference.guarded))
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
        position=file.position or (source.position if source.digest == state.read.digest else None),
        private=file.private if file.origin else source.private or file.is_private,
        on_demand=file.on_demand,
    )


def _with_ids(sources: Sources, ids: Mapping[str, str | None]) -> Sources:
    def entries(source: Source) -> list[Entry]:
        return [entry._replace(id=real) for entry in source.entries if (real := ids.get(entry.id, entry.id))]

    def each_of(named: dict[str, Source]) -> dict[str, Source]:
        return {name: replace(each, entries=entries(each)) for name, each in named.items()}

    return replace(sources, named=each_of(sources.named), drafts=each_of(sources.drafts))
