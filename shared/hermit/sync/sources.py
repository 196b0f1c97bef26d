"""What a project's rules files said when they were last synced: one sealed item, which holds no rule's text.

Nothing else writes to it. A rule whose memory is missing was forgotten, and one whose memory no longer
has its hash was corrected. All sources share the item, so that a rule can move between files in one step.
"""

import hmac
import json
import secrets
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from hermit.accounts.calls import Call
from hermit.encryption import seal, unseal
from hermit.errors import Conflict
from hermit.memories.cache.instance import rows_of
from hermit.memories.formatting import fingerprint
from hermit.memories.writing.writer import Writer
from hermit.projects.project import Project
from hermit.storage import keys
from hermit.storage.actions import Put
from hermit.sync.folders import RULES_FILES
from hermit.sync.limits import check_counts, too_many_rules

MAX_INHERITED = 2000
HASH_LENGTH = 14
POSITION = "^[0-9a-f:]{1,120}$"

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
    """Twelve bits of hash each for its first and last telling word. An edit mostly leaves one alone."""
    guarded: bool = False
    """Its memory has had guards, so if it has none now, a person took them off."""
    on_demand: bool = False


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
    position: str | None = None
    """Where in git's history this text stood. Only the command line reads it."""
    private: bool = False
    """It is one person's own, and stays behind when the project moves into a team."""
    on_demand: bool = False
    declined: list[str] = field(default_factory=list)
    """In a draft, the lines that its author unticked."""

    @property
    def is_private(self) -> bool:
        return self.private or self.origin == "host"

    def may_be_private(self, name: str) -> bool:
        """A record with no position tells only that git did not track the file, so its name must do."""
        is_unknown = self.place and not self.position and name.rpartition("/")[2] not in RULES_FILES
        return self.is_private or bool(is_unknown)


@dataclass(frozen=True)
class Sources:
    named: dict[str, Source] = field(default_factory=dict)
    declined: list[str] = field(default_factory=list)
    """The lines that were unticked in the app: each one's `whole`, then its `body`."""
    key: str = field(default_factory=lambda: secrets.token_hex(16))
    revision: int = 0
    """The project's, when this was written."""
    drafts: dict[str, Source] = field(default_factory=dict)
    """Each file's last sync by a member, since an owner's."""
    proposed: list[str] = field(default_factory=list)
    """The new words that members' syncs proposed for memories."""
    inherited: dict[str, dict[str, str]] = field(default_factory=dict)
    """Rules that people corrected or forgot before any sync here knew them: by key, then hash, an id."""
    added_privately: list[str] = field(default_factory=list)
    """The private files that were imported without syncing."""

    def hash(self, text: str, key: str | None = None) -> str:
        return hmac.digest((key or self.key).encode(), fingerprint(text), "sha256").hex()[:HASH_LENGTH]

    @property
    def private_names(self) -> set[str]:
        return {
            *self.added_privately,
            *(name for name, each in self.named.items() if each.may_be_private(name)),
        }

    @property
    def ids(self) -> set[str]:
        return {entry.id for _, entry in self.entries()} | {entry.id for entry in self.former()}

    def inheriting(self, key: str, rules: dict[str, str]) -> "Sources":
        room = MAX_INHERITED - sum(map(len, self.inherited.values()))
        some = dict(list(rules.items())[:room])
        merged = {key: self.inherited.get(key, {}) | some} if some else {}
        return replace(self, inherited=self.inherited | merged)

    def entries(self) -> Iterator[tuple[str, Entry]]:
        return ((name, entry) for name, source in self.named.items() for entry in source.entries)

    def former(self) -> Iterator[Entry]:
        return (entry for source in self.named.values() for entry in source.former)

    def check_size(self) -> None:
        check_counts(len(source.entries) for source in self.named.values())


def load_sources(call: Call, project: Project) -> Sources:
    key = keys.sources(project.id)
    if not (item := call.runtime.table.get(key) if project.exists else None):
        return Sources()
    plain = unseal(rows_of(call.runtime, project).key, item["body"], f"{project.id}/{key.sk}")
    stored = json.loads(zlib.decompress(plain))
    scopes = [tuple(scope) for scope in stored.pop("scopes")]

    def entries(rows: list[list[Any]]) -> list[Entry]:
        return [Entry(*row)._replace(scope=scopes[row[3]]) for row in rows]

    def sources(listed: dict[str, Any]) -> dict[str, Source]:
        return {
            name: Source(**each | {"entries": entries(each["entries"]), "former": entries(each["former"])})
            for name, each in listed.items()
        }

    named, drafts = sources(stored.pop("sources")), sources(stored.pop("drafts", {}))
    return Sources(named, drafts=drafts, revision=item["revision"], **stored)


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
    room = _MAX_FORMER

    def rows(entries: list[Entry]) -> list[list[object]]:
        return [[*entry[:3], scopes.setdefault(entry.scope, len(scopes)), *entry[4:]] for entry in entries]

    def listed(named: dict[str, Source]) -> Iterator[tuple[str, object]]:
        nonlocal room
        for name, source in sorted(named.items(), key=lambda each: -each[1].synced_at):
            former = source.former[:room]
            room -= len(former)
            if source.entries or former or source.declined:
                details = {key: value for key, value in vars(source).items() if value or key == "paths"}
                yield name, details | {"entries": rows(source.entries), "former": rows(former)}

    stored = {
        "key": sources.key,
        "sources": dict(listed(sources.named)),
        "drafts": dict(listed(sources.drafts)),
        "scopes": list(scopes),
        "declined": sources.declined[-_MAX_DECLINED:],
        "proposed": sources.proposed[-_MAX_FORMER:],
        "inherited": sources.inherited,
        "added_privately": sources.added_privately,
    }
    # In hashes, short matches are chance, and cost more than they save.
    packer = zlib.compressobj(strategy=zlib.Z_FILTERED, memLevel=9)
    body = packer.compress(json.dumps(stored, separators=(",", ":")).encode()) + packer.flush()
    if len(body) <= _MAX_BYTES:
        return body
    if sources.drafts:  # What members have proposed must not crowd out the record.
        return packed(replace(sources, drafts={}, proposed=[]))
    raise too_many_rules()
