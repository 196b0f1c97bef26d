"""What the client returns. Fields that a later server adds are left out, never refused."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, Self

Json = dict[str, Any]


@dataclass(frozen=True)
class Author:
    id: str
    login: str


@dataclass(frozen=True)
class Memory:
    id: str
    project: str
    kind: str
    text: str
    pinned: bool
    model: str | None
    source: str | None
    author: Author
    version: int
    created_at: datetime
    updated_at: datetime
    expires_at: datetime | None
    paths: tuple[str, ...]
    handoff: bool
    awaits_approval: bool
    match: Literal["strong", "weak"] | None
    """Only a search result has one."""
    retired: bool = False
    """Its rule has left the file that it was imported from."""
    guards: tuple[str, ...] = ()
    branch: str | None = None
    suggested_by: str | None = None
    """Until a team owner approves it, the only account for which it is a rule."""

    @classmethod
    def from_json(cls, given: Json) -> Self:
        return cls(
            **{name: given[name] for name in ("id", "project", "kind", "text", "pinned", "model", "source")},
            author=Author(given["author"]["id"], given["author"]["login"]),
            version=given["version"],
            created_at=datetime.fromisoformat(given["createdAt"]),
            updated_at=datetime.fromisoformat(given["updatedAt"]),
            expires_at=given["expiresAt"] and datetime.fromisoformat(given["expiresAt"]),
            paths=tuple(given["paths"]),
            handoff=given["handoff"],
            awaits_approval=given["awaitsApproval"],
            match=given.get("match"),
            retired=given["retired"],
            guards=tuple(given["guards"]),
            branch=given["branch"],
            suggested_by=given["suggestedBy"],
        )


@dataclass(frozen=True)
class Saved:
    memory: Memory
    duplicate: bool
    redacted: bool
    similar: list[Memory]
    """Memories that this one may outdate or repeat."""
    notices: list[str]

    @classmethod
    def from_json(cls, given: Json) -> Self:
        memory, similar = Memory.from_json(given["memory"]), list(map(Memory.from_json, given["similar"]))
        return cls(memory, given["duplicate"], given["redacted"], similar, given.get("notices", []))


@dataclass(frozen=True)
class Context:
    text: str
    mode: Literal["full", "digest"]
    tokens: int
    shown: int
    total: int

    @classmethod
    def from_json(cls, given: Json) -> Self:
        return cls(given["text"], given["mode"], given["tokens"], given["shown"], given["total"])


@dataclass(frozen=True)
class Project:
    ref: str
    team: str | None
    memories: int
    last_write_at: datetime

    @classmethod
    def from_json(cls, given: Json) -> Self:
        return cls(
            given["ref"], given["team"], given["memories"], datetime.fromisoformat(given["lastWriteAt"])
        )


@dataclass(frozen=True)
class Imported:
    ids: list[str]
    """Of the memories added. Empty for a dry run."""
    new: int
    duplicates: int
    over_cap: int
    """New memories past the limit of one import. Import the same text again for them."""
    cost: float
    report: Json
    """The API's whole reply, with each item."""

    @classmethod
    def from_json(cls, given: Json) -> Self:
        counts, cost = given["counts"], given["cost"]["total"]
        return cls(given.get("ids", []), counts["new"], counts["duplicates"], counts["overCap"], cost, given)
