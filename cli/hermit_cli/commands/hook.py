"""`hermit hook`: what an agent's host runs when a session starts. It never fails or holds up the session."""

import json
import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import click

from hermit.errors import HermitError
from hermit_cli.helpers.options import explain
from hermit_cli.helpers.terminal import inert

# Three seconds in all, with room for Python to start on a busy machine.
_WORKING_SECONDS = 2.3
_STDIN_SECONDS = 0.5
# Claude Code swaps anything past 10,000 characters for a short preview.
MAX_BYTES = 9500
_CUT = "(The rest did not fit; call hermit_context for it.)"
_UNREACHABLE = ("unavailable", "internal_error")

Result = TypeVar("Result")


# Exit status 2, which a usage error has, means "block" to some hosts.
@click.command(context_settings={"ignore_unknown_options": True, "allow_extra_args": True})
@click.argument("client", default="claude")
@click.option("--url", metavar="URL", is_flag=False, flag_value="", help="By default, as for other commands.")
def hook(client: str, url: str | None) -> None:
    """Load memory as a session-start hook.

    `hermit connect` sets this up. It reads the host's JSON on stdin, and always exits with 0.
    """
    late = _without_memory("unreachable", "It did not answer in time.")
    context, warning = _within(_WORKING_SECONDS, lambda: _load(url)) or late
    with suppress(OSError):
        print(json.dumps(_in_words_of(client, _fitted(context), warning)), flush=True)
    # A request may still be hanging, and an orderly exit could wait for it.
    os._exit(0)


def _within(seconds: float, work: Callable[[], Result]) -> Result | None:
    """Socket timeouts would not do: they cover neither a name lookup nor a reply that trickles in."""
    results: list[Result] = []
    worker = threading.Thread(target=lambda: results.append(work()), daemon=True)
    worker.start()
    worker.join(seconds)
    return results[0] if results else None


def _load(url: str | None) -> tuple[str, str | None]:
    """What the agent is told, and a warning for the user if there is one."""
    try:
        # Imported here, so that the time it takes counts against the limit.
        from hermit_cli.helpers.api import Api, Project
        from hermit_cli.helpers.credentials import current_login
        from hermit_cli.helpers.repository import project_name

        name = project_name(None, _within(_STDIN_SECONDS, _session_folder))
        api = Api(current_login(url), retrying=False, max_bytes=1_000_000)
        reply = api.get(Project(name).path("context"), "tokens")
        state = "is loaded below, as saved notes" if reply["total"] else "is reachable, and empty so far"
        opening = f'Hermit memory for this project {state}. Use project "{name}" in the hermit tools.'
        return "\n".join([opening, *map(inert, reply["text"].split("\n"))]), None
    except HermitError as error:
        return _without_memory("unreachable" if error.code in _UNREACHABLE else "unavailable", str(error))
    except Exception as error:
        return _without_memory("unavailable", explain(error))


def _session_folder() -> Path | None:
    """Stops at the end of the JSON, as a host may leave stdin open."""
    data = b""
    with suppress(OSError, AttributeError):
        while not sys.stdin.isatty() and (chunk := os.read(0, 65536)):
            data += chunk
            with suppress(ValueError):
                match json.loads(data):
                    case {"workspace_roots": [str(folder), *_]} | {"cwd": str(folder)}:
                        return Path(folder) if Path(folder).is_dir() else None
                return None
    return None


def _without_memory(state: str, reason: str) -> tuple[str, str]:
    warning = f"Hermit memory is {state}. {inert(reason[:400])}"
    return f"{warning} This project may have memories that were not loaded. Carry on without them.", warning


def _fitted(text: str) -> str:
    if len(data := text.encode()) <= MAX_BYTES:
        return text
    whole_lines = data[: MAX_BYTES - len(_CUT)].rpartition(b"\n")[0]
    return f"{whole_lines.decode()}\n{_CUT}"


def _in_words_of(client: str, context: str, warning: str | None) -> dict[str, object]:
    if client == "cursor":
        return {"additional_context": context}
    output = {"hookEventName": "SessionStart", "additionalContext": context}
    return {"hookSpecificOutput": output, **({"systemMessage": warning} if warning else {})}
