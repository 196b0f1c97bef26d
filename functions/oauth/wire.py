"""What the routes read from a request and answer with."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.shared.cookies import Cookie

from hermit import gateway, runtime
from hermit.gateway import Event
from hermit.oauth.protocol import Parameters, parse_parameters
from hermit.signin import browser
from hermit.signin.throttle import source_of, throttle

from ..common.pages.rendering import Pages
from ..common.resolver import current_event

MAX_BODY_BYTES = 32_000

pages = Pages(Path(__file__).parent / "templates")


def event() -> Event:
    return current_event().raw_event


def query() -> Parameters:
    return parse_parameters(event().get("rawQueryString") or "")


def form() -> Parameters:
    return parse_parameters(gateway.body_of(event(), MAX_BODY_BYTES).decode(errors="replace"))


def json_body() -> Any:
    return gateway.parse_json(gateway.body_of(event(), MAX_BODY_BYTES))


def limit_rate(action: str) -> None:
    throttle(runtime.current(), action, source_of(event()))


def sign_in(account_id: str) -> Cookie:
    return browser.sign_in(runtime.current(), account_id, gateway.header(event(), "user-agent") or "")


def json_response(
    body: Any, status: int = 200, headers: Mapping[str, str] | None = None, cookies: Sequence[Cookie] = ()
) -> Response[str]:
    fixed = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
    return Response(status, "application/json", json.dumps(body), {**fixed, **(headers or {})}, list(cookies))
