"""Hermit's tools, for a host that registers them itself. Declared here, they exist in an outage too."""

from typing import Any

import httpx

from hermit.errors import InvalidRequest, Unavailable
from hermit.login import Login
from hermit.loopback import is_loopback
from hermit.redaction import redact
from hermit_cli.machine.repository import project_name
from hermit_cli.service.waking import wake

_SAVING = ("hermit_remember", "hermit_update")
_TIMEOUT_SECONDS = 60
_TEXT, _NUMBER, _FLAG = {"type": "string"}, {"type": "integer"}, {"type": "boolean"}


def _text(description: str) -> dict[str, str]:
    return _TEXT | {"description": description}


def _tool(name: str, description: str, *required: str, **properties: object) -> dict[str, Any]:
    parameters = {"type": "object", "properties": properties, "required": list(required)}
    return {"name": name, "description": description, "parameters": parameters}


_PROJECT = _text("Omit for the current project; @me for facts about the user")
_KIND = {**_TEXT, "enum": ["fact", "decision", "file", "preference", "note", "lesson", "procedure"]}
_DETAILS = {
    "kind": _KIND,
    "pinned": _FLAG,
    "model": _text("Your model's name"),
    "expires": _text("Last valid date (YYYY-MM-DD), or never"),
    "paths": _text("Globs separated by commas, if it holds only for those files"),
    "guard": _text(
        "The mistake to stop, one to a line: run WORDS, run WORDS without WORDS, run WORDS before WORDS, "
        "edit GLOB or write TEXT, as in `run git push --force*`"
    ),
}
TOOLS = [
    _tool(
        "hermit_context",
        "Load a project's saved memory. The current project's is already in the conversation.",
        project=_PROJECT,
        max_tokens=_NUMBER,
        budget={**_TEXT, "enum": ["auto", "full", "digest"]},
        task=_text("What you are about to do"),
        paths=_text("The files in hand, separated by commas"),
        branch=_text("The git branch, for its handoff"),
    ),
    _tool(
        "hermit_remember",
        "Save one lasting fact, decision, preference, lesson or procedure for all the user's agents, as you "
        "work and unasked. Never secrets or transcripts.",
        "text",
        text=_text("Self-contained, up to 2000 characters"),
        project=_PROJECT,
        replaces=_text("Id of the memory that this corrects"),
        handoff=_FLAG | {"description": "True for where unfinished work stands. Save one before you stop."},
        branch=_text("The git branch of a handoff"),
        **_DETAILS,
    ),
    _tool(
        "hermit_recall",
        "Search the user's long-term memory by keywords or meaning, before asking what they may have said.",
        query=_text("Words, or an id; omit for the newest"),
        project=_text("Omit to search every project"),
        kind=_KIND,
        limit=_NUMBER,
        since=_text("A date or a time"),
    ),
    _tool(
        "hermit_update",
        "Change a memory's text, kind or guard, or pin it. Never secrets.",
        "id",
        id=_TEXT,
        text=_TEXT,
        version=_NUMBER,
        **_DETAILS,
    ),
    _tool("hermit_forget", "Delete one memory for good, by its id.", "id", id=_TEXT),
    _tool("hermit_projects", "List the user's projects."),
    _tool(
        "hermit_import",
        "Turn a rules file (CLAUDE.md, AGENTS.md) into memories.",
        "text",
        text=_text("The file's contents, up to 200 KB"),
        filename=_TEXT,
        project=_PROJECT,
        dry_run=_FLAG,
        commands=_FLAG | {"description": "Keep shell blocks"},
    ),
]
_PROPERTIES = {tool["name"]: tool["parameters"]["properties"] for tool in TOOLS}


def call_tool(login: Login, name: str, given: dict[str, Any], model: str | None) -> str:
    """Over MCP, which keeps a query out of the address and renders each memory as one safe line."""
    if name not in _PROPERTIES:
        raise InvalidRequest(f"Hermit has no tool named {name}.")
    if name in _SAVING and redact(str(given.get("text"))).changed:
        raise InvalidRequest(
            "That looks like a credential, so it was not sent. Save where it is kept instead.", code="secret"
        )
    arguments = {
        key: redact(value).text if isinstance(value, str) else value
        for key, value in given.items()
        if value not in (None, "")
    }
    if _PROPERTIES[name].get("project") is _PROJECT and "project" not in arguments:
        arguments["project"] = project_name(None)
    # Pinning a memory does not make this model its author.
    if name in _SAVING and "text" in arguments and model:
        arguments.setdefault("model", model[-100:])
    return _exchange(login, {"name": name, "arguments": arguments})


def _exchange(login: Login, call: dict[str, Any]) -> str:
    wake(login.url)
    try:
        response = httpx.post(
            f"{login.url}/mcp",
            json={"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call},
            headers={"Authorization": f"Bearer {login.key}", "Accept": "application/json"},
            timeout=_TIMEOUT_SECONDS,
            trust_env=not is_loopback(login.url),
        )
        reply = response.json()
    except httpx.HTTPError as error:
        raise Unavailable(f"Hermit is unreachable at {login.url} ({error}).") from error
    except ValueError:
        reply = None
    match reply:
        case {"result": {"content": [{"text": str(text)}], "isError": True}}:
            raise InvalidRequest(text)
        case {"result": {"content": [{"text": str(text)}]}}:
            return text
        case {"error": {"message": str(message)}}:
            raise Unavailable(f"Hermit refused: {message}")
    raise Unavailable(f"Hermit is unreachable at {login.url} (HTTP {response.status_code}).")
