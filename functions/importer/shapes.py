"""The JSON bodies of import and restore."""

from dataclasses import asdict
from typing import Annotated, Any, Literal

from pydantic import Field

from hermit import amounts
from hermit.errors import TooLarge
from hermit.gateway import MAX_LIST
from hermit.globs import MAX_GLOBS
from hermit.sync import reports
from hermit.sync.clashes import Reason
from hermit.sync.difference import Prefer
from hermit.sync.incoming import MAX_FILES
from hermit.sync.sources import POSITION

from ..common.api import Shape, current_call
from ..common.validation import AtMost

Paths = Annotated[list[str] | str | None, AtMost(MAX_GLOBS)]
_PREFER = "Which side wins where a file has changed a rule that a person had changed too."
_COMMANDS_HINT = "Shell commands were skipped. Send `commands: true` to keep them."
_KEPT = "Kept for the next `hermit import`."
_ON_DEMAND = "Its rules come when they are relevant, and never in the start context."
_CONFIRM = "Allows a sync to retire most of a source."


def _absent(value: object) -> bool:
    return value is None


class RulesFile(Shape):
    text: str = Field(description="The file's contents, up to 200 KB.")
    filename: str | None = None
    dry_run: bool | None = None
    commands: bool | None = Field(None, description="Keeps shell blocks, which are otherwise skipped.")
    paths: Paths = Field(None, description="Globs, in place of those in the front matter.")
    sync: bool | None = Field(
        None, description="Also follows edits and removals since the last sync of `filename`."
    )
    prefer: Prefer | None = Field(None, description=_PREFER)
    confirm: bool | None = Field(None, description=_CONFIRM)
    basis: str | None = Field(None, description="The preview's. A save that would do otherwise gets 409.")


class FileToSync(Shape):
    filename: str = Field(description="Its path in the repository.")
    text: str = ""
    deleted: bool = Field(False, description="It is gone, so its rules are retired.")
    sync: bool = Field(True, description="If false, its rules are only added.")
    commands: bool = False
    paths: Paths = None
    note: bool = Field(False, description="The whole file is one memory.")
    origin: Literal["found", "named", "scoped", "host"] | None = Field(None, description=_KEPT)
    place: str | None = Field(None, pattern="^[0-9a-f]{1,16}$", description=_KEPT)
    position: str | None = Field(None, pattern=POSITION, description=_KEPT)
    after: str | None = Field(
        None, description="The source's `digest`. If that has changed, the reply is 409."
    )
    private: bool = Field(False, description="It stays behind if the project moves into a team.")
    on_demand: bool = Field(False, description=_ON_DEMAND)


class FilesToSync(Shape):
    files: Annotated[list[FileToSync], AtMost(MAX_FILES)] = Field(description="Up to 600 KB in all.")
    dry_run: bool | None = None
    prefer: Prefer | None = Field(None, description=_PREFER)
    confirm: bool | None = Field(None, description=_CONFIRM)
    unasked: bool | None = Field(None, description="As from a hook: it is free unless it writes.")


class Target(Shape):
    ref: str
    exists: bool = Field(description="Whether it existed before this request.")


class ImportItem(Shape):
    text: str
    kind: str
    context: str | None
    redacted: bool
    duplicate: bool
    paths: list[str] = Field([], exclude_if=lambda paths: not paths)
    guards: list[str] = Field([], exclude_if=lambda guards: not guards, description="Read from its words.")
    on_demand: bool = Field(False, exclude_if=lambda on_demand: not on_demand)
    status: reports.Status | None = Field(None, exclude_if=_absent, description="In a sync.")


class SkippedPart(Shape):
    reason: str
    line: int | None
    excerpt: str


class ImportCounts(Shape):
    found: int
    new: int
    duplicates: int
    redacted: int
    over_cap: int = Field(description="New memories past the first 300. Import the same file again for them.")


def _charged(amount: int) -> float:
    return amounts.as_credits(amount if current_call().runtime.settings.metering else 0)


class Cost(Shape):
    per_item: float
    total: float

    @classmethod
    def of(cls, total: int) -> "Cost":
        return cls(per_item=_charged(amounts.WRITE), total=_charged(total))


class Change(Shape):
    action: reports.Action
    id: str
    source: str | None
    text: str
    paths: list[str]
    before: str | None = Field(description="The old words of one that is updated.")


class Clash(Shape):
    """A memory that stays as it is, although its file says otherwise."""

    reason: Reason
    explanation: str
    source: str
    id: str | None
    memory: str | None
    file: str | None = Field(description="What the file says, unless the rule has left it.")


class Guarded(Shape):
    id: str
    text: str
    guards: list[str]


class Difference(Shape):
    """What happens to memories that are there already. The lists may be cut short; the counts are whole."""

    updated: int
    retired: int
    returned: int
    rescoped: int
    clashed: int
    changes: list[Change]
    clashes: list[Clash]
    guarded: list[Guarded] = Field(description="Those whose derived guards change, for free.")
    remaining: int = Field(description="Additions and changes past the first 300. Send it again for them.")
    remaining_cost: float
    warning: str | None = Field(description="In a dry run, why the save will need `confirm`.")

    @classmethod
    def of(cls, sync: reports.Sync) -> "Difference":
        changes = [
            Change(
                action=each.action,
                id=each.old.id,
                source=each.new.source,
                text=each.new.text,
                paths=list(each.new.paths),
                before=each.old.text if each.old.text != each.new.text else None,
            )
            for each in sync.changes
        ]
        clashes = [
            Clash(
                reason=each.reason,
                explanation=each.explanation,
                source=each.source,
                id=each.memory.id if each.memory else None,
                memory=each.memory.text if each.memory else None,
                file=each.text,
            )
            for each in sync.clashes
        ]
        return cls(
            updated=sync.counts["updated"],
            retired=sync.counts["retired"],
            returned=sync.counts["returned"],
            rescoped=sync.counts["rescoped"],
            clashed=sync.clash_count,
            changes=changes,
            clashes=clashes,
            guarded=[Guarded(id=each.id, text=each.text, guards=list(each.guards)) for each in sync.guarded],
            remaining=sync.remaining,
            remaining_cost=_charged(sync.remaining_writes * amounts.WRITE),
            warning=sync.warning,
        )


class ImportReport(Shape):
    """What the file would become or, with `saved` and `ids`, has become."""

    dry_run: bool
    project: Target
    items: list[ImportItem]
    skipped: list[SkippedPart]
    counts: ImportCounts
    cost: Cost
    saved: int | None = Field(None, exclude_if=_absent)
    ids: list[str] | None = Field(None, exclude_if=_absent)
    sync: Difference | None = Field(None, exclude_if=_absent)
    basis: str | None = Field(None, exclude_if=_absent)
    hint: str | None = Field(None, exclude_if=_absent)
    notices: list[str] = Field([], exclude_if=lambda notices: not notices)

    @classmethod
    def of(cls, done: reports.Import, *, with_status: bool) -> "ImportReport":
        items = [
            ImportItem.model_validate(
                asdict(item.rule)
                | {"guards": item.guards, "duplicate": item.duplicate}
                | {"status": item.status if with_status else None}
            )
            for item in done.items
        ]
        return cls(
            dry_run=done.ids is None,
            project=Target(ref=done.project.ref, exists=done.project.exists),
            items=items,
            skipped=[SkippedPart.model_validate(part, from_attributes=True) for part in done.skipped],
            counts=ImportCounts.model_validate(done, from_attributes=True),
            cost=Cost.of(done.cost),
            saved=None if done.ids is None else len(done.ids),
            ids=done.ids,
            sync=Difference.of(done.sync) if done.sync else None,
            basis=done.basis or None,
            hint=_COMMANDS_HINT if done.skipped_commands else None,
            notices=done.notices,
        )


class SyncReport(Shape):
    """A report for each file, in the order given, and what they change together."""

    files: list[ImportReport]
    sync: Difference
    cost: Cost


class ExportToRestore(Shape):
    format: str
    memories: Annotated[list[dict[str, Any]], Field(fail_fast=True), AtMost(MAX_LIST, TooLarge)]
    project: str | None = Field(None, description="The name that the export gives.")
    owner: dict[str, Any] | None = Field(None, description="As in the export. Without it, it is personal.")
    sync: dict[str, Any] | None = Field(None, description="As in the export. Send it with the last page.")
    share: bool | None = Field(None, description="Lets it into a team that it did not come from.")
    beside: Annotated[list[str], AtMost(5000)] = Field(
        [], description="The other projects in an account's export."
    )
    offset: int = Field(0, ge=0, description="Memories on earlier pages, so that a refusal counts them too.")
    dry_run: bool | None = None
    upcoming: int = Field(
        0, ge=0, description="New memories on later pages, so that the whole cost is checked first."
    )


class RestoreCounts(Shape):
    found: int
    new: int
    duplicates: int
    redacted: int


class RestoreReport(Shape):
    """What was restored. While `remaining` is above zero, send the same request again."""

    dry_run: bool
    project: str
    counts: RestoreCounts
    cost: Cost
    saved: int
    remaining: int
    team: str | None = Field(description="The team that will see it, and pay.")
    kept_from: str | None = Field(description="The team whose project of this name was passed over.")
    notices: list[str]
    shortfall: str | None = Field(description="In a dry run, why the credit will not cover it.")
