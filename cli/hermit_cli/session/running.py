"""One run of the hook, from the host's JSON to the answer. It never fails or holds up the session."""

import gc
import json
import os
import re
import time
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from typing import Any, NoReturn

from hermit_cli.session.deadline import until

# `hermit connect` has the host allow ten seconds. A hook that was set up by hand may have five.
_START_SECONDS = {True: 8, False: 4.3}
# Two seconds in all, with room for Python to start and for the outcome to be recorded.
_WORK_SECONDS = 1.6
_STDIN_SECONDS = 1


def run_hook(arguments: Sequence[str]) -> NoReturn:
    # The process is short-lived, and collecting would take a third of the time spent on a very long command.
    gc.disable()
    # Several hosts take any other exit for a denial.
    with suppress(BaseException):
        began = time.monotonic()
        if (answer := respond(arguments, _given(began + _STDIN_SECONDS), began)) is not None:
            print(json.dumps(answer), flush=True)
    # A request may still be hanging, and an orderly exit could wait for it.
    os._exit(0)


def respond(arguments: Sequence[str], given: dict[str, Any] | None, began: float) -> dict[str, Any] | None:
    from hermit_cli.hosts import DEFAULT_HOST, host_named
    from hermit_cli.machine.choices import Choices, choices_for
    from hermit_cli.session.engine import decide
    from hermit_cli.session.turn import RECORDING_SECONDS, Turn

    options = {name: value for name, value in pairwise(arguments) if not value.startswith("-")}
    options |= dict(word.split("=", 1) for word in arguments if "=" in word)
    named = host_named(arguments[0] if arguments and not arguments[0].startswith("-") else DEFAULT_HOST)
    host, saved = named.running(given or {}), choices_for(named.name)
    answer = host.silence
    with suppress(Exception):
        if given is not None and host.answers_for(named) and (event := host.event(given)):
            choices = saved or Choices()
            choices = choices._replace(url=options.get("--url") or choices.url)
            wait = _seconds(options.get("--wait", "")) or _START_SECONDS[saved is not None]
            deadline = began + (wait if event.kind == "start" else _WORK_SECONDS)
            turn = Turn(host, event, choices, deadline)
            answer = host.answer(event, until(deadline + RECORDING_SECONDS, lambda: decide(turn))) or answer
            until(deadline + RECORDING_SECONDS * 1.5, turn.conversation.answered)
    return answer


def _seconds(written: str) -> float | None:
    """A mistyped limit must not cost the session its memory."""
    return float(written) if written and re.fullmatch(r"[0-9]{1,4}(?:\.[0-9]*)?", written) else None


def _given(deadline: float) -> dict[str, Any] | None:
    from hermit_cli.session.input import Input

    stdin = Input()
    with suppress(Exception):
        return until(deadline, stdin.read)
    return {} if stdin.is_the_start() else None
