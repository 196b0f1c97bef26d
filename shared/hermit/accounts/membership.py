"""A team, and one account's place in it, as read on every call to a team project."""

from dataclasses import dataclass
from typing import Literal

from hermit.storage import keys
from hermit.storage.items import Item
from hermit.storage.reads import Reads

Role = Literal["owner", "member"]


@dataclass(frozen=True)
class Team:
    slug: str
    name: str
    payer: str
    data_key: bytes
    projects: frozenset[str]
    size: int
    revision: int
    offered_to: str | None
    only_owners_pin: bool = False
    needs_approval: bool = False
    lists_repositories: bool = True
    """False for a team of release 1.0.0, until the names of its moved projects have been listed."""

    @classmethod
    def from_item(cls, item: Item) -> "Team":
        return cls(
            slug=item["slug"],
            name=item["name"],
            payer=item["payer"],
            data_key=item["dataKey"],
            projects=item.get("projects", frozenset()),
            size=item["size"],
            revision=item["revision"],
            offered_to=item.get("offeredTo"),
            only_owners_pin=item.get("onlyOwnersPin", False),
            needs_approval=item.get("needsApproval", False),
            lists_repositories=item.get("listsRepositories", False),
        )

    @property
    def owner(self) -> str:
        return keys.team_owner(self.slug)


@dataclass(frozen=True)
class Member:
    """`spent`, `reads` and `writes` are those of `month`, the last in which the member made a call."""

    account_id: str
    role: Role
    monthly_cap: int | None = None
    month: str = ""
    spent: int = 0
    reads: int = 0
    writes: int = 0
    joined_at: int = 0

    @classmethod
    def from_item(cls, item: Item) -> "Member":
        numbers = (item.get(name, 0) for name in ("spent", "reads", "writes", "joinedAt"))
        return cls(item["account"], item["role"], item.get("cap"), item.get("month", ""), *numbers)


@dataclass(frozen=True)
class Membership:
    team: Team
    member: Member


def load_team(reads: Reads, slug: str) -> Team | None:
    item = reads.get(keys.team(slug))
    return Team.from_item(item) if item and "dataKey" in item else None


def load_memberships(reads: Reads, account_id: str, slugs: list[str]) -> list[Membership]:
    """A deleted team keeps its item, so that its slug is never reused, but loses its data key."""
    items = reads.get_many(
        [key for slug in slugs for key in (keys.team(slug), keys.member(slug, account_id))]
    )
    return [
        Membership(Team.from_item(team), Member.from_item(member))
        for team, member in zip(items[::2], items[1::2], strict=True)
        if team and "dataKey" in team and member
    ]


def load_membership(reads: Reads, account_id: str, slug: str) -> Membership | None:
    return next(iter(load_memberships(reads, account_id, [slug])), None)
