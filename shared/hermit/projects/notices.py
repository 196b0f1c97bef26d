"""What to tell someone whose project name may not mean what they think."""

from hermit.accounts.calls import Call
from hermit.accounts.membership import load_memberships
from hermit.projects import repositories
from hermit.projects.access import (
    ResolvedName,
    describe_choice,
    either,
    resolve_in,
    shadowed_project,
    sharing_url,
)
from hermit.projects.names import fold
from hermit.projects.project import Project
from hermit.storage import keys
from hermit.times import DAY

_TOLD_OF_LEAVING_FOR = 90 * DAY


def for_reader(call: Call, place: ResolvedName, *, with_copies: bool = True) -> list[str]:
    """What a reader of this name must be told, whether or not it leads to a project.

    The app has a banner for a private copy, with a link, and so asks without the sentences about one.
    """
    said, project = [], place.project
    if place.is_undecided:
        said.append(describe_choice(place))
    elif place.checkout and not project:
        said += _namesake_notices(call, place)
    elif project and project in place.team_projects:
        said.append(f"{place.ref} is its repository name. To share a save with the team, use {project.ref}.")
    elif project and not place.is_current_name:
        said.append(f"{place.ref} is its old name: use {project.ref}.")
    if personal := shadowed_project(call, place):
        said.append(f"Your personal project of the same name is {personal.ref}.")
        said += [_offer(call, personal)] if with_copies else []
    return said + (_privacy_notices(call, place) if with_copies or not place.team_projects else [])


def for_writer(call: Call, place: ResolvedName, project: Project) -> list[str]:
    """What someone who saves to `project` under this name must be told."""
    return _privacy_notices(call, place) or ([] if project.exists else _namesake_notices(call, place))


def _privacy_notices(call: Call, place: ResolvedName) -> list[str]:
    """For a name whose user may well believe that it reaches a team."""
    project = place.project
    if place.membership or place.is_contested or (project and project.team):
        return []
    if (other := place.instead_of) and other.team:
        return [f"This checkout is not the team's {other.ref}, so it is private. {_if_it_is(other)}"]
    if place.team_projects:
        # Two sentences, so that a small context still has room for the first.
        copy = f"This is your private copy. Your team's memory is {either(place.team_projects)}."
        return [copy, _offer(call, project)] if project else [copy]
    if not place.is_personal and (slug := _team_left_behind(call, place.name)):
        return [
            f"You are no longer in team {slug}, so {place.ref} is private to you: the team sees none of it."
        ]
    return []


def _namesake_notices(call: Call, place: ResolvedName) -> list[str]:
    """For a new project under a folder's name, or a remote that no owner has listed yet."""
    if other := place.instead_of:
        return [] if other.team else [f"Project {other.ref} is another folder's. {_if_it_is(other)}"]
    if place.membership or place.is_personal:
        return []
    name, account = fold(place.name.rpartition("/")[2]), call.account
    memberships = load_memberships(call.reads, account.id, sorted(account.teams))
    call.reads.expect(keys.project_name(each.team.owner, name) for each in memberships)
    theirs = [project for each in memberships if (project := resolve_in(call, each, name).project)]
    if theirs:
        remedy = f" {_if_it_is(theirs[0])}" if place.checkout else ""
        return [f"This is a new, private project. Your team's {either(theirs)} is another.{remedy}"]
    if place.checkout and (slug := place.checkout.group) in account.teams:
        return [
            f"Team {slug} has not listed this repository, so it is private. `--team {slug}` shares a save."
        ]
    return []


def _if_it_is(project: Project) -> str:
    return f"If they are the same, the user can run `hermit team link {project.ref}`."


def _team_left_behind(call: Call, name: str) -> str | None:
    """A team that the name used to lead to. Names that it took after the caller went stay unknown."""
    account = call.account
    left = {
        slug: moment
        for slug, moment in account.left_teams.items()
        if slug not in account.teams and call.now < moment + _TOLD_OF_LEAVING_FOR
    }
    first, slash, _ = fold(name).partition("/")
    if slash and first in left:
        return first
    claims = repositories.claims_to(call, name, left)
    return next((claim.team for claim in claims if claim.added_at <= left[claim.team]), None)


def _offer(call: Call, personal: Project) -> str:
    return f"The user can bring memories across at {sharing_url(call, personal)}"
