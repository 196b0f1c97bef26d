"""The list of projects, and of one project's memories."""

from aws_lambda_powertools.event_handler.router import Router

from hermit.errors import InvalidRequest
from hermit.memories.reading import recall
from hermit.memories.reading.filters import parse_filters
from hermit.memories.reading.view import open_view
from hermit.projects.access import ResolvedName, locate
from hermit.projects.destination import project_to_start
from hermit.projects.lifecycle import list_projects
from hermit.projects.names import PROFILE, fold
from hermit.projects.notices import for_reader
from hermit.projects.project import Project
from hermit.review.waiting import list_waiting, may_approve
from hermit.teams.teams import list_teams

from ..common.pages.rendering import redirect
from .request import current_call, current_visit, named_project
from .responses import Page, or_back_to, project_url, show

router = Router()

PAGE_SIZE = 50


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
        return show(
            "projects/search.html",
            projects=named[:PAGE_SIZE],
            page=hits,
            by_ref={project.ref: project for project in everything},
        )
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
    place, words, cursor = locate(call, name, team), query["q"].strip(), query["cursor"]
    filters = parse_filters(
        query["kind"],
        pinned=query["only"] == "pinned" or None,
        expired=query["only"] == "expired" or None,
        source=query["source"],
    )
    if not place.project:
        page = recall.Page([])
    elif words:
        page = recall.recall(
            call, words, name, team=team, filters=filters, limit=PAGE_SIZE, cursor=cursor, with_expired=True
        )
    else:
        page = recall.list_memories(call, name, team=team, filters=filters, limit=PAGE_SIZE, cursor=cursor)
    damage = []
    if place.project:
        with open_view(call, place.project) as view:
            damage = view.damage()
    return show_project(
        "projects/memories.html",
        page=page,
        notices=for_reader(call, place, with_copies=False),
        damage=damage,
        waiting=len(list_waiting(call, place.project)) if place.project else 0,
        may_approve=place.project and may_approve(call, place.project),
    )
