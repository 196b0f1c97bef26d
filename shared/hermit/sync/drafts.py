"""A member's sync needs an owner's approval, so it leaves a file's record alone and is kept as a draft.

Its author goes on from the draft. Everyone else takes from it only what has come to stand, and the
next sync of that file by an owner ends it.
"""

from collections.abc import Collection
from dataclasses import replace

from hermit.accounts.calls import Call
from hermit.memories.reading.view import View
from hermit.memories.writing import approval
from hermit.projects.project import Project
from hermit.sync.sources import Entry, Source, Sources, load_sources


def records_of(call: Call, project: Project, view: View) -> dict[str, Source]:
    """What each file said at its last sync, as far as the caller is concerned."""
    return as_seen(load_sources(call, project), view, sets_rules=approval.sets_rules(project)).named


def as_seen(stored: Sources, view: View, *, sets_rules: bool) -> Sources:
    """The record from which this viewer's sync starts."""
    named, declined, proposed = dict(stored.named), list(stored.declined), set(stored.proposed)

    def following(source: Source, wordings: Collection[str]) -> Source:
        """Words that a sync gave a memory, or that a rejection left it, are nobody's correction."""
        entries = []
        for entry in source.entries:
            whole = stored.hash(memory.text) if (memory := view.get(entry.id)) and memory.source else None
            is_behind = whole in wordings and whole != entry.whole and not entry.clashes
            entries.append(entry._replace(whole=whole, body="") if whole and is_behind else entry)
        return replace(source, entries=entries)

    for name, draft in stored.drafts.items():
        record = named.get(name)
        if draft.synced_by == view.viewer and not sets_rules:
            named[name] = following(draft, {entry.whole for entry in (record or Source()).entries})
            declined += draft.declined
        else:
            # With no record, the draft is all that tells another member's checkout that it is older.
            first = Source() if sets_rules else replace(draft, entries=[], former=[], origin=None, paths=None)
            named[name] = _with_what_stands(record or first, draft, view)
    if proposed:
        named = {name: following(source, proposed) for name, source in named.items()}
    return replace(stored, named=named, declined=declined)


def as_stored(stored: Sources, after: Sources, names: Collection[str], *, sets_rules: bool) -> Sources:
    """What to store, given the record as the caller would have it after their sync of `names`."""
    if not sets_rules:
        declined = [each for each in after.declined if each not in stored.declined]
        drafts = {
            name: replace(after.named[name], declined=declined) for name in names if name in after.named
        }
        others = {name: draft for name, draft in stored.drafts.items() if name not in names}
        return replace(stored, drafts=others | drafts, proposed=after.proposed)
    drafts = {name: draft for name, draft in stored.drafts.items() if name not in names}
    named = {name: source for name, source in after.named.items() if name not in drafts}
    named |= {name: stored.named[name] for name in drafts if name in stored.named}
    stated = {entry.whole for source in named.values() for entry in source.entries}
    return replace(
        after, named=named, drafts=drafts, proposed=[each for each in after.proposed if each not in stated]
    )


def _with_what_stands(record: Source, draft: Source, view: View) -> Source:
    entries: dict[str, Entry] = {}
    for entry in draft.entries:
        if (memory := view.get(entry.id)) and set(memory.paths) == set(entry.scope):
            entries[entry.id] = entry
    known = [each._replace(scope=entries.get(each.id, each).scope) for each in record.entries]
    ids = {entry.id for entry in known}
    return replace(record, entries=[*known, *(each for each in entries.values() if each.id not in ids)])
