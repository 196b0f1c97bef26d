"""Handing over who pays. Nobody's credit is spent on a team without their consent."""

from dataclasses import replace

from hermit.accounts.accounts import load_account
from hermit.accounts.calls import Call
from hermit.errors import Conflict, Forbidden, InvalidRequest
from hermit.storage import keys
from hermit.storage.actions import ConditionCheck
from hermit.teams.managing import as_owner, commit_as, find_member
from hermit.teams.rows import change_team
from hermit.teams.wording import payer_words


def offer_paying(call: Call, slug: str, account_id: str) -> None:
    """Replaces any earlier offer."""

    def attempt() -> None:
        caller = as_owner(call, slug)
        team, words = caller.team, payer_words(call)
        if team.payer != call.account.id:
            raise Forbidden(f"Only the {words.title} team {team.slug} can hand that over.")
        if account_id == team.payer:
            raise InvalidRequest(f"You {words.you_are} team {team.slug} already. Choose another owner.")
        if find_member(call, team, account_id).role != "owner":
            raise Conflict(f"Only an owner can {words.taking_over} a team. Make this member an owner first.")
        commit_as(call, caller, [change_team(team, replace(team, offered_to=account_id))])

    call.retrying(attempt)


def accept_paying(call: Call, slug: str) -> None:
    def attempt() -> None:
        caller = as_owner(call, slug)
        team, account_id = caller.team, call.account.id
        if team.payer == account_id:
            return
        payer = load_account(call.reads, team.payer)
        # A payer who has been disabled can make no offer, and the team would be tied to them for good.
        if team.offered_to != account_id and not (payer and payer.disabled):
            raise Conflict(f"You have not been asked to {payer_words(call).taking_over} team {team.slug}.")
        taken_over = change_team(team, replace(team, payer=account_id, offered_to=None))
        commit_as(call, caller, [taken_over, ConditionCheck(keys.account(account_id))])

    call.retrying(attempt)


def cancel_offer(call: Call, slug: str) -> None:
    """The payer withdraws it, or the owner who was asked declines."""

    def attempt() -> None:
        caller = as_owner(call, slug)
        team = caller.team
        if team.offered_to is None:
            return
        if call.account.id not in (team.payer, team.offered_to):
            raise Forbidden(
                f"Only the {payer_words(call).title} team {team.slug}, or the one who was asked, "
                "can cancel this offer."
            )
        commit_as(call, caller, [change_team(team, replace(team, offered_to=None))])

    call.retrying(attempt)
