"""Private copies: personal projects under a name by which teammates mean a team's project."""

from collections.abc import Sequence

from hermit.accounts.calls import Call
from hermit.projects import access, repositories
from hermit.projects.names import fold
from hermit.projects.project import Project


def private_copies(call: Call, projects: Sequence[Project]) -> list[tuple[Project, list[str]]]:
    """Those of the projects that are copies, each with the names of its counterparts."""
    personal, slugs = [project for project in projects if not project.team], call.account.teams
    # One read for each team rules out nearly all of a long list.
    claimed = {fold(claim.name) for slug in slugs if personal for claim in repositories.held_by(call, slug)}
    suspects = (
        project
        for project in personal
        if any(name in claimed or name.partition("/")[0] in slugs for name in _names(project))
    )
    return [(project, theirs) for project in suspects if (theirs := counterparts(call, project))]


def counterparts(call: Call, project: Project) -> list[str]:
    """The teams' projects that its owner's agents would reach, were this personal project not in the way."""
    if project.team:
        return []
    places = [access.locate(call, name) for name in _names(project)]
    if places[0].membership:
        return [(places[0].project or places[0]).ref]
    leading_here = (place for place in places if place.project and place.project.id == project.id)
    return list(dict.fromkeys(theirs.ref for place in leading_here for theirs in place.team_projects))


def projects_under(call: Call, slug: str) -> list[Project]:
    """The caller's personal projects whose bare names mean that team's, for anyone who is in it."""
    own = (project for project in access.visible_projects(call) if not project.team)
    return [project for project in own if fold(project.head.name).startswith(f"{slug}/")]


def _names(project: Project) -> list[str]:
    """Folded, with the current one first."""
    return [fold(project.head.name), *map(repositories.name_in, project.head.old_names)]
