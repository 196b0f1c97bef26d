"""An account's claims to burns. Each account has its own, so one can neither block nor reveal another's."""

from dataclasses import dataclass
from typing import Literal

from hermit.accounts.calls import Call
from hermit.storage import keys
from hermit.storage.items import Item

Status = Literal["pending", "credited", "rejected"]


@dataclass(frozen=True)
class Claim:
    """`amount` is the credit given, in hundredths. A pending claim gets a `reason` when checks stop."""

    signature: str
    status: Status
    amount: int
    reason: str | None
    claimed_at: int

    @classmethod
    def from_item(cls, item: Item) -> "Claim":
        return cls(
            item["signature"], item["status"], item.get("amount", 0), item.get("reason"), item["claimedAt"]
        )


def list_claims(call: Call) -> list[Claim]:
    """Newest first."""
    claims = map(Claim.from_item, call.runtime.table.query(call.account.owner, keys.CLAIMS))
    return sorted(claims, key=lambda claim: claim.claimed_at, reverse=True)
