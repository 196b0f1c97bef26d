"""Hermes's tool calls. A memory provider is not told of them, so this uses the hooks for other plugins."""

import json
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any
from weakref import WeakValueDictionary

# What the terminal reports for a command that was not approved, and for one that was interrupted.
_NOT_FINISHED = (-1, 130)

# A gateway runs many sessions in one process.
_providers: WeakValueDictionary[str, Any] = WeakValueDictionary()


def listen(session_id: str, provider: Any) -> None:
    """From now on this session's tool calls go to the provider's `hook`."""
    _providers[session_id] = provider
    _register()


@cache
def _register() -> None:
    from hermes_cli.plugins import PluginContext, PluginManifest, get_plugin_manager

    context = PluginContext(PluginManifest("hermit"), get_plugin_manager())
    context.register_hook("pre_tool_call", _before)
    context.register_hook("transform_tool_result", _after)


def _before(tool_name: str, args: object, session_id: str = "", **_: Any) -> dict[str, str] | None:
    answer = _hook_of(session_id)("PreToolUse", tool_name=tool_name, tool_input=args)
    is_denied = answer.get("permissionDecision") == "deny"
    return {"action": "block", "message": answer["permissionDecisionReason"]} if is_denied else None


def _after(tool_name: str, args: object, result: object, session_id: str = "", **_: Any) -> str | None:
    if not isinstance(result, str):
        return None
    fields, hook = _fields(result), _hook_of(session_id)
    code, error = fields.get("exit_code"), fields.get("error")
    output = "\n".join(str(part) for part in (fields.get("output"), error) if part)
    call = {"tool_name": tool_name, "tool_input": args}
    if code or error:
        failure = f"Exit code {code}\n{output}" if code else output
        answer = hook("PostToolUseFailure", **call, error=failure, is_interrupt=code in _NOT_FINISHED)
    else:
        answer = hook("PostToolUse", **call, tool_response=output if "output" in fields else result)
    if not (text := answer.get("additionalContext")):
        return None
    # Hermes goes on to read a result's JSON, so that stays JSON.
    return json.dumps(fields | {"hermit": text}, ensure_ascii=False) if fields else f"{result}\n\n{text}"


def _hook_of(session_id: str) -> Callable[..., dict[str, Any]]:
    provider = _providers.get(session_id)
    return provider.hook if provider else lambda *_, **__: {}


def _fields(result: str) -> dict[str, Any]:
    with suppress(ValueError):
        if isinstance(fields := json.loads(result), dict):
            return fields
    return {}
