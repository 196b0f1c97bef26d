"""A memory."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypeVar, dataclass_transform, get_args

from hermit.times import rfc3339

Kind = Literal["fact", "decision", "file", "preference", "note", "lesson", "procedure"]
KINDS: tuple[Kind, ...] = get_args(Kind)
MAX_CHARACTERS = 2000
IMPORT_MODEL = "import"

T = TypeVar("T")


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def _value(cls: type[T]) -> type[T]:
    """Frozen to the type checker only: doing it at run time makes loading a project a tenth slower."""
    return dataclass(slots=True, unsafe_hash=True)(cls)


class Adjustment(NamedTuple):
    """A change of pin, expiry or scope. Listed apart, so that clicks push no wording out of history."""

    at: int
    login: str
    action: str


@_value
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
    paths: tuple[str, ...] = ()
    """The globs to which it applies. Empty for everywhere."""
    handoff: bool = False
    retired: bool = False
    """Its rule has left its file. It has expired too, so whatever renews it brings it back."""
    editor: str | None = None
    """The login of whoever made this version, unless it is the first."""
    proposer: str | None = None
    """While it waits for approval, the only account that sees it."""
    proposal: "Memory | None" = None
    """A change to it that waits for approval."""
    adjustments: tuple[Adjustment, ...] = ()
    """The last few, oldest first."""
    guards: tuple[str, ...] = ()
    """The mistakes that it warns of, in the forms that `hermit.guards.forms` reads."""
    guards_derived: bool = False
    """An import read them from its words. Nobody chose them, so they last only as long as those words."""
    branch: str | None = None
    """The branch that a handoff belongs to."""
    on_demand: bool = False
    """It comes when it is relevant, and never in the start context."""
    suggester: str | None = None
    """Until an owner approves it, the only account for which it is a rule. Others can still find it."""

    @property
    def awaits_approval(self) -> bool:
        """A handoff is for its author's own agents, so nobody is asked to approve it."""
        return self.proposer is not None and not self.handoff

    @property
    def is_unsettled(self) -> bool:
        """Whether it, or a change to it, is for an owner to approve or reject."""
        return bool(self.proposal or self.awaits_approval or (self.suggester and not self.retired))

    @property
    def wording(self) -> tuple[object, ...]:
        """What its history keeps a version of."""
        return self.text, self.kind, self.guards

    @property
    def pinned_by(self) -> str | None:
        pins = (each.login for each in reversed(self.adjustments) if each.action == "pinned")
        return next(pins, self.author_login) if self.pinned else None

    def seen_by(self, account_id: str) -> "Memory | None":
        if self.proposal and self.proposal.proposer == account_id:
            return self.proposal
        return self if self.proposer in (None, account_id) else None

    def stands_for(self, account_id: str) -> bool:
        """Whether it may act on this account's agents unasked: as a standing rule, a guard or a skill."""
        return (self.author_id if self.handoff else self.proposer or self.suggester) in (None, account_id)

    def has_expired(self, now: int) -> bool:
        return self.expires_at is not None and self.expires_at <= now


def adjusted(old: Memory, new: Memory, now: int) -> list[str]:
    """What happened to a memory's pin, scope and expiry."""
    ending = "retired" if new.retired else "expired" if new.has_expired(now) else "rescheduled"
    actions = {
        "pinned" if new.pinned else "unpinned": new.pinned != old.pinned,
        "scoped": new.paths != old.paths,
        ending: new.expires_at != old.expires_at and not new.handoff,
    }
    return [action for action, happened in actions.items() if happened]


@dataclass(frozen=True, slots=True)
class Found:
    """A memory, with the name of its project as the caller knows it."""

    memory: Memory
    project: str
    strong: bool | None = None
    """For a search result, whether it is a strong match."""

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
            "paths": list(memory.paths),
            "guards": list(memory.guards),
            "guardsDerived": memory.guards_derived,
            "onDemand": memory.on_demand,
            "handoff": memory.handoff,
            "branch": memory.branch,
            "retired": memory.retired,
            "changedBy": memory.editor,
            "awaitsApproval": memory.awaits_approval,
            "suggestedBy": memory.suggester,
        } | ({} if self.strong is None else {"match": "strong" if self.strong else "weak"})
