"""How authorization codes, grants and their tokens are stored. A grant is a credential of kind `app`."""

from hermit.accounts.credentials import Credential, expiry
from hermit.accounts.tokens import hash_token
from hermit.storage import keys
from hermit.storage.actions import ABSENT, PRESENT, Action, ConditionCheck, Delete, Put, Update
from hermit.storage.items import Item, Key, key_of


def grant_key(token: Item) -> Key:
    return keys.credential(token["account"], token["credential"])


def store_code(code: str, promised: Item, expires_at: int) -> Put:
    return Put(keys.token(hash_token(code)), promised | expiry(expires_at), ABSENT)


def redeem_code(code: Item, app: Credential, now: int) -> list[Action]:
    unused = f"{PRESENT} AND attribute_not_exists(#usedAt)"
    return [
        Update(key_of(code), "SET #usedAt = :now", unused, {"now": now}),
        ConditionCheck(keys.account(app.account_id)),
        app.stored(),
    ]


def use_refresh_token(token: Item, now: int, grant_expires_at: int) -> list[Action]:
    return [
        Update(key_of(token), "SET #usedAt = if_not_exists(#usedAt, :now)", values={"now": now}),
        Update(grant_key(token), "SET #expiresAt = :expiresAt, #ttl = :ttl", values=expiry(grant_expires_at)),
    ]


def drop_token(token: Item) -> Delete:
    return Delete(key_of(token))


def end_grant(token: Item) -> Delete:
    return Delete(grant_key(token))
