"""`hermit plugin`, which the Hermes and Pi plugins run for everything but their host's events."""

import json
import sys
from typing import Any

import click

from hermit.errors import HermitError
from hermit.login import current_login
from hermit_cli.console.api import Api
from hermit_cli.console.options import explain
from hermit_cli.machine.repository import project_name
from hermit_cli.plugins.copies import keep_copy
from hermit_cli.plugins.tools import TOOLS, call_tool

_MAX_INPUT_BYTES = 2_000_000


@click.command(hidden=True)
@click.argument("action", type=click.Choice(["tools", "place", "call", "copy"]))
def plugin(action: str) -> None:
    """Answer a plugin's JSON on stdin with {"result": …}, or {"error": …, "code": …, "status": …}."""
    try:
        reply = {"result": _result(action, json.loads(sys.stdin.buffer.read(_MAX_INPUT_BYTES)))}
    except HermitError as error:
        reply = {"error": error.message, "code": error.code, "status": error.status}
    except OSError as error:
        reply = {"error": explain(error)}
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        reply = {"error": f"The request must be a JSON object of at most {_MAX_INPUT_BYTES:,} bytes."}
    click.echo(json.dumps(reply))


def _result(action: str, given: dict[str, Any]) -> object:
    if action == "tools":
        return TOOLS
    login = current_login()
    if action == "place":
        return {"server": login.url, "project": project_name(None)}
    if action == "call":
        return call_tool(login, given["name"], given["arguments"], given.get("model"))
    api = Api(login, retrying=False)
    click.get_current_context().call_on_close(api.close)
    return keep_copy(api, given["key"], given["project"], given["text"], given["copy"], given["model"])
