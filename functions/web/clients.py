"""How each client is connected to this deployment."""

from dataclasses import dataclass

from hermit.loopback import is_loopback

_HOSTS = "Claude Code, Codex, Gemini CLI, Cursor, Qwen Code, Copilot CLI, OpenCode, Hermes and Pi"


@dataclass(frozen=True)
class Client:
    name: str
    before: str
    snippet: str
    after: str


def clients(origin: str) -> list[Client]:
    url = f"{origin}/mcp"
    unreachable = (
        "Connectors call from the cloud and cannot reach this computer, so this needs a deployed Hermit."
        if is_loopback(origin)
        else None
    )
    return [
        Client(
            "Any agent",
            f"Run this in a repository. It signs you in, and connects each of these that it finds: {_HOSTS}.",
            f"hermit setup {origin}",
            "It adds the hooks too, which guards and learning need. The other tabs add the tools alone. "
            "The command comes with `pip install .` in Hermit's source.",
        ),
        Client(
            "Claude Code",
            "Run this once. It covers every project on your machine.",
            f"claude mcp add --transport http -s user hermit {url}",
            "Then run /mcp in Claude Code, pick hermit and choose Authenticate.",
        ),
        Client(
            "Cursor",
            "Put this in ~/.cursor/mcp.json.",
            _json_settings("url", url),
            "Then sign in to hermit under Cursor Settings → MCP.",
        ),
        Client(
            "Codex",
            "Put this in ~/.codex/config.toml.",
            f'[mcp_servers.hermit]\nurl = "{url}"',
            "Then run codex mcp login hermit.",
        ),
        Client(
            "Gemini CLI",
            "Put this in ~/.gemini/settings.json.",
            _json_settings("httpUrl", url),
            "Then run /mcp auth hermit in Gemini CLI.",
        ),
        Client(
            "Claude",
            "In Claude Desktop or on claude.ai, go to Settings → Connectors → Add custom connector.",
            url,
            unreachable or "Paste this address and choose Connect to sign in.",
        ),
        Client(
            "ChatGPT",
            "On the web, turn on Developer mode under Settings → Apps & Connectors → Advanced settings.",
            url,
            unreachable or "Create a connector with this address, pick OAuth and sign in.",
        ),
        Client(
            "REST",
            "Make a key in the app, under Keys, and call the API from your own code.",
            f'curl "{origin}/api/v1/projects/my-app/context" \\\n  -H "Authorization: Bearer $HERMIT_KEY"',
            "Local models connect this way too, or through any MCP client that speaks HTTP.",
        ),
    ]


def _json_settings(field: str, url: str) -> str:
    return f'{{\n  "mcpServers": {{\n    "hermit": {{ "{field}": "{url}" }}\n  }}\n}}'
