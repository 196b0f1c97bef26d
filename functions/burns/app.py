"""The same operations for the app's Credit page, which has a cookie instead of a key."""

from typing import TypeVar

from pydantic import ValidationError

from hermit import gateway, runtime
from hermit.accounts.calls import Call
from hermit.burns.claims import claim_burn, find_claim
from hermit.burns.preparing import prepare_burn
from hermit.errors import InvalidRequest, NotFound
from hermit.gateway import Event, Reply
from hermit.signin.browser import browser_call, check_csrf

from ..common.api import Shape
from ..common.validation import explain
from .shapes import BurnClaim, NewBurn, NewClaim, UnsignedBurn

PREFIX = "/app/burns/"

S = TypeVar("S", bound=Shape)


def handle(event: Event) -> Reply:
    instance = runtime.current()
    try:
        call = browser_call(instance, event)
        if gateway.method_of(event) != "GET":
            check_csrf(instance, event, gateway.header(event, "x-csrf-token"))
        status, answer = _route(call, event)
    except Exception as error:
        return gateway.error_reply(error, instance.settings)
    return gateway.json_reply(status, answer.model_dump(by_alias=True))


def _route(call: Call, event: Event) -> tuple[int, Shape]:
    match gateway.method_of(event), event["rawPath"].removeprefix(PREFIX).split("/"):
        case "POST", ["prepare"]:
            return 200, UnsignedBurn.of(prepare_burn(call, _body(event, NewBurn).amount))
        case "POST", ["claims"]:
            return 202, BurnClaim.of(claim_burn(call, _body(event, NewClaim).signature))
        case "GET", ["claims", signature]:
            return 200, BurnClaim.of(find_claim(call, signature))
    raise NotFound("There is no such route for this method.")


def _body(event: Event, shape: type[S]) -> S:
    body = gateway.parse_json(gateway.body_of(event))
    if not isinstance(body, dict):
        raise InvalidRequest("The request body must be a JSON object.")
    try:
        return shape.model_validate(body)
    except ValidationError as error:
        raise InvalidRequest(explain(error.errors())) from None
