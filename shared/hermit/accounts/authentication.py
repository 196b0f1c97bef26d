"""From a token to a call. Nothing here is cached, so revoking takes effect on the next request."""

import math
from collections.abc import Hashable, Iterable
from contextlib import suppress

from hermit.accounts.accounts import is_admitted
from hermit.accounts.calls import Call, retrying
from hermit.accounts.credentials import Credential, has_expired
from hermit.accounts.tokens import has_use, hash_token
from hermit.errors import RateLimited, Unauthorized
from hermit.runtime import Runtime
from hermit.storage import keys
from hermit.storage.actions import Update
from hermit.storage.items import Item, Key
from hermit.storage.reads import Reads
from hermit.storage.table import OutcomeUnknown
from hermit.times import MINUTE, SECOND

BEARER_USES = ("key", "at")
BROWSER_USES = ("web",)


def authenticate(
    runtime: Runtime,
    token: str | None,
    *,
    uses: tuple[str, ...] = BEARER_USES,
    about: Hashable = None,
    expect: Iterable[Key] = (),
) -> Call:
    """`about` (say, the project's name) and `expect` only let the call's later reads share the first trip."""
    if not token:
        raise Unauthorized("Send an API key or access token as `Authorization: Bearer <key>`.")
    if not has_use(token, *uses):
        raise _refused()
    token_hash, now, reads = hash_token(token), runtime.clock(), runtime.reads()
    reads.expect(expect)
    reads.prefetch_for((token_hash, about))
    reads.prefetch_for(token_hash)

    def admit() -> Credential:
        item = _credential_item(runtime, reads, token_hash, now)
        _count_request(runtime, item, now)
        return Credential.from_item(item)

    credential = retrying(runtime, reads, admit)
    reads.prefetch_for((token_hash, about))
    return Call(runtime, reads, credential, now)


def _credential_item(runtime: Runtime, reads: Reads, token_hash: str, now: int) -> Item:
    token = reads.get(keys.token(token_hash))
    if token is None or has_expired(token, now):
        raise _refused()
    account_id = token["account"]
    credential, account, _ = reads.get_many(
        [keys.credential(account_id, token["credential"]), keys.account(account_id), keys.credit(account_id)]
    )
    if credential is None or account is None or has_expired(credential, now):
        raise _refused()
    if not is_admitted(runtime.settings, account):
        raise Unauthorized("This Hermit is private, and your account is no longer on its list of users.")
    return credential


def _count_request(runtime: Runtime, credential: Item, now: int) -> None:
    """A minute starts with its first request. Each credential has its own count."""
    limit, started = runtime.settings.rate_limit, credential.get("minuteStart")
    if started is None or now >= started + MINUTE:
        change = "SET #minuteStart = :now, #requests = :one, #lastUsedAt = :now"
        condition = (
            "#minuteStart = :started"
            if started
            else "attribute_exists(PK) AND attribute_not_exists(#minuteStart)"
        )
    elif credential["requests"] < limit:
        change = "SET #lastUsedAt = :now ADD #requests :one"
        condition = "#minuteStart = :started AND #requests < :limit"
    else:
        wait = min(math.ceil((started + MINUTE - now) / SECOND), 60)
        raise RateLimited(f"More than {limit} requests in a minute. Try again in {wait} seconds.", wait)
    key = keys.credential(credential["account"], credential["id"])
    values = {"now": now, "one": 1, "started": started, "limit": limit}
    with suppress(OutcomeUnknown):  # One request that may have gone uncounted is no reason to fail it.
        runtime.table.update_at_most_once(Update(key, change, condition, values))


def _refused() -> Unauthorized:
    return Unauthorized("This key or token is unknown, revoked or expired. Sign in again, or make a new key.")
