"""How claims, credited burns and the watch on a wallet are stored."""

from hermit.burns.verdict import Burned
from hermit.credit.ledger import add_credit
from hermit.storage import keys
from hermit.storage.actions import ABSENT, Action, ConditionCheck, Delete, Put, Update
from hermit.storage.items import Item
from hermit.times import DAY, ttl

_UNCREDITED_CLAIM_LIFE = 30 * DAY
_UNCREDITED = f"{ABSENT} OR #status <> :credited"
_STATUSES = {"credited": "credited", "pending": "pending"}


def open_claim(
    account_id: str, signature: str, wallet: str, ticket: str, now: int, deadline: int
) -> list[Action]:
    claim = {
        "signature": signature,
        "wallet": wallet,
        "status": "pending",
        "claimedAt": now,
        "deadline": deadline,
        "ticket": ticket,
        "ttl": ttl(now + _UNCREDITED_CLAIM_LIFE),
    }
    return [
        Put(keys.claim(account_id, signature), claim, _UNCREDITED, _STATUSES),
        ConditionCheck(keys.account(account_id)),
    ]


def explain_claim(account_id: str, claim: Item, status: str, reason: str) -> Update:
    """Fails if the claim has been settled, dismissed or made again since it was read."""
    return Update(
        keys.claim(account_id, claim["signature"]),
        "SET #status = :status, #reason = :reason",
        "#status = :pending AND #ticket = :ticket",
        _STATUSES | {"status": status, "reason": reason, "ticket": claim["ticket"]},
    )


def drop_claim(account_id: str, signature: str) -> Delete:
    return Delete(keys.claim(account_id, signature), _UNCREDITED, _STATUSES)


def credit_burn(account_id: str, claim: Item, burn: Burned, now: int) -> list[Action]:
    """The burn's record is what makes it count once, whoever claims or finds it."""
    settled = {name: claim[name] for name in ("signature", "wallet", "claimedAt")}
    return [
        Put(keys.burn(burn.signature, claim["wallet"]), {"amount": burn.amount, "creditedAt": now}, ABSENT),
        Put(
            keys.claim(account_id, claim["signature"]),
            settled | {"status": "credited", "amount": burn.amount},
        ),
        *add_credit(account_id, burn.amount, "burn", now, burn.signature),
    ]


def start_watch(account_id: str, watch: Item, earlier: Item | None) -> list[Action]:
    unchanged = "#ticket = :ticket" if earlier else ABSENT
    return [
        Put(keys.burn_watch(account_id), watch, unchanged, earlier or {}),
        ConditionCheck(keys.account(account_id)),
    ]


def note_examined(account_id: str, watch: Item, examined: list[str]) -> Update:
    return Update(
        keys.burn_watch(account_id),
        "SET #examined = :examined",
        "#wallet = :wallet AND #mint = :mint",
        watch | {"examined": examined},
    )
