"""Bringing a cached project up to its head's revision.

Only a transaction sees another transaction whole. A plain read may find a head that is ahead of its rows, or
rows that are ahead of their head. So each row carries the revision that wrote it, the head's log says which
revision that should be, and whatever disagrees is read again.
"""

from collections.abc import Collection, Iterable

from hermit.errors import Unavailable
from hermit.logs import logger
from hermit.memories.cache.project import CachedProject
from hermit.memories.rows import Row, Rows, id_of
from hermit.projects.head import EVERYTHING, REMOVED, WRITTEN, Head
from hermit.storage import keys
from hermit.storage.items import Item
from hermit.storage.table import Table, in_parallel
from hermit.times import MINUTE

Log = dict[int, list[str]]
Due = dict[str, int | None]
"""For each id, the least revision that its row must carry, or None if it was removed."""

_ONE_QUERY = 1000
# Looking up a revision and then its row costs about as much as reading this many rows in a range.
_ROWS_PER_LOOK_UP = 8
_ATTEMPTS = 8


def catch_up(table: Table, cached: CachedProject, head: Head, rows: Rows, now: int) -> None:
    found: dict[str, Row | None] = {}
    due: Due = {}
    revision, doubted = cached.revision, set(cached.doubted)
    if revision > head.revision:
        return  # Only a doubt brought it here, which a call with a newer head will settle.
    for attempt in range(_ATTEMPTS):
        log = _log_since(table, head, revision) if revision else None
        if log is None:
            due = _due(head.log())
            found = dict.fromkeys([*cached.memories, *cached.damaged]) | _read_all(table, head, rows)
        else:
            due |= (changed := _due(log))
            wanted = [each for each in doubted.union(changed) if due.get(each, 0) is not None]
            found |= dict.fromkeys(wanted) | _read(table, head, rows, wanted)
        found |= {each: None for each, least in due.items() if least is None}
        late = {each for each, least in due.items() if least and _is_older(found.get(each), least)}
        doubted = late | {each for each, row in found.items() if row and row.revision > head.revision}
        if not doubted or attempt == _ATTEMPTS - 1:
            break
        if attempt:
            table.back_off(attempt)
        if not (item := table.get(head.key)):
            break  # The project is being deleted.
        revision, head = head.revision, max(head, Head.from_item(item), key=lambda each: each.revision)
    if late and now < head.last_write_at + MINUTE:
        raise Unavailable("The project's last change cannot be read yet. Try again in a moment.")
    # No transaction takes this long to show, so these rows have been lost or put back from a copy.
    found |= dict.fromkeys(late, Row(0, None))
    for memory_id in cached.take_in(head.revision, found):
        logger.error("damaged memory", extra={"project": head.id, "memory": memory_id})


def _log_since(table: Table, head: Head, revision: int) -> Log | None:
    """What the head has no room for is in each revision's record. None if reading everything is the way."""
    recent = head.log()
    log = {later: recent.get(later, [EVERYTHING]) for later in range(revision + 1, head.revision + 1)}
    unlisted = [later for later, entry in log.items() if EVERYTHING in entry]
    if len(unlisted) * _ROWS_PER_LOOK_UP > head.count:
        return None
    records = table.get_many(keys.activity(head.id, later) for later in unlisted).values()
    listed = {record["revision"]: record["changed"].split() for record in records if "changed" in record}
    return log | listed if len(listed) == len(unlisted) else None


def _due(log: Log) -> Due:
    due: Due = {}
    for revision, entry in log.items():
        for change in entry:
            if change == EVERYTHING:
                # It may have drawn an id that an earlier revision gave up.
                due = {each: least for each, least in due.items() if least is not None}
            elif change.startswith((WRITTEN, REMOVED)):
                due[change[1:]] = revision if change.startswith(WRITTEN) else None
            else:
                due[change] = 0
    return due


def _is_older(row: Row | None, least: int) -> bool:
    return row is None or (row.memory is not None and row.revision < least)


def _read(table: Table, head: Head, rows: Rows, ids: Collection[str]) -> dict[str, Row | None]:
    return _opened(head, rows, table.get_many(keys.memory(head.id, each) for each in ids).values())


def _read_all(table: Table, head: Head, rows: Rows) -> dict[str, Row | None]:
    def read(first_digit: str) -> dict[str, Row | None]:
        return _opened(head, rows, table.query(keys.project_partition(head.id), keys.MEMORIES + first_digit))

    ranges = list("0123456789abcdef") if head.count > _ONE_QUERY else [""]
    return {each: row for part in in_parallel(read, ranges) for each, row in part.items()}


def _opened(head: Head, rows: Rows, items: Iterable[Item]) -> dict[str, Row | None]:
    return {id_of(item): rows.read_as_of(head, item) for item in items}
