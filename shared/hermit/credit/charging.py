"""Charging a call to its caller, or in a team project to the team's paying owner."""

from contextlib import suppress
from functools import partial

from hermit.accounts.calls import Call
from hermit.accounts.membership import Membership, load_membership
from hermit.credit import refusals, rows
from hermit.credit.balance import Charge, Credit, price_of
from hermit.credit.ledger import start_month
from hermit.errors import OutOfCredit, Unavailable
from hermit.storage import keys
from hermit.storage.actions import Action, Update
from hermit.storage.items import Key
from hermit.storage.table import ConditionFailed, OutcomeUnknown
from hermit.times import month_of


def own_credit(call: Call) -> Credit:
    return _this_month(call, _stored_credit(call, call.account.id))


def check_affordable(call: Call, membership: Membership | None, *, reads: int = 0, writes: int = 0) -> None:
    if not (cost := _charge(call, reads, writes).cost):
        return
    available = _this_month(call, _stored_credit(call, _payer(call, membership))).balance
    if available < cost:
        raise refusals.out_of_credit(call, membership, cost, available)
    if membership and (cap := membership.member.monthly_cap) is not None:
        member = membership.member
        if cost + (member.spent if member.month >= month_of(call.now) else 0) > cap:
            raise refusals.past_cap(call, membership, cap)


def charge(call: Call, membership: Membership | None, *, reads: int = 0, writes: int = 0) -> list[Action]:
    """The actions that pay for a change, six at most. They belong in the same transaction as the change."""
    check_affordable(call, membership, reads=reads, writes=writes)
    payer, due = _payer(call, membership), _charge(call, reads, writes)
    stored = _stored_credit(call, payer)
    credit = _this_month(call, stored)
    # The first charge of a month rolls the account over, so a late schedule harms no one.
    actions: list[Action] = (
        [rows.charged(payer, credit, due)]
        if credit == stored
        else start_month(payer, stored, credit, call.now, due)
    )
    if not credit.was_used:
        actions.append(rows.marked_active(payer, credit.month, call.now))
    if membership:
        actions.append(rows.counted(membership, month_of(call.now), due))
    return actions


def check_can_read(call: Call, membership: Membership | None) -> None:
    """Called before the work, so that a read that `pay_for_read` would refuse loads and searches nothing."""
    if not call.in_app:
        check_affordable(call, membership, reads=1)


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
            case [Update() as payment, Update() as count] if now_in:
                _pay_and_count(call, now_in, payment, count)
            case actions:
                call.runtime.table.commit(actions)

    # The charge may have been made, and the answer is ready: withholding it could charge for nothing.
    with suppress(OutcomeUnknown):
        call.retrying(attempt)


def _pay_and_count(call: Call, membership: Membership, payment: Update, count: Update) -> None:
    """Two updates side by side, and if one is refused the other is taken back.

    A whole team's reads meet on the payer's credit, where transactions would conflict and updates do not.
    """
    table, failures = call.runtime.table, dict[Key, Exception]()

    def send(update: Update) -> None:
        try:
            table.update_at_most_once(update)
        except (ConditionFailed, Unavailable) as error:
            failures[update.key] = error

    table.together(partial(send, payment), partial(send, count))
    unpaid, due = failures.get(payment.key), _charge(call, 1, 0)
    if unpaid:
        if count.key not in failures and not isinstance(unpaid, OutcomeUnknown):
            send(rows.uncounted(membership, month_of(call.now), due))
        raise unpaid
    if isinstance(refusal := failures.get(count.key), ConditionFailed):
        send(rows.refunded(membership.team.payer, payment.values["month"], due))
        # A read that stays paid for is served.
        if payment.key not in failures:
            raise refusal


def _charge(call: Call, reads: int, writes: int) -> Charge:
    return Charge(reads, writes, price_of(reads, writes) if call.runtime.settings.metering else 0)


def _payer(call: Call, membership: Membership | None) -> str:
    return membership.team.payer if membership else call.account.id


def _stored_credit(call: Call, account_id: str) -> Credit:
    item = call.reads.get(keys.credit(account_id))
    if item is None:
        raise OutOfCredit("The account that pays for this project no longer exists.")
    return Credit.from_item(item)


def _this_month(call: Call, stored: Credit) -> Credit:
    return stored.in_month(month_of(call.now), call.runtime.settings.allowance)
