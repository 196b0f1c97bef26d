"""Unknown fields and parameters are accepted, but named in the reply, as each is most likely a typo."""

import json
from collections.abc import Iterator
from typing import Any, get_args
from urllib.parse import quote

from aws_lambda_powertools.event_handler import APIGatewayHttpResolver, Response
from aws_lambda_powertools.event_handler.middlewares import NextMiddleware
from pydantic import BaseModel

from hermit.errors import InvalidRequest

from .validation import shown_names


def name_ignored(app: APIGatewayHttpResolver, next_middleware: NextMiddleware) -> Response[Any]:
    """In `ignored` of a JSON reply, and in `X-Ignored` of any."""
    try:
        response = next_middleware(app)
    except InvalidRequest as refusal:
        refusal.message += about_ignored(app)
        raise
    if names := _ignored(app):
        response.headers["X-Ignored"] = ", ".join(quote(name, errors="replace") for name in names)
        if response.content_type == "application/json" and str(response.body).endswith("}"):
            response.body = json.dumps(
                json.loads(str(response.body)) | {"ignored": names}, ensure_ascii=False
            )
    return response


def about_ignored(app: APIGatewayHttpResolver) -> str:
    """For the end of a refusal, whose cause is often a misspelled name."""
    return f" Ignored as unknown: {', '.join(names)}." if (names := _ignored(app)) else ""


def _ignored(app: APIGatewayHttpResolver) -> list[str]:
    event, route = app.current_event, app.context["_route"].dependant
    unknown = list(event.query_string_parameters.keys() - {field.alias for field in route.query_params})
    if event.body and event.http_method in ("POST", "PATCH", "PUT"):
        shape = route.body_params[0].field_info.annotation if route.body_params else BaseModel
        unknown += _unknown_fields(event.json_body, shape)
    return shown_names(unknown)


def _unknown_fields(given: object, annotation: Any, within: str = "") -> Iterator[str]:
    if not (isinstance(annotation, type) and issubclass(annotation, BaseModel)):
        for part in get_args(annotation):
            for each in given if isinstance(given, list) else [given]:
                yield from _unknown_fields(each, part, within)
    elif isinstance(given, dict):
        fields = {} if annotation is BaseModel else annotation.model_fields
        known = {spelling: field for name, field in fields.items() for spelling in (name, field.alias)}
        for name, value in given.items():
            if name not in known:
                yield within + name
            elif isinstance(value, dict | list):
                yield from _unknown_fields(value, known[name].annotation, f"{within}{name}.")
