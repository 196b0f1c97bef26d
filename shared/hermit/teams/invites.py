"""Invite links: making, revoking and accepting them. Only the token's hash is stored."""

import secrets
from dataclasses import dataclass

from hermit.accounts.calls import Call
from hermit.accounts.membership import Member, Membership, Team, load_membership, load_team
from hermit.accounts.tokens import has_use, hash_token, new_token
from hermit.errors import Conflict, Forbidden, InvalidRequest, NotFound
from hermit.storage import keys
from hermit.storage.actions import ABSENT, Delete, Put, Update
from hermit.storage.items import Item
from hermit.storage.table import Table
from hermit.teams.managing import MAX_MEMBERS, add_to_account, as_owner, commit_as, is_id, update_team
from hermit.times import DAY, ttl

_CARRIED_OVER = ("cap", "month", "spent", "reads", "writes")

LIFE = 7 * DAY
MAX_OPEN_INVITES = 50
TOKEN_USE = "inv"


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
class NewInvite:
    invite: Invite
    token: str
    url: str


def create_invite(call: Call, slug: str, max_uses: int = 1) -> NewInvite:
    def attempt() -> NewInvite:
        caller = as_owner(call, slug)
        team = caller.team
        if not 1 <= max_uses <= MAX_MEMBERS:
            raise InvalidRequest(f"An invite is for 1 to {MAX_MEMBERS} people (`maxUses`).")
        if len(open_invites(call.runtime.table, team, call.now)) >= MAX_OPEN_INVITES:
            raise Conflict(
                f"A team has at most {MAX_OPEN_INVITES} open invites. Revoke one first.",
                code="too_many_invites",
            )
        invite_id, token, expiry = secrets.token_hex(8), new_token(TOKEN_USE), call.now + LIFE
        item = {
            "id": invite_id,
            "createdBy": call.account.id,
            "createdAt": call.now,
            "expiresAt": expiry,
            "maxUses": max_uses,
            "uses": 0,
            "ttl": ttl(expiry),
        }
        pointer = {"team": team.slug, "invite": invite_id, "ttl": ttl(expiry)}
        stored = [
            Put(keys.invite(team.slug, invite_id), item, ABSENT),
            Put(keys.invite_token(hash_token(token)), pointer, ABSENT),
        ]
        commit_as(call, caller, [update_team(team), *stored])
        return NewInvite(Invite.from_item(item), token, f"{call.runtime.settings.url}/app/join/{token}")

    return call.retrying(attempt)


def list_invites(call: Call, slug: str) -> list[Invite]:
    return open_invites(call.runtime.table, as_owner(call, slug).team, call.now)


def revoke_invite(call: Call, slug: str, invite_id: str) -> None:
    def attempt() -> None:
        caller = as_owner(call, slug)
        key = keys.invite(caller.team.slug, invite_id)
        if not (is_id(invite_id) and call.reads.get(key)):
            raise NotFound(f"Team {caller.team.slug} has no invite with that id.")
        commit_as(call, caller, [update_team(caller.team), Delete(key)])

    call.retrying(attempt)


def open_invites(table: Table, team: Team, now: int) -> list[Invite]:
    """Newest first."""
    invites = map(Invite.from_item, table.query(team.owner, keys.INVITES))
    return sorted((one for one in invites if one.is_open(now)), key=lambda one: -one.created_at)


@dataclass(frozen=True)
class Invitation:
    slug: str
    name: str
    members: int
    expires_at: int
    already_member: bool


def preview_invite(call: Call, token: str) -> Invitation:
    """What accepting would join. Refuses as accepting would, and changes nothing."""
    team, invite, membership = _open(call, token)
    return Invitation(team.slug, team.name, team.size, invite.expires_at, membership is not None)


def accept_invite(call: Call, token: str) -> Membership:
    """Someone already in the team keeps their role, and uses up no place."""

    def attempt() -> Membership:
        team, invite, membership = _open(call, token)
        if membership:
            return membership
        account, former = call.account, _former_place(call, team)
        member = {"account": account.id, "role": "member", "joinedAt": call.now}
        member |= {name: former[name] for name in _CARRIED_OVER if name in former}
        # Joining counts without checking the revision, so that people who join at once do not queue.
        has_room = "attribute_exists(#dataKey) AND #size < :most"
        values = {"one": 1, "most": MAX_MEMBERS}
        call.commit(
            [
                Update(keys.invite(team.slug, invite.id), "ADD #uses :one", "#uses < #maxUses", values),
                Update(keys.team(team.slug), "ADD #size :one, #revision :one", has_room, values),
                Put(keys.member(team.slug, account.id), member, ABSENT),
                Delete(keys.former_member(team.slug, account.id), None if former else ABSENT),
                add_to_account(account, team.slug),
            ]
        )
        return Membership(team, Member.from_item(member))

    return call.retrying(attempt)


def _open(call: Call, token: str) -> tuple[Team, Invite, Membership | None]:
    call.require("admin")
    team, invite = _find(call, token)
    if membership := load_membership(call.reads, call.account.id, team.slug):
        return team, invite, membership
    if call.now >= invite.expires_at:
        raise _closed("This invite has expired")
    if invite.uses >= invite.max_uses:
        raise _closed("This invite has been used up")
    if _former_place(call, team).get("removedAt", -1) >= invite.created_at:
        raise Forbidden("You were removed from this team after this invite was made. Ask for a new link.")
    if team.size >= MAX_MEMBERS:
        raise Conflict(f"This team is full: it holds at most {MAX_MEMBERS} people.", code="team_full")
    return team, invite, None


def _find(call: Call, token: str) -> tuple[Team, Invite]:
    token = token.strip().rpartition("/")[2]  # People paste the whole link.
    if has_use(token, TOKEN_USE) and (pointer := call.reads.get(keys.invite_token(hash_token(token)))):
        slug, account_id = pointer["team"], call.account.id
        call.reads.expect(
            [keys.team(slug), keys.member(slug, account_id), keys.former_member(slug, account_id)]
        )
        invite = call.reads.get(keys.invite(slug, pointer["invite"]))
        # A deleted account's invites end with it, before the purge gets to them.
        maker = invite and call.reads.get(keys.account(invite["createdBy"]))
        if invite and maker and (team := load_team(call.reads, slug)):
            return team, Invite.from_item(invite)
    raise _closed("This invite is unknown, revoked or expired")


def _former_place(call: Call, team: Team) -> Item:
    return call.reads.get(keys.former_member(team.slug, call.account.id)) or {}


def _closed(why: str) -> NotFound:
    return NotFound(f"{why}. Ask an owner of the team for a new link.")
