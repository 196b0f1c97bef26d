"""The record of synced files, in an export. It is what keeps corrected and forgotten rules from coming back.

Memories get new ids when they are restored, so each entry names its memory by a hash of what that says now.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace

from hermit.accounts.calls import Call
from hermit.memories.reading.view import View, view_of
from hermit.memories.writing.approval import sets_rules
from hermit.memories.writing.writer import Writer, write
from hermit.projects.project import Project
from hermit.sync.adoption import with_early_corrections
from hermit.sync.drafts import as_seen, as_stored
from hermit.sync.sources import HASH_LENGTH, MAX_INHERITED, Entry, Sources, load_sources, storing

# No memory has such an id, so the rule counts as forgotten.
GONE = "-"


def portable_record(call: Call, project: Project, view: View) -> Sources:
    record = as_seen(load_sources(call, project), view, sets_rules=sets_rules(project))
    record = with_early_corrections(call, project, view, record)

    def words(memory_id: str) -> str | None:
        if memory := view.get(memory_id):
            return record.hash(memory.text)
        # What is damaged, or hidden from the exporter, was not forgotten.
        return None if memory_id in view.cached.memories or memory_id in view.cached.damaged else GONE

    return _renamed(record, words)


def restore_record(call: Call, find_project: Callable[[], Project], record: Sources) -> None:
    """Free. It comes after the memories, as one that is missing would count as forgotten."""

    def change(writer: Writer) -> None:
        view, stored = view_of(call, writer.cached), load_sources(call, writer.project)
        ids = {record.hash(memory.text): memory.id for memory in view.oldest_first()}
        theirs, is_owner = _renamed(record, lambda words: ids.get(words, GONE)), sets_rules(writer.project)
        ours = stored if stored.revision else replace(stored, key=record.key)
        # Hashes under another key cannot be paired with edits. They still tell a rule that is unchanged.
        new = (
            theirs.named.keys() - ours.named.keys() - ours.drafts.keys() if ours.key == record.key else set()
        )
        new -= theirs.private_names if writer.project.team else set()
        named = {name: theirs.named[name] for name in new}
        if not is_owner:  # They become this member's drafts, of files that the member never named.
            named = {
                name: replace(each, synced_by=call.account.id, origin=each.origin and "found")
                for name, each in named.items()
            }
        private = [] if writer.project.team else sorted({*ours.added_privately, *theirs.added_privately})
        after = replace(ours, named=ours.named | named, added_privately=private)
        if ours.key == record.key:
            after = replace(after, declined=list(dict.fromkeys([*ours.declined, *theirs.declined])))
        else:
            after = after.inheriting(record.key, _overruled(theirs, view))
        for key, rules in theirs.inherited.items():
            after = after.inheriting(key, rules)
        after.check_size()
        if (after := as_stored(ours, after, new, sets_rules=is_owner)) != ours:
            writer.commit([storing(writer, after)], writes=0)

    write(call, find_project, change)


def _renamed(record: Sources, name_of: Callable[[str], str | None]) -> Sources:
    def of(memory_id: str, whole: str) -> str | None:
        name = name_of(memory_id)
        return GONE + whole if name == GONE else name

    def entries(listed: Iterable[Entry]) -> list[Entry]:
        return [each._replace(id=name) for each in listed if (name := of(each.id, each.whole))]

    named = {
        name: replace(source, entries=entries(source.entries), former=entries(source.former))
        for name, source in record.named.items()
    }
    inherited = {
        key: {whole: name for whole, memory_id in rules.items() if (name := of(memory_id, whole))}
        for key, rules in record.inherited.items()
    }
    return Sources(
        named, record.declined, record.key, inherited=inherited, added_privately=record.added_privately
    )


def _overruled(record: Sources, view: View) -> dict[str, str]:
    rules = {each[:HASH_LENGTH]: GONE + each[:HASH_LENGTH] for each in record.declined}
    for entry in [*record.former(), *(entry for _, entry in record.entries())]:
        if not (memory := view.get(entry.id)) or record.hash(memory.text) != entry.whole:
            rules[entry.whole] = entry.id
    return dict(list(rules.items())[-MAX_INHERITED:])
