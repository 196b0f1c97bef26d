"""Deleting an account.

One transaction removes the account's item, and with it the key to all its projects, its credit and
its identities. Every credential needs that item, so all stop working. A chore removes the rest.
"""

from hermit.accounts.accounts import IDENTITY_ATTRIBUTES
from hermit.accounts.calls import Call
from hermit.accounts.membership import load_memberships
from hermit.chores import Chore, Task
from hermit.credit.allowance import mark_allowance_left
from hermit.credit.charging import own_credit
from hermit.errors import Conflict
from hermit.storage import keys
from hermit.storage.actions import Action, Delete, Put
from hermit.storage.items import Item
from hermit.teams.rows import not_paid_by
from hermit.teams.wording import payer_words


def delete_account(call: Call) -> None:
    """What the account wrote in team projects stays with the team."""
    call.require("admin")
    purge = Chore(Task.PURGE_ACCOUNT, call.account.id)

    def attempt() -> None:
        account = call.account
        profile = call.reads.get(keys.account(account.id)) or {}
        call.commit(
            [
                *_pays_for_no_team(call),
                *_free_identities(call, profile),
                _delete_unchanged(account.id, profile),
                Delete(keys.credit(account.id)),
                Put(keys.account_remains(account.id), {"projects": account.projects, "teams": account.teams}),
                purge.planned(call.now),
            ]
        )

    call.retrying(attempt)
    purge.announce(call.runtime)


def _pays_for_no_team(call: Call) -> list[Action]:
    account = call.account
    teams = [one.team for one in load_memberships(call.reads, account.id, sorted(account.teams))]
    if paid_for := [team.slug for team in teams if team.payer == account.id]:
        words = payer_words(call)
        raise Conflict(
            f"You {words.you_are} {'team' if len(paid_for) == 1 else 'teams'} {', '.join(paid_for)}. "
            f"{words.handing_over} to another owner, or delete the team, before you delete your account.",
            code="team_payer",
        )
    return [not_paid_by(team, account.id) for team in teams]


def _free_identities(call: Call, profile: Item) -> list[Action]:
    left = own_credit(call).free_left
    actions: list[Action] = []
    for provider, attribute in IDENTITY_ATTRIBUTES.items():
        if subject := profile.get(attribute):
            actions.append(Delete(keys.identity(provider, subject)))
            if left < call.runtime.settings.allowance:
                actions.append(mark_allowance_left(provider, subject, left, call.now))
    return actions


def _delete_unchanged(account_id: str, profile: Item) -> Delete:
    """A project, team or identity added since the account was read would be left behind."""
    watched = ("id", "projects", "teams", *IDENTITY_ATTRIBUTES.values())
    clauses = (
        f"#{name} = :{name}" if name in profile else f"attribute_not_exists(#{name})" for name in watched
    )
    return Delete(keys.account(account_id), " AND ".join(clauses), profile)
