"""What an agent is handed."""

from typing import Annotated, Any, Literal

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.event_handler.openapi.params import Query
from aws_lambda_powertools.event_handler.router import Router

from hermit.memories.context import load_context

from ..common.api import Shape, answers, current_call, respond
from ..common.parameters import ProjectInPath, Team

router = Router()


class ProjectContext(Shape):
    """What `hermit_context` returns."""

    text: str
    mode: Literal["full", "digest"]
    tokens: int
    shown: int
    total: int


@router.get("/projects/<slug>/context", summary="Load a project's memory", responses=answers(ProjectContext))
def get_context(
    slug: ProjectInPath,
    team: Team = None,
    budget: Annotated[str | None, Query(description="`auto`, `full` or `digest`.")] = None,
    max_tokens: Annotated[int | None, Query(alias="maxTokens", description="1,500 unless `full`.")] = None,
    task: Annotated[
        str | None, Query(description="What the agent is about to do; a digest favours it.")
    ] = None,
) -> Response[Any]:
    context = load_context(current_call(), slug, team=team, budget=budget, max_tokens=max_tokens, task=task)
    return respond(ProjectContext.model_validate(context, from_attributes=True))
