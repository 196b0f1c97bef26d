"""What an import would do to a project's memories. It reads a view, and writes nothing.

Each rule is first tied to its memory: by its words, then by what the files said last time, then as
the edit of a rule that has gone. Each memory is then brought in line with the rules that are tied to it.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from hermit.accounts.accounts import Account
from hermit.guards.deriving import derive
from hermit.memories.memory import IMPORT_MODEL, Memory
from hermit.memories.reading.view import View
from hermit.sync.adoption import adopt
from hermit.sync.clashes import Clash, Reason
from hermit.sync.file_rules import FileState, Line
from hermit.sync.incoming import ReadFile
from hermit.sync.pairing import Version, ends_of, pair_anywhere, pair_edits
from hermit.sync.rescoping import adopted_scope, scope_after
from hermit.sync.sources import HASH_LENGTH, Entry, Sources

Prefer = Literal["file", "memory"]

_NEW = "+"
_AFTER_HEADING = re.compile(r":\s")


@dataclass(frozen=True)
class Choices:
    prefer: Prefer | None = None
    """Which side wins where a file has changed a rule that a person had changed too."""
    chosen: Mapping[int, str] | None = None
    """In the app, the numbers of the ticked rules, and their kinds."""
    unticked: Collection[int] = ()


class Difference:
    def __init__(
        self,
        view: View,
        author: Account,
        sources: Sources,
        files: Sequence[ReadFile],
        choices: Choices,
        *,
        sets_rules: bool,
    ) -> None:
        self.view, self.sources, self._author, self._choices = view, sources, author, choices
        self.files = [FileState(file, self._lines(file)) for file in files]
        self.added: dict[str, Memory] = {}
        """By stand-in ids, which the entries hold until the real ones are drawn."""
        self.changed: dict[str, Memory] = {}
        self.clashes: list[Clash] = []
        self.guarded: set[str] = set()
        """The memories that have guards, or whose guards a person took off."""
        self.sets_rules = sets_rules
        self._synced = [file for file in self.files if file.syncs]
        self._planned: dict[str, str] = {}
        self._held: set[str] = set()
        strays = self._recall_entries()
        self._tie_known()
        self._held = {entry.id for _, entry in self._entries_after()}
        self._tie_edits()
        self._decline_moved()
        self._settle_clashes()
        self._add_the_rest()
        self._align_memories()
        self.clashes += [
            Clash(memory.source or "", "unclaimed", memory)
            for memory in strays
            if memory.id not in self._held and not memory.has_expired(view.now)
        ]

    def memory_of(self, entry: Entry) -> Memory | None:
        """As it is about to be."""
        return self.added.get(entry.id) or self.changed.get(entry.id) or self.view.get(entry.id)

    def says(self, entry: Entry) -> bool:
        """Whether its memory has the rule's words, or is about to."""
        memory = self.memory_of(entry)
        return memory is not None and self.sources.hash(memory.text) == entry.whole

    def _lines(self, file: ReadFile) -> list[Line]:
        lines, seen = [], set()
        for number, rule in enumerate(file.reading.rules):
            whole, body = self.sources.hash(rule.text), rule.text[len(rule.context or "") :].lstrip(": \n")
            ends = ends_of(body, self.sources.hash)
            version = Version(whole, self.sources.hash(body)[:8], body, rule.text, ends=ends)
            lines.append(Line(number, rule, version, is_repeat=whole in seen))
            seen.add(whole)
        return lines

    def _recall_entries(self) -> list[Memory]:
        now = {
            file.name: [replace(line.version, text=line.rule.text) for line in file.lines]
            for file in self._synced
        }
        adopted, strays = adopt(self.sources, self.view.oldest_first(), now) if now else ({}, [])
        for file in self._synced:
            source = self.sources.named.get(file.name)
            file.before = [
                *(source.entries if source else ()),
                *(
                    Entry(self.sources.hash(each.text), "", each.id, adopted_scope(each))
                    for each in adopted.get(file.name, ())
                ),
            ]
        return strays

    def _tie_known(self) -> None:
        earlier = [*self.sources.former(), *(entry for _, entry in self._entries_before())]
        anywhere, owned = {e.whole: e for e in earlier}, {e.id for e in earlier if not e.borrowed}
        declined = {each[:HASH_LENGTH] for each in self.sources.declined}
        for file in self.files:
            own, heeds = {entry.whole: entry for entry in file.before}, file.read.file.heeds_people
            for line in (line for line in file.lines if not line.is_repeat):
                whole, is_ticked = line.version.whole, line.number in (self._choices.chosen or {})
                entry = (own.get(whole) or anywhere.get(whole) or self._inherited(line)) if heeds else None
                twin = self.view.cached.with_text(line.rule.text)
                if twin and self.sets_rules and not self.view.get(twin.id):
                    continue  # It waits for approval. Adding the owner's words takes it over.
                if twin and self.sets_rules and twin.suggester:
                    self._approve(file, line, twin)
                elif twin:
                    line.tie(twin.id, borrowed=twin.model != IMPORT_MODEL and twin.id not in owned)
                    if file.syncs and (proposed := self._own_imported_change(twin)):
                        # The file is back at the approved words, which withdraws the change.
                        self._reword(file, line, proposed)
                elif entry and not (is_ticked and not self.view.get(entry.id)):
                    line.tie(entry.id, borrowed=entry.borrowed, clashes=entry.clashes)
                else:
                    line.is_declined = whole in declined and not is_ticked

    def _inherited(self, line: Line) -> Entry | None:
        for key, rules in self.sources.inherited.items():
            if memory_id := rules.get(self.sources.hash(line.rule.text, key)):
                return Entry(line.version.whole, "", memory_id, line.rule.paths)
        return None

    def _approve(self, file: FileState, line: Line, suggestion: Memory) -> None:
        """An owner's file says it, so it stands as the file has it. A member's pin or guard was unread."""
        rule, seen = line.rule, self.view.get(suggestion.id) or suggestion
        plain = replace(seen, guards=(), guards_derived=False, suggester=None, retired=False)
        self.changed[seen.id] = replace(
            plain,
            pinned=rule.pinned,
            paths=rule.paths,
            expires_at=rule.expires_at,
            model=IMPORT_MODEL,
            source=file.read.file.name,
        )
        line.tie(seen.id)

    def _decline_moved(self) -> None:
        """An unticked line stays out under another heading, unless it is still under its own as well."""
        lines = [line for file in self.files for line in file.lines]
        said, chosen = {line.version.whole for line in lines}, self._choices.chosen or {}
        bodies = {each[HASH_LENGTH:] for each in self.sources.declined if each[:HASH_LENGTH] not in said}
        for line in lines:
            line.is_declined |= line.is_open and line.version.body in bodies and line.number not in chosen

    def _own_imported_change(self, stored: Memory) -> Memory | None:
        seen = self.view.get(stored.id)
        return seen if seen and seen.text != stored.text and seen.model == IMPORT_MODEL else None

    def _tie_edits(self) -> None:
        left: list[tuple[Entry, Version]] = []
        headings = {line.rule.context for file in self._synced for line in file.lines}
        for file in self._synced:
            lines = [line for line in file.lines if not line.is_repeat]
            gone = set(file.gone())
            before = [
                self._version(entry, headings) if entry in gone else Version(entry.whole, entry.body)
                for entry in file.before
            ]
            open_places = {place for place, line in enumerate(lines) if line.is_open}
            pairs = pair_edits(before, [line.version for line in lines], open_places)
            for old, entry in enumerate(file.before):
                if old in pairs:
                    self._tie_edit(file, entry, lines[pairs[old]])
                elif entry in gone:
                    left.append((entry, before[old]))
        self._tie_moves(left)

    def _tie_moves(self, left: list[tuple[Entry, Version]]) -> None:
        """A rule that moves to another file, at once or in a later sync, mostly gets another heading too."""
        left += [(old, Version(old.whole, old.body)) for old in self.sources.former() if self._why_kept(old)]
        left = [each for each in left if each[0].id not in self._held]
        rest = [(file, line) for file in self._synced for line in file.lines if line.is_open]
        versions = [version for _, version in left], [line.version for _, line in rest]
        for old, now in pair_anywhere(*versions, range(len(left)), range(len(rest))).items():
            self._tie_edit(rest[now][0], left[old][0], rest[now][1])

    def _version(self, entry: Entry, headings: Collection[str | None]) -> Version:
        text = memory.text if (memory := self.view.get(entry.id)) else ""
        cuts = (cut.end() for cut in _AFTER_HEADING.finditer(text) if text[: cut.start()] in headings)
        body = text[max(cuts, default=0) :]
        return Version(entry.whole, entry.body, body, text, not self.says(entry), entry.ends)

    def _tie_edit(self, file: FileState, old: Entry, line: Line) -> None:
        memory = self.view.get(old.id)
        if line.version.whole in self._planned or self.view.cached.with_text(line.rule.text):
            return
        if not memory or self._why_kept(old):
            line.tie(old.id, borrowed=old.borrowed, clashes=True)
        elif old.borrowed:
            self.clashes.append(Clash(file.name, "saved_by_hand", memory, line.rule.text))
        elif old.id not in self._held:
            self._reword(file, line, memory)

    def _why_kept(self, entry: Entry) -> Reason | None:
        """What a person has done to it, which a file does not undo."""
        if not (memory := self.view.get(entry.id)):
            return "not_allowed" if entry.id in self.view.cached.memories else "forgotten"
        if self.sources.hash(memory.text) != entry.whole:
            return "corrected"
        return "expired" if memory.has_expired(self.view.now) and not memory.retired else None

    def _reword(self, file: FileState, line: Line, memory: Memory) -> None:
        self.changed[memory.id] = replace(
            memory,
            text=line.rule.text,
            author_id=self._author.id,
            author_login=self._author.display_name,
            updated_at=self.view.now,
            model=IMPORT_MODEL,
            source=file.name,
            retired=False,
            expires_at=line.rule.expires_at
            or (None if memory.has_expired(self.view.now) else memory.expires_at),
        )
        self._planned[line.version.whole] = memory.id
        self._held.add(memory.id)
        line.tie(memory.id)

    def _settle_clashes(self) -> None:
        agreed = {entry.id for _, entry in self._entries_after() if self.says(entry)}
        for file, line in [(each, line) for each in self._synced for line in each.lines]:
            if not (entry := line.entry) or not entry.clashes:
                continue
            memory, reason = self.view.get(entry.id), self._why_kept(entry) or "corrected"
            self._held.add(entry.id)
            if self._choices.prefer == "memory":
                line.entry = entry._replace(clashes=False)
            elif self._choices.prefer is None or reason == "not_allowed":
                is_expired = memory and memory.has_expired(self.view.now)
                self.clashes.append(
                    Clash(file.name, "expired" if is_expired else reason, memory, line.rule.text)
                )
            elif memory and not (
                entry.id in agreed or entry.id in self.changed or entry.whole in self._planned
            ):
                self._reword(file, line, memory)
            else:
                line.entry, line.is_preferred = None, True

    def _add_the_rest(self) -> None:
        chosen, moment = self._choices.chosen, self.view.now
        for file in self.files:
            for line in (line for line in file.lines if line.is_open):
                whole, rule = line.version.whole, line.rule
                is_wanted = chosen is None or line.number in chosen or line.is_preferred
                if whole not in self._planned and not is_wanted:
                    line.is_declined = line.number in self._choices.unticked
                    continue
                if whole not in self._planned:
                    line.is_new, self._planned[whole] = True, _NEW + whole
                    self.added[_NEW + whole] = Memory(
                        id="",
                        text=rule.text,
                        kind=(chosen or {}).get(line.number) or rule.kind,
                        author_id=self._author.id,
                        author_login=self._author.display_name,
                        # A microsecond apart, which keeps the file's order.
                        created_at=moment + line.number,
                        updated_at=moment + line.number,
                        pinned=rule.pinned,
                        model=IMPORT_MODEL,
                        source=file.read.file.name,
                        expires_at=rule.expires_at,
                        paths=rule.paths,
                        on_demand=rule.on_demand,
                    )
                line.tie(self._planned[whole])
            moment += len(file.lines)

    def _align_memories(self) -> None:
        before, after = _by_id(self._entries_before()), _by_id(self._entries_after())
        former = {entry.id: entry for entry in self.sources.former()}
        synced, self._held = {file.name for file in self._synced}, set(after)
        in_hand = [entry.id for file in self.files for entry in (*file.before, *file.entries())]
        for memory_id in dict.fromkeys(in_hand):
            planned = self.added if memory_id in self.added else self.changed
            if not (memory := planned.get(memory_id) or self.view.get(memory_id)):
                continue
            saying = [(name, entry) for name, entry in after[memory_id] if self.says(entry)]
            if not after[memory_id]:
                aligned = self._left(memory, before[memory_id])
            elif all(entry.borrowed for _, entry in saying):
                continue
            else:
                was = [entry for _, entry in before[memory_id]] or [*filter(None, [former.get(memory_id)])]
                names = [name for name, _ in saying]
                aligned = replace(memory, paths=scope_after(memory, was, [entry for _, entry in saying]))
                if synced.intersection([*names, *(name for name, _ in before[memory_id])]):
                    aligned = replace(aligned, source=memory.source if memory.source in names else names[0])
                    aligned = replace(aligned, on_demand=all(entry.on_demand for _, entry in saying))
                if memory.retired and synced.intersection(names):
                    aligned = replace(aligned, retired=False, expires_at=was[0].until if was else None)
                aligned = self._with_guards(memory_id, aligned, was)
            if aligned != memory:
                planned[memory_id] = aligned

    def _with_guards(self, key: str, memory: Memory, was: list[Entry]) -> Memory:
        """Derived guards follow the words. A person's own stay, and so does their choice to have none."""
        seen = self.view.get(key)
        were_taken_off = bool(seen and seen.source and not seen.guards) and any(e.guarded for e in was)
        is_chosen = bool(memory.guards) or were_taken_off
        # Guards alone are not worth a proposal. An owner's sync will give them.
        may_change = (
            self.sets_rules or not seen or seen.text != memory.text or seen.suggester == self._author.id
        )
        if may_change and (memory.guards_derived or not is_chosen):
            guards, is_chosen = derive(memory.text), False
            memory = replace(memory, guards=guards, guards_derived=bool(guards))
        if memory.guards or is_chosen:
            self.guarded.add(key)
        return memory

    def _left(self, memory: Memory, before: list[tuple[str, Entry]]) -> Memory:
        """No file has its rule any more."""
        owned = [(name, entry) for name, entry in before if not entry.borrowed]
        if not owned or memory.has_expired(self.view.now):
            return memory
        if any(self.says(entry) for _, entry in owned):
            return replace(memory, retired=True, expires_at=self.view.now)
        self.clashes.append(Clash(owned[0][0], "removed", memory))
        return memory

    def _entries_before(self) -> list[tuple[str, Entry]]:
        return [*self._elsewhere(), *((file.name, entry) for file in self._synced for entry in file.before)]

    def _entries_after(self) -> list[tuple[str, Entry]]:
        return [*self._elsewhere(), *((file.name, entry) for file in self.files for entry in file.entries())]

    def _elsewhere(self) -> list[tuple[str, Entry]]:
        synced = {file.name for file in self._synced}
        return [(name, entry) for name, entry in self.sources.entries() if name not in synced]


def _by_id(entries: Iterable[tuple[str, Entry]]) -> dict[str, list[tuple[str, Entry]]]:
    grouped = defaultdict(list)
    for name, entry in entries:
        grouped[entry.id].append((name, entry))
    return grouped
