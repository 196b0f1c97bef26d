"""`hermit mcp`, for a host that cannot ask a command for its key: it runs this, and talks over stdio."""

import json
import os
import sys
from pathlib import Path
from typing import Any

import click
import httpx

from hermit.errors import HermitError, Unavailable
from hermit.login import current_login
from hermit.loopback import is_loopback
from hermit_cli.console.options import explain
from hermit_cli.console.terminal import say_json
from hermit_cli.service.waking import wake

_TIMEOUT_SECONDS = 40
_PARSE_ERROR, _INTERNAL_ERROR = -32700, -32603
_VERSION = "io.modelcontextprotocol/protocolVersion"


@click.command(hidden=True)
@click.option("--url", required=True)
@click.option("--from", "folder", type=click.Path(path_type=Path), help="The folder that holds the login.")
def mcp(url: str, folder: Path | None) -> None:
    """Pass MCP messages between stdio and the server, with the saved login."""
    if folder:
        os.environ["XDG_CONFIG_HOME"] = str(folder.parent)
    with httpx.Client(timeout=_TIMEOUT_SECONDS, trust_env=not is_loopback(url)) as http:
        for line in filter(bytes.strip, sys.stdin.buffer):
            try:
                message = dict(json.loads(line))
            except (ValueError, TypeError, RecursionError):
                say_json(_failure(None, _PARSE_ERROR, "Each line must be one JSON-RPC message."))
                continue
            # The server keeps no session, so it has no use for a notification and asks nothing.
            if "id" in message and "method" in message:
                try:
                    say_json(_answer(http, url, message, line))
                except (HermitError, OSError) as error:
                    say_json(_failure(message["id"], _INTERNAL_ERROR, explain(error)))


def _answer(http: httpx.Client, url: str, message: dict[str, Any], line: bytes) -> dict[str, Any]:
    login = current_login(url)
    wake(login.url)
    headers = {"Authorization": f"Bearer {login.key}", "Content-Type": "application/json"}
    match message:
        # From revision 2026-07-28 on, a message names its version, and headers must repeat parts of it.
        case {"params": {"_meta": dict(meta)} as params} if _VERSION in meta:
            repeated = {"MCP-Protocol-Version": meta[_VERSION], "Mcp-Method": message["method"]}
            repeated["Mcp-Name"] = params.get("name", "")
            headers |= {name: ascii(value).strip("'") for name, value in repeated.items() if value}
    try:
        reply = http.post(f"{login.url}/mcp", content=line, headers=headers).json()
    except httpx.HTTPError as error:
        raise Unavailable(f"Cannot reach Hermit at {login.url} ({error}).") from error
    except ValueError:
        reply = None
    match reply:
        case {"jsonrpc": "2.0"}:
            return {**reply, "id": message["id"]}
        case {"error": {"message": str(reason)}}:
            raise HermitError(reason)
    raise Unavailable(f"{login.url} does not answer like Hermit.")


def _failure(request_id: object, code: int, reason: str) -> dict[str, Any]:
    return {"jsonrpc": "2.0", "id": request_id, "error": {"code": code, "message": reason}}
