"""Closing last month for the accounts that spent something in it.

An account's first charge of a month leaves a mark. The reset removes each mark once that account is
rolled over, so the marks that remain are the work that remains.
"""

from collections.abc import Callable
from dataclasses import dataclass

from hermit.accounts.calls import retrying
from hermit.credit.balance import Credit
from hermit.credit.ledger import start_month
from hermit.errors import Unavailable
from hermit.runtime import Runtime
from hermit.storage import keys
from hermit.storage.items import key_of
from hermit.storage.reads import Reads
from hermit.storage.table import in_parallel
from hermit.times import HOUR, month_of, start_of_month

_GRACE = 6 * HOUR


@dataclass(frozen=True)
class Reset:
    month: str
    accounts: int
    finished: bool


def reset_last_month(runtime: Runtime, has_time: Callable[[], bool] = lambda: True) -> Reset:
    now = runtime.clock()
    month = month_of(start_of_month(now) - 1)

    def reset_shard(shard: str) -> Reset:
        accounts, finished = 0, True
        for mark in runtime.table.query(keys.active_accounts(month, shard)):
            if not has_time():
                return Reset(month, accounts, finished=False)
            try:
                roll_over(runtime, runtime.reads(), mark["SK"], now)
                runtime.table.delete_many([key_of(mark)])
                accounts += 1
            except Unavailable:
                finished = False  # One busy account must not hold up those behind it.
        return Reset(month, accounts, finished)

    shards = in_parallel(reset_shard, keys.ACTIVE_SHARDS)
    return Reset(month, sum(shard.accounts for shard in shards), all(shard.finished for shard in shards))


def reset_is_overdue(runtime: Runtime) -> bool:
    """For the alarm. CloudWatch cannot wait a month for a run that never comes, so the outcome is watched."""
    now = runtime.clock()
    if now - start_of_month(now) < _GRACE:
        return False
    month = month_of(start_of_month(now) - 1)
    return any(any(runtime.table.query(keys.active_accounts(month, shard))) for shard in keys.ACTIVE_SHARDS)


def roll_over(runtime: Runtime, reads: Reads, account_id: str, now: int) -> Credit | None:
    """The account's credit, stored in the present month. None if the account was deleted."""

    def attempt() -> Credit | None:
        item = reads.get(keys.credit(account_id))
        if item is None:
            return None
        stored = Credit.from_item(item)
        credit = stored.in_month(month_of(now), runtime.settings.allowance)
        if credit != stored:
            runtime.table.commit(start_month(account_id, stored, credit, now))
            reads.expire()
        return credit

    return retrying(runtime, reads, attempt)
