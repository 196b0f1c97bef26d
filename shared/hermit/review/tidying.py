"""What a person tidying a project should look at."""

import hmac
import json
from collections.abc import Sequence
from dataclasses import dataclass

from hermit.accounts.calls import Call
from hermit.credit.charging import check_can_read, pay_for_read
from hermit.errors import InvalidRequest, NotFound
from hermit.memories.ids import parse_memory_id
from hermit.memories.memory import IMPORT_MODEL, Memory
from hermit.memories.reading.cursors import parse_offset
from hermit.memories.reading.view import View, open_view
from hermit.projects.access import existing_project
from hermit.projects.project import Project
from hermit.storage import keys
from hermit.storage.actions import ConditionCheck, Delete, Put
from hermit.wording.suspicion import suspicion

LIMIT = 50
MAX_KEPT_PAIRS = 5000
_LAPSED_AT_A_TIME = 20


@dataclass(frozen=True)
class Overlap:
    older: Memory
    newer: Memory
    near_duplicate: bool
    """Otherwise the two may contradict each other."""


@dataclass(frozen=True)
class Flagged:
    memory: Memory
    reason: str


@dataclass(frozen=True)
class Review:
    """A page holds up to `LIMIT` of each list."""

    project: Project
    overlaps: list[Overlap]
    expired: list[Memory]
    """Retired rules too. The latest to lapse comes first."""
    flagged: Sequence[Flagged] = ()
    damaged: Sequence[str] = ()
    """The ids of rows that do not open."""
    next: str | None = None


def review_project(call: Call, project: str, team: str | None = None, cursor: str | None = None) -> Review:
    start, opened = parse_offset(cursor), existing_project(call, project, team)
    check_can_read(call, opened.membership)
    page, kept = slice(start, start + LIMIT), _KeptPairs(call, opened)
    with open_view(call, opened) as view:
        overlaps = _overlaps(view, kept, page.stop + 1)
        expired, damaged = view.expired()[::-1], sorted(view.cached.damaged)
        current = [memory for memory in view.newest_first() if not memory.has_expired(call.now)]
    flagged = [Flagged(memory, reason) for memory in current if (reason := suspicion(memory.text))]
    pay_for_read(call, opened.membership)
    following = (
        str(page.stop) if max(len(overlaps), len(expired), len(flagged), len(damaged)) > page.stop else None
    )
    return Review(opened, overlaps[page], expired[page], flagged[page], damaged[page], following)


def keep_both(call: Call, project: str, first_id: str, second_id: str, team: str | None = None) -> None:
    """Review leaves this pair out until either text changes. It costs nothing."""
    call.require("write")
    ids = parse_memory_id(first_id), parse_memory_id(second_id)
    if ids[0] == ids[1]:
        raise InvalidRequest("Give two different memories.")

    def attempt() -> None:
        opened = existing_project(call, project, team)
        kept = _KeptPairs(call, opened)
        with open_view(call, opened) as view:
            one, other = map(view.get, ids)
            lapsed = kept.lapsed(view)
        if not one or not other:
            raise NotFound(f"{ids[bool(one)]} is not a memory of {opened.ref}.")
        if len(kept.hashes) - len(lapsed) >= MAX_KEPT_PAIRS:
            raise InvalidRequest(f"A project can keep at most {MAX_KEPT_PAIRS:,} pairs out of Review.")
        name = _pair_name(one, other)
        call.commit(
            [
                # A row written after the project's deletion would never be purged.
                ConditionCheck(keys.project(opened.id)),
                Put(keys.kept_pair(opened.id, name), {"texts": kept.hash(one, other)}),
                *(
                    Delete(keys.kept_pair(opened.id, old))
                    for old in lapsed[:_LAPSED_AT_A_TIME]
                    if old != name
                ),
            ]
        )

    call.retrying(attempt)


class _KeptPairs:
    """Each is stored with a keyed hash of its two texts, which shows only whether one has changed."""

    def __init__(self, call: Call, project: Project) -> None:
        self._key = project.open_key(call.runtime.keyring)
        items = call.runtime.table.query(keys.project_partition(project.id), keys.KEPT_PAIRS)
        self.hashes = {item["SK"].removeprefix(keys.KEPT_PAIRS): item["texts"] for item in items}

    def hash(self, one: Memory, other: Memory) -> str:
        texts = json.dumps(["kept pair", *sorted((one.text, other.text))])
        return hmac.digest(self._key, texts.encode(), "sha256").hex()

    def holds(self, one: Memory | None, other: Memory | None) -> bool:
        return bool(one and other and self.hashes.get(_pair_name(one, other)) == self.hash(one, other))

    def lapsed(self, view: View) -> list[str]:
        return [
            name for name in self.hashes if not self.holds(*map(view.cached.memories.get, name.split("#")))
        ]


def _pair_name(one: Memory, other: Memory) -> str:
    return "#".join(sorted((one.id, other.id)))


def _overlaps(view: View, kept: _KeptPairs, limit: int) -> list[Overlap]:
    from hermit.conflicts.similarity import review_pairs

    seen = {memory.id: memory for memory in view.oldest_first() if _is_compared(view, memory)}
    pairs = review_pairs(
        view.cached.index,
        limit=limit,
        keep=seen.__contains__,
        written_together=lambda first, second: _from_one_file(seen[first], seen[second]),
        is_settled=lambda first, second: (
            _apply_apart(seen[first], seen[second]) or kept.holds(seen[first], seen[second])
        ),
    )
    overlaps = []
    for pair in pairs:
        older, newer = sorted((seen[pair.first], seen[pair.second]), key=lambda memory: memory.updated_at)
        overlaps.append(Overlap(older, newer, pair.near_duplicate))
    return overlaps


def _is_compared(view: View, memory: Memory) -> bool:
    """A handoff is no rule, and the index does not hold a rewording that waits for approval."""
    is_indexed = memory.text == view.cached.memories[memory.id].text
    return is_indexed and not memory.handoff and not memory.has_expired(view.now)


def _from_one_file(one: Memory, other: Memory) -> bool:
    return one.model == other.model == IMPORT_MODEL and one.source == other.source


def _apply_apart(one: Memory, other: Memory) -> bool:
    """Rules for different folders are meant to differ."""
    return bool(one.paths and other.paths) and set(one.paths).isdisjoint(other.paths)
