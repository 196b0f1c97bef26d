"""The web function. Everything under /app needs a sign-in; the rest is public."""

from contextlib import nullcontext
from typing import NoReturn
from urllib.parse import quote

from aws_lambda_powertools.event_handler.middlewares import NextMiddleware

from hermit import gateway, runtime
from hermit.errors import NotFound, Unauthorized
from hermit.gateway import Event, Reply
from hermit.signin.browser import signin_url

from ..common.pages.rendering import redirect
from ..common.resolver import Resolver, current_event
from . import (
    account,
    activity,
    api_keys,
    credit,
    delivery,
    exports,
    guards,
    imports,
    memories,
    project_settings,
    projects,
    public,
    review,
    team_settings,
    teams,
)
from .request import admitted
from .responses import Page, json_response, pages

AREAS = (
    public,
    projects,
    project_settings,
    memories,
    guards,
    delivery,
    review,
    activity,
    imports,
    exports,
    api_keys,
    account,
    teams,
    team_settings,
    credit,
)

_resolver = Resolver()
for _area in AREAS:
    _resolver.include_router(_area.router)


def handler(event: Event, context: object) -> Reply:
    is_head = gateway.method_of(event) == "HEAD"
    routed = event | {"rawPath": event["rawPath"].rstrip("/") or "/"}
    if is_head:
        http = event["requestContext"]["http"] | {"method": "GET"}
        routed["requestContext"] = event["requestContext"] | {"http": http}
    reply = _resolver.resolve(routed, context)
    return reply | {"body": ""} if is_head else reply


def _guard(resolver: Resolver, route: NextMiddleware) -> Page:
    event = current_event().raw_event
    try:
        with admitted(event) if f"{event['rawPath']}/".startswith("/app/") else nullcontext():
            return route(resolver)
    except Exception as error:
        return _refuse(event, error)


def _refuse(event: Event, error: Exception) -> Page:
    refusal = gateway.as_refusal(error)
    if gateway.header(event, "accept") == "application/json":
        response = json_response(refusal.as_json(), refusal.status)
        if refusal.retry_after:
            response.headers["Retry-After"] = str(refusal.retry_after)
        return response
    if isinstance(refusal, Unauthorized):
        if closed := teams.closed_invite(event["rawPath"]):
            return pages.refusal(closed)
        return redirect(signin_url(_page_to_return_to(event)))
    return pages.refusal(refusal)


def _page_to_return_to(event: Event) -> str:
    """A form's own address cannot be opened, so after signing in it is the page that the form was on."""
    if gateway.method_of(event) != "GET":
        return (gateway.header(event, "referer") or "").removeprefix(runtime.current().settings.url)
    path, query = quote(event["rawPath"], errors="replace"), event.get("rawQueryString")
    return f"{path}?{query}" if query else path


def _no_such_page(_: Exception) -> NoReturn:
    raise NotFound("There is no page at this address.")


_resolver.use([_guard])
_resolver.not_found(_no_such_page)
