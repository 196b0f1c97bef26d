"""The tools that the model is given."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from .privacy import holds_secret, without_secrets
from .project import PROFILE
from .server import Refused, Server

_PROFILE_TOKENS = 4000
_TEXT = {"type": "string"}
_KIND = _TEXT | {"enum": ["fact", "decision", "file", "preference", "note", "lesson", "procedure"]}


def _schema(name: str, description: str, required: list[str], **properties: Any) -> dict[str, Any]:
    parameters = {"type": "object", "properties": properties, "required": required}
    return {"name": name, "description": description, "parameters": parameters}


SCHEMAS = [
    _schema(
        "hermit_recall",
        "Search the user's long-term memory by keywords or meaning.",
        [],
        query=_TEXT | {"description": "Words, or an id; omit for the newest"},
        since=_TEXT | {"description": "A date or a time"},
        project=_TEXT | {"description": "Omit to search every project"},
        kind=_KIND,
        limit={"type": "integer"},
    ),
    _schema(
        "hermit_remember",
        "Save one lasting statement for all the user's agents. Never secrets or transcripts.",
        ["text"],
        text=_TEXT | {"description": "Self-contained, up to 2000 characters"},
        project=_TEXT | {"description": "Omit for the current project; @me for facts about the user"},
        kind=_KIND,
        pinned={"type": "boolean"},
        model=_TEXT | {"description": "Your model's name"},
        replaces=_TEXT | {"description": "Id of the memory that this corrects"},
        expires=_TEXT | {"description": "Last valid date, as YYYY-MM-DD"},
        paths=_TEXT | {"description": "Globs separated by commas, if it holds only for those files"},
        handoff={"type": "boolean", "description": "True for where unfinished work stands"},
    ),
    _schema("hermit_profile", "Show what is known about the user across all projects.", []),
    _schema("hermit_forget", "Delete one memory for good, by its id.", ["id"], id=_TEXT),
]
_PARAMETERS = {schema["name"]: schema["parameters"]["properties"] for schema in SCHEMAS}


def run_tool(server: Server, project: str, name: str, given: Mapping[str, Any]) -> str:
    if name not in _PARAMETERS:
        raise Refused(f"There is no such tool. Hermit's are {', '.join(_PARAMETERS)}.")
    arguments = {key: given[key] for key in _PARAMETERS[name] if given.get(key) not in (None, "")}
    if name == "hermit_profile":
        return server.tool("hermit_context", project=PROFILE, max_tokens=_PROFILE_TOKENS)
    if name == "hermit_remember":
        if holds_secret(str(arguments.get("text"))):
            raise Refused("That looks like a credential, so it was not sent. Save where it is kept instead.")
        return _remember(server, {"project": project, "model": "hermes"} | arguments)
    if isinstance(arguments.get("query"), str):
        arguments["query"] = without_secrets(arguments["query"])
    return server.tool(name, **arguments)


def _remember(server: Server, arguments: dict[str, Any]) -> str:
    """A tool's refusal is only words, so the server is asked whether the name leads to a team's project."""
    name = proper = str(arguments["project"])
    try:
        return server.tool("hermit_remember", **arguments)
    except Refused:
        with suppress(Refused):
            proper = server.of_project("GET", name, "repositories")["project"]
        if proper.casefold() == name.casefold():
            raise
    saved = server.tool("hermit_remember", **arguments | {"project": proper})
    return f"The memory of {name} is kept in {proper}. {saved}"
