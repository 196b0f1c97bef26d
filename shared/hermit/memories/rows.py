"""A memory as a stored row. All that it says is sealed, and bound to its project and id."""

import json

from hermit.encryption import seal, unseal
from hermit.memories.memory import Memory
from hermit.search.model import MODEL_ID
from hermit.storage import keys
from hermit.storage.actions import ABSENT, Delete, Put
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
}


class Rows:
    def __init__(self, project_id: str, key: bytes) -> None:
        self.project_id = project_id
        self.key = key

    def read(self, item: Item) -> Memory:
        memory_id = item["SK"].removeprefix(keys.MEMORIES)
        # Another model's vector cannot be compared with this one's, so it counts as missing.
        usable = item.get("vectorModel") == MODEL_ID
        vector = unseal(self.key, item["vector"], self._binding(memory_id, "vector")) if usable else None
        return Memory(
            memory_id, batch=item.get("batch"), vector=vector, **self._open(item, memory_id, "text")
        )

    def read_earlier(self, item: Item, memory_id: str) -> Memory:
        return Memory(memory_id, **self._open(item, memory_id, "history"))

    def add(self, memory: Memory) -> list[Put]:
        """The pointer's condition fails if any project has drawn the same id."""
        return [self.store(memory), Put(keys.memory_pointer(memory.id), {"project": self.project_id}, ABSENT)]

    def store(self, memory: Memory) -> Put:
        row: Item = {"body": self._seal(memory, "text"), "batch": memory.batch}
        if memory.vector is not None:
            row["vector"] = seal(self.key, memory.vector, self._binding(memory.id, "vector"))
            row["vectorModel"] = MODEL_ID
        return Put(keys.memory(self.project_id, memory.id), row)

    def archive(self, memory: Memory, revision: int) -> Put:
        """History is a ring of slots, so it stays bounded and an edit need not read it."""
        slot = keys.earlier_version(self.project_id, memory.id, memory.rewrites % HISTORY_LENGTH)
        return Put(slot, {"body": self._seal(memory, "history"), "revision": revision})

    def erase(self, memory: Memory) -> list[Delete]:
        slots = range(min(memory.rewrites, HISTORY_LENGTH))
        history = [keys.earlier_version(self.project_id, memory.id, slot) for slot in slots]
        return [
            Delete(key)
            for key in (keys.memory(self.project_id, memory.id), keys.memory_pointer(memory.id), *history)
        ]

    def _seal(self, memory: Memory, part: str) -> bytes:
        plain = json.dumps(_body(memory), ensure_ascii=False, separators=(",", ":")).encode()
        return seal(self.key, plain, self._binding(memory.id, part))

    def _open(self, item: Item, memory_id: str, part: str) -> Item:
        return _fields(json.loads(unseal(self.key, item["body"], self._binding(memory_id, part))), memory_id)

    def _binding(self, memory_id: str, part: str) -> str:
        return f"{self.project_id}/{memory_id}/{part}"


def _body(memory: Memory) -> Item:
    body = {name: value for name, field in _SEALED_FIELDS.items() if (value := getattr(memory, field))}
    return body | {"proposal": _body(memory.proposal)} if memory.proposal else body


def _fields(body: Item, memory_id: str) -> Item:
    proposal = body.pop("proposal", None)
    fields = {_SEALED_FIELDS[name]: value for name, value in body.items()}
    if "paths" in fields:
        fields["paths"] = tuple(fields["paths"])
    if proposal:
        fields["proposal"] = Memory(memory_id, **_fields(proposal, memory_id))
    return fields
