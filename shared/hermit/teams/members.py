"""Roles, monthly caps, removing and leaving."""

from hermit.accounts.calls import Call
from hermit.accounts.membership import Member, Team
from hermit.errors import Conflict, InvalidRequest
from hermit.storage import keys
from hermit.storage.actions import Action, Delete, Put, Update
from hermit.storage.table import Table
from hermit.teams.invites import open_invites
from hermit.teams.managing import as_member, as_owner, commit_as, drop_from_account, find_member, update_team
from hermit.times import DAY, ttl

# Past the end of the month, and of every invite that was open when the member went.
_FORMER_MEMBER_LIFE = 31 * DAY


def set_role(call: Call, slug: str, account_id: str, role: str) -> None:
    def attempt() -> None:
        caller = as_owner(call, slug)
        if role not in ("owner", "member"):
            raise InvalidRequest("A role is `owner` or `member`.")
        team, member = caller.team, find_member(call, caller.team, account_id)
        if member.role == role:
            return
        actions: list[Action] = [
            Update(keys.member(team.slug, account_id), "SET #role = :role", values={"role": role})
        ]
        if role == "owner":
            actions.append(update_team(team))
        else:
            _refuse_payer(team, account_id, "stop being an owner")
            actions += end_powers(call.runtime.table, team, account_id, team.size, call.now)
        commit_as(call, caller, actions)

    call.retrying(attempt)


def set_monthly_cap(call: Call, slug: str, account_id: str, cap: int | None) -> None:
    """The most that this member's calls may cost in a month, in hundredths. None lifts the cap."""

    def attempt() -> None:
        caller = as_owner(call, slug)
        if cap is not None and cap < 0:
            raise InvalidRequest("A monthly cap cannot be below zero.")
        find_member(call, caller.team, account_id)
        change = "REMOVE #cap" if cap is None else "SET #cap = :cap"
        capped = Update(keys.member(caller.team.slug, account_id), change, values={"cap": cap})
        commit_as(call, caller, [update_team(caller.team), capped])

    call.retrying(attempt)


def remove_member(call: Call, slug: str, account_id: str) -> None:
    """An owner removes anyone but the payer. Removing oneself is leaving, which any member may do."""

    def attempt() -> None:
        leaving = account_id == call.account.id
        actor = as_member(call, slug) if leaving else as_owner(call, slug)
        team, member = actor.team, find_member(call, actor.team, account_id)
        _refuse_payer(team, account_id, "leave" if leaving else "be removed")
        commit_as(
            call,
            actor,
            [
                Delete(keys.member(team.slug, account_id), "attribute_exists(PK)"),
                drop_from_account(account_id, team.slug),
                _remember(team, member, call.now, removed=not leaving),
                *end_powers(call.runtime.table, team, account_id, team.size - 1, call.now),
            ],
        )

    call.retrying(attempt)


def leave_team(call: Call, slug: str) -> None:
    remove_member(call, slug, call.account.id)


def end_powers(table: Table, team: Team, account_id: str, size: int, now: int) -> list[Action]:
    """Someone who is no longer an owner cannot take over paying, nor let people in with links they kept."""
    offered_to = None if team.offered_to == account_id else team.offered_to
    theirs = [invite for invite in open_invites(table, team, now) if invite.created_by == account_id]
    return [
        update_team(team, {"size": size, "offeredTo": offered_to}),
        *(Delete(keys.invite(team.slug, invite.id)) for invite in theirs),
    ]


def _remember(team: Team, member: Member, now: int, *, removed: bool) -> Put:
    """Keeps an old link from undoing a removal, and leaving and joining again from shedding a cap."""
    attributes = {
        "removedAt": now if removed else None,
        "cap": member.monthly_cap,
        "month": member.month or None,
        "spent": member.spent,
        "reads": member.reads,
        "writes": member.writes,
        "ttl": ttl(now + _FORMER_MEMBER_LIFE),
    }
    return Put(keys.former_member(team.slug, member.account_id), attributes)


def _refuse_payer(team: Team, account_id: str, what: str) -> None:
    if account_id == team.payer:
        raise Conflict(
            f"The owner who pays for team {team.slug} cannot {what}. "
            "Hand paying over to another owner first, or delete the team.",
            code="team_payer",
        )
