"""Hermes's tool calls. A memory provider is not told of them, so this uses the hook for other plugins."""

import json
import re
from contextlib import suppress
from functools import cache
from typing import Any
from weakref import WeakValueDictionary

from .privacy import query_from_failure

_PATCHED = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)", re.MULTILINE)
_WORD = re.compile(r"""[^\s'"|&;<>()=`:*]+""")
_MAX_COMMAND = 5000

# A gateway runs many sessions in one process.
_providers: WeakValueDictionary[str, Any] = WeakValueDictionary()


def listen(session_id: str, provider: Any) -> None:
    """From now on the provider's `after_tool` sees this session's tool calls."""
    _providers[session_id] = provider
    _register()


def outcome_of(name: str, arguments: dict[str, Any], result: str) -> tuple[list[str], str]:
    """The words that may name a touched file, and the search for its failure if it is a failed command."""
    command, folder, patch = (str(arguments.get(field) or "") for field in ("command", "workdir", "patch"))
    words = [f"{folder}/{word}" if folder else word for word in _WORD.findall(command[:_MAX_COMMAND])]
    outcome = _fields(result) if name == "terminal" else {}
    output = (
        f"{outcome.get('output') or ''}\n{outcome.get('error') or ''}" if outcome.get("exit_code") else ""
    )
    return [str(arguments.get("path") or ""), *_PATCHED.findall(patch), *words], query_from_failure(
        command, output
    )


def with_memory(result: str, text: str) -> str | None:
    """Hermes goes on to read a result's JSON, so that stays JSON."""
    if not text:
        return None
    fields = _fields(result)
    return json.dumps(fields | {"hermit": text}, ensure_ascii=False) if fields else f"{result}\n\n{text}"


def _fields(result: str) -> dict[str, Any]:
    with suppress(ValueError):
        if isinstance(fields := json.loads(result), dict):
            return fields
    return {}


@cache
def _register() -> None:
    from hermes_cli.plugins import PluginContext, PluginManifest, get_plugin_manager

    PluginContext(PluginManifest("hermit"), get_plugin_manager()).register_hook(
        "transform_tool_result", _on_result
    )


def _on_result(tool_name: str, args: dict[str, Any], result: object, session_id: str = "", **_: Any) -> Any:
    provider = _providers.get(session_id)
    return provider.after_tool(tool_name, args, result) if provider and isinstance(result, str) else None
