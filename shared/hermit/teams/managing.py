"""Who may change a team."""

import re
from collections.abc import Sequence

from hermit.accounts.accounts import Account
from hermit.accounts.calls import Call
from hermit.accounts.membership import Member, Membership, Team, load_membership
from hermit.errors import Conflict, Forbidden, NotFound
from hermit.storage import keys
from hermit.storage.actions import Action, Update
from hermit.teams import rows
from hermit.teams.names import is_slug

MAX_MEMBERS = 1000
MAX_TEAMS = 50


def as_member(call: Call, slug: str) -> Membership:
    call.require("admin")
    slug = slug.lower()
    membership = load_membership(call.reads, call.account.id, slug) if is_slug(slug) else None
    if membership is None:
        raise NotFound("You are in no team of that name.")
    return membership


def as_owner(call: Call, slug: str) -> Membership:
    membership = as_member(call, slug)
    if membership.member.role != "owner":
        raise Forbidden(f"Only an owner of team {membership.team.slug} can do this.")
    return membership


def find_member(call: Call, team: Team, account_id: str) -> Member:
    if is_id(account_id):
        member, account = call.reads.get_many([keys.member(team.slug, account_id), keys.account(account_id)])
        if member and account:
            return Member.from_item(member)
    raise NotFound(f"Team {team.slug} has no member with that account id.")


def is_id(text: str) -> bool:
    return bool(re.fullmatch(r"[0-9a-f]{16}", text))


def commit_as(call: Call, actor: Membership, actions: Sequence[Action]) -> None:
    """Team and member are not read at one instant, so the revision alone does not vouch for the role."""
    check = rows.still_in_role(actor.team, actor.member.account_id, actor.member.role)
    call.commit(actions if any(action.key == check.key for action in actions) else [*actions, check])


def add_to_account(account: Account, slug: str) -> Update:
    if len(account.teams) >= MAX_TEAMS:
        raise Conflict(f"An account is in at most {MAX_TEAMS} teams. Leave one first.", code="too_many_teams")
    return rows.list_on_account(account.id, slug, MAX_TEAMS)
