"""The changes to credit other than charges, each written with its line in the ledger."""

import secrets
from dataclasses import asdict, dataclass
from itertools import islice
from typing import Literal

from hermit.credit import rows
from hermit.credit.balance import Charge, Credit
from hermit.storage import keys
from hermit.storage.actions import Action, Put
from hermit.storage.table import Table
from hermit.times import month_of

EntryKind = Literal["allowance", "grant", "burn", "usage", "lapse"]


@dataclass(frozen=True)
class Entry:
    """The amounts of an account's entries, less this month's spending, add up to its balance."""

    kind: EntryKind
    amount: int
    at: int
    month: str
    reads: int | None = None
    writes: int | None = None
    signature: str | None = None


def open_credit(account_id: str, allowance: int, now: int) -> list[Action]:
    month = month_of(now)
    return [
        rows.opened(account_id, Credit(month, allowance, allowance)),
        *_lines(account_id, Entry("allowance", allowance, now, month)),
    ]


def add_credit(
    account_id: str, amount: int, kind: Literal["grant", "burn"], now: int, signature: str | None = None
) -> list[Action]:
    return [
        rows.topped_up(account_id, amount),
        *_lines(account_id, Entry(kind, amount, now, month_of(now), signature=signature)),
    ]


def start_month(
    account_id: str, old: Credit, new: Credit, now: int, first: Charge | None = None
) -> list[Action]:
    """Closes the stored month and opens the new one, less its `first` charge."""
    return [
        rows.replaced(account_id, old, new.after(first) if first else new),
        *_lines(
            account_id,
            Entry("usage", -old.spent, now, old.month, old.reads, old.writes),
            Entry("lapse", -old.free_left, now, old.month),
            Entry("allowance", new.free, now, new.month),
        ),
    ]


def read_ledger(table: Table, account_id: str, limit: int = 200) -> list[Entry]:
    """Newest first."""
    items = islice(table.query(keys.account_owner(account_id), keys.LEDGER, descending=True), limit)
    return [
        Entry(
            i["kind"], i["amount"], i["at"], i["month"], i.get("reads"), i.get("writes"), i.get("signature")
        )
        for i in items
    ]


def _lines(account_id: str, *entries: Entry) -> list[Action]:
    return [
        Put(keys.ledger_entry(account_id, entry.at, f"{place}{secrets.token_hex(4)}"), asdict(entry))
        for place, entry in enumerate(entries)
        if entry.amount or entry.reads or entry.writes
    ]
