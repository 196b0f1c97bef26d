"""Which web pages may call the MCP endpoint, and the headers that let a browser hand them the answer."""

from hermit.errors import Forbidden
from hermit.loopback import is_loopback
from hermit.settings import Settings

_HOSTED_CLIENTS = frozenset(
    f"https://{host}"
    for host in (
        *("claude.ai", "claude.com", "chatgpt.com", "chat.openai.com"),
        *("cursor.com", "www.cursor.com", "vscode.dev", "insiders.vscode.dev"),
    )
)

PREFLIGHT = {
    "Access-Control-Allow-Methods": "GET, POST, DELETE",
    # The wildcard covers every header but this one.
    "Access-Control-Allow-Headers": (
        "Authorization, Content-Type, MCP-Protocol-Version, Mcp-Method, Mcp-Name, Mcp-Session-Id, *"
    ),
    "Access-Control-Max-Age": "7200",
}


def cors_headers(settings: Settings, origin: str | None) -> dict[str, str]:
    """Raises for a page that may not call. No cookie is ever read here, so none is allowed."""
    if origin is None:
        return {}
    if not _is_allowed(settings, origin.lower()):
        raise Forbidden(
            "Requests from pages of another origin are refused. "
            "A Hermit that is served over HTTPS can list it in HERMIT_ALLOWED_ORIGINS."
        )
    return {
        "Access-Control-Allow-Origin": origin,
        "Access-Control-Expose-Headers": "Retry-After, WWW-Authenticate",
        "Vary": "Origin",
    }


def _is_allowed(settings: Settings, origin: str) -> bool:
    if origin == settings.url:
        return True
    if is_loopback(settings.url):
        # No site that the user visits may reach into their own machine.
        return is_loopback(origin)
    listed = origin in _HOSTED_CLIENTS or not settings.allowed_origins.isdisjoint((origin, "*"))
    return listed and settings.url.startswith("https:")
