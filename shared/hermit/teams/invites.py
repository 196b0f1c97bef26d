"""Invite links, as their owners make and revoke them. Only the token's hash is stored."""

import secrets
from dataclasses import dataclass

from hermit.accounts.calls import Call
from hermit.accounts.tokens import hash_token, new_token
from hermit.errors import Conflict, InvalidRequest, NotFound
from hermit.storage import keys
from hermit.storage.actions import ABSENT, Delete, Put
from hermit.storage.items import Item
from hermit.storage.table import Table
from hermit.teams.managing import MAX_MEMBERS, as_owner, commit_as, is_id, revise
from hermit.teams.membership import Team
from hermit.times import DAY, ttl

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
        owner = as_owner(call, slug)
        team = owner.team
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
        commit_as(call, owner, [revise(team), *stored])
        return NewInvite(Invite.from_item(item), token, f"{call.runtime.settings.url}/app/join/{token}")

    return call.retrying(attempt)


def list_invites(call: Call, slug: str) -> list[Invite]:
    return open_invites(call.runtime.table, as_owner(call, slug).team, call.now)


def revoke_invite(call: Call, slug: str, invite_id: str) -> None:
    def attempt() -> None:
        owner = as_owner(call, slug)
        key = keys.invite(owner.team.slug, invite_id)
        if not (is_id(invite_id) and call.reads.get(key)):
            raise NotFound(f"Team {owner.team.slug} has no invite with that id.")
        commit_as(call, owner, [revise(owner.team), Delete(key)])

    call.retrying(attempt)


def open_invites(table: Table, team: Team, now: int) -> list[Invite]:
    """Newest first."""
    invites = map(Invite.from_item, table.query(team.owner, keys.INVITES))
    return sorted((one for one in invites if one.is_open(now)), key=lambda one: -one.created_at)
