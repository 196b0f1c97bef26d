"""What clients call: discovery, registration, tokens and revocation."""

import base64
from urllib.parse import unquote_plus

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.event_handler.router import Router

from hermit import runtime
from hermit.errors import InvalidRequest, NotFound
from hermit.gateway import header
from hermit.oauth import clients, discovery, grants
from hermit.oauth.protocol import InvalidClient, OAuthError, Parameters, required
from hermit.signin.throttle import throttle
from hermit.times import HOUR

from . import wire

router = Router()

_CACHEABLE = {"Cache-Control": "public, max-age=300"}


@router.get("/.well-known/oauth-protected-resource")
@router.get("/.well-known/oauth-protected-resource/mcp")
def protected_resource() -> Response[str]:
    return wire.json_response(discovery.protected_resource(runtime.current().settings), headers=_CACHEABLE)


@router.get("/.well-known/oauth-authorization-server")
def authorization_server() -> Response[str]:
    return wire.json_response(discovery.authorization_server(runtime.current().settings), headers=_CACHEABLE)


@router.post("/oauth/register")
def register() -> Response[str]:
    wire.limit_rate("register")
    try:
        metadata = wire.json_body()
    except InvalidRequest as error:
        raise OAuthError("invalid_client_metadata", error.message) from None
    return wire.json_response(clients.register(runtime.current(), metadata), 201)


@router.post("/oauth/token")
def token() -> Response[str]:
    try:
        parameters = _form()
        return wire.json_response(grants.issue_tokens(runtime.current(), _caller(parameters), parameters))
    except InvalidRequest:
        # Only failures count against the address, which all users of a hosted client share.
        # Refreshes that succeed are counted on their grant.
        wire.limit_rate("token")
        raise


@router.post("/oauth/revoke")
def revoke() -> Response[str]:
    wire.limit_rate("revoke")
    parameters = _form()
    grants.revoke_token(runtime.current(), _caller(parameters), required(parameters, "token"))
    return wire.json_response({})


@router.post("/oauth/known-clients")
def known_clients() -> Response[str]:
    """For `hermit doctor`: only the function can tell whether these hosts answer its address."""
    instance = runtime.current()
    if not instance.settings.oauth_metadata_documents:
        raise NotFound("This Hermit does not fetch clients' metadata documents.")
    # One count for all callers, so that strangers cannot make Hermit a nuisance to those hosts.
    throttle(instance, "known-clients", "", HOUR)
    return wire.json_response({"faults": clients.check_known_clients()})


def _form() -> Parameters:
    parameters = wire.form()
    if not parameters and "json" in (header(wire.event(), "content-type") or ""):
        raise InvalidRequest("Send the parameters as application/x-www-form-urlencoded, not as JSON.")
    return parameters


def _caller(parameters: Parameters) -> clients.Caller | None:
    """A secret is accepted in the header or the body, whichever way the client registered."""
    client_id, secret = parameters.get("client_id"), parameters.get("client_secret")
    scheme, _, encoded = (header(wire.event(), "authorization") or "").partition(" ")
    if scheme.lower() == "basic":
        try:
            name, password = base64.b64decode(encoded).decode().split(":", 1)
        except ValueError:
            raise InvalidClient("The Basic credentials cannot be read.") from None
        if client_id not in (None, unquote_plus(name)):
            raise InvalidClient("The header and the body name different clients.")
        client_id, secret = unquote_plus(name), unquote_plus(password)
    return clients.authenticate_client(runtime.current(), client_id, secret) if client_id else None
