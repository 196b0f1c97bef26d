import asyncio
import json

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from tests.support.faults import ALWAYS, Fault
from tests.support.memories import id_in, texts

TOOLS = ["context", "remember", "recall", "update", "forget", "projects", "import"]


@pytest.mark.parametrize(("mode", "version"), [("legacy", "2025-11-25"), ("auto", "2026-07-28")])
def test_the_official_client_does_the_whole_job_in_either_era(hermit, user, mode, version):
    async def session(url):
        async with (
            httpx2.AsyncClient(headers={"Authorization": f"Bearer {user.key}"}, trust_env=False) as http,
            Client(streamable_http_client(f"{url}/mcp", http_client=http), mode=mode) as client,
        ):

            async def call(name, **arguments):
                result = await client.call_tool(f"hermit_{name}", arguments)
                assert not result.is_error and result.structured_content is None
                return result.content[0].text

            assert client.protocol_version == version
            assert "never save secrets" in client.instructions.lower()
            assert [tool.name for tool in (await client.list_tools()).tools] == [f"hermit_{n}" for n in TOOLS]
            await call("import", project="shop", text="## Testing\n- Run npm test", filename="CLAUDE.md")
            assert "Testing: Run npm test" in await call("context", project="shop")
            kept = id_in(await call("remember", project="shop", text="Use npm"))
            await call("update", id=kept, text="Use pnpm")
            await call("forget", id=id_in(await call("recall", query="testing")))
            assert "shop: 1 memory" in await call("projects")

    with hermit.listen() as url:
        asyncio.run(session(url))
    assert texts(user) == ["Use pnpm"]


def test_the_tool_list_is_short_flat_and_carries_the_guidance(user):
    listed = user.rpc("tools/list").json()["result"]
    assert len(json.dumps(listed, separators=(",", ":"))) <= 5600

    tools = {tool["name"]: tool for tool in listed["tools"]}
    assert "start of every session" in tools["hermit_context"]["description"]
    assert "Never secrets" in tools["hermit_remember"]["description"]
    for tool in tools.values():
        assert len(tool["annotations"]) == 4 and "outputSchema" not in tool
        assert all(isinstance(field["type"], str) for field in tool["inputSchema"]["properties"].values())


def test_loosely_typed_arguments_are_understood(user):
    result = user.tool(
        "hermit_remember", project="shop", text="Use pnpm", pinned="True", kind=None, replaces=""
    )
    assert "## Pinned" in user.tool("hermit_context", project="shop", max_tokens="890").text
    assert not result.is_error


def test_a_call_without_a_key_is_told_where_to_sign_in(hermit):
    response = hermit.http().post("/mcp", json={"jsonrpc": "2.0", "id": 1, "method": "ping"})
    assert response.status_code == 401
    assert f'resource_metadata="{hermit.url}/.well-known/' in response.headers["WWW-Authenticate"]


@pytest.mark.parametrize("accept", ["*/*", "text/event-stream", "application/json"])
def test_no_accept_header_is_refused(user, accept):
    response = user.http().post(
        "/mcp", json={"jsonrpc": "2.0", "id": 0, "method": "ping"}, headers={"Accept": accept}
    )
    assert response.json() == {"jsonrpc": "2.0", "id": 0, "result": {}}


def test_the_transport_answers_as_the_standard_says(user):
    http = user.http()
    assert (
        http.post("/mcp", json={"jsonrpc": "2.0", "method": "notifications/initialized"}).status_code == 202
    )
    assert (http.get("/mcp").status_code, http.delete("/mcp").status_code) == (405, 405)
    assert http.post("/mcp", json={}, headers={"Origin": "https://elsewhere.example"}).status_code == 403
    assert http.post("/mcp", content="{").json()["error"]["code"] == -32700
    assert user.rpc("tools/call", {"name": "hermit_nothing"}).json()["error"]["code"] == -32602


def test_a_batch_is_served_only_in_the_revision_that_has_them(user):
    batch = [
        {"jsonrpc": "2.0", "id": 1, "method": "ping"},
        {"jsonrpc": "2.0", "method": "notifications/initialized"},
        {"jsonrpc": "2.0", "id": 2, "method": "tools/list"},
    ]
    assert [answer["id"] for answer in user.http().post("/mcp", json=batch).json()] == [1, 2]
    assert (
        user.http().post("/mcp", json=batch, headers={"MCP-Protocol-Version": "2025-06-18"}).status_code
        == 400
    )


def test_a_batch_that_fails_midway_still_reports_what_was_done(hermit, user):
    def remember(number):
        params = {"name": "hermit_remember", "arguments": {"project": "shop", "text": f"Fact {number}"}}
        return {"jsonrpc": "2.0", "id": number, "method": "tools/call", "params": params}

    hermit.faults.fail(Fault.THROTTLE, "UpdateItem", after=1, times=ALWAYS)
    first, second = user.http().post("/mcp", content=json.dumps([remember(1), remember(2)])).json()
    hermit.faults.clear()

    assert "Saved" in first["result"]["content"][0]["text"] and "busy" in second["error"]["message"]
    assert texts(user) == ["Fact 1"]
