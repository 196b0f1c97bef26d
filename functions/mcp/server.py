"""The MCP SDK's server, stateless and JSON-only, in a form that survives from one invocation to the next."""

import asyncio
import logging
import threading
from typing import Any

from mangum import Mangum
from mcp import MCPError, types
from mcp.server.caching import CacheHint
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

import hermit
from hermit.accounts.calls import Call
from hermit.gateway import Event, Reply, as_refusal

from .tools import INSTRUCTIONS, TOOLS

# The SDK quotes the messages that it rejects, and those may hold memory text.
for _library in ("mcp", "mangum"):
    logging.getLogger(_library).setLevel(logging.CRITICAL + 1)

_thread = threading.local()


def serve(call: Call, event: Event) -> Reply:
    if not hasattr(_thread, "adapter"):
        _thread.adapter = _start()
    # Not a context variable: the SDK runs handlers in tasks that were started before this request.
    _thread.call = call
    try:
        reply: Reply = _thread.adapter(event, None)
        return reply
    finally:
        del _thread.call


async def _list_tools(_: ServerRequestContext[Any], __: object) -> types.ListToolsResult:
    may_write = _thread.call.credential.allows("write")
    return types.ListToolsResult(
        tools=[tool.listing for tool in TOOLS.values() if may_write or tool.read_only]
    )


async def _call_tool(
    _: ServerRequestContext[Any], request: types.CallToolRequestParams
) -> types.CallToolResult:
    if request.name not in TOOLS:
        raise MCPError(types.INVALID_PARAMS, f"Unknown tool. The tools are {', '.join(TOOLS)}.")
    try:
        text, failed = TOOLS[request.name].run(_thread.call, request.arguments or {}), False
    except Exception as error:
        text, failed = as_refusal(error).message, True
    return types.CallToolResult(content=[types.TextContent(type="text", text=text)], is_error=failed)


def _start() -> Mangum:
    """The manager can be run only once, so one task on this thread's own loop holds it open for good."""
    private = CacheHint(ttl_ms=300_000, scope="private")
    server: Server[Any] = Server(
        "hermit",
        version=hermit.__version__,
        instructions=INSTRUCTIONS,
        cache_hints={"tools/list": private, "server/discover": private},
        on_list_tools=_list_tools,
        on_call_tool=_call_tool,
    )
    manager = StreamableHTTPSessionManager(server, json_response=True, stateless=True)
    loop = asyncio.new_event_loop()
    asyncio.set_event_loop(loop)
    running = loop.create_future()

    async def hold_open() -> None:
        async with manager.run():
            running.set_result(None)
            await asyncio.Event().wait()

    _thread.holder = loop.create_task(hold_open())
    loop.run_until_complete(running)
    return Mangum(manager.handle_request, lifespan="off")
