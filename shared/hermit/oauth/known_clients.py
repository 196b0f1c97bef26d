"""What the widely used clients' metadata documents say, for when one cannot be fetched.

Their hosts' bot protection turns away some cloud addresses, which would lock all their users out.
"""

from typing import NamedTuple


class Known(NamedTuple):
    name: str
    redirect_uris: list[str]


KNOWN_CLIENTS = {
    "https://claude.ai/oauth/claude-code-client-metadata": Known(
        "Claude Code", ["http://localhost/callback", "http://127.0.0.1/callback"]
    ),
    "https://claude.ai/oauth/mcp-oauth-client-metadata": Known(
        "Claude", ["https://claude.ai/api/mcp/auth_callback", "https://claude.com/api/mcp/auth_callback"]
    ),
    "https://chatgpt.com/oauth/client.json": Known(
        "ChatGPT", ["https://chatgpt.com/connector_platform_oauth_redirect"]
    ),
    "https://chatgpt.com/oauth/codex/client.json": Known(
        "Codex", ["http://127.0.0.1/callback", "http://localhost/callback"]
    ),
    "https://vscode.dev/oauth/client-metadata.json": Known(
        "Visual Studio Code", ["https://vscode.dev/redirect", "http://127.0.0.1/"]
    ),
    "https://pi.dev/oauth/client.json": Known("Pi", ["http://127.0.0.1/callback"]),
}
