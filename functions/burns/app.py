"""The same operations for the app's Credit page, which has a cookie instead of a key."""

from contextvars import ContextVar
from typing import Any

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.event_handler.router import Router

from hermit import gateway, runtime
from hermit.accounts.calls import Call
from hermit.burns.claims import claim_burn, dismiss_claim, find_claim, list_claims
from hermit.burns.preparing import prepare_burn
from hermit.burns.watching import find_burns
from hermit.gateway import Event, Reply
from hermit.signin.browser import browser_call, check_csrf

from ..common.api import no_content, respond
from ..common.bodies import JsonResolver
from .shapes import BurnClaim, BurnClaims, NewBurn, NewClaim, UnsignedBurn

PREFIX = "/app/burns/"

_router = Router()
_call: ContextVar[Call] = ContextVar("call")


@_router.post(PREFIX + "prepare")
def _prepare(body: NewBurn) -> Response[Any]:
    return respond(UnsignedBurn.of(prepare_burn(_call.get(), body.amount)))


@_router.post(PREFIX + "find")
def _find() -> Response[Any]:
    find_burns(_call.get())
    return no_content()


@_router.post(PREFIX + "claims")
def _claim(body: NewClaim) -> Response[Any]:
    return respond(BurnClaim.of(claim_burn(_call.get(), body.signature)), 202)


@_router.get(PREFIX + "claims")
def _get_claims() -> Response[Any]:
    return respond(BurnClaims.of(list_claims(_call.get())))


@_router.get(PREFIX + "claims/<signature>")
def _get_claim(signature: str) -> Response[Any]:
    return respond(BurnClaim.of(find_claim(_call.get(), signature)))


@_router.post(PREFIX + "dismiss")
def _dismiss(body: NewClaim) -> Response[Any]:
    dismiss_claim(_call.get(), body.signature)
    return no_content()


_resolver = JsonResolver(_router, max_body_bytes=32_000)


def handle(event: Event) -> Reply:
    instance = runtime.current()
    try:
        call = browser_call(instance, event)
        if gateway.method_of(event) != "GET":
            check_csrf(instance, event, gateway.header(event, "x-csrf-token"))
        token = _call.set(call)
        try:
            return _resolver.resolve(event, None)
        finally:
            _call.reset(token)
    except Exception as error:
        return gateway.error_reply(gateway.as_refusal(error), instance.settings)
