"""What an agent is handed."""

from typing import Annotated, Any, Literal

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.event_handler.openapi.params import Query
from aws_lambda_powertools.event_handler.router import Router
from pydantic import Field

from hermit.delivery.checkout import ChangedFile, RulesFiles
from hermit.delivery.selection import MAX_PATHS, check_paths
from hermit.delivery.start.context import load_context
from hermit.delivery.watchlist import load_watchlist
from hermit.delivery.work.relevant import MAX_EXCLUDED, relevant
from hermit.memories.memory import Found
from hermit.sync.limits import MAX_RULES, MAX_SOURCES
from hermit.sync.source_list import Listed

from ..common.api import Shape, answers, current_call, respond
from ..common.parameters import ProjectInPath, Team
from ..common.validation import AtMost
from .transfer import ImportedSource

router = Router()

_BUDGET = "`auto`, `full` or `digest`."
_MAX_TOKENS = "1,500 unless `full`."
_TASK = "What the agent is about to do; a digest favours it."
_BRANCH = "The git branch, whose handoff heads the context."
_PATHS = "The files in hand, from the repository's root."
_REVISION = "The watchlist's. When it changes, load that again."
_LOADED = "Rules files that the host has loaded itself. Their memories are left out."

Files = Annotated[list[str] | None, AtMost(MAX_PATHS)]
Ids = Annotated[list[str] | None, AtMost(MAX_EXCLUDED)]


class ChangedSource(Shape):
    """A rules file that differs, in this checkout, from what was imported."""

    states: Annotated[list[str], AtMost(MAX_RULES)] = Field(
        description="A short hash of each rule that it has now."
    )
    has_moved_on: bool = Field(description="Whether it is the newer. Rules that it lacks are then left out.")
    dropped: Annotated[list[str], AtMost(MAX_RULES)] = Field(
        [], description="Those that it has itself removed."
    )


class FromCheckout(Shape):
    paths: Files = Field(None, description=_PATHS)
    loaded: Files = Field(None, description=_LOADED)
    changed: Annotated[dict[str, ChangedSource] | None, AtMost(MAX_SOURCES)] = Field(
        None, description="By source."
    )

    def arguments(self) -> dict[str, Any]:
        changed = {
            name: ChangedFile(set(file.states), file.has_moved_on, set(file.dropped))
            for name, file in (self.changed or {}).items()
        }
        files = RulesFiles(check_paths(self.loaded or (), "loaded"), changed)
        return self.model_dump(exclude_none=True, exclude={"loaded", "changed"}) | {"rules_files": files}


class ContextRequest(FromCheckout):
    budget: str | None = Field(None, description=_BUDGET)
    max_tokens: int | None = Field(None, description=_MAX_TOKENS)
    task: str | None = Field(None, description=_TASK)
    branch: str | None = Field(None, description=_BRANCH)
    rules_only: bool | None = Field(None, description="Only pins and rules, as for a subagent.")
    also_known_as: Annotated[list[str] | None, AtMost(MAX_PATHS)] = Field(
        None, description="Other names of this repository."
    )


class RelevantRequest(FromCheckout):
    prompt: str | None = Field(None, description="What the user has asked for.")
    error: str | None = Field(None, description="A failed command and its output.")
    exclude: Ids = Field(
        None,
        description="What the agent already has, as `id`, `id:version`, or `id:90s` if read 90 seconds ago.",
    )
    opens_task: bool | None = Field(None, description="False for a follow-up, which gets only what is sure.")
    actions: Ids = Field(None, description="Ids from the watchlist whose action has come.")
    repeats: str | None = Field(None, description="A sentence of the prompt that sounds like a rule.")


class ShownMemory(Shape):
    id: str
    line: str = Field(description="Exactly as it stands in `text`.")
    why: str
    mentions: list[str] = Field(description="The repository paths that it names.")
    under: list[str] = Field(description="The headings above it, outermost first.")
    version: int


class WaitingScope(Shape):
    id: str
    paths: list[str]


class WatchedScope(WaitingScope):
    version: int


class WaitingAction(Shape):
    id: str
    version: int
    when: list[str] = Field(description="In the forms of a guard.")


class GuardedRule(Shape):
    id: str
    version: int
    text: str
    line: str = Field(description="As an agent is shown it, with its author.")
    guards: list[str]
    guards_derived: bool
    paths: list[str]
    source: str | None
    expires_at: str | None


class Watchlist(Shape):
    """What a hook keeps, to tell without a request whether a tool call needs one. Free."""

    project: str
    revision: str
    scopes: list[WatchedScope]
    actions: list[WaitingAction]
    guards: list[GuardedRule]
    sources: list[ImportedSource]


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
    revision: str = Field(description=_REVISION)
    opening: list[str]
    memories: list[ShownMemory]
    closing: list[str]
    scopes: list[WaitingScope]


class RelevantMemories(Shape):
    """The memories that bear on it. `text` is empty if none does."""

    text: str
    project: str
    revision: str = Field(description=_REVISION)
    memories: list[ShownMemory]
    repeated: list[ShownMemory] = Field(description="What bears on `repeats`, even if the agent has it.")


@router.get("/projects/<slug>/context", summary="Load a project's memory", responses=answers(ProjectContext))
def get_context(
    slug: ProjectInPath,
    team: Team = None,
    budget: Annotated[str | None, Query(description=_BUDGET)] = None,
    max_tokens: Annotated[int | None, Query(alias="maxTokens", description=_MAX_TOKENS)] = None,
    task: Annotated[str | None, Query(description=_TASK)] = None,
    paths: Annotated[list[str] | None, Query(description=f"{_PATHS} Separated by commas.")] = None,
    branch: Annotated[str | None, Query(description=_BRANCH)] = None,
) -> Response[Any]:
    context = load_context(
        current_call(),
        slug,
        team=team,
        budget=budget,
        max_tokens=max_tokens,
        task=task,
        paths=paths or (),
        branch=branch,
    )
    return respond(ProjectContext.model_validate(context, from_attributes=True))


@router.post(
    "/projects/<slug>/context",
    summary="Load a project's memory for a hook",
    responses=answers(ExplainedContext),
)
def post_context(slug: ProjectInPath, body: ContextRequest, team: Team = None) -> Response[Any]:
    context = load_context(current_call(), slug, team=team, **body.arguments())
    return respond(ExplainedContext.model_validate(context, from_attributes=True))


@router.post(
    "/projects/<slug>/relevant",
    summary="Find what bears on a prompt, an error or some files",
    responses=answers(RelevantMemories),
)
def post_relevant(slug: ProjectInPath, body: RelevantRequest, team: Team = None) -> Response[Any]:
    delivery = relevant(current_call(), slug, team=team, **body.arguments())
    return respond(RelevantMemories.model_validate(delivery, from_attributes=True))


@router.get(
    "/projects/<slug>/watchlist", summary="Load what a hook watches for", responses=answers(Watchlist)
)
def get_watchlist(slug: ProjectInPath, team: Team = None) -> Response[Any]:
    found = load_watchlist(current_call(), slug, team)
    guards = [Found(each.memory, found.project).as_json() | {"line": each.line} for each in found.guards]
    sources = [
        ImportedSource.of(Listed(name, len(source.entries), 0, source))
        for name, source in found.sources.items()
    ]
    listed = vars(found) | {"guards": guards, "sources": sources}
    return respond(Watchlist.model_validate(listed, from_attributes=True))
