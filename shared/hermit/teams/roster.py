"""A team's people and what each has spent this month."""

from collections.abc import Sequence
from dataclasses import dataclass

from hermit.accounts.accounts import Account
from hermit.accounts.calls import Call
from hermit.accounts.membership import Member, Membership, Role
from hermit.amounts import WRITE
from hermit.storage import keys
from hermit.teams import rows
from hermit.teams.managing import as_member
from hermit.times import month_of


@dataclass(frozen=True)
class Spending:
    reads: int
    writes: int
    spent: int
    monthly_cap: int | None

    @classmethod
    def of(cls, member: Member, month: str) -> "Spending":
        usage = (member.reads, member.writes, member.spent) if member.month >= month else (0, 0, 0)
        return cls(*usage, member.monthly_cap)

    @classmethod
    def sum(cls, parts: Sequence["Spending"]) -> "Spending":
        reads, writes = sum(part.reads for part in parts), sum(part.writes for part in parts)
        return cls(reads, writes, sum(part.spent for part in parts), None)

    @property
    def is_at_limit(self) -> bool:
        """Whether the cap leaves no room for a save."""
        return self.monthly_cap is not None and self.spent + WRITE > self.monthly_cap


@dataclass(frozen=True)
class Person:
    """Owners see everyone's `spending`; a member sees only their own."""

    account_id: str
    name: str
    role: Role
    pays: bool
    joined_at: int
    spending: Spending | None
    disabled: bool = False


@dataclass(frozen=True)
class Roster:
    """`membership` is the caller's own. `people` has the owners first, each group in order of joining."""

    membership: Membership
    people: list[Person]
    departed: Spending | None = None
    """For owners, what people who have since gone spent this month."""

    @property
    def total(self) -> Spending:
        """All that the caller may see."""
        return Spending.sum(
            [one for one in (self.departed, *(person.spending for person in self.people)) if one]
        )


def team_roster(call: Call, slug: str) -> Roster:
    viewer, table, month = as_member(call, slug), call.runtime.table, month_of(call.now)
    members = rows.members(table, viewer.team)
    accounts = table.get_many(keys.account(member.account_id) for member in members)
    people, gone = [], []
    for member in sorted(members, key=lambda member: (member.role != "owner", member.joined_at)):
        # A deleted account's place is cleared a moment later, by a chore.
        if account := accounts.get(keys.account(member.account_id)):
            people.append(_person(member, Account.from_item(account), viewer, month))
        else:
            gone.append(member)
    if viewer.member.role != "owner":
        return Roster(viewer, people)
    gone += [former.member for former in rows.former_members(table, viewer.team)]
    return Roster(viewer, people, Spending.sum([Spending.of(member, month) for member in gone]))


def _person(member: Member, account: Account, viewer: Membership, month: str) -> Person:
    may_see = viewer.member.role == "owner" or viewer.member.account_id == account.id
    return Person(
        account_id=account.id,
        name=account.display_name,
        role=member.role,
        pays=account.id == viewer.team.payer,
        joined_at=member.joined_at,
        spending=Spending.of(member, month) if may_see else None,
        disabled=account.disabled,
    )
