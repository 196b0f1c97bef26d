"""Renaming, moving and deleting a project, its repository names, and bringing its memories to a team."""

from aws_lambda_powertools.event_handler.router import Router

from hermit.errors import Conflict, InvalidRequest, NotFound
from hermit.exports.moving import move_to_team
from hermit.exports.sharing import choices, personal_project, share_memories, team_project
from hermit.projects.access import existing_project, visible_projects
from hermit.projects.copies import counterparts
from hermit.projects.lifecycle import (
    add_repository_name,
    delete_project,
    plan_move,
    remove_repository_name,
    rename_project,
    repository_hosts,
)
from hermit.projects.names import near_names
from hermit.projects.project import Project
from hermit.teams.teams import list_teams

from .messages import counted
from .projects import show_project
from .request import current_call, current_visit, named_project
from .responses import Page, confirmation, done, or_back_to, project_url, show

router = Router()


@router.get("/app/project/settings")
def settings() -> Page:
    call = current_call()
    names = repository_hosts(call, existing_project(call, *named_project()))
    owned = [membership.team for membership in list_teams(call) if membership.member.role == "owner"]
    return show_project("projects/settings.html", owned_teams=owned, repositories=names)


@router.post("/app/project/rename")
@or_back_to(settings)
def rename() -> Page:
    call, (name, team) = current_call(), named_project()
    old = existing_project(call, name, team)
    was_a_copy = counterparts(call, old)
    renamed = rename_project(call, name, current_visit().form["name"], team)
    outcome = "set-aside" if was_a_copy and not counterparts(call, renamed) else "renamed"
    return done(project_url(renamed, "settings"), outcome)


@router.post("/app/project/move")
@or_back_to(settings)
def move() -> Page:
    call, form = current_call(), current_visit().form
    moving = (named_project()[0], form["team"], form["as"].strip() or None)
    project, target = plan_move(call, *moving)
    charged = ", and the team's paying owner is charged for it" if call.runtime.settings.metering else ""
    return confirmation(
        f"Move {project.ref} to the team, as {target.ref}?",
        f"Everyone in the team will be able to read its memories and add to them{charged}. "
        f"Agents that ask for {project.head.name} are led to {target.ref}. "
        "Rules from your private files stay yours. "
        "Its edit history is erased, and it cannot be moved back. Rules from files that git does not share "
        "stay yours.",
        "Move project",
        back=project_url(project, "settings"),
    ) or done(project_url(move_to_team(call, *moving)), "moved")


@router.post("/app/project/repositories/add")
@or_back_to(settings)
def add_repository() -> Page:
    name, team = named_project()
    project = add_repository_name(current_call(), name, current_visit().form["repository"], team)
    return done(project_url(project, "settings"), "repository-added")


@router.post("/app/project/repositories/remove")
@or_back_to(settings)
def remove_repository() -> Page:
    call, (name, team), doomed = current_call(), named_project(), current_visit().form["doomed"]
    back = project_url(existing_project(call, name, team), "settings")
    if question := confirmation(
        "Remove this repository name?",
        "Agents that use it will no longer get this project, and their next save starts a private one.",
        "Remove name",
        back=back,
        quote=doomed,
    ):
        return question
    remove_repository_name(call, name, doomed, team)
    return done(back, "repository-removed")


@router.get("/app/project/share")
def sharing() -> Page:
    call, query = current_call(), current_visit().query
    project = personal_project(call, query["project"])
    suggested = counterparts(call, project)
    to = query["to"].strip() or next(iter(suggested), "")
    listed, near = None, None
    try:
        if to:
            listed, near = choices(call, project, to, query["cursor"]), _near_if_new(to)
    except (InvalidRequest, NotFound, Conflict) as refusal:
        current_visit().refusal = refusal
    return show(
        "projects/share.html",
        project=project,
        stored=project,
        suggested=suggested,
        known=[one.ref for one in visible_projects(call) if one.team],
        to=to,
        choices=listed,
        near=near,
    )


@router.post("/app/project/share")
@or_back_to(sharing)
def share() -> Page:
    call, visit = current_call(), current_visit()
    project, to = personal_project(call, visit.query["project"]), visit.query["to"]
    ticked = visit.form.all("keep")
    if ticked and (question := _asking_if_new(project, to)):
        return question
    saved = share_memories(call, visit.query["project"], ticked, to).saved
    outcome = "proposed" if any(memory.is_unsettled for memory in saved) else "shared"
    return done(project_url(project, "share", to=to, cursor=visit.query["cursor"]), outcome, count=len(saved))


def _asking_if_new(project: Project, to: str) -> Page | None:
    if (near := _near_if_new(to)) is None:
        return None
    return confirmation(
        f"Create {to}?",
        "The team has no project of that name. Bringing these memories across creates it.",
        "Create it",
        back=project_url(project, "share", to=to),
        template="projects/creating.html",
        is_final=False,
        project=project,
        near=near,
    )


def _near_if_new(to: str) -> list[str] | None:
    """The team's projects for which this name may be a typo, or None if it has one of this name."""
    call = current_call()
    if (target := team_project(call, to)).exists or target.is_team_profile:
        return None
    return near_names(target.ref, (one.ref for one in visible_projects(call) if one.team == target.team))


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
