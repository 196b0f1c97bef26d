"""A tool's arguments and result, under any of the names that hosts give them."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from hermit_cli.session.events import Edit, ToolCall, ToolKind

_COMMAND = ("command", "cmd", "patch", "patchText", "input")
_FOLDER = ("workdir", "dir_path", "working_directory", "cwd")
_DETACHED = ("run_in_background", "is_background", "background")
_PATH = ("file_path", "filePath", "notebook_path", "absolute_path", "target_file", "path")
_OLD = ("old_string", "oldString", "old_str", "oldText")
_NEW = ("new_string", "newString", "new_str", "newText", "new_source", "content", "contents", "file_text")
_RESULT = ("content", "stdout", "output", "aggregated_output", "llmContent", "text_result_for_llm")
_OUTPUT = (*_RESULT, "textResultForLlm", "text", "stderr", "error", "message")
_PATCHED = r"(?m)^(?:\*\*\* (?:(?:Add|Update|Delete) File|Move to): |\+\+\+ b/)([^\t\r\n]+)"
_EXIT_STATUS = r"(?im)(?:^\[?exit code:?|(?:exited|completed) with (?:exit )?code) *(-?\d+)\W*$"


def tool_call(name: str, kind: ToolKind, given: object) -> ToolCall:
    given = unpacked(given)
    arguments = given if isinstance(given, dict) else {"input": given}
    command, path = _command(arguments), text_in(arguments, *_PATH)
    edits = list(_patched(command)) if kind == "edit" or "*** Begin Patch" in command else []
    if kind == "edit" and path and not edits:
        parts = listed if isinstance(listed := arguments.get("edits"), list) else [arguments]
        is_whole = not any(field in arguments for field in (*_OLD, "edits"))
        edits = [Edit(path, text_in(part, *_OLD), text_in(part, *_NEW), is_whole) for part in parts]
    lists = [value for field in ("paths", "include") if isinstance(value := arguments.get(field), list)]
    files = [path, *(each for value in lists for each in value), *(edit.path for edit in edits)]
    return ToolCall(
        name,
        kind,
        command if kind == "shell" else "",
        text_in(arguments, *_FOLDER),
        [file for file in files if file and isinstance(file, str) and "*" not in file],
        edits,
        any(arguments.get(field) is True for field in _DETACHED),
    )


def text_in(fields: object, *names: str) -> str:
    """The first of them that holds any text."""
    values = map(fields.get, names) if isinstance(fields, Mapping) else ()
    return next((value for value in values if value and isinstance(value, str)), "")


def unpacked(value: object) -> object:
    """Some hosts send an object as JSON within a string."""
    if isinstance(value, str) and value.startswith("{"):
        with suppress(ValueError, RecursionError):
            return json.loads(value) or value
    return value


def output_of(response: object) -> str:
    if isinstance(response, dict):
        response = [response.get(field) for field in _OUTPUT]
    if isinstance(response, list):
        return "\n".join(dict.fromkeys(filter(None, map(output_of, response))))
    return response if isinstance(response, str) else ""


def exit_status(response: object, output: str) -> object:
    """Truthy for a failure, and None if the host does not say."""
    match response:
        case {"exit_code": status} | {"exitCode": status} | {"metadata": {"exit_code": status}}:
            return status
        case {"error": error} if error:
            return error
    return int(found[1]) if (found := re.search(_EXIT_STATUS, f"{output[:200]}\n{output[-200:]}")) else None


def _command(arguments: dict[str, Any]) -> str:
    match arguments:
        case {"command": [_, "-c" | "-lc", str(command)]}:
            return command
        case {"command": list(words)}:
            import shlex

            return shlex.join(map(str, words))
    return text_in(arguments, *_COMMAND)


def _patched(patch: str) -> Iterator[Edit]:
    parts = re.split(_PATCHED, patch)[1:] if patch else []
    for path, body in zip(parts[::2], parts[1::2], strict=True):
        lines = body.split("\n")
        old, new = ("\n".join(line[1:] for line in lines if line.startswith(sign)) for sign in "-+")
        yield Edit(path.strip(), old, new)
