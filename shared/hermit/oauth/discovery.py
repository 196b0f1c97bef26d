"""The two documents from which a client learns how to sign in."""

from typing import Any

from hermit.oauth.protocol import AUTH_METHODS, GRANT_TYPES, SCOPES_SUPPORTED
from hermit.settings import Settings


def protected_resource(settings: Settings) -> dict[str, Any]:
    """RFC 9728."""
    return {
        "resource": f"{settings.url}/mcp",
        "resource_name": "Hermit",
        "resource_documentation": f"{settings.url}/docs",
        "authorization_servers": [settings.url],
        "scopes_supported": SCOPES_SUPPORTED,
        "bearer_methods_supported": ["header"],
    }


def authorization_server(settings: Settings) -> dict[str, Any]:
    """RFC 8414. Clients compare the issuer as plain text, so it is the bare origin everywhere."""
    return {
        "issuer": settings.url,
        "authorization_endpoint": f"{settings.url}/oauth/authorize",
        "token_endpoint": f"{settings.url}/oauth/token",
        "registration_endpoint": f"{settings.url}/oauth/register",
        "revocation_endpoint": f"{settings.url}/oauth/revoke",
        "service_documentation": f"{settings.url}/docs",
        "scopes_supported": SCOPES_SUPPORTED,
        "response_types_supported": ["code"],
        "response_modes_supported": ["query"],
        "grant_types_supported": GRANT_TYPES,
        "token_endpoint_auth_methods_supported": AUTH_METHODS,
        "revocation_endpoint_auth_methods_supported": AUTH_METHODS,
        "code_challenge_methods_supported": ["S256"],
        "client_id_metadata_document_supported": settings.oauth_metadata_documents,
        "authorization_response_iss_parameter_supported": settings.oauth_iss,
    }
