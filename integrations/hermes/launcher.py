"""Runs the `hermit` command, which makes every decision and every request."""

import json
import os
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import Any

# The hook keeps shorter limits of its own. This one is for a Python that hangs.
_HOOK_SECONDS = 12
_STARTING_SECONDS = 3


class Failure(Exception):
    """The message is one line, fit for the model and the user."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class Launcher:
    def __init__(self, folder: Path, variables: Mapping[str, str], timeout: float) -> None:
        self._folder, self._variables, self._timeout = folder, variables, timeout

    def hook(self, event: str, session_id: str, **fields: object) -> dict[str, Any]:
        """The answer's fields, flattened. Empty if there is none, so that the session goes on."""
        given = {"hook_event_name": event, "session_id": session_id, "cwd": str(self._folder), **fields}
        try:
            answer = self._run(["hook", "hermes"], given, _HOOK_SECONDS)
        except Failure:
            return {}
        return {**answer, **answer.get("hookSpecificOutput", {})}

    def ask(self, action: str, **fields: object) -> Any:
        reply = self._run(["plugin", action], fields, self._timeout + _STARTING_SECONDS)
        if "result" not in reply:
            raise Failure(reply.get("error", "The `hermit` command failed."), reply.get("status"))
        return reply["result"]

    def _run(self, arguments: list[str], given: object, seconds: float) -> dict[str, Any]:
        recorded = Path(__file__).with_name("hermit-command.json")
        try:
            done = subprocess.run(
                [*(json.loads(recorded.read_bytes()) if recorded.exists() else ["hermit"]), *arguments],
                input=json.dumps(given, default=str).encode(),
                capture_output=True,
                cwd=self._folder if self._folder.is_dir() else None,
                env={**os.environ, **self._variables},
                timeout=seconds,
            )
            return dict(json.loads(done.stdout or "{}"))
        except subprocess.TimeoutExpired:
            raise Failure("Hermit is unreachable: it did not answer in time.") from None
        except (OSError, ValueError):
            raise Failure("The `hermit` command did not run. Run `hermit connect hermes`.") from None
