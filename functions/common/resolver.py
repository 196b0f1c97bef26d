"""Powertools' resolver, made safe for the local runner's threads.

Powertools keeps the request on the class, as Lambda gives a process one request at a time. Routes
here take it from `current_event()`, never from a router.
"""

import logging
from collections.abc import Mapping
from contextvars import ContextVar
from typing import Any

from aws_lambda_powertools.event_handler import APIGatewayHttpResolver
from aws_lambda_powertools.utilities.data_classes import APIGatewayProxyEventV2

# Powertools would log each exception's message, which may quote the request.
logging.getLogger("aws_lambda_powertools.event_handler").setLevel(logging.CRITICAL + 1)

_request: ContextVar[tuple[APIGatewayProxyEventV2, dict[str, Any]]] = ContextVar("request")


def current_event() -> APIGatewayProxyEventV2:
    return _request.get()[0]


class Resolver(APIGatewayHttpResolver):
    def resolve(self, event: Mapping[str, Any], context: Any) -> dict[str, Any]:
        token = _request.set((APIGatewayProxyEventV2(dict(event)), {}))
        try:
            return super().resolve(event, context)
        finally:
            _request.reset(token)

    @property
    def current_event(self) -> APIGatewayProxyEventV2:  # type: ignore[override]
        return current_event()

    @property
    def context(self) -> dict[str, Any]:
        request = _request.get(None)
        return request[1] if request else {}

    @context.setter
    def context(self, _: dict[str, Any]) -> None:
        """Each request starts with an empty one."""
