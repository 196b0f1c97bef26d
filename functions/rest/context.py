"""What an agent is handed."""

from typing import Annotated, Any, Literal

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.event_handler.openapi.params import Query
from aws_lambda_powertools.event_handler.router import Router
from pydantic import Field

from hermit.delivery.start.context import load_context
from hermit.delivery.work.relevant import relevant

from ..common.api import Shape, answers, current_call, respond
from ..common.parameters import ProjectInPath, Team

router = Router()

_BUDGET = "`auto`, `full` or `digest`."
_MAX_TOKENS = "1,500 unless `full`."
_TASK = "What the agent is about to do; a digest favours it."
_PATHS = "The files in hand, from the repository's root."
_LOADED = "Rules files that the host has loaded itself. Their memories are left out."


class ContextRequest(Shape):
    budget: str | None = Field(None, description=_BUDGET)
    max_tokens: int | None = Field(None, description=_MAX_TOKENS)
    task: str | None = Field(None, description=_TASK)
    paths: list[str] | None = Field(None, description=_PATHS)
    loaded: list[str] | None = Field(None, description=_LOADED)
    rules_only: bool | None = Field(None, description="Only pins and rules, as for a subagent.")
    also_known_as: list[str] | None = Field(None, description="Other names of this repository.")


class RelevantRequest(Shape):
    prompt: str | None = Field(None, description="What the user has asked for.")
    error: str | None = Field(None, description="A failed command and its output.")
    paths: list[str] | None = Field(None, description=_PATHS)
    exclude: list[str] | None = Field(None, description="Ids that the agent already has.")
    loaded: list[str] | None = Field(None, description=_LOADED)


class ShownMemory(Shape):
    id: str
    line: str = Field(description="Exactly as it stands in `text`.")
    why: str
    mentions: list[str] = Field(description="The repository paths that it names.")


class WaitingScope(Shape):
    id: str
    paths: list[str]


class ProjectContext(Shape):
    """What `hermit_context` returns."""

    text: str
    mode: Literal["full", "digest"]
    tokens: int
    shown: int
    total: int


class ExplainedContext(ProjectContext):
    """The context, what is in it, and which paths have more."""

    project: str
    memories: list[ShownMemory]
    scopes: list[WaitingScope]


class RelevantMemories(Shape):
    """The memories that bear on it. `text` is empty if none does."""

    text: str
    project: str
    memories: list[ShownMemory]


@router.get("/projects/<slug>/context", summary="Load a project's memory", responses=answers(ProjectContext))
def get_context(
    slug: ProjectInPath,
    team: Team = None,
    budget: Annotated[str | None, Query(description=_BUDGET)] = None,
    max_tokens: Annotated[int | None, Query(alias="maxTokens", description=_MAX_TOKENS)] = None,
    task: Annotated[str | None, Query(description=_TASK)] = None,
    paths: Annotated[list[str] | None, Query(description=f"{_PATHS} Separated by commas.")] = None,
) -> Response[Any]:
    context = load_context(
        current_call(), slug, team=team, budget=budget, max_tokens=max_tokens, task=task, paths=paths or ()
    )
    return respond(ProjectContext.model_validate(context, from_attributes=True))


@router.post(
    "/projects/<slug>/context",
    summary="Load a project's memory for a hook",
    responses=answers(ExplainedContext),
)
def post_context(slug: ProjectInPath, body: ContextRequest, team: Team = None) -> Response[Any]:
    context = load_context(current_call(), slug, team=team, **body.model_dump(exclude_none=True))
    return respond(ExplainedContext.model_validate(context, from_attributes=True))


@router.post(
    "/projects/<slug>/relevant",
    summary="Find what bears on a prompt, an error or some files",
    responses=answers(RelevantMemories),
)
def post_relevant(slug: ProjectInPath, body: RelevantRequest, team: Team = None) -> Response[Any]:
    delivery = relevant(current_call(), slug, team=team, **body.model_dump(exclude_none=True))
    return respond(RelevantMemories.model_validate(delivery, from_attributes=True))
