"""The `sync` part of a JSON export. Anyone can have written it, so each value is checked on the way in."""

from dataclasses import asdict
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

from hermit.globs import MAX_GLOB_LENGTH, MAX_GLOBS
from hermit.memories.changes import MAX_FILENAME, clean_detail, clean_paths
from hermit.sync.limits import MAX_RULES, MAX_SOURCES
from hermit.sync.sources import MAX_INHERITED, POSITION, Entry, Source, Sources

_LAST_MOMENT = 253_402_300_799_999_999  # The end of the year 9999.

_Hash = Annotated[str, Field(pattern="^-?[0-9a-f]{0,32}$")]
_Moment = Annotated[int, Field(ge=0, le=_LAST_MOMENT)]
_Globs = Annotated[
    list[Annotated[str, Field(max_length=MAX_GLOB_LENGTH)]], Field(max_length=MAX_GLOBS, fail_fast=True)
]
_Entries = Annotated[
    list[tuple[_Hash, _Hash, _Hash, _Globs, bool, bool, _Moment | None, _Hash, bool, bool]],
    Field(max_length=MAX_RULES, fail_fast=True),
]


class _Part(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, defer_build=True)


class _Source(_Part):
    name: str = Field(min_length=1, max_length=MAX_FILENAME)
    entries: _Entries
    former: _Entries
    synced_at: _Moment
    synced_by: str
    digest: _Hash | None
    origin: Literal["found", "named", "scoped", "host"] | None
    paths: _Globs | None
    commands: bool
    note: bool
    place: _Hash | None
    position: str | None = Field(pattern=POSITION)
    private: bool
    on_demand: bool


class ExportedRecord(_Part):
    key: str = Field(pattern="^[0-9a-f]{32}$")
    files: list[_Source] = Field(max_length=4 * MAX_SOURCES, fail_fast=True)
    unticked: list[_Hash] = Field(max_length=MAX_RULES, fail_fast=True)
    inherited: list[tuple[_Hash, _Hash, _Hash]] = Field(max_length=MAX_INHERITED, fail_fast=True)
    private: list[str] = Field([], max_length=4 * MAX_SOURCES, fail_fast=True)

    def restored(self, account_id: str) -> Sources:
        """A name counts as the restorer's own choice only if it was: `hermit import` reads those again."""
        scopes: dict[tuple[str, ...], tuple[str, ...]] = {("",): ("",)}

        def entry(row: tuple[Any, ...]) -> Entry:
            if (scope := tuple(row[3])) not in scopes:
                scopes[scope] = clean_paths(scope)
            return Entry(*row)._replace(scope=scopes[scope])

        named = {
            clean_detail(each.name, "source", MAX_FILENAME) or "": Source(
                **each.model_dump(exclude={"name", "entries", "former", "synced_by", "paths"}),
                entries=list(map(entry, each.entries)),
                former=list(map(entry, each.former)),
                synced_by=account_id if each.synced_by == account_id else "",
                paths=None if each.paths is None else list(clean_paths(each.paths)),
            )
            for each in self.files
        }
        inherited: dict[str, dict[str, str]] = {}
        for key, whole, memory in self.inherited:
            inherited.setdefault(key, {})[whole] = memory
        private = [clean_detail(name, "source", MAX_FILENAME) or "" for name in self.private]
        return Sources(named, self.unticked, self.key, inherited=inherited, added_privately=private)


def record_as_json(record: Sources) -> dict[str, Any] | None:
    files = [
        {"name": name} | {to_camel(key): value for key, value in asdict(source).items() if key != "declined"}
        for name, source in record.named.items()
    ]
    inherited = [[key, *rule] for key, rules in record.inherited.items() for rule in rules.items()]
    if not (files or inherited or record.declined or record.added_privately):
        return None
    lists = {"unticked": record.declined, "inherited": inherited, "private": record.added_privately}
    return {"key": record.key, "files": files} | lists
