"""One run of the hook, from the host's JSON to the answer. It never fails or holds up the session."""

import json
import os
import re
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from typing import Any, NoReturn

from hermit_cli.session.deadline import until
from hermit_cli.session.events import Event, Said
from hermit_cli.session.reacting import react

# Within the five seconds that a 1.0.0 set-up has the host allow. `hermit connect` asks for longer.
_START_SECONDS = 4.3
# Two seconds in all, with room for Python to start and for the outcome to be recorded.
_WORK_SECONDS = 1.65
_RECORDING_SECONDS = 0.15
_STDIN_SECONDS = 0.5
_EVENT_NAME = rb'"hook_event_name"\s*:\s*"(\w+)"'


def run_hook(arguments: Sequence[str]) -> NoReturn:
    began = time.monotonic()
    options = {name: value for name, value in pairwise(arguments) if not value.startswith("-")}
    options |= dict(word.split("=", 1) for word in arguments if "=" in word)
    client = arguments[0].lower() if arguments and not arguments[0].startswith("-") else "claude"
    event, said = Event(client, _given(began + _STDIN_SECONDS)), Said()
    deadline = began + (_start_seconds(options.get("--wait", "")) if event.kind == "start" else _WORK_SECONDS)
    with suppress(Exception):
        said = until(deadline + _RECORDING_SECONDS, lambda: react(event, options.get("--url"), deadline))
    if (answer := event.answer(said)) is not None:
        with suppress(OSError):
            print(json.dumps(answer), flush=True)
    # A request may still be hanging, and an orderly exit could wait for it.
    os._exit(0)


def _start_seconds(written: str) -> float:
    """A mistyped limit must not cost the session its memory."""
    return float(written) if re.fullmatch(r"[0-9]{1,4}(?:\.[0-9]*)?", written) else _START_SECONDS


def _given(deadline: float) -> dict[str, Any]:
    data = bytearray()
    with suppress(Exception):
        if given := until(deadline, lambda: _read_input(data)):
            return given
    # With no event named this is the start hook, which a tool call that was cut short must not become.
    named = re.search(_EVENT_NAME, bytes(data))
    return {"hook_event_name": named[1].decode()} if named else {}


def _read_input(data: bytearray) -> dict[str, Any]:
    """Stops at the end of the JSON, as a host may leave stdin open."""
    while not sys.stdin.isatty() and (chunk := os.read(0, 1 << 20)):
        data += chunk
        if chunk.rstrip().endswith(b"}"):
            # Cursor on Windows sends a byte order mark.
            with suppress(ValueError):
                return dict(json.loads(data.decode("utf-8-sig", "replace")))
    return {}
