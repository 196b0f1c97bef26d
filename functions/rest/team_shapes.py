"""The JSON bodies of the team routes."""

from typing import Annotated

from pydantic import Field, StrictBool, StrictInt

from hermit.accounts.membership import Membership, Role, Team
from hermit.amounts import as_credits
from hermit.batches.writing import MAX_BATCH
from hermit.errors import TooLarge
from hermit.teams.roster import Person, Roster, Spending
from hermit.teams.rows import Invite
from hermit.times import rfc3339

from ..common.api import Shape
from ..common.parameters import Amount
from ..common.validation import AtMost
from .shapes import Time


class NewTeam(Shape):
    name: str
    slug: str | None = Field(None, description="What agents call it. By default, made from the name.")


class TeamName(Shape):
    name: str


class TeamSummary(Shape):
    slug: str
    name: str
    role: Role

    @classmethod
    def of(cls, membership: Membership) -> "TeamSummary":
        return cls(slug=membership.team.slug, name=membership.team.name, role=membership.member.role)


class OneTeam(Shape):
    """The team, and your role in it."""

    team: TeamSummary


class Teams(Shape):
    """Your teams, and your role in each."""

    teams: list[TeamSummary]


class JoinedTeam(OneTeam):
    """The team, your role in it, and what joining has done to the names of your own projects."""

    warnings: list[str] = Field([], exclude_if=lambda warnings: not warnings)


class TeamSettings(Shape):
    """What the team's owners have reserved to themselves."""

    only_owners_pin: bool = Field(description="Only owners pin, or change or forget what is pinned.")
    needs_approval: bool = Field(description="What a member saves reaches others once an owner approves.")

    @classmethod
    def of(cls, team: Team) -> "TeamSettings":
        return cls(only_owners_pin=team.only_owners_pin, needs_approval=team.needs_approval)


class NewTeamSettings(Shape):
    only_owners_pin: StrictBool | None = None
    needs_approval: StrictBool | None = None


class MemberUsage(Shape):
    reads: int
    writes: int
    spent: float
    monthly_cap: float | None

    @classmethod
    def of(cls, spending: Spending) -> "MemberUsage":
        cap = None if spending.monthly_cap is None else as_credits(spending.monthly_cap)
        return cls(
            reads=spending.reads, writes=spending.writes, spent=as_credits(spending.spent), monthly_cap=cap
        )


class TeamMember(Shape):
    id: str
    login: str
    role: Role
    joined_at: Time
    usage: MemberUsage | None = Field(description="This month's. Shown to owners and to that member.")

    @classmethod
    def of(cls, person: Person) -> "TeamMember":
        usage = MemberUsage.of(person.spending) if person.spending else None
        joined_at = rfc3339(person.joined_at)
        return cls(
            id=person.account_id, login=person.name, role=person.role, joined_at=joined_at, usage=usage
        )


class TeamDetails(Shape):
    """The team, who pays for it, and its members."""

    team: TeamSummary
    payer: str
    payer_offered_to: str | None
    members: list[TeamMember]
    settings: TeamSettings
    usage: MemberUsage | None = Field(
        description="For owners: this month's, with that of people who have gone."
    )

    @classmethod
    def of(cls, roster: Roster) -> "TeamDetails":
        team, members = roster.membership.team, [TeamMember.of(person) for person in roster.people]
        return cls(
            team=TeamSummary.of(roster.membership),
            payer=team.payer,
            payer_offered_to=team.offered_to,
            members=members,
            settings=TeamSettings.of(team),
            usage=MemberUsage.of(roster.total) if roster.membership.member.role == "owner" else None,
        )


class NewRole(Shape):
    role: Role


class NewCap(Shape):
    monthly_cap: Amount | None = Field(description="Credits a month, or null for no cap.")


class NewPayer(Shape):
    account_id: str


class InviteTerms(Shape):
    max_uses: StrictInt | None = Field(None, description="How many people may join with it. By default, one.")


class OpenInvite(Shape):
    id: str
    expires_at: Time
    max_uses: int
    uses: int

    @classmethod
    def of(cls, invite: Invite) -> "OpenInvite":
        expires_at = rfc3339(invite.expires_at)
        return cls(id=invite.id, expires_at=expires_at, max_uses=invite.max_uses, uses=invite.uses)


class InviteLink(OpenInvite):
    url: str
    token: str


class MadeInvite(Shape):
    """The invite. Its link is shown only this once."""

    invite: InviteLink


class Invites(Shape):
    """The invites that can still be used, newest first."""

    invites: list[OpenInvite]


class InviteToken(Shape):
    token: str


class Invitation(Shape):
    """The team that the invite is for."""

    slug: str
    name: str
    members: int
    expires_at: Time
    already_member: bool
    warnings: list[str] = Field(
        [],
        description="What joining does to the names of your own projects.",
        exclude_if=lambda warnings: not warnings,
    )


class RepositoryName(Shape):
    name: str = Field(description="A repository's name or its git remote.", examples=["acme-inc/shop"])


class RepositoryNames(Shape):
    """The other names that lead the team's members to this project."""

    project: str
    repositories: list[str]


class ListedRepositories(RepositoryNames):
    """A team project's repository names, and where each is."""

    hosts: dict[str, list[str]] = Field(description="For each name, the git hosts that are known.")


class CheckoutLink(Shape):
    to: str | None = Field(None, description="By default, the team's project that lists the repository.")
    private: bool | None = Field(None, description="Keeps the checkout from every team.")


class LinkedCheckout(Shape):
    """Where saves from the checkout now go."""

    project: str
    team: str | None


class ChosenMemories(Shape):
    ids: Annotated[list[str], AtMost(MAX_BATCH, TooLarge)] = Field(
        description="Memories of the personal project."
    )
    to: str | None = Field(
        None, description="The team's project. By default, the one that has the same name."
    )


class SharedMemories(Shape):
    """The copies that the team's project now has."""

    project: str
    saved: int
    ids: list[str]
    duplicates: int
    awaits_approval: bool
