"""The Review page: what waits for approval, and what needs tidying."""

from aws_lambda_powertools.event_handler.router import Router

from hermit.errors import InvalidRequest
from hermit.memories.ids import MAX_AT_ONCE
from hermit.review.tidying import keep_both, review_project
from hermit.review.waiting import list_waiting, may_approve, settle
from hermit.wording.suspicion import suspicion

from .forms import whole_number
from .messages import counted
from .projects import addressed_project, show_project
from .request import current_call, current_visit, named_project
from .responses import Page, confirmation, done, or_back_to, project_url

router = Router()


@router.get("/app/project/review")
def review() -> Page:
    call, query = current_call(), current_visit().query
    found = review_project(call, *named_project(), query["cursor"])
    waiting = list_waiting(call, found.project)
    # A page of them is what one verdict can take. Once the last page is settled, the first is shown.
    asked = query.number("from", "The page") if query["from"] else 0
    start = asked if asked < len(waiting) else 0
    end = start + MAX_AT_ONCE
    return show_project(
        "projects/review.html",
        review=found,
        waiting=[(each, suspicion(each.proposed.text)) for each in waiting[start:end]],
        waiting_count=len(waiting),
        start=start,
        following=end if end < len(waiting) else None,
        may_approve=may_approve(call, found.project),
    )


@router.post("/app/project/review/approve")
@or_back_to(review)
def approve() -> Page:
    (name, team), versions = named_project(), _ticked_versions()
    settle(current_call(), name, versions, approve=True, team=team)
    return done(_here(), "approved", count=len(versions))


@router.post("/app/project/review/reject")
@or_back_to(review)
def reject() -> Page:
    (name, team), versions = named_project(), _ticked_versions()
    if question := confirmation(
        f"Reject {counted(len(versions), 'memory', 'memories')}?",
        "A new memory is erased, and a changed one stays as it was. This cannot be undone.",
        "Reject",
        back=_here(),
    ):
        return question
    settle(current_call(), name, versions, approve=False, team=team)
    return done(_here(), "rejected", count=len(versions))


@router.post("/app/project/review/keep")
@or_back_to(review)
def keep() -> Page:
    form, (name, team) = current_visit().form, named_project()
    keep_both(current_call(), name, form["older"], form["newer"], team)
    return done(_here(), "kept-both")


def _ticked_versions() -> dict[str, int]:
    """Each box carries the version that was on the page, so a verdict covers only words that were read."""
    form = current_visit().form
    ticked = [value.partition(":") for value in form.all("only") or form.all("keep")]
    if not ticked:
        raise InvalidRequest("Nothing is ticked. Tick at least one memory.")
    return {memory_id: whole_number(version, "The version") for memory_id, _, version in ticked}


def _here() -> str:
    query = current_visit().query
    return project_url(addressed_project(), "review", cursor=query["cursor"], **{"from": query["from"]})
