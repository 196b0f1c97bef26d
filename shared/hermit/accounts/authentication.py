"""From a token to a call. No verdict is cached, so revoking takes effect on the next request."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from contextlib import suppress

from hermit.accounts import rate_limits
from hermit.accounts.accounts import DISABLED, is_admitted
from hermit.accounts.calls import Call, retrying
from hermit.accounts.credentials import Credential, has_expired
from hermit.accounts.tokens import has_use, hash_token
from hermit.errors import HermitError, Unauthorized
from hermit.runtime import Runtime
from hermit.storage import keys
from hermit.storage.items import Item, Key
from hermit.storage.reads import Reads
from hermit.storage.table import ConditionFailed
from hermit.storage.tallies import Tally

BEARER_USES = ("key", "at")
BROWSER_USES = ("web",)


def authenticate(
    runtime: Runtime,
    token: str | None,
    *,
    uses: tuple[str, ...] = BEARER_USES,
    about: Hashable = None,
    expect: Iterable[Key] = (),
    meanwhile: Callable[[], Mapping[str, bytes | None]] | None = None,
) -> Call:
    """`about` (say, the project's name) and `expect` only let the call's later reads share the first trip.

    `meanwhile` makes the call's vectors during that trip. It runs only for a token whose last request this
    instance let in, so a stranger or a key past its limit gets no work done.
    """
    if not token:
        raise Unauthorized("Send an API key or access token as `Authorization: Bearer <key>`.")
    if not has_use(token, *uses):
        raise _refused()
    token_hash, now, reads = hash_token(token), runtime.clock(), runtime.reads()
    reads.expect(expect)
    reads.prefetch_for((token_hash, about))
    reads.prefetch_for(token_hash)
    vectors: dict[str, bytes | None] = {}
    embed = [lambda: vectors.update(meanwhile())] if meanwhile else []
    counted = _read_and_count(runtime, reads, token_hash, now, embed)

    def admit() -> Credential:
        credential = Credential.from_item(_credential_item(runtime, reads, token_hash, now))
        own, account = rate_limits.tallies_of(runtime, credential)
        rate_limits.check_room(runtime, reads, account, now, is_account=True)
        if not counted:
            rate_limits.check_room(runtime, reads, own, now)
            rate_limits.count_request(runtime, own, now)
        account.unsent += 1
        runtime.tallies.by_token[token_hash] = (counted or own, account)
        return credential

    try:
        credential = retrying(runtime, reads, admit)
    except HermitError:
        runtime.tallies.by_token.pop(token_hash, None)
        raise
    reads.prefetch_for((token_hash, about))
    return Call(runtime, reads, credential, now, vectors)


def _read_and_count(
    runtime: Runtime, reads: Reads, token_hash: str, now: int, also: Sequence[Callable[[], object]]
) -> Tally | None:
    """One trip in place of two, for a token that this instance knows. Returns the tally that counted it."""
    if not (known := runtime.tallies.by_token.get(token_hash)):
        return None
    (own, account), counted = known, None

    def count() -> None:
        nonlocal counted
        with suppress(ConditionFailed):
            rate_limits.count_request(runtime, own, now)
            counted = own

    is_due = rate_limits.is_report_due(runtime, account)
    report = [lambda: rate_limits.report(runtime, account, now)] if is_due else []
    runtime.table.together(count, *report, lambda: reads.get(keys.token(token_hash)), *also)
    return counted


def _credential_item(runtime: Runtime, reads: Reads, token_hash: str, now: int) -> Item:
    token = reads.get(keys.token(token_hash))
    if token is None or has_expired(token, now):
        raise _refused()
    account_id = token["account"]
    reads.expect([keys.account_requests(account_id)])
    credential, account, _ = reads.get_many(
        [keys.credential(account_id, token["credential"]), keys.account(account_id), keys.credit(account_id)]
    )
    if credential is None or account is None or has_expired(credential, now):
        raise _refused()
    if "disabledAt" in account:
        raise Unauthorized(DISABLED)
    if not is_admitted(runtime.settings, account):
        raise Unauthorized("This Hermit is private, and your account is no longer on its list of users.")
    return credential


def _refused() -> Unauthorized:
    return Unauthorized("This key or token is unknown, revoked or expired. Sign in again, or make a new key.")
