"""What a project's rules files said when they were last synced: one sealed item, which holds no rule's text.

Nothing else writes to it. A rule whose memory is missing was forgotten, and one whose memory no longer
has its hash was corrected. All sources share the item, so that a rule can move between files in one step.
"""

import hmac
import json
import secrets
import zlib
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace
from typing import Any, NamedTuple

from hermit.accounts.calls import Call
from hermit.encryption import seal, unseal
from hermit.errors import Conflict, TooLarge
from hermit.memories.cache.instance import rows_of
from hermit.memories.formatting import fingerprint
from hermit.memories.writing.writer import Writer
from hermit.projects.project import Project
from hermit.storage import keys
from hermit.storage.actions import Put

MAX_RULES = 10_000
MAX_SOURCES = 1000

# With about 23 bytes a rule, these keep the item within DynamoDB's 400 KB.
_MAX_FORMER = 2000
_MAX_DECLINED = 2000
_MAX_BYTES = 390_000

Scope = tuple[str, ...]


class Entry(NamedTuple):
    """A rule as it was last seen. The order of the fields is the stored format: add new ones last."""

    whole: str
    body: str
    """A hash without the headings, which tells that only they have changed."""
    id: str
    scope: Scope
    borrowed: bool = False
    """Someone had saved the same words by hand, so the memory is not the file's to change."""
    clashes: bool = False
    """The file changed it after a person had, and nobody has chosen between the two."""
    until: int | None = None
    """For a retired rule, the end date that its memory had."""
    ends: str = ""
    """A byte of hash each for its first and last words. An edit mostly leaves one of the two alone."""


@dataclass(frozen=True)
class Source:
    entries: list[Entry] = field(default_factory=list)
    former: list[Entry] = field(default_factory=list)
    """Rules that have left the file. What a person did to one still holds if it returns."""
    synced_at: int = 0
    synced_by: str = ""
    digest: str | None = None
    origin: str | None = None
    paths: list[str] | None = None
    commands: bool = False
    note: bool = False
    place: str | None = None


@dataclass(frozen=True)
class Sources:
    named: dict[str, Source] = field(default_factory=dict)
    declined: list[str] = field(default_factory=list)
    """The lines that were unticked in the app."""
    key: str = field(default_factory=lambda: secrets.token_hex(16))
    revision: int = 0
    """The project's, when this was written."""

    def hash(self, text: str) -> str:
        return hmac.digest(self.key.encode(), fingerprint(text), "sha256").hex()[:14]

    def entries(self) -> Iterator[tuple[str, Entry]]:
        return ((name, entry) for name, source in self.named.items() for entry in source.entries)

    def former(self) -> Iterator[Entry]:
        return (entry for source in self.named.values() for entry in source.former)

    def check_size(self) -> None:
        rules = [len(source.entries) for source in self.named.values() if source.entries]
        if sum(rules) > MAX_RULES or len(rules) > MAX_SOURCES:
            raise too_many_rules()


def too_many_rules() -> TooLarge:
    return TooLarge(
        f"A project keeps up to {MAX_RULES:,} rules from {MAX_SOURCES:,} files in sync, and fewer if their "
        "names and scopes are long. Nothing was saved. Forget a source, or import without syncing."
    )


def load_sources(call: Call, project: Project) -> Sources:
    key = keys.sources(project.id)
    if not (item := call.runtime.table.get(key) if project.exists else None):
        return Sources()
    plain = unseal(rows_of(call.runtime, project).key, item["body"], f"{project.id}/{key.sk}")
    stored = json.loads(zlib.decompress(plain))
    scopes = [tuple(scope) for scope in stored["scopes"]]

    def entries(rows: list[list[Any]]) -> list[Entry]:
        return [Entry(*row)._replace(scope=scopes[row[3]]) for row in rows]

    named = {
        name: Source(**source | {"entries": entries(source["entries"]), "former": entries(source["former"])})
        for name, source in stored["sources"].items()
    }
    return Sources(named, stored["declined"], stored["key"], item["revision"])


def storing(writer: Writer, sources: Sources) -> Put:
    """The write's own condition on the project's revision makes the check here exact."""
    key = keys.sources(writer.project.id)
    current = writer.call.runtime.table.get(key) if writer.project.exists else None
    if (current["revision"] if current else 0) != sources.revision:
        raise Conflict(
            "Another import got there first, so nothing was saved. Try again.", code="version_conflict"
        )
    sealed = seal(writer.rows.key, packed(sources), f"{writer.project.id}/{key.sk}")
    return Put(key, {"body": sealed, "revision": writer.project.head.revision + 1})


def packed(sources: Sources) -> bytes:
    scopes: dict[Scope, int] = {}

    def rows(entries: list[Entry]) -> list[list[object]]:
        return [[*entry[:3], scopes.setdefault(entry.scope, len(scopes)), *entry[4:]] for entry in entries]

    named, room = {}, _MAX_FORMER
    for name, source in sorted(sources.named.items(), key=lambda each: -each[1].synced_at):
        former = source.former[:room]
        room -= len(former)
        if source.entries or former:
            details = asdict(replace(source, entries=[], former=[]))
            named[name] = details | {"entries": rows(source.entries), "former": rows(former)}
    declined = sources.declined[-_MAX_DECLINED:]
    stored = {"key": sources.key, "sources": named, "scopes": list(scopes), "declined": declined}
    if len(body := zlib.compress(json.dumps(stored, separators=(",", ":")).encode())) > _MAX_BYTES:
        raise too_many_rules()
    return body
