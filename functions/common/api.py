"""The REST API's front door, shared by the functions that serve `/api/v1`.

In order: tidy the path, authenticate, check the body, run the route, and turn any refusal into
the API's JSON error.
"""

import re
from contextlib import suppress
from contextvars import ContextVar
from typing import Any, NoReturn
from urllib.parse import quote, unquote

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.event_handler.router import Router
from pydantic import BaseModel, ConfigDict
from pydantic.alias_generators import to_camel

from hermit import gateway, runtime
from hermit.accounts.authentication import authenticate
from hermit.accounts.calls import Call
from hermit.errors import HermitError, InvalidRequest, NotFound
from hermit.gateway import API_PREFIX, Event, Reply
from hermit.memories.ids import pointer_hint
from hermit.memories.vectors import vectors_ahead
from hermit.runtime import Runtime

from .bodies import JsonResolver
from .ignored import name_ignored
from .resolver import current_event

_AHEAD_BODY_BYTES = 50_000

_call: ContextVar[Call] = ContextVar("call")


class Shape(BaseModel):
    """A JSON body of the API: snake_case here, camelCase on the wire."""

    model_config = ConfigDict(alias_generator=to_camel, populate_by_name=True, defer_build=True)


def current_call() -> Call:
    return _call.get()


def respond(shape: Shape, status: int = 200) -> Response[Any]:
    return Response(status, "application/json", shape.model_dump_json(by_alias=True))


def no_content() -> Response[Any]:
    return Response(204, body="")


def answers(shape: type[Shape] | None, *statuses: int) -> dict[int, Any]:
    """A route's `responses`, for the OpenAPI description."""
    if shape is None:
        return {204: {"description": "Done."}}
    answer = {
        "description": (shape.__doc__ or "Done.").strip(),
        "content": {"application/json": {"model": shape}},
    }
    return dict.fromkeys(statuses or (200,), answer)


class Api:
    def __init__(self, *routers: Router, max_body_bytes: int = gateway.MAX_BODY_BYTES) -> None:
        self.routers = routers
        self._resolver = JsonResolver(*routers, max_body_bytes=max_body_bytes)
        self._resolver.use([name_ignored])
        self._resolver.not_found(_refuse_unknown_route)

    def handle(self, event: Event, context: object) -> Reply:
        instance = runtime.current()
        try:
            path, project, memory_id = _route_path(gateway.method_of(event), event["rawPath"])
            team = (event.get("queryStringParameters") or {}).get("team")
            about = (project[:300], team and team[:100]) if project else path[:100]
            call = authenticate(
                instance,
                gateway.bearer_token(event),
                about=about,
                expect=pointer_hint(memory_id),
                meanwhile=lambda: _vectors_ahead(instance, event, path),
            )
            if team is not None and not team.strip():
                # As from an unset shell variable. Taken as absent, it would reach a personal project.
                raise InvalidRequest(
                    "`team` is empty. Name the team, or leave it out for a personal project."
                )
            token = _call.set(call)
            try:
                return self._resolver.resolve(event | {"rawPath": path}, context)
            finally:
                _call.reset(token)
        except Exception as error:
            return gateway.error_reply(error, instance.settings)


def _vectors_ahead(instance: Runtime, event: Event, path: str) -> dict[str, bytes | None]:
    """Of what the route is about to search for or save."""
    ending, given = path.rpartition("/")[2], event.get("queryStringParameters") or {}
    if ending not in ("memories", "context", "relevant"):
        return {}
    if gateway.method_of(event) == "POST":
        with suppress(HermitError):
            body = gateway.parse_json(gateway.body_of(event, _AHEAD_BODY_BYTES))
            given = body if isinstance(body, dict) else {}
    query = given.get("q") or given.get("task") or given.get("prompt")
    return vectors_ahead(instance, query=query, text=given.get("text") if ending == "memories" else None)


def _route_path(method: str, raw_path: str) -> tuple[str, str | None, str | None]:
    """The path as routes are declared, with the project name and the memory id in it.

    A gateway may or may not have decoded `acme%2Fapi` into two segments. Either becomes one, which is
    unambiguous because every project route but DELETE ends in one fixed word.
    """
    path = raw_path.removeprefix(API_PREFIX).rstrip("/")
    ending = "()" if method == "DELETE" else "(/[^/]*)"
    if match := re.fullmatch(f"/projects/(.+){ending}", path, re.DOTALL):
        name = unquote(match[1])  # No name holds a percent sign, so decoding twice does no harm.
        return f"/projects/{quote(name, safe='', errors='replace')}{match[2]}", name, None
    match = re.match(r"/memories/([^/]+)", path)
    return path or "/", None, match[1] if match else None


def _refuse_unknown_route(_: Exception) -> NoReturn:
    event = current_event()
    # The gateway sends the importer only names of up to three segments.
    if event.http_method == "POST" and re.fullmatch("/projects/[^/]+/(import|restore|sync)", event.path):
        raise InvalidRequest("Name the project here as `acme/api`, not by a URL or a path.")
    raise NotFound(
        f"There is no such route for this method. The routes are listed at {API_PREFIX}/openapi.json"
    )
