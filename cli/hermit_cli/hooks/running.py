"""One run of the hook, from the host's JSON to the answer. It never fails or holds up the session."""

import json
import os
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from typing import Any, NoReturn

from hermit_cli.hooks.deadline import until
from hermit_cli.hooks.events import Event, Said
from hermit_cli.hooks.reacting import react

# Within the five seconds that a 1.0.0 set-up has the host allow. `hermit connect` asks for longer.
_START_SECONDS = 4.3
# Two seconds in all, with room for Python to start and for the outcome to be recorded.
_WORK_SECONDS = 1.65
_RECORDING_SECONDS = 0.15
_STDIN_SECONDS = 0.5


def run_hook(arguments: Sequence[str]) -> NoReturn:
    began = time.monotonic()
    options = {name: value for name, value in pairwise(arguments) if not value.startswith("-")}
    options |= dict(word.split("=", 1) for word in arguments if "=" in word)
    client = arguments[0].lower() if arguments and not arguments[0].startswith("-") else "claude"
    given, said = {}, Said()
    with suppress(Exception):
        given = until(began + _STDIN_SECONDS, _read_input)
    event = Event(client, given)
    with suppress(Exception):
        seconds = float(options.get("--wait", _START_SECONDS)) if event.kind == "start" else _WORK_SECONDS
        deadline = began + seconds
        said = until(deadline + _RECORDING_SECONDS, lambda: react(event, options.get("--url"), deadline))
    if (answer := event.answer(said)) is not None:
        with suppress(OSError):
            print(json.dumps(answer), flush=True)
    # A request may still be hanging, and an orderly exit could wait for it.
    os._exit(0)


def _read_input() -> dict[str, Any]:
    """Stops at the end of the JSON, as a host may leave stdin open."""
    data = bytearray()
    while not sys.stdin.isatty() and (chunk := os.read(0, 1 << 20)):
        data += chunk
        if chunk.rstrip().endswith(b"}"):
            # Cursor on Windows sends a byte order mark.
            with suppress(ValueError):
                return dict(json.loads(data.decode("utf-8-sig", "replace")))
    return {}
