"""The Context page: what an agent is handed and why, at the start of a session and during the work."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice

from aws_lambda_powertools.event_handler.router import Router

from hermit.delivery.layout import Shown, with_headings
from hermit.delivery.start.context import DEFAULT_TOKENS, MIN_TOKENS, Context, load_context
from hermit.delivery.work.relevant import Delivery, relevant
from hermit.errors import InvalidRequest
from hermit.memories.memory import MAX_CHARACTERS, Memory
from hermit.memories.reading.view import open_view
from hermit.projects.project import Project

from .forms import Fields
from .projects import PAGE_SIZE, addressed_project, show_project
from .request import current_call, current_visit, named_project
from .responses import Page, or_back_to

router = Router()

# Escaped as HTML, with its reasons and again as plain text, a context this long still fits one reply.
_MOST_TOKENS = 50_000
_MOMENTS = ("prompt", "error", "paths")


@router.get("/app/project/context")
def context() -> Page:
    visit = current_visit()
    # What was refused would be refused again.
    return _show(Fields() if visit.refusal else visit.query)


@router.post("/app/project/context")
@or_back_to(context)
def try_out() -> Page:
    """It changes nothing. It is a POST so that the words are in no address, and so in no log."""
    form, (name, team) = current_visit().form, named_project()
    if not any(moment in form for moment in _MOMENTS):
        return _show(form)
    if not any(form[moment].strip() for moment in _MOMENTS):
        raise InvalidRequest("Type a prompt, an error or a path to try.")
    handed = relevant(
        current_call(), name, team=team, prompt=form["prompt"], error=form["error"], paths=form["paths"]
    )
    return _show(form, handed)


def _show(asked: Fields, handed: Delivery | None = None) -> Page:
    name, team = named_project()
    limit = min(asked.number("tokens", "The token limit"), _MOST_TOKENS) if asked["tokens"] else None
    loaded = load_context(current_call(), name, team=team, max_tokens=limit, task=asked["task"])
    return show_project(
        "projects/context.html",
        context=loaded,
        handed=handed,
        waiting_pins=_waiting_pins(loaded.memories),
        explained=_explained,
        asked=current_visit().form if current_visit().refusal else asked,
        tokens={"least": MIN_TOKENS, "usual": DEFAULT_TOKENS, "most": _MOST_TOKENS},
        longest=MAX_CHARACTERS,
    )


def _waiting_pins(shown: Sequence[Shown]) -> list[Memory]:
    """A pin leads a person to expect the memory here, and one with paths is not."""
    project, given = addressed_project(), {each.id for each in shown}
    if not isinstance(project, Project):
        return []
    with open_view(current_call(), project) as view:
        waiting = (memory for memory in view.latest_scoped() if memory.pinned and memory.id not in given)
        return list(islice(waiting, PAGE_SIZE))


def _explained(handed: Context | Delivery) -> Iterator[tuple[str, Shown | None]]:
    """The whole text in order: each memory's lines with that memory, and every other line by itself."""
    opening, closing = (handed.opening, handed.closing) if isinstance(handed, Context) else ((), ())
    for part in chain(opening, with_headings(handed.memories), closing):
        yield (part, None) if isinstance(part, str) else (part.line, part)
