"""Who may change a team, and how a change is kept from crossing another.

Every change to a team's people or invites raises the team's `revision`, on condition that it is the
one that was read. So a rule checked before the commit, such as "the payer is an owner", holds after it.
"""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from hermit.accounts.accounts import Account
from hermit.accounts.calls import Call
from hermit.accounts.membership import Member, Membership, Team, load_membership
from hermit.errors import Conflict, Forbidden, NotFound
from hermit.storage import keys
from hermit.storage.actions import Action, ConditionCheck, Update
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


def update_team(team: Team, changes: Mapping[str, Any] | None = None) -> Update:
    """Raises the revision and sets these attributes, removing those given as None."""
    values = {**(changes or {}), "revision": team.revision + 1}
    change = "SET " + ", ".join(f"#{name} = :{name}" for name, value in values.items() if value is not None)
    if removed := [f"#{name}" for name, value in values.items() if value is None]:
        change += " REMOVE " + ", ".join(removed)
    return Update(keys.team(team.slug), change, "#revision = :read", values | {"read": team.revision})


def commit_as(call: Call, actor: Membership, actions: Sequence[Action]) -> None:
    """Team and member are not read at one instant, so the revision alone does not vouch for the role."""
    key = keys.member(actor.team.slug, actor.member.account_id)
    if all(action.key != key for action in actions):
        actions = [*actions, ConditionCheck(key, "#role = :role", {"role": actor.member.role})]
    call.commit(actions)


def add_to_account(account: Account, slug: str) -> Update:
    if len(account.teams) >= MAX_TEAMS:
        raise Conflict(f"An account is in at most {MAX_TEAMS} teams. Leave one first.", code="too_many_teams")
    has_room = "attribute_exists(PK) AND (attribute_not_exists(#teams) OR size(#teams) < :most)"
    return Update(keys.account(account.id), "ADD #teams :slug", has_room, {"slug": {slug}, "most": MAX_TEAMS})


def drop_from_account(account_id: str, slug: str) -> Update:
    return Update(keys.account(account_id), "DELETE #teams :slug", values={"slug": {slug}})
