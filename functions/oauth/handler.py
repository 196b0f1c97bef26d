"""`/.well-known/*`, `/oauth/*` and `/auth/*`. A refusal takes the form that its reader understands."""

from aws_lambda_powertools.event_handler import Response

from hermit import gateway
from hermit.errors import HermitError, NotFound
from hermit.gateway import Event, Reply
from hermit.oauth.protocol import InvalidClient

from ..common.resolver import Resolver
from . import consent, endpoints, sign_in, terminals, wallets, wire

# These take no cookie, so an MCP client that runs in a page on any origin may call them.
_CORS = {
    "Access-Control-Allow-Origin": "*",
    "Access-Control-Allow-Methods": "GET, POST",
    "Access-Control-Allow-Headers": "Authorization, Content-Type, *",
    "Access-Control-Expose-Headers": "Retry-After, WWW-Authenticate",
}
_OAUTH_ERRORS = {
    413: "invalid_request",
    429: "too_many_requests",
    500: "server_error",
    503: "temporarily_unavailable",
}

_resolver = Resolver()
for _routes in (endpoints, consent, sign_in, terminals):
    _resolver.include_router(_routes.router)


def handler(event: Event, context: object) -> Reply:
    if event["rawPath"].startswith(wallets.PREFIX):
        return wallets.handle(event)
    for_clients = _is_for_clients(event["rawPath"])
    if for_clients and gateway.method_of(event) == "OPTIONS":
        return {"statusCode": 204, "headers": dict(_CORS)}
    reply = _resolver.resolve(event, context)
    if for_clients:
        reply["headers"] |= _CORS
    return reply


def _is_for_clients(path: str) -> bool:
    return path.startswith(("/.well-known", "/oauth/")) and path.rstrip("/") != "/oauth/authorize"


def _refuse(error: Exception) -> Response[str]:
    refusal = gateway.as_refusal(error)
    path = wire.event()["rawPath"]
    if not (_is_for_clients(path) or path.startswith(terminals.FOR_THE_COMMAND)):
        return wire.pages.refusal(refusal)
    body = {"error": _OAUTH_ERRORS.get(refusal.status, refusal.code), "error_description": refusal.message}
    return wire.json_response(body, refusal.status, _headers_for(refusal))


def _headers_for(refusal: HermitError) -> dict[str, str]:
    if isinstance(refusal, InvalidClient):  # RFC 6749 §5.2
        return {"WWW-Authenticate": 'Basic realm="Hermit"'}
    return {"Retry-After": str(refusal.retry_after)} if refusal.retry_after else {}


_resolver.exception_handler(Exception)(_refuse)
_resolver.not_found(lambda _: _refuse(NotFound("There is nothing at this address for this method.")))
