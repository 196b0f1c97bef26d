"""Whether a command failed. Each host says so in its own way."""

import re
from contextlib import suppress
from pathlib import Path

from hermit_cli.session.events import Event

_TRANSCRIPT_BYTES = 500_000
_EXIT_STATUS = r"(?im)^\[?(?:exit code:?|process exited with code) *(-?\d+)"
_LIKE_A_FAILURE = (
    r"(?m)^(?:[\w.]*(?:Error|Exception)\b.*:|(?i:error|fatal|panic)(?:\[\w+\])?:|FAIL|npm (?:ERR!|error)"
    r"|make(?:\[\d+\])?: \*\*\*|ERROR\b| ?ERR_|BUILD FAIL|\S+[\d)]:? (?:- )?(?:fatal )?error\b)"
    r"|: (?:command )?not found$|: (?:No such file or directory|Permission denied)$|(?i:connection refused)"
)
_ONLY_READS = r"\s*(?:cat|sed|head|tail|nl|less|rg|grep|git (?:diff|show|log|grep))\b[^;&]*$"


def has_failed(event: Event) -> bool:
    """A refused edit, or a command that the user stopped, has no lesson to match."""
    if not event.command or event.tool == "apply_patch" or event.is_interrupted:
        return False
    if event.name.lower() == "posttoolusefailure":
        return True
    status = _reported_status(event)
    if status is None and event.client == "codex":
        # Codex tells a hook only the output. Its transcript has the status, unless it keeps none.
        status = _recorded_status(event)
        if status is None and not re.match(_ONLY_READS, event.command):
            return re.search(_LIKE_A_FAILURE, event.output[-2000:]) is not None
    return bool(status)


def _reported_status(event: Event) -> object:
    match event.response:
        case {"exit_code": status} | {"exitCode": status} | {"metadata": {"exit_code": status}}:
            return status
        case {"error": error} if error:
            return error
    # Claude Code has an event for failures, so there such a line is the command's own.
    edges = "" if event.client == "claude" else f"{event.output[:200]}\n{event.output[-200:]}"
    return int(found[1]) if (found := re.search(_EXIT_STATUS, edges)) else None


def _recorded_status(event: Event) -> int | None:
    call = f'"CommandExecution","id":"{event.text("tool_use_id")}"'.encode()
    with suppress(OSError), Path(event.text("transcript_path")).open("rb") as file:
        file.seek(max(file.seek(0, 2) - _TRANSCRIPT_BYTES, 0))
        record = file.read().partition(call)[2].partition(b"\n")[0]
        if found := re.search(rb'"exit_code":(-?\d+)', record):
            return int(found[1])
    return None
