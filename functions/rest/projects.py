"""Projects as a whole."""

from typing import Any

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.event_handler.router import Router

from hermit.projects import lifecycle

from ..common.api import answers, current_call, no_content, respond
from ..common.parameters import ProjectInPath, Team
from . import shapes

router = Router()


@router.get("/projects", summary="List projects", responses=answers(shapes.Projects))
def get_projects() -> Response[Any]:
    projects = lifecycle.list_projects(current_call())
    return respond(shapes.Projects(projects=[shapes.ProjectSummary.of(project) for project in projects]))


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
    project = lifecycle.move_project(current_call(), slug, body.team, body.name)
    return respond(shapes.ChangedProject(project=shapes.ProjectSummary.of(project)))


@router.delete("/projects/<slug>", summary="Delete a project and all its memories", responses=answers(None))
def delete_project(slug: ProjectInPath, team: Team = None) -> Response[Any]:
    lifecycle.delete_project(current_call(), slug, team)
    return no_content()
