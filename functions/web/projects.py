"""The list of projects, and the pages that read one."""

from aws_lambda_powertools.event_handler.router import Router

from hermit.delivery.context import DEFAULT_TOKENS, load_context
from hermit.errors import InvalidRequest
from hermit.memories import recall
from hermit.memories.review import review_project
from hermit.projects.access import ResolvedName, locate, project_to_start
from hermit.projects.lifecycle import list_projects
from hermit.projects.names import PROFILE, fold
from hermit.projects.project import Project
from hermit.teams.teams import list_teams

from ..common.pages.rendering import redirect
from .request import current_call, current_visit, named_project
from .responses import Page, or_back_to, project_url, show

router = Router()

PAGE_SIZE = 50
# Escaped as HTML, a context this long still fits one reply.
_MOST_TOKENS = 100_000


def show_project(template: str, /, **values: object) -> Page:
    """A page with the project's heading. Before its first write, a project is only a name."""
    project = addressed_project()
    return show(template, project=project, stored=project if isinstance(project, Project) else None, **values)


def addressed_project() -> Project | ResolvedName:
    place = locate(current_call(), *named_project())
    return place.project or place


@router.get("/app")
def home() -> Page:
    call, query = current_call(), current_visit().query
    everything = sorted(list_projects(call), key=lambda project: project.team or "")
    if words := query["q"].strip():
        named = [project for project in everything if fold(words) in fold(project.ref)]
        hits = recall.recall(call, words, limit=PAGE_SIZE, cursor=query["cursor"])
        return show("projects/search.html", projects=named[:PAGE_SIZE], page=hits)
    start = query.number("from", "The page") if query["from"] else 0
    end = start + PAGE_SIZE
    return show(
        "projects/home.html",
        projects=everything[start:end],
        following=end if end < len(everything) else None,
        teams=list_teams(call),
        teams_in_use={project.team for project in everything},
        has_profile=any(project.is_profile for project in everything),
        profile=PROFILE,
    )


@router.get("/app/new")
def new_project() -> Page:
    return show("projects/new.html", teams=list_teams(current_call()))


@router.post("/app/new")
@or_back_to(new_project)
def choose_name() -> Page:
    form = current_visit().form
    team, name = form["team"] or None, form["name"].strip()
    project = project_to_start(current_call(), name, team)
    if project.team and not team:
        raise InvalidRequest(
            f"{name} would belong to team {project.team}. For your own, use {PROFILE}/{name}."
        )
    return redirect(project_url(project, "import" if "import" in form else ""))


@router.get("/app/project")
def memories() -> Page:
    call, query, (name, team) = current_call(), current_visit().query, named_project()
    kind, cursor = query["kind"], query["cursor"]
    if not locate(call, name, team).project:
        page = recall.Page([])
    elif query["q"].strip():
        page = recall.recall(call, query["q"], name, team=team, kind=kind, limit=PAGE_SIZE, cursor=cursor)
    else:
        page = recall.list_memories(call, name, team=team, kind=kind, limit=PAGE_SIZE, cursor=cursor)
    return show_project("projects/memories.html", page=page)


@router.get("/app/project/context")
def context() -> Page:
    query, (name, team) = current_visit().query, named_project()
    limit = min(query.number("tokens", "The token limit"), _MOST_TOKENS) if query["tokens"] else None
    loaded = load_context(current_call(), name, team=team, max_tokens=limit, task=query["task"])
    return show_project(
        "projects/context.html", context=loaded, default_tokens=DEFAULT_TOKENS, most_tokens=_MOST_TOKENS
    )


@router.get("/app/project/review")
def review() -> Page:
    return show_project("projects/review.html", review=review_project(current_call(), *named_project()))
