"""A memory as a stored row. All that it says is sealed, and bound to its project and id."""

import json
import sys
from collections.abc import Iterable, Mapping
from dataclasses import MISSING, fields
from typing import Any, NamedTuple

from cryptography.exceptions import InvalidTag

from hermit.encryption import seal, unsealer
from hermit.logs import logger
from hermit.memories.memory import Adjustment, Memory
from hermit.projects.head import Head
from hermit.search.model import MODEL_ID
from hermit.storage import keys
from hermit.storage.actions import ABSENT, PRESENT, Delete, Put
from hermit.storage.items import Item

HISTORY_LENGTH = 20

# These names are the stored format. They are listed so that renaming a field cannot change it.
_SEALED_FIELDS = {
    "text": "text",
    "kind": "kind",
    "author": "author_id",
    "login": "author_login",
    "created": "created_at",
    "updated": "updated_at",
    "pinned": "pinned",
    "model": "model",
    "source": "source",
    "expires": "expires_at",
    "version": "version",
    "rewrites": "rewrites",
    "paths": "paths",
    "handoff": "handoff",
    "retired": "retired",
    "editor": "editor",
    "proposer": "proposer",
    "adjustments": "adjustments",
    "guards": "guards",
    "derived": "guards_derived",
    "branch": "branch",
    "onDemand": "on_demand",
    "suggester": "suggester",
}
# Memory's fields in their order, as building one by position takes half the time.
_STORED_NAMES = [
    next((name for name, of in _SEALED_FIELDS.items() if of == each.name), each.name)
    for each in fields(Memory)
]
_DEFAULTS = [None if each.default is MISSING else each.default for each in fields(Memory)]


class Row(NamedTuple):
    revision: int
    """The revision that wrote it, or 0 if the row does not say."""
    memory: Memory | None
    """None if it is damaged."""


# Its batch is published, which the reader's copy of the head does not know yet.
_FROM_A_LATER_HEAD = Row(sys.maxsize, None)
_JSON = json.JSONDecoder()
_DAMAGE = (InvalidTag, KeyError, TypeError, ValueError)


class Rows:
    """What it writes is marked with `revision`, and replaces only the revision of a row that was `seen`."""

    def __init__(
        self, project_id: str, key: bytes, revision: int = 0, seen: Mapping[str, int] | None = None
    ) -> None:
        self.project_id = project_id
        self.key = key
        self._unseal = unsealer(key)
        self._revision = revision
        self._seen = seen or {}

    def read(self, item: Item) -> Memory:
        memory_id = id_of(item)
        body = self._open(item, memory_id, "text")
        body["batch"], body["vector"] = item.get("batch"), self._vector(item, memory_id)
        return _memory(body, memory_id)

    def read_as_of(self, head: Head, item: Item) -> Row | None:
        """The row without whatever a batch has staged and this head does not show as published."""
        try:
            if not head.shows(item.get("batch")):
                return None
            if "stagedBy" in item and not head.shows(item["stagedBy"]):
                if "before" not in item:
                    return _FROM_A_LATER_HEAD
                item = unstaged(item)
            return Row(int(item.get("revision", 0)), self.read(item))
        except _DAMAGE:
            return Row(0, None)

    def read_earlier(self, item: Item, memory_id: str) -> Memory:
        return _memory(self._open(item, memory_id, "history"), memory_id)

    def read_history(self, items: Iterable[Item], current: Memory) -> list[Memory]:
        """The earlier versions that open, newest first. One that a batch has only staged is left out."""
        kept = []
        for item in items:
            try:
                kept.append(self.read_earlier(item, current.id))
            except _DAMAGE:
                logger.error("damaged version", extra={"project": self.project_id, "memory": current.id})
        earlier = (memory for memory in kept if memory.rewrites < current.rewrites)
        return sorted(earlier, key=lambda memory: memory.version, reverse=True)

    def add(self, memory: Memory) -> list[Put]:
        """The pointer's condition fails if any project has drawn the same id."""
        return [self.store(memory), Put(keys.memory_pointer(memory.id), {"project": self.project_id}, ABSENT)]

    def store(self, memory: Memory) -> Put:
        return self._put(memory, {"revision": self._revision or None})

    def stage(self, before: Memory, after: Memory, batch: str) -> Put:
        """Both versions share the row, so whatever rewrites or erases it leaves neither behind."""
        staging = {"stagedBy": batch, "before": self._contents(before)}
        return self._put(after, staging | {"revision": self._seen[after.id] or None})

    def archive(self, memory: Memory, revision: int, batch: str | None = None) -> Put:
        """History is a ring of slots, so it stays bounded and an edit need not read it."""
        slot = keys.earlier_version(self.project_id, memory.id, memory.rewrites % HISTORY_LENGTH)
        return Put(slot, {"body": self._seal(memory, "history"), "revision": revision, "stagedBy": batch})

    def erase(self, memory: Memory) -> list[Delete]:
        # One slot more than it has used, which a batch may have staged.
        return self._erase(memory.id, min(memory.rewrites + 1, HISTORY_LENGTH))

    def erase_damaged(self, memory_id: str) -> list[Delete]:
        return self._erase(memory_id, HISTORY_LENGTH)

    def _erase(self, memory_id: str, slots: int) -> list[Delete]:
        history = [keys.earlier_version(self.project_id, memory_id, slot) for slot in range(slots)]
        row, pointer = keys.memory(self.project_id, memory_id), keys.memory_pointer(memory_id)
        return [Delete(key) for key in (row, pointer, *history)]

    def _put(self, memory: Memory, marks: Item) -> Put:
        seen = self._seen.get(memory.id)
        unchanged = "#revision = :seen" if seen else f"{PRESENT} AND attribute_not_exists(#revision)"
        row = self._contents(memory) | marks | {"batch": memory.batch}
        key = keys.memory(self.project_id, memory.id)
        return Put(key, row, None if seen is None else unchanged, {"seen": seen})

    def _contents(self, memory: Memory) -> Item:
        contents: Item = {"body": self._seal(memory, "text")}
        if memory.vector is not None:
            contents["vector"] = seal(self.key, memory.vector, self._binding(memory.id, "vector"))
            contents["vectorModel"] = MODEL_ID
        return contents

    def _vector(self, item: Item, memory_id: str) -> bytes | None:
        """One that is damaged, or is another model's and cannot be compared, counts as missing."""
        if item.get("vectorModel") != MODEL_ID:
            return None
        try:
            return self._unseal(item["vector"], self._binding(memory_id, "vector"))
        except _DAMAGE:
            logger.error("damaged vector", extra={"project": self.project_id, "memory": memory_id})
            return None

    def _seal(self, memory: Memory, part: str) -> bytes:
        plain = json.dumps(_body(memory), ensure_ascii=False, separators=(",", ":")).encode()
        return seal(self.key, plain, self._binding(memory.id, part))

    def _open(self, item: Item, memory_id: str, part: str) -> Item:
        plain = self._unseal(item["body"], self._binding(memory_id, part))
        body: Item = _JSON.raw_decode(plain.decode())[0]
        return body

    def _binding(self, memory_id: str, part: str) -> str:
        return f"{self.project_id}/{memory_id}/{part}"


def id_of(row: Item) -> str:
    sk: str = row["SK"]
    return sk.removeprefix(keys.MEMORIES)


def unstaged(row: Item) -> Item:
    """The row as it was before a batch staged a change to it."""
    return {name: row[name] for name in ("PK", "SK", "batch", "revision") if name in row} | dict(
        row["before"]
    )


def _body(memory: Memory) -> Item:
    body = {name: value for name, field in _SEALED_FIELDS.items() if (value := getattr(memory, field))}
    return body | {"proposal": _body(memory.proposal)} if memory.proposal else body


def _memory(body: Item, memory_id: str) -> Memory:
    body["id"] = memory_id
    if "paths" in body:
        body["paths"] = tuple(body["paths"])
    if "guards" in body:
        body["guards"] = tuple(body["guards"])
    if "adjustments" in body:
        body["adjustments"] = tuple(Adjustment(*each) for each in body["adjustments"])
    if "proposal" in body:
        body["proposal"] = _memory(body["proposal"], memory_id)
    values: Iterable[Any] = map(body.get, _STORED_NAMES, _DEFAULTS)
    return Memory(*values)
