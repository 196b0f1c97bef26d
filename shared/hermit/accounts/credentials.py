"""A credential is one API key, connected app or browser sign-in. Tokens point to it.

Deleting the credential therefore revokes all of its tokens at once.
"""

import re
import secrets
from dataclasses import dataclass
from typing import Literal

from hermit.accounts.tokens import hash_token
from hermit.redaction import redact
from hermit.storage import keys
from hermit.storage.actions import ABSENT, Delete, Put
from hermit.storage.items import Item, Key
from hermit.storage.table import Table
from hermit.times import ttl

MAX_NAME_LENGTH = 80

# Enough for any secret that starts within a label to be seen whole.
_READ_AT_MOST = 4000
_NOT_TEXT = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff]")

Scope = Literal["read", "write", "admin"]
Kind = Literal["key", "app", "browser"]
SCOPES: tuple[Scope, ...] = ("read", "write", "admin")

_MAX_EVICTIONS = 50


@dataclass(frozen=True)
class Credential:
    id: str
    account_id: str
    kind: Kind
    name: str
    scope: Scope
    created_at: int
    projects: frozenset[str] | None = None
    expires_at: int | None = None
    last_used_at: int | None = None

    @classmethod
    def from_item(cls, item: Item) -> "Credential":
        return cls(
            id=item["id"],
            account_id=item["account"],
            kind=item["kind"],
            name=item["name"],
            scope=item["scope"],
            created_at=item["createdAt"],
            projects=item.get("projects"),
            expires_at=item.get("expiresAt"),
            last_used_at=item.get("lastUsedAt"),
        )

    @property
    def key(self) -> Key:
        return keys.credential(self.account_id, self.id)

    def allows(self, scope: Scope) -> bool:
        return SCOPES.index(self.scope) >= SCOPES.index(scope)

    def covers(self, project_id: str) -> bool:
        return self.projects is None or project_id in self.projects

    def stored(self, **extra: object) -> Put:
        attributes = {
            "id": self.id,
            "account": self.account_id,
            "kind": self.kind,
            "name": self.name,
            "scope": self.scope,
            "createdAt": self.created_at,
            "projects": self.projects,
        }
        return Put(self.key, attributes | expiry(self.expires_at) | extra, ABSENT)

    def opened_by(self, token: str, expires_at: int | None, **extra: object) -> Put:
        attributes = {"account": self.account_id, "credential": self.id} | expiry(expires_at) | extra
        return Put(keys.token(hash_token(token)), attributes, ABSENT)


def new_credential_id() -> str:
    return secrets.token_hex(8)


def has_expired(item: Item, now: int) -> bool:
    return bool(item.get("expiresAt", now + 1) <= now)


def list_credentials(table: Table, account_id: str, kind: Kind, now: int) -> list[Credential]:
    """Those still in force, newest first."""
    items = table.query(keys.account_owner(account_id), keys.CREDENTIALS)
    found = [
        Credential.from_item(item) for item in items if item["kind"] == kind and not has_expired(item, now)
    ]
    return sorted(found, key=lambda credential: credential.created_at, reverse=True)


def make_room(table: Table, account_id: str, kind: Kind, most: int, now: int) -> list[Delete]:
    """Ends the longest unused, so that one more fits. A sign-in is never refused for want of room."""
    held = list_credentials(table, account_id, kind, now)
    held.sort(key=lambda credential: credential.last_used_at or credential.created_at, reverse=True)
    return [Delete(credential.key) for credential in held[most - 1 :][:_MAX_EVICTIONS]]


def expiry(expires_at: int | None) -> Item:
    return {} if expires_at is None else {"expiresAt": expires_at, "ttl": ttl(expires_at)}


def clean_credential_name(name: str) -> str:
    """One line with no secret and nothing hidden in it. The caller decides what to do about its length."""
    return " ".join(redact(_NOT_TEXT.sub("", name[:_READ_AT_MOST])).text.split())
