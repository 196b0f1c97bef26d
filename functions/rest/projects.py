"""Projects as a whole."""

from typing import Any

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.event_handler.router import Router

from hermit.exports.moving import move_to_team
from hermit.exports.sharing import share_memories
from hermit.projects import lifecycle, links
from hermit.projects.access import existing_project
from hermit.projects.project import Project
from hermit.review.waiting import count_waiting

from ..common.api import answers, current_call, no_content, respond
from ..common.parameters import ProjectInPath, Team
from . import shapes, team_shapes

router = Router()


@router.get("/projects", summary="List projects", responses=answers(shapes.Projects))
def get_projects() -> Response[Any]:
    call = current_call()
    listed = [
        shapes.ProjectSummary.of(each, count_waiting(call, each)) for each in lifecycle.list_projects(call)
    ]
    return respond(shapes.Projects(projects=listed))


@router.post("/projects/<slug>/rename", summary="Rename a project", responses=answers(shapes.ChangedProject))
def rename_project(slug: ProjectInPath, body: shapes.NewName, team: Team = None) -> Response[Any]:
    project = lifecycle.rename_project(current_call(), slug, body.name, team)
    return respond(shapes.ChangedProject(project=shapes.ProjectSummary.of(project)))


@router.post(
    "/projects/<slug>/move",
    summary="Move a personal project into a team, dropping its edit history",
    responses=answers(shapes.ChangedProject),
)
def move_project(slug: ProjectInPath, body: shapes.Destination) -> Response[Any]:
    project = move_to_team(current_call(), slug, body.team, body.name)
    return respond(
        shapes.ChangedProject(project=shapes.ProjectSummary.of(project), notices=list(project.notices))
    )


@router.delete("/projects/<slug>", summary="Delete a project and all its memories", responses=answers(None))
def delete_project(slug: ProjectInPath, team: Team = None) -> Response[Any]:
    lifecycle.delete_project(current_call(), slug, team)
    return no_content()


@router.get(
    "/projects/<slug>/repositories",
    summary="A team project's repository names",
    responses=answers(team_shapes.ListedRepositories),
)
def get_repositories(slug: ProjectInPath, team: Team = None) -> Response[Any]:
    project = existing_project(current_call(), slug, team)
    hosts = lifecycle.repository_hosts(current_call(), project)
    return respond(team_shapes.ListedRepositories(project=project.ref, repositories=list(hosts), hosts=hosts))


@router.post(
    "/projects/<slug>/link",
    summary="Choose, for yourself, the project that a checkout means",
    responses=answers(team_shapes.LinkedCheckout),
)
def link_checkout(slug: ProjectInPath, body: team_shapes.CheckoutLink) -> Response[Any]:
    place = links.link_checkout(current_call(), slug, body.to, private=bool(body.private))
    team = place.membership.team.slug if place.membership else None
    return respond(team_shapes.LinkedCheckout(project=(place.project or place).ref, team=team))


@router.post(
    "/projects/<slug>/add-repository",
    summary="Let a repository's name mean this team project",
    responses=answers(team_shapes.RepositoryNames),
)
def add_repository(slug: ProjectInPath, body: team_shapes.RepositoryName, team: Team = None) -> Response[Any]:
    return _repositories(lifecycle.add_repository_name(current_call(), slug, body.name, team))


@router.post(
    "/projects/<slug>/remove-repository",
    summary="Take a repository's name from this team project",
    responses=answers(team_shapes.RepositoryNames),
)
def remove_repository(
    slug: ProjectInPath, body: team_shapes.RepositoryName, team: Team = None
) -> Response[Any]:
    return _repositories(lifecycle.remove_repository_name(current_call(), slug, body.name, team))


@router.post(
    "/projects/<slug>/share",
    summary="Copy chosen memories of a personal project into a team's",
    responses=answers(team_shapes.SharedMemories),
)
def share(slug: ProjectInPath, body: team_shapes.ChosenMemories) -> Response[Any]:
    shared = share_memories(current_call(), slug, body.ids, body.to)
    return respond(
        team_shapes.SharedMemories(
            project=shared.project.ref,
            saved=len(shared.saved),
            ids=[memory.id for memory in shared.saved],
            duplicates=shared.duplicates,
            awaits_approval=any(memory.awaits_approval for memory in shared.saved),
        )
    )


def _repositories(project: Project) -> Response[Any]:
    names = lifecycle.repository_names(current_call(), project)
    return respond(team_shapes.RepositoryNames(project=project.ref, repositories=names))
