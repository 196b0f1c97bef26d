"""Charging a call to its caller, or in a team project to the team's paying owner."""

from contextlib import suppress

from hermit import amounts
from hermit.accounts.calls import Call
from hermit.accounts.membership import Membership, load_membership
from hermit.credit.balance import Credit
from hermit.credit.ledger import start_month
from hermit.errors import OutOfCredit
from hermit.storage import keys
from hermit.storage.actions import Action, Put, Update
from hermit.storage.table import OutcomeUnknown
from hermit.times import DAY, month_of, ttl

# Long enough for the monthly reset to be run again by hand.
_ACTIVE_MARK_LIFE = 100 * DAY


def own_credit(call: Call) -> Credit:
    return _this_month(call, _stored_credit(call, call.account.id))


def check_affordable(call: Call, membership: Membership | None, *, reads: int = 0, writes: int = 0) -> None:
    cost = _cost(reads, writes)
    available = _this_month(call, _stored_credit(call, _payer(call, membership))).balance
    if available < cost:
        raise _out_of_credit(call, membership, cost, available)
    if membership and (cap := membership.member.monthly_cap) is not None:
        member = membership.member
        if cost + (member.spent if member.month >= month_of(call.now) else 0) > cap:
            raise OutOfCredit(
                f"This would pass your monthly limit of {amounts.format_credits(cap)} credits in team "
                f"{membership.team.slug}. Ask a team owner to raise it.",
                code="team_out_of_credit",
            )


def charge(call: Call, membership: Membership | None, *, reads: int = 0, writes: int = 0) -> list[Action]:
    """The actions that pay for a change. They belong in the same transaction as the change."""
    check_affordable(call, membership, reads=reads, writes=writes)
    payer = _payer(call, membership)
    stored = _stored_credit(call, payer)
    credit = _this_month(call, stored)
    if credit != stored:
        # The first charge of a month rolls the account over, so a late schedule harms no one.
        call.runtime.table.commit(start_month(payer, stored, credit, call.now))
    cost = _cost(reads, writes)
    values = {"cost": cost, "less": -cost, "reads": reads, "writes": writes, "month": credit.month}
    change = "ADD #balance :less, #free :less, #reads :reads, #writes :writes"
    actions: list[Action] = [
        Update(keys.credit(payer), change, "#balance >= :cost AND #month = :month", values)
    ]
    if not credit.was_used:
        actions.append(
            Put(keys.active_account(credit.month, payer), {"ttl": ttl(call.now + _ACTIVE_MARK_LIFE)})
        )
    if membership:
        actions.append(_member_usage(call, membership, reads, writes))
    return actions


def pay_for_read(call: Call, membership: Membership | None) -> None:
    """Called once the answer is ready, so that a failed read costs nothing. Browsing in the app is free."""
    if not call.in_app:
        charge_one_read(call, membership)


def charge_one_read(call: Call, membership: Membership | None) -> None:
    def attempt() -> None:
        now_in = membership and load_membership(call.reads, call.account.id, membership.team.slug)
        if membership and not now_in:
            return  # Removed while this read was under way; the next call is refused.
        match charge(call, now_in, reads=1):
            case [Update() as only]:
                call.runtime.table.update_at_most_once(only)
            case actions:
                call.runtime.table.commit(actions)

    # The charge may have been made, and the answer is ready: withholding it could charge for nothing.
    with suppress(OutcomeUnknown):
        call.retrying(attempt)


def _cost(reads: int, writes: int) -> int:
    return reads * amounts.READ + writes * amounts.WRITE


def _payer(call: Call, membership: Membership | None) -> str:
    return membership.team.payer if membership else call.account.id


def _stored_credit(call: Call, account_id: str) -> Credit:
    item = call.reads.get(keys.credit(account_id))
    if item is None:
        raise OutOfCredit("The account that pays for this project no longer exists.")
    return Credit.from_item(item)


def _this_month(call: Call, stored: Credit) -> Credit:
    return stored.in_month(month_of(call.now), call.runtime.settings.allowance)


def _member_usage(call: Call, membership: Membership, reads: int, writes: int) -> Update:
    """Fails, and the change with it, if the member was removed or their cap no longer has room."""
    member, cost, month = membership.member, _cost(reads, writes), month_of(call.now)
    conditions = ["attribute_exists(PK)"]
    conditions.append("attribute_not_exists(#cap)" if member.monthly_cap is None else "#cap = :cap")
    if member.month >= month:
        change = "ADD #spent :cost, #reads :reads, #writes :writes"
        if member.monthly_cap is not None:
            conditions.append("#spent <= :room")
    else:
        change = "SET #month = :month, #spent = :cost, #reads = :reads, #writes = :writes"
        conditions.append("(attribute_not_exists(#month) OR #month < :month)")
    room = (member.monthly_cap or 0) - cost
    values = {
        "cost": cost,
        "reads": reads,
        "writes": writes,
        "month": month,
        "cap": member.monthly_cap,
        "room": room,
    }
    return Update(
        keys.member(membership.team.slug, member.account_id), change, " AND ".join(conditions), values
    )


def _out_of_credit(call: Call, membership: Membership | None, cost: int, available: int) -> OutOfCredit:
    settings = call.runtime.settings
    link = f"{settings.url}/app/credit"
    if membership and membership.team.payer != call.account.id:
        message = (
            f"Team {membership.team.slug} is out of credit. Ask the team's owner to add credit at {link}"
        )
    else:
        remedy = "Add credit" if settings.burning_is_on else "Ask the operator for more, and see your usage"
        message = (
            f"You are out of credit: this costs {amounts.format_credits(cost)} and "
            f"{amounts.format_credits(available)} is left. Free credit renews on the 1st (UTC). "
            f"{remedy} at {link}"
        )
    return OutOfCredit(message, code="team_out_of_credit" if membership else None)
