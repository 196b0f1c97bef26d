"""A project's head item: its name, its key, its revision and what the last revisions changed.

Every change moves the revision on by one, on the condition that it is still the one that was read.
That one condition makes duplicate checks exact and keeps caches honest.

The log has an entry for each revision, such as `+3f9a1c2e,!77b0d1aa`: a row that it wrote, and one that it
removed. A bare id is a row that changed in a way that cannot be checked, and `*` stands for too many to list.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from hermit.projects.names import fold
from hermit.storage import keys
from hermit.storage.actions import ABSENT, Action, Put, Update
from hermit.storage.items import Item, Key

EVERYTHING = "*"
WRITTEN, REMOVED = "+", "!"
_NOTHING = "-"

# An update is billed by the kilobyte. A small project is cheap to read again, so its head stays
# within one; a large one spends a second so that instances rarely fall too far behind.
_LARGE_PROJECT = 1000
_LOG_CHARACTERS = {False: 600, True: 1600}


@dataclass(frozen=True)
class Head:
    """Revision 0 is a project whose first write has not landed: no name points to it yet."""

    id: str
    owner: str
    name: str
    wrapped_key: bytes
    revision: int = 0
    count: int = 0
    last_write_at: int = 0
    recent: str = ""
    old_names: tuple[Key, ...] = ()
    history_from: int = 0
    next_batch: int = 0
    open_batches: frozenset[str] = frozenset()
    aborted_batches: frozenset[str] = frozenset()
    unsettled: int | None = None
    """How many memories are for an owner to approve or reject. None if no write has counted them yet."""
    checkout: str = ""
    """The checkout that it was started or moved from, if that is known."""

    @classmethod
    def from_item(cls, item: Item) -> "Head":
        return cls(
            id=item["id"],
            owner=item["owner"],
            name=item["name"],
            wrapped_key=item["key"],
            revision=item["revision"],
            count=item["count"],
            last_write_at=item["lastWriteAt"],
            recent=item["recent"],
            old_names=tuple(Key(*key) for key in item.get("oldNames", ())),
            history_from=item.get("historyFrom", 0),
            next_batch=item.get("nextBatch", 0),
            open_batches=item.get("open", frozenset()),
            aborted_batches=item.get("aborted", frozenset()),
            unsettled=item.get("unsettled"),
            checkout=item.get("checkout", ""),
        )

    @property
    def key(self) -> Key:
        return keys.project(self.id)

    def attributes(self) -> Item:
        return {
            "id": self.id,
            "owner": self.owner,
            "name": self.name,
            "key": self.wrapped_key,
            "revision": self.revision,
            "count": self.count,
            "lastWriteAt": self.last_write_at,
            "recent": self.recent,
            "oldNames": self.old_names or None,
            "historyFrom": self.history_from or None,
            "nextBatch": self.next_batch or None,
            "open": self.open_batches,
            "aborted": self.aborted_batches,
            "unsettled": self.unsettled,
            "checkout": self.checkout or None,
        }

    def origin_under(self, name: str) -> str:
        """The host or the folder that this name stands for here. Empty if it is not known."""
        known_as, _, origin = self.checkout.rpartition("~")
        return origin if fold(known_as) == fold(name) else ""

    def shows(self, batch: str | None) -> bool:
        """Whether rows of this import are published, as far as this copy of the head knows."""
        if batch is None:
            return True
        return (
            int(batch) < self.next_batch
            and batch not in self.open_batches
            and batch not in self.aborted_batches
        )

    def log(self) -> dict[int, list[str]]:
        """What the last revisions changed, oldest first."""
        entries = self.recent.split()
        return {
            revision: [] if entry == _NOTHING else entry.split(",")
            for revision, entry in enumerate(entries, self.revision - len(entries) + 1)
        }

    def next(self, changed: Sequence[str] = ()) -> "Head":
        log = f"{self.recent} {','.join(changed) or _NOTHING}".lstrip()
        # The last two stay however long they are: their rows are the ones that a read may see late.
        while len(log) > _LOG_CHARACTERS[self.count >= _LARGE_PROJECT] and log.count(" ") > 1:
            log = log.partition(" ")[2]
        return replace(self, revision=self.revision + 1, recent=log)


def advance(old: Head, new: Head, publishing: str | None = None) -> Action:
    """Stores the next revision. Imports open and abort batches between revisions, so those are left alone."""
    values = {"seen": old.revision, "batch": publishing, "published": {publishing}, "opened": old.next_batch}
    # A batch opened meanwhile may have staged its own changes over this one's.
    still_open = "#revision = :seen AND contains(#open, :batch) AND #nextBatch = :opened"
    if old.revision == 0:
        first = replace(new, open_batches=frozenset())
        return Put(old.key, first.attributes(), still_open if publishing else ABSENT, values)
    before = old.attributes()
    changed = {name: value for name, value in new.attributes().items() if value != before[name]}
    change = "SET " + ", ".join(f"#{name} = :{name}" for name in changed)
    if publishing:
        return Update(old.key, f"{change} DELETE #open :published", still_open, values | changed)
    return Update(old.key, change, "#revision = :seen", values | changed)
