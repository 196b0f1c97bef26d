"""What has happened in a project, and what waits for an owner's approval."""

from typing import Annotated, Any

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.event_handler.openapi.params import Query
from aws_lambda_powertools.event_handler.router import Router
from pydantic import Field

from hermit.errors import TooLarge
from hermit.memories.ids import MAX_AT_ONCE
from hermit.memories.memory import Found
from hermit.memories.reading.cursors import MAX_LIMIT
from hermit.projects.access import existing_project
from hermit.review.activity import project_activity
from hermit.review.waiting import list_waiting, settle, take_back
from hermit.times import rfc3339

from ..common.api import Shape, answers, current_call, no_content, respond
from ..common.parameters import ProjectInPath, Team
from ..common.validation import AtMost
from .memories import Cursor
from .shapes import Author, ChangedMemory, Memory, Time

router = Router()


class ActivityEvent(Shape):
    at: Time
    by: Author
    action: str = Field(
        examples=["added", "changed", "pinned", "expired", "forgot", "approved", "rejected", "withdrew"]
    )
    ids: list[str]


class ProjectActivity(Shape):
    """The writes of the last 90 days, newest first. They hold no text."""

    events: list[ActivityEvent]
    next: str | None


class WaitingMemory(Shape):
    proposed: Memory
    current: Memory | None = Field(description="What others see meanwhile. Null for a new memory.")


class WaitingMemories(Shape):
    """The oldest 200: everyone's for an owner with an admin key, and otherwise your own."""

    waiting: list[WaitingMemory]
    total: int


class ReadVersion(Shape):
    id: str
    version: int


class Verdicts(Shape):
    memories: Annotated[list[ReadVersion], AtMost(MAX_AT_ONCE, TooLarge)]


@router.get("/projects/<slug>/activity", summary="Who did what, and when", responses=answers(ProjectActivity))
def get_activity(
    slug: ProjectInPath,
    team: Team = None,
    limit: Annotated[int | None, Query(ge=1, le=MAX_LIMIT, description="Writes on a page; 50.")] = None,
    cursor: Cursor = None,
) -> Response[Any]:
    page = project_activity(current_call(), slug, team=team, limit=limit or 50, cursor=cursor)
    events = [
        ActivityEvent(
            at=rfc3339(each.at),
            by=Author(id=each.account_id, login=each.login),
            action=each.action,
            ids=each.ids,
        )
        for each in page.events
    ]
    return respond(ProjectActivity(events=events, next=page.next))


@router.get("/projects/<slug>/waiting", summary="What waits for approval", responses=answers(WaitingMemories))
def get_waiting(slug: ProjectInPath, team: Team = None) -> Response[Any]:
    project = existing_project(current_call(), slug, team)
    found = list_waiting(current_call(), project)
    waiting = [
        WaitingMemory(
            proposed=Memory.of(Found(each.proposed, project.ref)),
            current=Memory.of(Found(each.current, project.ref)) if each.current else None,
        )
        for each in found[:MAX_LIMIT]
    ]
    return respond(WaitingMemories(waiting=waiting, total=len(found)))


@router.post("/projects/<slug>/approve", summary="Approve waiting memories", responses=answers(None))
def approve(slug: ProjectInPath, body: Verdicts, team: Team = None) -> Response[Any]:
    settle(current_call(), slug, {each.id: each.version for each in body.memories}, approve=True, team=team)
    return no_content()


@router.post("/projects/<slug>/reject", summary="Reject waiting memories", responses=answers(None))
def reject(slug: ProjectInPath, body: Verdicts, team: Team = None) -> Response[Any]:
    settle(current_call(), slug, {each.id: each.version for each in body.memories}, approve=False, team=team)
    return no_content()


@router.post(
    "/memories/<id>/withdraw", summary="Take back your waiting change", responses=answers(ChangedMemory)
)
def withdraw(id: str) -> Response[Any]:
    return respond(ChangedMemory.of(take_back(current_call(), id)))
