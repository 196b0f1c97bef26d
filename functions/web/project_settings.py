"""Renaming, moving and deleting a project."""

from aws_lambda_powertools.event_handler.router import Router

from hermit.projects.access import existing_project
from hermit.projects.lifecycle import delete_project, move_project, rename_project
from hermit.teams.teams import list_teams

from .messages import counted
from .projects import show_project
from .request import current_call, current_visit, named_project
from .responses import Page, confirmation, done, or_back_to, project_url

router = Router()


@router.get("/app/project/settings")
def settings() -> Page:
    call = current_call()
    existing_project(call, *named_project())
    owned = [membership.team for membership in list_teams(call) if membership.member.role == "owner"]
    return show_project("projects/settings.html", owned_teams=owned)


@router.post("/app/project/rename")
@or_back_to(settings)
def rename() -> Page:
    name, team = named_project()
    renamed = rename_project(current_call(), name, current_visit().form["name"], team)
    return done(project_url(renamed, "settings"), "renamed")


@router.post("/app/project/move")
@or_back_to(settings)
def move() -> Page:
    call, team = current_call(), current_visit().form["team"]
    project = existing_project(call, *named_project())
    return confirmation(
        f"Move {project.ref} to team {team}?",
        "Everyone in the team will be able to read and change its memories, and the team's paying owner is "
        "charged for it. Its edit history is erased, and it cannot be moved back.",
        "Move project",
        back=project_url(project, "settings"),
    ) or done(project_url(move_project(call, named_project()[0], team)), "moved")


@router.post("/app/project/delete")
@or_back_to(settings)
def delete() -> Page:
    project = existing_project(current_call(), *named_project())
    if question := confirmation(
        f"Delete {project.ref}?",
        f"This erases {counted(project.head.count, 'memory', 'memories')} and all history"
        f"{', for the whole team' if project.team else ''}. It cannot be undone.",
        "Delete project",
        back=project_url(project, "settings"),
        phrase=project.ref,
    ):
        return question
    delete_project(current_call(), *named_project())
    return done("/app", "project-deleted")
