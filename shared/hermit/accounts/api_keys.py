"""API keys: named, shown once, and optionally limited in scope, projects and time."""

from dataclasses import dataclass

from hermit.accounts.credentials import Credential, Scope, list_credentials, new_credential_id
from hermit.accounts.tokens import hash_token, new_token
from hermit.errors import Conflict
from hermit.runtime import Runtime
from hermit.storage import keys
from hermit.storage.actions import ConditionCheck

MAX_KEYS = 100


@dataclass(frozen=True)
class NewKey:
    credential: Credential
    secret: str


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
