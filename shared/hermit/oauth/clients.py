"""Who is asking: a client that registered (RFC 7591), or one whose id is the URL of its own description.

Neither is stored. A registration is sealed into its client id, so it never expires, and the many
clients that register afresh at each sign-in leave nothing behind.
"""

import hmac
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

from hermit.accounts.credentials import MAX_NAME_LENGTH, clean_credential_name
from hermit.accounts.tokens import hash_token, new_token
from hermit.errors import InvalidRequest
from hermit.gateway import parse_json
from hermit.logs import logger
from hermit.oauth import fetching, redirects
from hermit.oauth.known_clients import KNOWN_CLIENTS
from hermit.oauth.protocol import AUTH_METHODS, GRANT_TYPES, InvalidClient, OAuthError
from hermit.runtime import Runtime
from hermit.signin.sealing import open_text, seal_text
from hermit.storage.table import in_parallel
from hermit.times import SECOND

MAX_ID_LENGTH = 1400
_MAX_REDIRECT_URIS = 20
_PREFIX = "hermit-client."
_URI_RULE = (
    "https, http on localhost, 127.0.0.1 or [::1], or an app's own scheme, "
    f"with no fragment or user name and at most {redirects.MAX_URL_LENGTH} characters"
)


@dataclass(frozen=True)
class Client:
    id: str
    name: str
    redirect_uris: list[str]
    secret_hash: str | None = None
    # The host that serves its description. A registered client has nobody to vouch for its name.
    published_by: str | None = None


@dataclass(frozen=True)
class Caller:
    """A client at the token or revocation endpoint, whose secret, if it has one, was right."""

    id: str
    has_secret: bool


def register(runtime: Runtime, metadata: Any) -> dict[str, Any]:
    """Unknown fields and grant types are ignored, and the reply says what was accepted."""
    if not isinstance(metadata, dict):
        raise OAuthError("invalid_client_metadata", "The registration must be a JSON object.")
    uris, method = _registered_uris(metadata.get("redirect_uris")), _auth_method(metadata)
    name = _name(metadata) or redirects.destination(uris[0])[:MAX_NAME_LENGTH]
    secret = None if method == "none" else new_token("cs")
    client_id = _PREFIX + seal_text(runtime, "client", [name, uris, secret and hash_token(secret)])
    if len(client_id) > MAX_ID_LENGTH:
        raise OAuthError("invalid_redirect_uri", "Together, the redirect URIs are too long. Register fewer.")
    return {
        "client_id": client_id,
        "client_id_issued_at": runtime.clock() // SECOND,
        "client_name": name,
        "redirect_uris": uris,
        "token_endpoint_auth_method": method,
        "grant_types": GRANT_TYPES,
        "response_types": ["code"],
    } | ({"client_secret": secret, "client_secret_expires_at": 0} if secret else {})


def find_client(runtime: Runtime, client_id: str) -> Client:
    if _is_url(client_id) and runtime.settings.oauth_metadata_documents:
        return _described(client_id)
    return _registered(runtime, client_id)


def check_known_clients() -> dict[str, str | None]:
    """By client name, why its document cannot be fetched from here, or None if it can."""

    def fault(url: str) -> str | None:
        try:
            _fetch_document(url)
        except fetching.FetchFailed as failure:
            return str(failure)
        return None

    faults = in_parallel(fault, list(KNOWN_CLIENTS))
    return {known.name: fault for known, fault in zip(KNOWN_CLIENTS.values(), faults, strict=True)}


def authenticate_client(runtime: Runtime, client_id: str, secret: str | None) -> Caller:
    """A description is not fetched again: it holds no secret, and a refresh must not wait on its server."""
    if _is_url(client_id):
        return Caller(client_id, has_secret=False)
    expected = _registered(runtime, client_id).secret_hash
    if expected and not hmac.compare_digest(expected, hash_token(secret or "")):
        raise InvalidClient("The client's secret is missing or wrong.")
    return Caller(client_id, has_secret=bool(expected))


def _is_url(client_id: str) -> bool:
    return client_id.startswith("https://")


def _registered(runtime: Runtime, client_id: str) -> Client:
    fields = client_id.startswith(_PREFIX) and open_text(runtime, "client", client_id.removeprefix(_PREFIX))
    if not fields:
        raise InvalidClient("This app is not registered here. Remove Hermit from it and add it again.")
    return Client(client_id, *fields)


def _described(url: str) -> Client:
    """A Client ID Metadata Document. It is read afresh for each consent, and never cached."""
    parts = redirects.split_url(url)
    if parts is None or parts.path in ("", "/") or {".", ".."} & set(unquote(parts.path).split("/")):
        raise InvalidClient(
            "A client id that is a URL needs a path, and no dot segment, fragment or user name."
        )
    about = f"The app's metadata document at {parts.netloc}"
    try:
        document = _fetch_document(url)
    except fetching.FetchFailed as failure:
        known = KNOWN_CLIENTS.get(url)
        facts = {"host": parts.hostname, "cause": str(failure), "known": bool(known)}
        logger.warning("client metadata unavailable", extra=facts)
        if known is None:
            raise InvalidClient(f"{about} could not be fetched: {failure}.") from None
        return Client(url, known.name, known.redirect_uris, published_by=parts.netloc)
    if fault := _fault_in(document, url):
        raise InvalidClient(f"{about} {fault}.")
    return Client(url, _name(document), _usable_uris(document), published_by=parts.netloc.lower())


def _fetch_document(url: str) -> Any:
    try:
        return parse_json(fetching.fetch(url))
    except InvalidRequest:
        raise fetching.FetchFailed("what its server sent is not JSON") from None


def _fault_in(document: Any, url: str) -> str | None:
    if not isinstance(document, dict) or document.get("client_id") != url:
        return "does not give its own URL as `client_id`"
    if not isinstance(document.get("client_name"), str) or not _name(document):
        return "has no `client_name`"
    if not _usable_uris(document):
        return "has no usable `redirect_uris`"
    method = document.get("token_endpoint_auth_method") or "none"
    if "client_secret" in document or str(method).startswith("client_secret"):
        return "relies on a shared secret, which a public document cannot keep"
    if method != "none" and not _can_be_public(document):
        return "does not allow the `none` authentication method"
    return None


def _usable_uris(document: dict[str, Any]) -> list[str]:
    """One document serves every server, so one URI that Hermit cannot use does not spoil the rest."""
    listed = document.get("redirect_uris")
    return [uri for uri in listed if _is_usable(uri)] if isinstance(listed, list) else []


def _is_usable(uri: object) -> bool:
    return isinstance(uri, str) and redirects.is_acceptable(uri)


def _registered_uris(uris: Any) -> list[str]:
    if not isinstance(uris, list) or not 0 < len(uris) <= _MAX_REDIRECT_URIS:
        raise OAuthError("invalid_redirect_uri", f"`redirect_uris` must list 1 to {_MAX_REDIRECT_URIS} URIs.")
    for number, uri in enumerate(uris, 1):
        if not _is_usable(uri):
            raise OAuthError("invalid_redirect_uri", f"Redirect URI {number} must be {_URI_RULE}.")
    return uris


def _auth_method(metadata: dict[str, Any]) -> str:
    method = metadata.get("token_endpoint_auth_method") or "client_secret_basic"  # RFC 7591 §2
    if method in AUTH_METHODS:
        return str(method)
    if _can_be_public(metadata):
        return "none"
    choices = ", ".join(AUTH_METHODS)
    raise OAuthError("invalid_client_metadata", f"`token_endpoint_auth_method` must be one of {choices}.")


def _can_be_public(metadata: dict[str, Any]) -> bool:
    """ChatGPT prefers `private_key_jwt`, and lists what else it can do."""
    methods = metadata.get("token_endpoint_auth_methods_supported")
    return isinstance(methods, list) and "none" in methods


def _name(metadata: dict[str, Any]) -> str:
    name = metadata.get("client_name") or ""
    if not isinstance(name, str):
        raise OAuthError("invalid_client_metadata", "`client_name` must be a string.")
    return clean_credential_name(name)[:MAX_NAME_LENGTH].rstrip()
