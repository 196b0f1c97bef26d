"""An account's credit.

`balance` is all that can be spent. `free` is what is left of the allowance, and may go below zero:
a charge subtracts from both, which spends free credit first with one condition on one attribute.
"""

from dataclasses import dataclass

from hermit import amounts
from hermit.storage.items import Item


def price_of(reads: int, writes: int) -> int:
    return reads * amounts.READ + writes * amounts.WRITE


@dataclass(frozen=True)
class Charge:
    """`cost` is nothing while metering is off, when calls are only counted."""

    reads: int
    writes: int
    cost: int

    @property
    def waived(self) -> int:
        return price_of(self.reads, self.writes) - self.cost


@dataclass(frozen=True)
class Credit:
    month: str
    balance: int
    free: int
    reads: int = 0
    writes: int = 0
    waived: int = 0
    """What this month's calls would have cost while metering was off."""

    @classmethod
    def from_item(cls, item: Item) -> "Credit":
        return cls(
            item["month"], item["balance"], item["free"], item["reads"], item["writes"], item.get("waived", 0)
        )

    @property
    def spent(self) -> int:
        return price_of(self.reads, self.writes) - self.waived

    @property
    def free_left(self) -> int:
        return max(self.free, 0)

    @property
    def burned(self) -> int:
        """Credit that never expires, whether burned for or granted."""
        return self.balance - self.free_left

    @property
    def was_used(self) -> bool:
        return bool(self.reads or self.writes)

    def in_month(self, month: str, allowance: int) -> "Credit":
        # Never backwards: another instance's clock may already be in the next month.
        return self if month <= self.month else Credit(month, self.burned + allowance, allowance)

    def after(self, charge: Charge) -> "Credit":
        return Credit(
            self.month,
            self.balance - charge.cost,
            self.free - charge.cost,
            self.reads + charge.reads,
            self.writes + charge.writes,
            self.waived + charge.waived,
        )
