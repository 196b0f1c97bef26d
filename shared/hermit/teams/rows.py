"""How teams, members and invites are written. `accounts.membership` reads a team and a member back.

Every change to a team's people or invites raises the team's `revision`, on condition that it is the
one that was read. So a rule checked before the commit, such as "the payer is an owner", holds after it.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from hermit.accounts.accounts import Account
from hermit.accounts.membership import Member, Role, Team
from hermit.storage import keys
from hermit.storage.actions import ABSENT, PRESENT, Action, ConditionCheck, Delete, Put, Update
from hermit.storage.items import Item
from hermit.storage.reads import Reads
from hermit.storage.table import Table
from hermit.times import DAY, ttl

# Past the end of the month, and of every invite that was open when the member went.
_FORMER_MEMBER_LIFE = 31 * DAY
_DEPARTURES_KEPT = 10


@dataclass(frozen=True)
class Invite:
    id: str
    created_by: str
    created_at: int
    expires_at: int
    max_uses: int
    uses: int

    @classmethod
    def from_item(cls, item: Item) -> "Invite":
        return cls(
            item["id"], item["createdBy"], item["createdAt"], item["expiresAt"], item["maxUses"], item["uses"]
        )

    def is_open(self, now: int) -> bool:
        return now < self.expires_at and self.uses < self.max_uses


@dataclass(frozen=True)
class FormerMember:
    """Keeps an old link from undoing a removal, and leaving and joining again from shedding a cap."""

    member: Member
    removed_at: int | None

    @classmethod
    def from_item(cls, item: Item) -> "FormerMember":
        place = item | {"account": item["SK"].partition("#")[2], "role": "member"}
        return cls(Member.from_item(place), item.get("removedAt"))


def add_team(team: Team, now: int) -> Put:
    attributes = {
        "slug": team.slug,
        "name": team.name,
        "payer": team.payer,
        "dataKey": team.data_key,
        "createdAt": now,
        "size": team.size,
        "revision": team.revision,
        "listsRepositories": team.lists_repositories,
    }
    return Put(keys.team(team.slug), attributes, ABSENT)


def update_team(team: Team, changes: Mapping[str, Any] | None = None) -> Update:
    """Raises the revision and sets these attributes, removing those given as None."""
    values = {**(changes or {}), "revision": team.revision + 1}
    change = "SET " + ", ".join(f"#{name} = :{name}" for name, value in values.items() if value is not None)
    if removed := [f"#{name}" for name, value in values.items() if value is None]:
        change += " REMOVE " + ", ".join(removed)
    return Update(keys.team(team.slug), change, "#revision = :read", values | {"read": team.revision})


def change_team(old: Team, new: Team) -> Update:
    before = _changeable(old)
    return update_team(
        old, {name: value for name, value in _changeable(new).items() if value != before[name]}
    )


def erase_team(team: Team) -> Update:
    """The item stays, so that its slug is never reused."""
    return update_team(team, dict.fromkeys(("dataKey", *_changeable(team))))


def unchanged(team: Team) -> ConditionCheck:
    return ConditionCheck(keys.team(team.slug), "#revision = :read", {"read": team.revision})


def add_member(team: Team, member: Member) -> Put:
    place = {"account": member.account_id, "role": member.role, "joinedAt": member.joined_at}
    return Put(keys.member(team.slug, member.account_id), place | _spending(member), ABSENT)


def admit(team: Team, member: Member, invite: Invite, former: FormerMember | None, most: int) -> list[Action]:
    # Joining counts without checking the revision, so that people who join at once do not queue.
    has_room, values = "attribute_exists(#dataKey) AND #size < :most", {"one": 1, "most": most}
    return [
        Update(keys.invite(team.slug, invite.id), "ADD #uses :one", "#uses < #maxUses", values),
        Update(keys.team(team.slug), "ADD #size :one, #revision :one", has_room, values),
        add_member(team, member),
        Delete(keys.former_member(team.slug, member.account_id), None if former else ABSENT),
    ]


def dismiss(team: Team, member: Member, now: int, *, removed: bool) -> list[Action]:
    former = _spending(member) | {
        "removedAt": now if removed else None,
        "ttl": ttl(now + _FORMER_MEMBER_LIFE),
    }
    return [
        Delete(keys.member(team.slug, member.account_id), PRESENT),
        Put(keys.former_member(team.slug, member.account_id), former),
    ]


def set_role(team: Team, account_id: str, role: str) -> Update:
    return Update(keys.member(team.slug, account_id), "SET #role = :role", values={"role": role})


def set_cap(team: Team, account_id: str, cap: int | None) -> Update:
    change = "REMOVE #cap" if cap is None else "SET #cap = :cap"
    return Update(keys.member(team.slug, account_id), change, values={"cap": cap})


def still_in_role(team: Team, account_id: str, role: Role) -> ConditionCheck:
    return ConditionCheck(keys.member(team.slug, account_id), "#role = :role", {"role": role})


def not_paid_by(team: Team, account_id: str) -> ConditionCheck:
    return ConditionCheck(keys.team(team.slug), "#payer <> :account", {"account": account_id})


def members(table: Table, team: Team) -> list[Member]:
    return [Member.from_item(item) for item in table.query(team.owner, keys.MEMBERS)]


def former_members(table: Table, team: Team) -> list[FormerMember]:
    return [FormerMember.from_item(item) for item in table.query(*keys.former_member(team.slug, ""))]


def former_member(reads: Reads, team: Team, account_id: str) -> FormerMember | None:
    item = reads.get(keys.former_member(team.slug, account_id))
    return FormerMember.from_item(item) if item else None


def add_invite(team: Team, invite: Invite, token_hash: str) -> list[Action]:
    attributes = {
        "id": invite.id,
        "createdBy": invite.created_by,
        "createdAt": invite.created_at,
        "expiresAt": invite.expires_at,
        "maxUses": invite.max_uses,
        "uses": invite.uses,
        "ttl": ttl(invite.expires_at),
    }
    pointer = {"team": team.slug, "invite": invite.id, "ttl": ttl(invite.expires_at)}
    return [
        Put(keys.invite(team.slug, invite.id), attributes, ABSENT),
        Put(keys.invite_token(token_hash), pointer, ABSENT),
    ]


def list_on_account(account_id: str, slug: str, most: int) -> Update:
    has_room = f"{PRESENT} AND (attribute_not_exists(#teams) OR size(#teams) < :most)"
    return Update(keys.account(account_id), "ADD #teams :slug", has_room, {"slug": {slug}, "most": most})


def drop_from_account(account_id: str, slug: str, left_teams: Mapping[str, int] | None = None) -> Update:
    change = "DELETE #teams :slug" + (" SET #leftTeams = :left" if left_teams else "")
    return Update(keys.account(account_id), change, values={"slug": {slug}, "left": left_teams})


def record_departure(account: Account, slug: str, now: int) -> Update:
    """Drops the team, and notes when: the account's agents go on using its names, and have to be told."""
    by_time = sorted({**account.left_teams, slug: now}.items(), key=lambda left: left[1])
    return drop_from_account(account.id, slug, dict(by_time[-_DEPARTURES_KEPT:]))


def _changeable(team: Team) -> Item:
    return {
        "name": team.name,
        "payer": team.payer,
        "offeredTo": team.offered_to,
        "size": team.size,
        "onlyOwnersPin": team.only_owners_pin,
        "needsApproval": team.needs_approval,
        "listsRepositories": team.lists_repositories,
    }


def _spending(member: Member) -> Item:
    usage = {"month": member.month, "spent": member.spent, "reads": member.reads, "writes": member.writes}
    return {"cap": member.monthly_cap} | (usage if member.month else {})
