"""Making, listing, changing and deleting teams."""

from dataclasses import replace

from hermit.accounts.calls import Call
from hermit.accounts.membership import Member, Membership, Team, load_memberships
from hermit.chores import Chore, Task
from hermit.credit.charging import pay_for_read
from hermit.errors import Conflict
from hermit.storage import keys
from hermit.teams import rows
from hermit.teams.managing import add_to_account, as_owner, commit_as
from hermit.teams.names import clean_name, clean_slug, slug_for


def create_team(call: Call, name: str, slug: str | None = None) -> Membership:
    """The caller becomes its owner and its payer. The slug comes from the name unless one is given."""
    call.require("admin")
    name = clean_name(name)
    chosen = clean_slug(slug) if slug else slug_for(name)

    def attempt() -> Membership:
        if call.reads.get(keys.team(chosen)):
            raise Conflict(
                f"The team slug {chosen} is taken, and slugs are never reused. Choose another name or slug.",
                code="team_exists",
            )
        joining = add_to_account(call.account, chosen)
        data_key = call.runtime.keyring.new_data_key(keys.team_owner(chosen))
        team = Team(chosen, name, call.account.id, data_key, frozenset(), size=1, revision=1, offered_to=None)
        member = Member(call.account.id, "owner", joined_at=call.now)
        call.commit([rows.add_team(team, call.now), rows.add_member(team, member), joining])
        return Membership(team, member)

    return call.retrying(attempt)


def list_teams(call: Call) -> list[Membership]:
    """By slug. A key limited to projects sees only the teams that hold one of them."""
    found = load_memberships(call.reads, call.account.id, sorted(call.account.teams))
    if (limit := call.credential.projects) is not None:
        found = [membership for membership in found if membership.team.projects & limit]
    pay_for_read(call, None)
    return found


def rename_team(call: Call, slug: str, name: str) -> Membership:
    """The slug stays, so agents' project names go on working."""

    def attempt() -> Membership:
        caller = as_owner(call, slug)
        renamed = replace(caller.team, name=clean_name(name))
        commit_as(call, caller, [rows.change_team(caller.team, renamed)])
        return replace(caller, team=renamed)

    return call.retrying(attempt)


def set_switches(
    call: Call, slug: str, *, only_owners_pin: bool | None = None, needs_approval: bool | None = None
) -> Team:
    """None leaves a switch as it is. Neither changes what is already pinned, shared or waiting."""

    def attempt() -> Team:
        caller = as_owner(call, slug)
        old = caller.team
        new = replace(
            old,
            only_owners_pin=old.only_owners_pin if only_owners_pin is None else only_owners_pin,
            needs_approval=old.needs_approval if needs_approval is None else needs_approval,
        )
        commit_as(call, caller, [rows.change_team(old, new)])
        return new

    return call.retrying(attempt)


def delete_team(call: Call, slug: str) -> None:
    """Without its data key the team's projects are unreadable at once. A chore removes what is left."""

    def attempt() -> Chore:
        caller = as_owner(call, slug)
        purge = Chore(Task.PURGE_TEAM, caller.team.slug)
        leaving = rows.record_departure(call.account, caller.team.slug, call.now)
        commit_as(call, caller, [rows.erase_team(caller.team), leaving, purge.planned(call.now)])
        return purge

    call.retrying(attempt).announce(call.runtime)
