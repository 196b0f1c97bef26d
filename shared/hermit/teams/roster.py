"""A team's people and what each has spent this month."""

from dataclasses import dataclass

from hermit.accounts.accounts import Account
from hermit.accounts.calls import Call
from hermit.accounts.membership import Member, Membership, Role
from hermit.storage import keys
from hermit.storage.items import Item
from hermit.teams.managing import as_member
from hermit.times import month_of


@dataclass(frozen=True)
class Spending:
    reads: int
    writes: int
    spent: int
    monthly_cap: int | None


@dataclass(frozen=True)
class Person:
    """Owners see everyone's `spending`; a member sees only their own."""

    account_id: str
    name: str
    role: Role
    pays: bool
    joined_at: int
    spending: Spending | None


@dataclass(frozen=True)
class Roster:
    """`membership` is the caller's own. `people` has the owners first, each group in order of joining."""

    membership: Membership
    people: list[Person]


def team_roster(call: Call, slug: str) -> Roster:
    viewer = as_member(call, slug)
    members = list(call.runtime.table.query(viewer.team.owner, keys.MEMBERS))
    accounts = call.runtime.table.get_many(keys.account(item["account"]) for item in members)
    people = [
        _person(item, Account.from_item(account), viewer, month_of(call.now))
        for item in members
        # A deleted account's place is cleared a moment later, by a chore.
        if (account := accounts.get(keys.account(item["account"])))
    ]
    return Roster(viewer, sorted(people, key=lambda person: (person.role != "owner", person.joined_at)))


def _person(item: Item, account: Account, viewer: Membership, month: str) -> Person:
    member = Member.from_item(item)
    usage = (member.reads, member.writes, member.spent) if member.month >= month else (0, 0, 0)
    may_see = viewer.member.role == "owner" or viewer.member.account_id == account.id
    return Person(
        account_id=account.id,
        name=account.display_name,
        role=member.role,
        pays=account.id == viewer.team.payer,
        joined_at=item["joinedAt"],
        spending=Spending(*usage, member.monthly_cap) if may_see else None,
    )
