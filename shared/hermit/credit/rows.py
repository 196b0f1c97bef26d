"""Every write to an account's credit and to a member's usage, with the condition that keeps it exact."""

from dataclasses import asdict

from hermit.accounts.membership import Membership
from hermit.credit.balance import Charge, Credit
from hermit.storage import keys
from hermit.storage.actions import ABSENT, PRESENT, Put, Update
from hermit.storage.items import Item
from hermit.times import DAY, ttl

# Long enough for the monthly reset to be run again by hand.
_ACTIVE_MARK_LIFE = 100 * DAY
_COUNTING = "ADD #reads :reads, #writes :writes"
_SAME_MONTH = "#month = :month"


def opened(account_id: str, credit: Credit) -> Put:
    return Put(keys.credit(account_id), asdict(credit), ABSENT)


def topped_up(account_id: str, amount: int) -> Update:
    return Update(keys.credit(account_id), "ADD #balance :amount", values={"amount": amount})


def replaced(account_id: str, old: Credit, new: Credit) -> Put:
    """Provided that nothing was spent, counted or added meanwhile."""
    unchanged = " AND ".join(f"#{name} = :{name}" for name in ("month", "balance", "free", "reads", "writes"))
    return Put(keys.credit(account_id), asdict(new), unchanged, asdict(old))


def charged(account_id: str, credit: Credit, charge: Charge) -> Update:
    """Of a crowd that all found the month unused, only one goes on with the transaction that marks it."""
    unused = "" if credit.was_used else " AND #reads = :none AND #writes = :none"
    condition = f"#balance >= :cost AND {_SAME_MONTH}{unused}"
    return Update(keys.credit(account_id), _spending(charge), condition, _values(credit.month, charge))


def refunded(account_id: str, month: str, charge: Charge) -> Update:
    return Update(keys.credit(account_id), _spending(charge), _SAME_MONTH, _values(month, charge, -1))


def marked_active(account_id: str, month: str, now: int) -> Put:
    return Put(keys.active_account(month, account_id), {"ttl": ttl(now + _ACTIVE_MARK_LIFE)})


def counted(membership: Membership, month: str, charge: Charge) -> Update:
    """Fails, and the change with it, if the member was removed or their cap no longer has room."""
    member, cap = membership.member, membership.member.monthly_cap
    conditions = [PRESENT, "attribute_not_exists(#cap)" if cap is None else "#cap = :cap"]
    if member.month >= month:
        change = f"{_COUNTING}, #spent :cost"
        if cap is not None and charge.cost:
            conditions.append("#spent <= :room")
    else:
        change = "SET #month = :month, #spent = :cost, #reads = :reads, #writes = :writes"
        conditions.append("(attribute_not_exists(#month) OR #month < :month)")
    values = _values(month, charge) | {"cap": cap, "room": (cap or 0) - charge.cost}
    key = keys.member(membership.team.slug, member.account_id)
    return Update(key, change, " AND ".join(conditions), values)


def uncounted(membership: Membership, month: str, charge: Charge) -> Update:
    key = keys.member(membership.team.slug, membership.member.account_id)
    values = _values(max(month, membership.member.month), charge, -1)
    return Update(key, f"{_COUNTING}, #spent :cost", _SAME_MONTH, values)


def _spending(charge: Charge) -> str:
    return f"{_COUNTING}, " + ("#balance :less, #free :less" if charge.cost else "#waived :waived")


def _values(month: str, charge: Charge, sign: int = 1) -> Item:
    amounts = vars(charge) | {"less": -charge.cost, "waived": charge.waived, "none": 0}
    return {name: sign * amount for name, amount in amounts.items()} | {"month": month}
