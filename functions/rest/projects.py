"""Projects as a whole."""

from typing import Annotated, Any

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.event_handler.openapi.params import Query
from aws_lambda_powertools.event_handler.router import Router

from hermit.http.api import answers, current_call, no_content, respond
from hermit.http.parameters import Slug, Team
from hermit.importing.exports import export_project
from hermit.memories.context import load_context
from hermit.projects import lifecycle

from . import shapes

router = Router()


@router.get("/projects", summary="List projects", responses=answers(shapes.Projects))
def get_projects() -> Response[Any]:
    projects = lifecycle.list_projects(current_call())
    return respond(shapes.Projects(projects=[shapes.ProjectSummary.of(project) for project in projects]))


@router.get(
    "/projects/<slug>/context", summary="Load a project's memory", responses=answers(shapes.ProjectContext)
)
def get_context(
    slug: Slug,
    team: Team = None,
    budget: Annotated[str | None, Query(description="`auto`, `full` or `digest`.")] = None,
    max_tokens: Annotated[int | None, Query(alias="maxTokens", description="1,500 unless `full`.")] = None,
    task: Annotated[
        str | None, Query(description="What the agent is about to do; a digest favours it.")
    ] = None,
) -> Response[Any]:
    context = load_context(current_call(), slug, team=team, budget=budget, max_tokens=max_tokens, task=task)
    return respond(shapes.ProjectContext.model_validate(context, from_attributes=True))


@router.get("/projects/<slug>/export", summary="Export a project", responses=answers(shapes.ProjectExport))
def get_export(
    slug: Slug,
    team: Team = None,
    format: Annotated[str | None, Query(description="`json` or `md`.")] = None,
    cursor: Annotated[
        str | None, Query(description="Asks for pages: empty for the first, then `next`.")
    ] = None,
) -> Response[Any]:
    export = export_project(current_call(), slug, format, team=team, cursor=cursor)
    return Response(
        200, export.content_type, export.body, {"X-Next-Cursor": export.next} if export.next else None
    )


@router.post("/projects/<slug>/rename", summary="Rename a project", responses=answers(shapes.ChangedProject))
def rename_project(slug: Slug, body: shapes.NewName, team: Team = None) -> Response[Any]:
    project = lifecycle.rename_project(current_call(), slug, body.name, team)
    return respond(shapes.ChangedProject(project=shapes.ProjectSummary.of(project)))


@router.post(
    "/projects/<slug>/move",
    summary="Move a personal project into a team, dropping its edit history",
    responses=answers(shapes.ChangedProject),
)
def move_project(slug: Slug, body: shapes.Destination) -> Response[Any]:
    project = lifecycle.move_project(current_call(), slug, body.team, body.name)
    return respond(shapes.ChangedProject(project=shapes.ProjectSummary.of(project)))


@router.delete("/projects/<slug>", summary="Delete a project and all its memories", responses=answers(None))
def delete_project(slug: Slug, team: Team = None) -> Response[Any]:
    lifecycle.delete_project(current_call(), slug, team)
    return no_content()
