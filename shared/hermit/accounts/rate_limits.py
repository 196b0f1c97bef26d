"""Requests a minute, for each key or sign-in and for its whole account.

A credential's count is exact. An account's would cost every call another write, so an instance adds to it
only when it has a hundredth or so of the limit to report.
"""

import math
from contextlib import suppress

from hermit.accounts.credentials import Credential
from hermit.errors import RateLimited
from hermit.runtime import Runtime
from hermit.settings import Settings
from hermit.storage import keys
from hermit.storage.reads import Reads
from hermit.storage.table import ConditionFailed, OutcomeUnknown
from hermit.storage.tallies import Tally
from hermit.times import MINUTE, SECOND

_BUSY_KEYS_PER_ACCOUNT = 10
_REPORTS_PER_LIMIT = 120


def tallies_of(runtime: Runtime, credential: Credential) -> tuple[Tally, Tally]:
    """Browsers share a count apart from programs, so that a runaway key can still be revoked in the app."""
    key = keys.account_requests(credential.account_id)
    account = Tally(key, "appMinuteStart", "appRequests") if credential.kind == "browser" else Tally(key)
    return Tally(credential.key), runtime.tallies.shared(account)


def count_request(runtime: Runtime, tally: Tally, now: int) -> None:
    """Raises ConditionFailed if the minute is not the one that the tally knows, or has no room left."""
    with suppress(OutcomeUnknown):  # One request that may have gone uncounted is no reason to fail it.
        runtime.table.update_at_most_once(tally.one_more(runtime.settings.rate_limit, now))
    tally.counted(now)


def is_report_due(runtime: Runtime, account: Tally) -> bool:
    return account.unsent >= max(_account_limit(runtime.settings) // _REPORTS_PER_LIMIT, 1)


def report(runtime: Runtime, account: Tally, now: int) -> None:
    amount, account.unsent = account.unsent, 0
    try:
        with suppress(OutcomeUnknown):
            runtime.table.update_at_most_once(account.several_more(amount, now))
    except ConditionFailed:
        account.unsent += amount  # The next call knows when the minute started.


def check_room(runtime: Runtime, reads: Reads, tally: Tally, now: int, *, is_account: bool = False) -> None:
    limit = _account_limit(runtime.settings) if is_account else runtime.settings.rate_limit
    if tally.read(reads.get(tally.key), now) >= limit:
        wait = min(math.ceil(((tally.started or now) + MINUTE - now) / SECOND), 60)
        whose = " from all of this account's keys and sign-ins" if is_account else ""
        raise RateLimited(
            f"More than {limit} requests in a minute{whose}. Try again in {wait} seconds.", wait
        )


def _account_limit(settings: Settings) -> int:
    return settings.account_rate_limit or _BUSY_KEYS_PER_ACCOUNT * settings.rate_limit
