"""Routes whose JSON bodies pydantic checks, and whose refusals are raised as Hermit's own errors."""

import json
from collections.abc import Mapping
from typing import Any, NoReturn

from aws_lambda_powertools.event_handler.openapi.exceptions import RequestValidationError
from aws_lambda_powertools.event_handler.router import Router

from hermit import gateway
from hermit.errors import InvalidRequest, NotFound
from hermit.gateway import Event

from .ignored import about_ignored
from .resolver import Resolver
from .validation import refusal_for

# pydantic spends a kilobyte on each value that it refuses. A restore needs more, so it stops at the first.
_MAX_VALUES = 20_000


class JsonResolver(Resolver):
    def __init__(self, *routers: Router, max_body_bytes: int) -> None:
        super().__init__(enable_validation=True)
        self._max_body_bytes = max_body_bytes
        self.exception_handler(RequestValidationError)(self._refuse_invalid)
        self.not_found(_refuse_unknown_route)
        for router in routers:
            self.include_router(router)

    def resolve(self, event: Mapping[str, Any], context: Any) -> dict[str, Any]:
        reply = super().resolve({**event, **self._json_body(dict(event))}, context)
        reply["headers"] |= {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
        return reply

    def _json_body(self, event: Event) -> Event:
        """Bodies are JSON whatever their label, as `curl -d` calls them a form."""
        if gateway.method_of(event) not in ("POST", "PATCH", "PUT"):
            return {}
        raw = gateway.body_of(event, self._max_body_bytes)
        most = gateway.MAX_JSON_VALUES if event["rawPath"].endswith("/restore") else _MAX_VALUES
        body = gateway.parse_json(raw, most) if raw.strip() else {}
        if not isinstance(body, dict):
            raise InvalidRequest("The request body must be a JSON object.")
        headers = (event.get("headers") or {}) | {"content-type": "application/json"}
        return {"body": json.dumps(body), "isBase64Encoded": False, "headers": headers}

    def _refuse_invalid(self, error: RequestValidationError) -> NoReturn:
        raise refusal_for(error.errors(), about_ignored(self))


def _refuse_unknown_route(_: Exception) -> NoReturn:
    raise NotFound("There is no such route for this method.")
