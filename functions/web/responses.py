"""The ways a route answers: a page, a confirmation, or a redirect that says what was done."""

import json
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import ParamSpec
from urllib.parse import urlencode

from aws_lambda_powertools.event_handler import Response

from hermit.amounts import READ, WRITE
from hermit.credit.charging import own_credit
from hermit.errors import HermitError, Unauthorized
from hermit.gateway import method_of
from hermit.guards.forms import FORMS
from hermit.memories.memory import KINDS
from hermit.memories.writing.approval import may_pin
from hermit.projects.access import ResolvedName
from hermit.projects.project import Project
from hermit.signin.browser import csrf_token, linking_url

from ..common.pages.rendering import Pages, redirect, security_headers
from . import messages
from .clients import clients
from .forms import Fields
from .permissions import may_change, may_forget
from .request import current_visit

P = ParamSpec("P")
Page = Response[str]

# Words that travel in an address: API Gateway refuses a request whose address and headers pass 10 KB.
_LONGEST_QUERY = 400
_LONGEST_WAY_BACK = 1500


def url(path: str, **query: object) -> str:
    given = {name: value for name, value in query.items() if value}
    return f"{path}?{urlencode(given, safe='/@')}" if given else path


def project_url(project: Project | ResolvedName, view: str = "", **query: object) -> str:
    """The name is in the query, as in a path it could not be told from the word after it.

    The team is spelled out, so a page left open cannot write to a personal project of the same name.
    """
    team = project.membership and project.membership.team.slug
    return url(f"/app/project/{view}".rstrip("/"), project=project.ref, team=team, **query)


pages = Pages(Path(__file__).parent / "templates")
pages.environment.filters.update(messages.FILTERS)
pages.environment.globals.update(
    url=url,
    project_url=project_url,
    linking_url=linking_url,
    clients=clients,
    may_pin=may_pin,
    may_change=may_change,
    may_forget=may_forget,
    GUARD_FORMS=FORMS,
    KINDS=KINDS,
    LONGEST_QUERY=_LONGEST_QUERY,
    LONGEST_WAY_BACK=_LONGEST_WAY_BACK,
    READ=READ,
    WRITE=WRITE,
)


def show(template: str, /, **values: object) -> Page:
    """A page of the app. After a refusal, `typed` is the form as it was sent."""
    visit = current_visit()
    return pages.page(
        template,
        status=visit.refusal.status if visit.refusal else 200,
        leads_away=False,
        cookies=(),
        account=visit.call.account,
        credit=own_credit(visit.call),
        now=visit.call.now,
        csrf=csrf_token(visit.event),
        query=visit.query,
        posted=method_of(visit.event) == "POST",
        refusal=visit.refusal,
        typed=visit.form if visit.refusal else Fields(),
        done=messages.outcome(
            visit.query["done"], visit.query["count"], metering=visit.call.runtime.settings.metering
        ),
        **values,
    )


def done(location: str, outcome: str, anchor: str = "", **query: object) -> Page:
    """`outcome` picks one of our own sentences, so a link cannot put words in the app's mouth."""
    joint = "&" if "?" in location else "?"
    return redirect(location + joint + url("", done=outcome, **query)[1:] + (anchor and f"#{anchor}"))


def or_back_to(page: Callable[P, Page]) -> Callable[[Callable[P, Page]], Callable[P, Page]]:
    """A refused form shows its page again, with the reason and what was typed."""

    def decorate(route: Callable[P, Page]) -> Callable[P, Page]:
        @wraps(route)
        def attempt(*args: P.args, **kwargs: P.kwargs) -> Page:
            try:
                return route(*args, **kwargs)
            except Unauthorized:
                raise
            except HermitError as refusal:
                current_visit().refusal = refusal
                return page(*args, **kwargs)

        return attempt

    return decorate


def confirmation(
    question: str,
    consequence: str,
    button: str,
    *,
    back: str,
    quote: str = "",
    phrase: str = "",
    template: str = "confirm.html",
    **values: object,
) -> Page | None:
    """The page that asks, or None once this form has been confirmed (by typing `phrase`, if there is one).

    A `template` that extends confirm.html says more, from `values`.
    """
    visit = current_visit()
    if "confirmed" in visit.form:
        if visit.form["phrase"].strip() == phrase:
            return None
        visit.refusal = messages.mismatch(phrase)
    return show(
        template,
        question=question,
        consequence=consequence,
        button=button,
        back=back,
        quote=quote,
        phrase=phrase,
        action=f"{visit.event['rawPath']}?{urlencode(visit.query.pairs)}",
        carried=[pair for pair in visit.form.pairs if pair[0] not in ("csrf", "confirmed", "phrase")],
        **values,
    )


def json_response(body: object, status: int = 200) -> Page:
    return Response(status, "application/json", json.dumps(body, ensure_ascii=False), security_headers())
