"""Roles, monthly caps, removing and leaving."""

from dataclasses import replace

from hermit.accounts.accounts import load_account
from hermit.accounts.calls import Call
from hermit.accounts.membership import Member, Team
from hermit.errors import Conflict, Forbidden, InvalidRequest
from hermit.storage import keys
from hermit.storage.actions import Action, Delete
from hermit.storage.table import Table
from hermit.teams import rows
from hermit.teams.invites import invites_made_by
from hermit.teams.managing import as_member, as_owner, commit_as, find_member
from hermit.teams.wording import payer_words


def set_role(call: Call, slug: str, account_id: str, role: str) -> None:
    def attempt() -> None:
        caller = as_owner(call, slug)
        if role not in ("owner", "member"):
            raise InvalidRequest("A role is `owner` or `member`.")
        team, member = caller.team, find_member(call, caller.team, account_id)
        if member.role == role:
            return
        actions: list[Action] = [rows.set_role(team, account_id, role)]
        if role == "owner":
            actions.append(rows.update_team(team))
        else:
            _refuse_payer(call, team, account_id, "stop being an owner")
            actions += end_powers(call.runtime.table, team, account_id, team.size, call.now)
        commit_as(call, caller, actions)

    call.retrying(attempt)


def set_monthly_cap(call: Call, slug: str, account_id: str, cap: int | None) -> None:
    """The most that this member's calls may cost in a month, in hundredths. None lifts the cap."""

    def attempt() -> None:
        caller = as_owner(call, slug)
        team = caller.team
        if cap is not None and cap < 0:
            raise InvalidRequest("A monthly cap cannot be below zero.")
        member = find_member(call, team, account_id)
        if member.role == "owner" and _loosens(member, cap) and call.account.id != team.payer:
            raise Forbidden(
                f"Only the {payer_words(call).title} team {team.slug} can raise or lift an owner's limit."
            )
        commit_as(call, caller, [rows.update_team(team), rows.set_cap(team, account_id, cap)])

    call.retrying(attempt)


def remove_member(call: Call, slug: str, account_id: str) -> None:
    """An owner removes anyone but the payer. Removing oneself is leaving, which any member may do."""

    def attempt() -> None:
        leaving = account_id == call.account.id
        actor = as_member(call, slug) if leaving else as_owner(call, slug)
        team, member = actor.team, find_member(call, actor.team, account_id)
        _refuse_payer(call, team, account_id, "leave" if leaving else "be removed")
        account = load_account(call.reads, account_id)
        assert account is not None
        commit_as(
            call,
            actor,
            [
                *rows.dismiss(team, member, call.now, removed=not leaving),
                rows.record_departure(account, team.slug, call.now),
                *end_powers(call.runtime.table, team, account_id, team.size - 1, call.now),
            ],
        )

    call.retrying(attempt)


def leave_team(call: Call, slug: str) -> None:
    remove_member(call, slug, call.account.id)


def end_powers(table: Table, team: Team, account_id: str, size: int, now: int) -> list[Action]:
    """Someone who is no longer an owner cannot take over paying, nor let people in with links they kept."""
    offered_to = None if team.offered_to == account_id else team.offered_to
    return [
        rows.change_team(team, replace(team, size=size, offered_to=offered_to)),
        *(Delete(keys.invite(team.slug, one.id)) for one in invites_made_by(table, team, account_id, now)),
    ]


def _loosens(member: Member, cap: int | None) -> bool:
    return member.monthly_cap is not None and (cap is None or cap > member.monthly_cap)


def _refuse_payer(call: Call, team: Team, account_id: str, what: str) -> None:
    if account_id == team.payer:
        words = payer_words(call)
        raise Conflict(
            f"The {words.title} team {team.slug} cannot {what}. "
            f"{words.handing_over} to another owner first, or delete the team.",
            code="team_payer",
        )
