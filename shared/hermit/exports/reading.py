"""A page of a JSON export, checked. Checking is cheap; redacting is left until a memory is wanted."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError
from pydantic.alias_generators import to_camel

from hermit.accounts.calls import Call
from hermit.errors import InvalidRequest
from hermit.exports.exporting import EXPORT_FORMAT
from hermit.exports.record_shape import ExportedRecord
from hermit.globs import MAX_GLOBS
from hermit.guards.forms import MAX_GUARDS
from hermit.memories import changes
from hermit.memories.memory import Memory
from hermit.times import parse_time


def _check_time(written: str) -> str:
    try:
        parse_time(written or "2000-01-01")
    except ValueError:
        raise ValueError("must be an RFC 3339 time") from None
    return written


_Time = Annotated[str, AfterValidator(_check_time)] | None


class _Part(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, strict=True, defer_build=True)


class Owner(_Part):
    kind: Literal["account", "team"]
    name: str | None = None


class Author(_Part):
    id: str | None = None


class ExportedMemory(_Part):
    text: str
    kind: str | None = None
    pinned: bool = False
    model: str | None = None
    source: str | None = None
    author: Author | Any = Field(None, union_mode="left_to_right")
    created_at: _Time = None
    updated_at: _Time = None
    expires_at: _Time = None
    paths: list[str] = Field([], max_length=MAX_GLOBS, fail_fast=True)
    guards: list[str] = Field([], max_length=MAX_GUARDS, fail_fast=True)
    guards_derived: bool = False
    on_demand: bool = False
    suggested_by: str | None = Field(None, pattern="^[0-9a-zA-Z-]{1,40}$")
    private: bool = False
    """It came from a file that git does not share."""
    handoff: bool = False
    branch: str | None = None
    retired: bool = False

    def is_by(self, account_id: str) -> bool:
        return isinstance(self.author, Author) and self.author.id == account_id

    def restored(self, call: Call) -> tuple[Memory, bool]:
        """The caller's own memory, and whether it held a secret. A future date would outrank every save."""
        cleaned = changes.clean_text(self.text)
        guards, guard_held_secret = changes.clean_guards([] if self.handoff else self.guards)
        created_at = min(_moment(self.created_at) or call.now, call.now)
        memory = Memory(
            id="",
            text=cleaned.text,
            kind=changes.check_kind(self.kind) or "fact",
            author_id=call.account.id,
            author_login=call.account.display_name,
            created_at=created_at,
            updated_at=min(_moment(self.updated_at) or created_at, call.now),
            pinned=self.pinned,
            model=changes.clean_detail(self.model, "model", changes.MAX_MODEL),
            source=changes.clean_detail(self.source, "source", changes.MAX_FILENAME),
            expires_at=min(_moment(self.expires_at) or call.now, call.now)
            if self.retired
            else _moment(self.expires_at),
            paths=changes.clean_paths(self.paths),
            handoff=self.handoff,
            retired=self.retired,
            guards=guards,
            guards_derived=self.guards_derived and bool(guards),
            on_demand=self.on_demand,
            branch=changes.clean_branch(self.branch) if self.handoff else None,
            # Restoring a backup approves nothing that was unapproved in it.
            suggester=self.suggested_by,
        )
        return memory, cleaned.changed or guard_held_secret


class ExportedPage(_Part):
    format: str
    memories: list[Any]
    project: str | None = None
    owner: Owner | None = None
    sync: ExportedRecord | None = Field(None, strict=False)

    @property
    def team(self) -> str | None:
        return self.owner.name if self.owner and self.owner.kind == "team" else None


def read_page(document: Mapping[str, Any]) -> ExportedPage:
    try:
        page = ExportedPage.model_validate(dict(document))
    except ValidationError as error:
        if (place := error.errors(include_input=False)[0]["loc"])[0] == "sync":
            raise InvalidRequest(
                f"The export's record of synced files is damaged at `{'.'.join(map(str, place))}`. Nothing "
                "was saved. Remove `sync` from it to restore the memories alone."
            ) from None
        raise _not_an_export(_fault(error)) from None
    if page.format != EXPORT_FORMAT:
        raise _not_an_export("")
    return page


@contextmanager
def about_memory(number: int) -> Iterator[None]:
    """Names the memory in a refusal."""
    try:
        yield
    except (InvalidRequest, ValidationError) as error:
        fault = _fault(error) if isinstance(error, ValidationError) else error.message
        message = f"Memory {number} of the export: {fault} Nothing was saved."
        raise InvalidRequest(message, memory=str(number)) from None


def _moment(written: str | None) -> int | None:
    return parse_time(written) if written else None


def _fault(error: ValidationError) -> str:
    first = error.errors(include_input=False, include_url=False)[0]
    if not first["loc"]:
        return "It must be an object."
    wording = first["msg"].removeprefix("Input ").removeprefix("Value error, ")
    return f"`{first['loc'][0]}` {'is required' if first['type'] == 'missing' else wording}."


def _not_an_export(fault: str) -> InvalidRequest:
    needs = f"it needs `format` {EXPORT_FORMAT} and `memories`"
    return InvalidRequest(f"This is not a Hermit JSON export: {needs}. {fault}".rstrip())
