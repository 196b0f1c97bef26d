"""The authorization endpoint: checking a client's request, and carrying out the user's answer to it."""

from dataclasses import astuple, dataclass

from hermit.accounts.calls import Call
from hermit.accounts.credentials import Scope, new_credential_id
from hermit.accounts.tokens import hash_token, new_token
from hermit.errors import HermitError, InvalidRequest
from hermit.oauth import redirects, rows
from hermit.oauth.clients import Client
from hermit.oauth.protocol import OAuthError, Parameters, check_resource, granted_scope, required
from hermit.settings import Settings
from hermit.signin import pkce
from hermit.signin.sealing import open_text, seal_text
from hermit.times import HOUR, MINUTE

CODE_LIFETIME = 5 * MINUTE
CONSENT_LIFETIME = HOUR


@dataclass(frozen=True)
class Request:
    """What the user is asked to allow."""

    client_id: str
    client_name: str
    redirect_uri: str
    state: str | None
    challenge: str
    scope: Scope


def redirect_uri_of(client: Client, parameters: Parameters) -> str:
    """Until this has passed, no refusal may be sent to the client (RFC 6749 §4.1.2.1)."""
    if "redirect_uri" not in parameters and len(client.redirect_uris) == 1:
        return client.redirect_uris[0]
    uri = required(parameters, "redirect_uri")
    if not redirects.is_registered(uri, client.redirect_uris):
        raise InvalidRequest("The app asked to send you back to a redirect URI that it has not registered.")
    return uri


def check_request(settings: Settings, client: Client, redirect_uri: str, parameters: Parameters) -> Request:
    if required(parameters, "response_type") != "code":
        raise OAuthError("unsupported_response_type", "`response_type` must be `code`.")
    challenge = required(parameters, "code_challenge")
    if parameters.get("code_challenge_method") != "S256" or not pkce.is_challenge(challenge):
        raise InvalidRequest(
            "PKCE is required: `code_challenge_method=S256`, with a challenge of 43 characters."
        )
    check_resource(settings, parameters)
    scope = granted_scope(parameters.get("scope", ""))
    return Request(client.id, client.name, redirect_uri, parameters.get("state"), challenge, scope)


def seal_request(call: Call, request: Request) -> str:
    """For the consent form, so that what is granted is exactly what this browser was shown."""
    return seal_text(call.runtime, _purpose(call), [call.now + CONSENT_LIFETIME, *astuple(request)])


def open_request(call: Call, sealed: str) -> Request:
    fields = open_text(call.runtime, _purpose(call), sealed)
    if fields is None or fields[0] <= call.now:
        raise InvalidRequest("This request has expired. Start signing in again from the app that asked.")
    return Request(*fields[1:])


def allow(call: Call, request: Request) -> str:
    """Where to send the browser. The app is not connected until it has exchanged the code."""
    code = new_token("code")
    grant = {
        "account": call.account.id,
        "credential": new_credential_id(),
        "client": hash_token(request.client_id),
        "name": request.client_name,
        "redirectUri": request.redirect_uri,
        "challenge": request.challenge,
        "scope": request.scope,
    }
    call.commit([rows.store_code(code, grant, call.now + CODE_LIFETIME)])
    return _answer(call.runtime.settings, request.redirect_uri, request.state, code=code)


def deny(settings: Settings, request: Request) -> str:
    denied = OAuthError("access_denied", "The user did not allow access.")
    return refuse(settings, request.redirect_uri, request.state, denied)


def refuse(settings: Settings, redirect_uri: str, state: str | None, error: HermitError) -> str:
    return _answer(settings, redirect_uri, state, error=error.code, error_description=error.message)


def _answer(settings: Settings, redirect_uri: str, state: str | None, **outcome: str) -> str:
    issuer = settings.url if settings.oauth_iss else None  # RFC 9207
    return redirects.with_parameters(redirect_uri, {**outcome, "state": state, "iss": issuer})


def _purpose(call: Call) -> str:
    return f"consent {call.credential.id}"
