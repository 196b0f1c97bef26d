"""An account's credit as its holder sees it. Free, so that it answers when credit has run out."""

from dataclasses import dataclass

from hermit.accounts.calls import Call
from hermit.credit.balance import Credit, price_of
from hermit.credit.ledger import Entry, read_ledger
from hermit.credit.monthly_reset import roll_over
from hermit.times import month_of, start_of_next_month


@dataclass(frozen=True)
class Usage:
    month: str
    reads: int
    writes: int
    waived: int = 0

    @property
    def spent(self) -> int:
        return price_of(self.reads, self.writes) - self.waived


@dataclass(frozen=True)
class Statement:
    """`months` and `ledger` are newest first; `months` starts with this one."""

    credit: Credit
    allowance: int
    renews_at: int
    months: list[Usage]
    ledger: list[Entry]


def statement(call: Call) -> Statement:
    # The reset skips idle accounts. Closing their month here makes the ledger add up to the balance.
    credit = roll_over(call.runtime, call.reads, call.account.id, call.now) or Credit(
        month_of(call.now), 0, 0
    )
    ledger = read_ledger(call.runtime.table, call.account.id)
    closed = [_closed_month(line) for line in ledger if line.kind == "usage"]
    return Statement(
        credit=credit,
        allowance=call.runtime.settings.allowance,
        renews_at=start_of_next_month(call.now),
        months=[Usage(credit.month, credit.reads, credit.writes, credit.waived), *closed],
        ledger=ledger,
    )


def _closed_month(line: Entry) -> Usage:
    reads, writes = line.reads or 0, line.writes or 0
    return Usage(line.month, reads, writes, price_of(reads, writes) + line.amount)
