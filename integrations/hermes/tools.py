"""The tools that the model is given."""

from collections.abc import Mapping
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
        ["query"],
        query=_TEXT,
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
        arguments = {"project": project, "model": "hermes"} | arguments
    if isinstance(arguments.get("query"), str):
        arguments["query"] = without_secrets(arguments["query"])
    return server.tool(name, **arguments)
