"""API keys and connected apps, as their holder manages them. A key is shown once, and may be limited."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from hermit.accounts.calls import Call
from hermit.accounts.credentials import (
    MAX_NAME_LENGTH,
    SCOPES,
    Credential,
    Kind,
    Scope,
    clean_credential_name,
    list_credentials,
    new_credential_id,
)
from hermit.accounts.tokens import hash_token, new_token
from hermit.errors import Conflict, InvalidRequest, NotFound
from hermit.projects.access import locate, project_by_id, refuse_if_ambiguous, unknown_project
from hermit.runtime import Runtime
from hermit.storage import keys
from hermit.storage.actions import ConditionCheck, Delete
from hermit.times import parse_expiry

MAX_KEYS = 100
MAX_PROJECTS_PER_KEY = 50


@dataclass(frozen=True)
class NewKey:
    credential: Credential
    secret: str


def create_key(
    call: Call,
    name: str,
    scope: str = "write",
    projects: Sequence[str] | None = None,
    expires: str | None = None,
) -> NewKey:
    """`projects` are names, None for all. `expires` is a date, an RFC 3339 time or `never`."""
    call.require("admin")
    label = clean_credential_name(name)
    if not 0 < len(label) <= MAX_NAME_LENGTH:
        raise InvalidRequest(f"A key needs a name of 1 to {MAX_NAME_LENGTH} characters.")
    if scope not in SCOPES:
        raise InvalidRequest("A key's scope is read, write or admin.")
    expires_at = parse_expiry(expires) if expires else None
    if expires_at is not None and expires_at <= call.now:
        raise InvalidRequest("`expires` is in the past, so the key would never work.")
    project_ids = None if projects is None else _project_ids(call, projects)
    return call.retrying(
        lambda: issue_key(
            call.runtime, call.account.id, label, scope, project_ids=project_ids, expires_at=expires_at
        )
    )


def list_keys(call: Call) -> list[Credential]:
    return list_held(call, "key")


def revoke_key(call: Call, key_id: str) -> None:
    revoke_held(call, "key", key_id)


def project_names(call: Call, key: Credential) -> list[str] | None:
    """What the key's projects are called now, less any that are gone. None if it has no limit."""
    if key.projects is None:
        return None
    call.reads.expect(map(keys.project, key.projects))
    return sorted(project.ref for project_id in key.projects if (project := project_by_id(call, project_id)))


def list_held(call: Call, kind: Kind) -> list[Credential]:
    call.require("admin")
    return list_credentials(call.runtime.table, call.account.id, kind, call.now)


def revoke_held(call: Call, kind: Kind, credential_id: str) -> None:
    call.require("admin")
    key = keys.credential(call.account.id, credential_id)
    item = call.reads.get(key) if credential_id.isalnum() and len(credential_id) <= 64 else None
    if item is None or item["kind"] != kind:
        raise NotFound(f"You have no such {kind}. It may have been revoked already.")
    # An app's tokens expire by themselves. A key's may not, so it goes with the key.
    tokens = [keys.token(item["tokenHash"])] if "tokenHash" in item else []
    call.commit([Delete(doomed) for doomed in (key, *tokens)])


def issue_key(
    runtime: Runtime,
    account_id: str,
    name: str,
    scope: Scope,
    *,
    project_ids: frozenset[str] | None = None,
    expires_at: int | None = None,
) -> NewKey:
    now = runtime.clock()
    if len(list_credentials(runtime.table, account_id, "key", now)) >= MAX_KEYS:
        raise Conflict(f"An account holds at most {MAX_KEYS} keys. Revoke one first.", code="too_many_keys")
    credential = Credential(new_credential_id(), account_id, "key", name, scope, now, project_ids, expires_at)
    secret = new_token("key")
    runtime.table.commit(
        [
            ConditionCheck(keys.account(account_id)),
            credential.stored(tokenHash=hash_token(secret)),
            credential.opened_by(secret, expires_at),
        ]
    )
    return NewKey(credential, secret)


def _project_ids(call: Call, refs: Sequence[str]) -> frozenset[str]:
    if not 0 < len(refs) <= MAX_PROJECTS_PER_KEY:
        raise InvalidRequest(f"Limit a key to between 1 and {MAX_PROJECTS_PER_KEY} projects, or not at all.")
    return frozenset(_project_id(call, ref) for ref in refs)


def _project_id(call: Call, ref: str) -> str:
    """A limit is bound to ids: it follows a rename, and does not pass to a new project of the same name."""
    place = locate(call, ref)
    refuse_if_ambiguous(call, place)
    if place.project is None:
        raise unknown_project(call, place)
    return place.project.head.id


def list_apps(call: Call) -> list[Credential]:
    """One client may be connected from several machines, so each later sign-in under a name is numbered."""
    apps, seen = [], Counter[str]()
    for app in reversed(list_held(call, "app")):
        seen[app.name] += 1
        apps.append(
            replace(app, name=f"{app.name} (sign-in {seen[app.name]})") if seen[app.name] > 1 else app
        )
    return apps[::-1]


def revoke_app(call: Call, app_id: str) -> None:
    """Every access and refresh token of the app stops working with its next request."""
    revoke_held(call, "app", app_id)
