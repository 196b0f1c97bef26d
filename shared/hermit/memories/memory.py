"""A memory."""

from dataclasses import dataclass, field
from typing import Any, Literal, get_args

from hermit.times import rfc3339

Kind = Literal["fact", "decision", "file", "preference", "note", "lesson", "procedure"]
KINDS: tuple[Kind, ...] = get_args(Kind)
MAX_CHARACTERS = 2000
IMPORT_MODEL = "import"


@dataclass(frozen=True, slots=True)
class Memory:
    id: str
    text: str
    kind: str
    author_id: str
    author_login: str
    created_at: int
    updated_at: int
    pinned: bool = False
    model: str | None = None
    source: str | None = None
    expires_at: int | None = None
    version: int = 1
    rewrites: int = 0
    """How many earlier versions have ever gone into its history."""
    batch: str | None = None
    """The import that it came with. It stays through edits, so that no reader sees part of one."""
    vector: bytes | None = field(default=None, repr=False)

    def has_expired(self, now: int) -> bool:
        return self.expires_at is not None and self.expires_at <= now


@dataclass(frozen=True, slots=True)
class Found:
    """A memory, with the name of its project as the caller knows it."""

    memory: Memory
    project: str

    def as_json(self) -> dict[str, Any]:
        memory = self.memory
        return {
            "id": memory.id,
            "project": self.project,
            "kind": memory.kind,
            "text": memory.text,
            "pinned": memory.pinned,
            "model": memory.model,
            "source": memory.source,
            "author": {"id": memory.author_id, "login": memory.author_login},
            "version": memory.version,
            "createdAt": rfc3339(memory.created_at),
            "updatedAt": rfc3339(memory.updated_at),
            "expiresAt": None if memory.expires_at is None else rfc3339(memory.expires_at),
        }
