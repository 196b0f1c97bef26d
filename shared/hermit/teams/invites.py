"""Invite links: making, revoking and accepting them. Only the token's hash is stored."""

import secrets
from dataclasses import dataclass, replace

from hermit.accounts.accounts import load_account
from hermit.accounts.calls import Call
from hermit.accounts.membership import Member, Membership, Team, load_membership, load_team
from hermit.accounts.tokens import has_use, hash_token, new_token
from hermit.errors import Conflict, Forbidden, InvalidRequest, NotFound
from hermit.runtime import Runtime
from hermit.storage import keys
from hermit.storage.actions import Action, Delete
from hermit.storage.reads import Reads
from hermit.storage.table import Table
from hermit.teams import rows
from hermit.teams.managing import MAX_MEMBERS, add_to_account, as_owner, commit_as, is_id
from hermit.teams.rows import Invite
from hermit.times import DAY

LIFE = 7 * DAY
MAX_OPEN_INVITES = 50
TOKEN_USE = "inv"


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
            raise InvalidRequest(f"An invite is for 1 to {MAX_MEMBERS} people.", field="maxUses")
        if len(open_invites(call.runtime.table, team, call.now)) >= MAX_OPEN_INVITES:
            raise Conflict(
                f"A team has at most {MAX_OPEN_INVITES} open invites. Revoke one first.",
                code="too_many_invites",
            )
        invite = Invite(secrets.token_hex(8), call.account.id, call.now, call.now + LIFE, max_uses, uses=0)
        token = new_token(TOKEN_USE)
        commit_as(call, caller, [rows.update_team(team), *rows.add_invite(team, invite, hash_token(token))])
        return NewInvite(invite, token, f"{call.runtime.settings.url}/app/join/{token}")

    return call.retrying(attempt)


def list_invites(call: Call, slug: str) -> list[Invite]:
    return open_invites(call.runtime.table, as_owner(call, slug).team, call.now)


def revoke_invite(call: Call, slug: str, invite_id: str) -> None:
    def attempt() -> None:
        caller = as_owner(call, slug)
        key = keys.invite(caller.team.slug, invite_id)
        if not (is_id(invite_id) and call.reads.get(key)):
            raise NotFound(f"Team {caller.team.slug} has no invite with that id.")
        commit_as(call, caller, [rows.update_team(caller.team), Delete(key)])

    call.retrying(attempt)


def open_invites(table: Table, team: Team, now: int) -> list[Invite]:
    """Newest first."""
    invites = map(Invite.from_item, table.query(team.owner, keys.INVITES))
    return sorted((one for one in invites if one.is_open(now)), key=lambda one: -one.created_at)


def invites_made_by(table: Table, team: Team, account_id: str, now: int) -> list[Invite]:
    return [invite for invite in open_invites(table, team, now) if invite.created_by == account_id]


@dataclass(frozen=True)
class Invitation:
    slug: str
    name: str
    members: int
    expires_at: int
    already_member: bool


def check_invite(runtime: Runtime, token: str) -> None:
    """Refuses a link that admits no one, so that its holder need not sign up to learn that."""
    usable_invite(runtime.reads(), token, runtime.clock())


def invites_team(runtime: Runtime, token: str) -> tuple[str, str | None]:
    """The team's slug, and why the link admits no one more, which matters only to a newcomer."""
    team, invite = _find(runtime.reads(), token)
    try:
        _require_room(team, invite, runtime.clock())
    except (NotFound, Conflict) as refusal:
        return team.slug, refusal.message
    return team.slug, None


def usable_invite(reads: Reads, token: str, now: int) -> tuple[Team, Invite]:
    team, invite = _find(reads, token)
    _require_room(team, invite, now)
    return team, invite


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
        member, actions = joining(call.reads, team, invite, call.account.id, call.now)
        call.commit([*actions, add_to_account(call.account, team.slug)])
        return Membership(team, member)

    return call.retrying(attempt)


def joining(
    reads: Reads, team: Team, invite: Invite, account_id: str, now: int
) -> tuple[Member, list[Action]]:
    """The team's side of it. The account must list the team in the same transaction."""
    former = _former_place(reads, team, invite, account_id)
    member = replace(former.member if former else Member(account_id, "member"), joined_at=now)
    return member, rows.admit(team, member, invite, former, MAX_MEMBERS)


def _open(call: Call, token: str) -> tuple[Team, Invite, Membership | None]:
    call.require("admin")
    team, invite = _find(call.reads, token)
    call.reads.expect([keys.former_member(team.slug, call.account.id)])
    if membership := load_membership(call.reads, call.account.id, team.slug):
        return team, invite, membership
    _require_room(team, invite, call.now)
    _former_place(call.reads, team, invite, call.account.id)
    return team, invite, None


def _former_place(reads: Reads, team: Team, invite: Invite, account_id: str) -> rows.FormerMember | None:
    former = rows.former_member(reads, team, account_id)
    if former and (former.removed_at or -1) >= invite.created_at:
        raise Forbidden("You were removed from this team after this invite was made. Ask for a new link.")
    return former


def _require_room(team: Team, invite: Invite, now: int) -> None:
    if now >= invite.expires_at:
        raise _closed("This invite has expired")
    if invite.uses >= invite.max_uses:
        raise _closed("This invite has been used up")
    if team.size >= MAX_MEMBERS:
        raise Conflict(f"This team is full: it holds at most {MAX_MEMBERS} people.", code="team_full")


def _find(reads: Reads, token: str) -> tuple[Team, Invite]:
    token = token.strip().rpartition("/")[2]  # People paste the whole link.
    if has_use(token, TOKEN_USE) and (pointer := reads.get(keys.invite_token(hash_token(token)))):
        reads.expect([keys.team(pointer["team"])])
        if item := reads.get(keys.invite(pointer["team"], pointer["invite"])):
            invite = Invite.from_item(item)
            # An account's invites end when it is disabled or deleted, before any purge gets to them.
            maker = load_account(reads, invite.created_by)
            if maker and not maker.disabled and (team := load_team(reads, pointer["team"])):
                return team, invite
    raise _closed("This invite is unknown, revoked or expired")


def _closed(why: str) -> NotFound:
    return NotFound(f"{why}. Ask an owner of the team for a new link.")
