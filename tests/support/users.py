"""Someone with an API key, calling over REST or MCP."""

from dataclasses import dataclass, replace
from typing import NamedTuple


class ToolResult(NamedTuple):
    text: str
    is_error: bool


@dataclass(frozen=True)
class User:
    name: str
    id: str
    key: str
    # Anything with `.url` and `.http(path, headers)`.
    instance: object

    def on(self, instance):
        return replace(self, instance=instance)

    @property
    def api(self):
        return self.http("/api/v1")

    def http(self, path=""):
        return self.instance.http(path, {"Authorization": f"Bearer {self.key}"})

    def rpc(self, method, params=None):
        """The HTTP response to one MCP request."""
        message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params or {}}
        headers = {"Accept": "application/json, text/event-stream", "MCP-Protocol-Version": "2025-06-18"}
        return self.http().post("/mcp", json=message, headers=headers)

    def tool(self, name, /, **arguments):
        response = self.rpc("tools/call", {"name": name, "arguments": arguments})
        assert response.status_code == 200, f"HTTP {response.status_code}: {response.text}"
        assert "result" in response.json(), response.text
        result = response.json()["result"]
        return ToolResult("\n".join(part["text"] for part in result["content"]), result.get("isError", False))

    def credit(self):
        return self.api.get("/me").raise_for_status().json()["credit"]["total"]
