"""The Activity page. Its records hold no text, so each memory is shown as it is now, if it still is."""

from aws_lambda_powertools.event_handler.router import Router

from hermit.memories.reading.view import open_view
from hermit.memories.writing.record import KEPT_FOR
from hermit.projects.access import existing_project
from hermit.review.activity import project_activity
from hermit.times import DAY

from .projects import PAGE_SIZE, show_project
from .request import current_call, current_visit, named_project
from .responses import Page

router = Router()

_NAMED_OF_AN_EVENT = 3


@router.get("/app/project/activity")
def activity() -> Page:
    call, (name, team) = current_call(), named_project()
    page = project_activity(call, name, team=team, limit=PAGE_SIZE, cursor=current_visit().query["cursor"])
    with open_view(call, existing_project(call, name, team)) as view:
        events = [
            (event, {memory_id: view.get(memory_id) for memory_id in event.ids[:_NAMED_OF_AN_EVENT]})
            for event in page.events
        ]
    return show_project("projects/activity.html", events=events, following=page.next, days=KEPT_FOR // DAY)
