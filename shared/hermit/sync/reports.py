"""What an import did, or would do, as its caller is told."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, get_args

from hermit import amounts
from hermit.memories.formatting import fingerprint
from hermit.memories.memory import Memory
from hermit.memories.writing.approval import waiting_notices
from hermit.projects.project import Project
from hermit.rules_files.reading import Rule, Skipped
from hermit.sync.clashes import Clash
from hermit.sync.file_rules import FileState, Line
from hermit.sync.incoming import ReadFile
from hermit.sync.instalments import Round

Action = Literal["updated", "retired", "returned", "rescoped"]
Status = Literal["new", "same", "updated", "returned", "kept", "forgotten", "unticked"]

# A file of one line repeated could otherwise make a reply too large to send. The counts stay whole.
_MAX_LISTED = 500
_MAX_LISTED_CHARACTERS = 200_000
# Fewer retirements than this are not worth a question.
_WORTH_ASKING = 2


@dataclass(frozen=True)
class Candidate:
    number: int
    """Its place in the file, by which the app says which to save."""
    rule: Rule
    duplicate: bool
    status: Status = "new"
    guards: tuple[str, ...] = ()
    """Those that the import reads from its words."""


@dataclass(frozen=True)
class Change:
    action: Action
    old: Memory
    new: Memory


@dataclass(frozen=True)
class Sync:
    """What happens to the memories that are there. A preview counts what later requests would do too."""

    counts: dict[Action, int]
    changes: list[Change]
    clashes: list[Clash]
    clash_count: int
    writes: int
    remaining: int
    """Additions and changes past the first 300. Send the same request again for them."""
    remaining_writes: int
    warning: str | None
    """Why a save must be confirmed."""
    guarded: list[Memory]
    """Memories that were there, and whose derived guards change. That is free."""
    is_other_file: bool
    """It shares no rule with the source of its name, so it may be another folder's file of that name."""
    writes_for_file: int = 0
    """In a preview, the further writes that taking the file's words would make."""


@dataclass(frozen=True)
class Outcome:
    """What a save did."""

    added: Sequence[Memory]
    changes: list[Change]
    writes: int


@dataclass(frozen=True)
class Import:
    """`found` is `new` + `duplicates` + `over_cap`, where `duplicates` is every rule that adds no memory."""

    project: Project
    filename: str | None
    items: list[Candidate]
    skipped: list[Skipped]
    skipped_count: int
    found: int
    new: int
    duplicates: int
    redacted: int
    over_cap: int
    ids: list[str] | None = None
    """None for a preview."""
    skipped_commands: int = 0
    """How many shell blocks `commands` would have kept."""
    widened: int = 0
    """Duplicates that were scoped to other paths, and now apply to this file's too."""
    has_changes: bool = False
    """The import rewords, retires, brings back or rescopes some memory."""
    sync: Sync | None = None
    basis: str = ""
    """Give it to the save, which is then refused unless it would do what this preview shows."""

    @property
    def cost(self) -> int:
        return (self.sync.writes if self.sync else self.new) * amounts.WRITE

    @property
    def notices(self) -> list[str]:
        is_saved = self.ids is not None and (self.ids or self.has_changes)
        return [*self.project.notices, *(waiting_notices(self.project) if is_saved else ())]


@dataclass(frozen=True)
class Report:
    files: list[Import]
    sync: Sync


@dataclass
class _Room:
    """How much more one reply may list."""

    left: dict[str, int] = field(default_factory=dict)
    characters: int = _MAX_LISTED_CHARACTERS

    def take(self, kind: str, *texts: str) -> bool:
        self.left[kind] = self.left.get(kind, _MAX_LISTED) - 1
        size = sum(map(len, texts))
        if fits := self.left[kind] >= 0 and size <= self.characters:
            self.characters -= size
        return fits


def outcome_of(round_: Round, saved: Sequence[Memory]) -> Outcome:
    lost = len(round_.added.keys() - round_.later) - len(saved)
    changes = [change for change in _changes(round_) if change.old.id not in round_.later]
    return Outcome(saved, changes, round_.writes() - lost)


def report(round_: Round, done: Outcome | None) -> Report:
    """`done` is None for a preview."""
    room, changes = _Room(), done.changes if done else _changes(round_)
    sync = _sync(round_, done, changes, room)
    ids = {fingerprint(memory.text): memory.id for memory in done.added} if done else None
    actions = {change.old.id: change.action for change in changes}
    return Report([_file(round_, file, ids, actions, room) for file in round_.difference.files], sync)


def retiring_most(round_: Round) -> str | None:
    """A file that was cut short, or another of the same name, looks like this."""
    view, files = round_.difference.view, [file for file in round_.difference.files if file.syncs]
    retired = {key for key, (old, new) in round_.changed.items() if new.retired > old.retired}

    def share(name: str, some: Iterable[FileState]) -> str | None:
        ids = {entry.id for file in some for entry in file.before if view.in_force(entry.id)}
        is_most = (going := len(ids & retired)) >= _WORTH_ASKING and 2 * going > len(ids)
        return f"{going:,} of the {len(ids):,} memories from {name}" if is_most else None

    shares = [each for file in files if (each := share(file.name, [file]))]
    shares = shares or [*filter(None, [share("these files", files)])]
    more = f", and most of {len(shares) - 3:,} more files" if len(shares) > 3 else ""
    return f"This would retire {' and '.join(shares[:3])}{more}." if shares else None


def _changes(round_: Round) -> list[Change]:
    return [Change(action, old, new) for old, new in round_.changed.values() if (action := _action(old, new))]


def _sync(round_: Round, done: Outcome | None, changes: list[Change], room: _Room) -> Sync:
    difference = round_.difference
    clashes = [*difference.clashes, *round_.refused.values()]
    guarded = (
        new
        for old, new in round_.changed.values()
        if old.guards != new.guards and not (done and old.id in round_.later)
    )
    before = {entry.id for file in difference.files for entry in file.before}
    now = {entry.id for file in difference.files for entry in file.entries()}
    return Sync(
        counts={action: sum(change.action == action for change in changes) for action in get_args(Action)},
        clashes=[c for c in clashes if room.take("clashes", c.text or "", c.memory.text if c.memory else "")],
        changes=[change for change in changes if room.take("changes", change.old.text, change.new.text)],
        clash_count=len(clashes),
        writes=done.writes if done else round_.writes(),
        remaining=len(round_.later),
        remaining_writes=round_.writes(later=True),
        warning=None if done else retiring_most(round_),
        guarded=[memory for memory in guarded if room.take("guarded", memory.text)],
        is_other_file=before.isdisjoint(now) and any(map(difference.view.in_force, before)),
    )


def _action(old: Memory, new: Memory) -> Action | None:
    if old.text != new.text:
        return "updated"
    if old.retired != new.retired:
        return "retired" if new.retired else "returned"
    return "rescoped" if old.paths != new.paths else None


def _file(
    round_: Round, file: FileState, ids: dict[bytes, str] | None, actions: dict[str, Action], room: _Room
) -> Import:
    items, saved, new, over_cap, redacted = [], [], 0, 0, 0
    for line in file.lines:
        if line.is_open or (line.is_new and line.entry and line.entry.id in round_.later):
            over_cap += 1
            continue
        # One that is missing from `ids` was saved by someone else meanwhile, or for an earlier line.
        memory_id = ids and ids.pop(fingerprint(line.rule.text), None)
        is_new = line.is_new if ids is None else bool(memory_id)
        status = "new" if is_new else _status(round_, line, actions)
        new, redacted = new + is_new, redacted + line.rule.redacted
        saved += [memory_id] if memory_id else []
        if is_new or room.take("duplicates" if status == "same" else "others", line.rule.text):
            memory = line.entry and round_.difference.memory_of(line.entry)
            guards = memory.guards if memory and memory.guards_derived else ()
            items.append(Candidate(line.number, line.rule, not is_new, status, guards))
    skipped, tied = _skipped(file.read), {entry.id for entry in file.entries()}
    return Import(
        project=round_.project,
        filename=file.read.file.name,
        items=items,
        skipped=[part for part in skipped if room.take("skipped")],
        skipped_count=len(skipped),
        found=len(file.lines),
        new=new,
        duplicates=len(file.lines) - new - over_cap,
        redacted=redacted,
        over_cap=over_cap,
        ids=None if ids is None else saved,
        skipped_commands=sum(part.is_commands for part in skipped),
        has_changes=bool(actions),
        widened=sum(old.paths != now.paths for key, (old, now) in round_.changed.items() if key in tied),
    )


def _skipped(read: ReadFile) -> list[Skipped]:
    """Front matter becomes no memory, but one that gave the rules their scope was not passed over."""
    gave_scope = read.file.paths is None and any(rule.paths for rule in read.reading.rules)
    return [part for part in read.reading.skipped if not (gave_scope and part.reason == "front matter")]


def _status(round_: Round, line: Line, actions: dict[str, Action]) -> Status:
    if not (entry := line.entry):
        return "unticked" if line.is_declined else "same"
    match actions.get(entry.id):
        case "updated" | "returned" as action:
            return action
    if round_.difference.says(entry):
        return "same"
    return "kept" if entry.id in round_.difference.view.cached.memories else "forgotten"
