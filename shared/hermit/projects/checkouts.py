"""Whether a checkout is the repository that a team means, and whether its user has agreed to share it.

A path says little: `acme/api` on two git hosts is two repositories, and an owner can list any name at all.
"""

from contextlib import suppress
from dataclasses import replace
from enum import Enum, auto

from hermit.accounts.calls import Call
from hermit.accounts.membership import Membership
from hermit.projects import repositories
from hermit.projects.names import ProjectName, fold
from hermit.projects.project import Project
from hermit.projects.repositories import RepositoryName
from hermit.storage.table import ConditionFailed
from hermit.teams.rows import update_team


class Verdict(Enum):
    SHARED = auto()
    UNDECIDED = auto()
    """It reads the team's memory, and saves nothing until its user has chosen."""
    UNRELATED = auto()


def judge(call: Call, checkout: ProjectName, project: Project, membership: Membership) -> Verdict:
    """For a remote whose path leads to this project of a team."""
    slug = membership.team.slug
    claims = repositories.claims_to(call, checkout.name, [slug])
    claim = next((each for each in claims if each.project_id == project.id), None)
    claim = claim or RepositoryName(slug, checkout.name, project.id, call.now)
    hosts = claim.hosts or {project.head.origin_under(checkout.name)} - {""}
    if hosts and checkout.origin not in hosts:
        return Verdict.UNRELATED
    if not hosts and not _is_the_teams_host(call, checkout, membership):
        return Verdict.UNDECIDED
    if not claim.hosts:
        _list(call, replace(claim, hosts=frozenset([checkout.origin])), membership)
    moved_by = {key.pk for key in project.head.old_names if repositories.name_in(key) == fold(checkout.name)}
    moved_by.discard(project.head.owner)
    if claim.added_by == call.account.id or call.account.owner in moved_by:
        return Verdict.SHARED
    is_the_teams = checkout.group == slug or (moved_by and not claim.added_by)
    return Verdict.SHARED if is_the_teams and not _is_own(call, checkout, membership) else Verdict.UNDECIDED


def name_on_moving(call: Call, slug: str, name: str, project_id: str) -> RepositoryName:
    """An owner can move in a project of any name. Outside the team's groups, that is adding it by hand."""
    groups = {ProjectName(each.name).group for each in repositories.held_by(call, slug) if not each.added_by}
    is_usual = not any(groups) or ProjectName(name).group in groups - {""}
    return RepositoryName(slug, name, project_id, call.now, None if is_usual else call.account.id)


def starts_a_teams_project(call: Call, checkout: ProjectName, membership: Membership) -> bool:
    """An owner's first save from a repository named like the team lists it. A member's stays private."""
    return (
        membership.member.role == "owner"
        and not _is_own(call, checkout, membership)
        and _is_the_teams_host(call, checkout, membership)
    )


def _is_own(call: Call, checkout: ProjectName, membership: Membership) -> bool:
    """Someone else could name a team, or a project that they move in, after this person's repository."""
    return checkout.group == fold(call.account.login or "/") and membership.team.payer != call.account.id


def _is_the_teams_host(call: Call, checkout: ProjectName, membership: Membership) -> bool:
    """It is where the group's other repositories are. The first of them is where an owner has it."""
    claims = repositories.held_by(call, membership.team.slug)
    known = {host for each in claims if ProjectName(each.name).group == checkout.group for host in each.hosts}
    return checkout.origin in known if known else membership.member.role == "owner"


def _list(call: Call, claim: RepositoryName, membership: Membership) -> None:
    if call.credential.allows("write"):
        with suppress(ConditionFailed):  # The team has just changed. The next call lists it.
            call.commit([update_team(membership.team), claim.stored()])
