"""Making, listing, renaming and deleting teams."""

from dataclasses import replace

from hermit.accounts.calls import Call
from hermit.accounts.membership import Member, Membership, Team, load_memberships
from hermit.chores import Chore, Task
from hermit.credit.charging import pay_for_read
from hermit.errors import Conflict
from hermit.storage import keys
from hermit.storage.actions import ABSENT, Put
from hermit.teams.managing import add_to_account, as_owner, commit_as, drop_from_account, update_team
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
        member = {"account": call.account.id, "role": "owner", "joinedAt": call.now}
        team = {
            "slug": chosen,
            "name": name,
            "payer": call.account.id,
            "dataKey": call.runtime.keyring.new_data_key(keys.team_owner(chosen)),
            "createdAt": call.now,
            "size": 1,
            "revision": 1,
        }
        call.commit(
            [Put(keys.team(chosen), team, ABSENT), Put(keys.member(chosen, call.account.id), member), joining]
        )
        return Membership(Team.from_item(team), Member.from_item(member))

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
        commit_as(call, caller, [update_team(caller.team, {"name": renamed.name})])
        return replace(caller, team=renamed)

    return call.retrying(attempt)


def delete_team(call: Call, slug: str) -> None:
    """Without its data key the team's projects are unreadable at once. A chore removes what is left."""

    def attempt() -> Chore:
        caller = as_owner(call, slug)
        purge = Chore(Task.PURGE_TEAM, caller.team.slug)
        erased = dict.fromkeys(("dataKey", "name", "payer", "offeredTo", "size"))
        leaving = drop_from_account(call.account.id, caller.team.slug)
        commit_as(call, caller, [update_team(caller.team, erased), leaving, purge.planned(call.now)])
        return purge

    call.retrying(attempt).announce(call.runtime)
