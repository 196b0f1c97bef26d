"""Exports."""

from typing import Annotated, Any, Literal

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.event_handler.openapi.params import Query
from aws_lambda_powertools.event_handler.router import Router

from hermit.transfer.exports import export_project

from ..common.api import Shape, answers, current_call
from ..common.parameters import ProjectInPath, Team
from .shapes import Memory

router = Router()


class Owner(Shape):
    kind: Literal["account", "team"]
    name: str


class ProjectExport(Shape):
    """The project, oldest first. With `format=md`, Markdown, with the next cursor in `X-Next-Cursor`."""

    format: str
    project: str
    owner: Owner
    memories: list[Memory]
    next: str | None


@router.get("/projects/<slug>/export", summary="Export a project", responses=answers(ProjectExport))
def get_export(
    slug: ProjectInPath,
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
