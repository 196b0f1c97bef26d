"""The JSON bodies of import and restore."""

from typing import Any

from pydantic import Field

from hermit import amounts

from ..common.api import Shape


class RulesFile(Shape):
    text: str = Field(description="The file's contents, up to 200 KB.")
    filename: str | None = None
    dry_run: bool | None = None
    commands: bool | None = Field(None, description="Keeps shell blocks, which are otherwise skipped.")
    paths: list[str] | str | None = Field(None, description="Globs, in place of those in the front matter.")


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


class Cost(Shape):
    per_item: float
    total: float

    @classmethod
    def of(cls, total: int) -> "Cost":
        return cls(per_item=amounts.as_credits(amounts.WRITE), total=amounts.as_credits(total))


class ImportReport(Shape):
    """What the file would become or, with `saved` and `ids`, has become."""

    dry_run: bool
    project: Target
    items: list[ImportItem]
    skipped: list[SkippedPart]
    counts: ImportCounts
    cost: Cost
    saved: int | None = Field(None, exclude_if=lambda saved: saved is None)
    ids: list[str] | None = Field(None, exclude_if=lambda ids: ids is None)


class ExportToRestore(Shape):
    format: str
    memories: list[dict[str, Any]] = Field(fail_fast=True)
    project: str | None = Field(None, description="The name that the export gives.")
    owner: dict[str, Any] | None = Field(None, description="As in the export. Without it, it is personal.")
    share: bool | None = Field(None, description="Lets it into a team that it did not come from.")
    beside: list[str] = Field(
        [], max_length=5000, fail_fast=True, description="The other projects in an account's export."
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
