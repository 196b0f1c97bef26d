"""What every OAuth endpoint shares: errors, parameters, scopes and the resource."""

from collections.abc import Mapping
from urllib.parse import parse_qsl

from hermit.accounts.credentials import Scope
from hermit.errors import InvalidRequest
from hermit.settings import Settings

Parameters = Mapping[str, str]

SCOPES_SUPPORTED = ("read", "write")
AUTH_METHODS = ("none", "client_secret_basic", "client_secret_post")
GRANT_TYPES = ("authorization_code", "refresh_token")


class OAuthError(InvalidRequest):
    """`code` is the standard's name for it (RFC 6749 §4.1.2.1 and §5.2, RFC 7591 §3.2.2, RFC 8707 §2)."""

    def __init__(self, code: str, description: str) -> None:
        super().__init__(description, code=code)


class InvalidClient(OAuthError):
    """This status is what tells a client to register again."""

    status = 401

    def __init__(self, description: str) -> None:
        super().__init__("invalid_client", description)


def parse_parameters(encoded: str) -> Parameters:
    """RFC 6749 §3.1: an empty parameter is an absent one, and none may repeat.

    RFC 8707 lets `resource` repeat. Its values are joined with spaces, which a URI cannot hold.
    """
    parameters: dict[str, str] = {}
    for name, value in parse_qsl(encoded):
        if name == "resource" and name in parameters:
            parameters[name] += f" {value}"
        elif parameters.setdefault(name, value) != value:
            raise InvalidRequest("A parameter was sent twice, with different values.")
    return parameters


def required(parameters: Parameters, name: str) -> str:
    if name not in parameters:
        raise InvalidRequest(f"`{name}` is required.")
    return parameters[name]


def granted_scope(requested: str) -> Scope:
    """Clients ask for scopes that Hermit never offered, or for none. Those are ignored, as is `admin`."""
    return "read" if set(requested.split()) & set(SCOPES_SUPPORTED) == {"read"} else "write"


def scope_text(scope: Scope) -> str:
    return "read" if scope == "read" else "read write"


def check_resource(settings: Settings, parameters: Parameters) -> None:
    """MCP and REST are one resource, so every token has the same audience and naming none means that one."""
    default_port = ":443" if settings.url.startswith("https:") else ":80"
    for resource in parameters.get("resource", "").split():
        origin, rest = resource[: len(settings.url)], resource[len(settings.url) :]
        path = rest.removeprefix(default_port).removesuffix("/")
        if origin.lower() != settings.url or path not in ("", "/mcp", "/api/v1"):
            raise OAuthError("invalid_target", f"This server issues tokens only for {settings.url}/mcp.")
