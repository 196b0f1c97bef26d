"""The JSON bodies of the memory and project routes."""

from typing import Annotated, Literal

from pydantic import Field

from hermit.errors import TooLarge
from hermit.globs import MAX_GLOBS
from hermit.guards.forms import FORMS, MAX_GUARDS
from hermit.memories.changes import Changes, parse_changes
from hermit.memories.ids import MAX_AT_ONCE
from hermit.memories.memory import KINDS, MAX_CHARACTERS, Found
from hermit.memories.writing.approval import what_holds
from hermit.memories.writing.remembering import Saved
from hermit.projects.project import Project
from hermit.times import rfc3339

from ..common.api import Shape
from ..common.validation import AtMost

# The limits are described here and enforced by the use cases, so that MCP and REST refuse alike.
Text = Annotated[str, Field(json_schema_extra={"minLength": 1, "maxLength": MAX_CHARACTERS})]
Kind = Annotated[str, Field(json_schema_extra={"enum": list(KINDS)})]
Expires = Annotated[str, Field(description="A date, an RFC 3339 time, or `never`.", examples=["2030-01-31"])]
Paths = Annotated[
    list[str] | str,
    AtMost(MAX_GLOBS),
    Field(description="The globs to which it applies. Empty for everywhere.", examples=[["src/**"]]),
]
Guards = Annotated[
    list[str] | str,
    AtMost(MAX_GUARDS),
    Field(description=f"The mistakes that it warns of: {FORMS}.", examples=[["run git push --force*"]]),
]
Notices = Annotated[list[str], Field(description="Sentences about the project that the user should see.")]
Time = Annotated[str, Field(json_schema_extra={"format": "date-time"})]


class Author(Shape):
    id: str
    login: str


class Memory(Shape):
    id: str
    project: str
    kind: Kind
    text: str
    pinned: bool
    model: str | None
    source: str | None
    author: Author
    version: int
    created_at: Time
    updated_at: Time
    expires_at: Time | None
    paths: list[str] = Field([], description="The globs to which it applies. Empty for everywhere.")
    guards: list[str] = Field(
        [], description="The mistakes that it warns of, such as `run git push --force*`."
    )
    guards_derived: bool = Field(False, description="An import read its guards from its words.")
    on_demand: bool = Field(False, description="It comes when relevant, never in the start context.")
    handoff: bool = False
    branch: str | None = Field(None, description="The branch that a handoff belongs to.")
    retired: bool = Field(False, description="Its rule was removed from its file, so it has expired.")
    changed_by: str | None = Field(None, description="Who made this version, unless it is the first.")
    awaits_approval: bool = False
    suggested_by: str | None = Field(
        None, description="Until a team owner approves it, the only account for which it is a rule."
    )
    match: Literal["strong", "weak"] | None = Field(None, exclude_if=lambda match: match is None)

    @classmethod
    def of(cls, found: Found) -> "Memory":
        return cls.model_validate(found.as_json())


class NewMemory(Shape):
    text: Text
    kind: Kind | None = None
    model: str | None = None
    pinned: bool | None = None
    replaces: str | None = Field(
        None, description="The id of a memory in this project that the text corrects."
    )
    expires: Expires | None = None
    paths: Paths | None = None
    guards: Guards | None = None
    handoff: bool | None = Field(
        None, description="Where unfinished work stands. It replaces your last one on that branch."
    )
    branch: str | None = Field(None, description="The branch that a handoff belongs to.")

    def changes(self) -> Changes:
        return parse_changes(
            self.text,
            self.kind,
            self.pinned,
            self.model,
            self.expires,
            self.paths,
            self.handoff,
            self.guards,
            self.branch,
        )


class NewMemories(Shape):
    memories: Annotated[list[NewMemory], AtMost(MAX_AT_ONCE, TooLarge)]


class Ids(Shape):
    ids: Annotated[list[str], AtMost(MAX_AT_ONCE, TooLarge)]


class MemoryChanges(Shape):
    text: Text | None = None
    kind: Kind | None = None
    model: str | None = None
    pinned: bool | None = None
    expires: Expires | None = None
    paths: Paths | None = None
    guards: Guards | None = None
    version: int | None = Field(
        None, description="Refuse the change unless the memory is still at this version."
    )


class VersionChoice(Shape):
    version: int


class SavedMemory(Shape):
    """The memory: 201 if it was saved, 200 if it was already there."""

    memory: Memory
    redacted: bool
    duplicate: bool
    similar: list[Memory]
    notices: Notices = Field([], exclude_if=lambda notices: not notices)

    @classmethod
    def of(cls, saved: Saved) -> "SavedMemory":
        return cls(
            memory=Memory.of(saved.found),
            redacted=saved.redacted,
            duplicate=saved.duplicate,
            similar=[Memory.of(found) for found in saved.similar],
            notices=list(saved.notices),
        )


class SavedMemories(Shape):
    """One result for each memory sent, in order. `similar` is left empty."""

    results: list[SavedMemory]


class Forgotten(Shape):
    """The ids that were erased."""

    forgotten: list[str]


class OneMemory(Shape):
    """The memory, even if it has expired."""

    memory: Memory


class ChangedMemory(Shape):
    """The memory as it now is."""

    memory: Memory
    redacted: bool
    notices: Notices = Field([], exclude_if=lambda notices: not notices)

    @classmethod
    def of(cls, found: Found, *, redacted: bool = False) -> "ChangedMemory":
        return cls(memory=Memory.of(found), redacted=redacted, notices=what_holds(found.memory))


class Memories(Shape):
    """Best first for a search, otherwise newest first."""

    memories: list[Memory]
    next: str | None
    keywords_only: bool = Field(description="True when the search could not go by meaning.")
    notices: Notices = Field([], exclude_if=lambda notices: not notices)


class Adjustment(Shape):
    at: Time
    by: str
    action: str = Field(description="`pinned`, `unpinned`, `scoped`, `expired`, `rescheduled` or `retired`.")


class History(Shape):
    """The current version and the earlier ones, newest first."""

    versions: list[Memory]
    adjustments: list[Adjustment] = Field([], description="The last changes of pin, expiry or scope.")


class ProjectSummary(Shape):
    ref: str
    team: str | None
    memories: int
    last_write_at: Time
    waiting: int = Field(0, exclude_if=lambda count: not count, description="For you to approve or reject.")

    @classmethod
    def of(cls, project: Project, waiting: int = 0) -> "ProjectSummary":
        head = project.head
        return cls(
            ref=project.ref,
            team=project.team,
            memories=head.count,
            last_write_at=rfc3339(head.last_write_at),
            waiting=waiting,
        )


class Projects(Shape):
    """Your projects and your teams'."""

    projects: list[ProjectSummary]


class ChangedProject(Shape):
    """The project under its new name."""

    project: ProjectSummary
    notices: list[str] = Field(default=[], exclude_if=lambda notices: not notices)


class NewName(Shape):
    name: str


class Destination(Shape):
    team: str
    name: str | None = Field(None, description="Its name in the team. By default, the last part of its name.")
