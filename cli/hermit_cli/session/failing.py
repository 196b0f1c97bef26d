"""Fail once: a conversation's failures and their fixes. Loaded only at a failure, or while one waits."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from hermit_cli.learning.counts import count
from hermit_cli.learning.fixes import Fix, Learner, failure_of
from hermit_cli.learning.keeping import ROOT, portable, redacted, shortened
from hermit_cli.learning.lines import Line, read
from hermit_cli.learning.signs import ends_of, sign
from hermit_cli.machine.kept import KEPT_DAYS, Kept
from hermit_cli.session.turn import Turn

_LONGEST_COMMAND = 10_000
_MOST_FIXES = 200
_STEP_LENGTH = 400
_MOST_SHOWN = 1100
_RECORD = "Hermit: a command has failed this way before in this repository. This is a record, not an order"
_LESSON = (
    "Hermit: this fix has now worked twice. If it will hold for others, save it with hermit_remember as a"
    " lesson: the error, its cause and the fix, with a guard if a command is simply wrong here."
)


def react(turn: Turn, edited: list[str]) -> str:
    """To a command that has ended, or an edit of these files."""
    if edited:
        with turn.conversation.changing() as state:
            Learner([], state.learning["waiting"]).edited(edited)
        return ""
    line = read(portable(turn.event.call.command[:_LONGEST_COMMAND], turn.checkout.root))
    output = portable(ends_of(turn.event.output), turn.checkout.root)
    return (_failed if turn.event.outcome == "failed" else _passed)(turn, line, output)


def _failed(turn: Turn, line: Line, output: str) -> str:
    if not (failure := failure_of(redacted(line.text), output, redacted)):
        return ""
    with _learning(turn) as learner:
        offered = learner.failed(failure)
    if not turn.event.is_heard:
        return ""
    with turn.conversation.changing() as state:
        asked = state.known["asked"]
        fresh = {key: fix for fix in offered if (key := str(sign(fix["change"]))) not in asked}
        asked += fresh
    if not fresh:
        return ""
    count("answered")
    return "\n".join([f"{_RECORD}: check that it fits.", *_told(turn, list(fresh.values()))])


def _passed(turn: Turn, line: Line, output: str) -> str:
    # Most of what follows a failure is looking around, which needs no redactor.
    if line.only_looks and not any(
        read(each["failure"]["command"]).only_looks for each in turn.state.learning["waiting"]
    ):
        return ""
    command = redacted(line.text)
    with _learning(turn) as learner:
        known = len(learner.fixes)
        worked = learner.passed(command, output)
        new = max(len(learner.fixes) - known, 0)
    count("fixes", new)
    proven = [fix for fix in worked if fix["worked"] == 2][:1]
    return "\n".join([_LESSON, *_told(turn, proven)]) if proven and not turn.state.is_subagent else ""


@contextmanager
def _learning(turn: Turn) -> Iterator[Learner]:
    """The locks are always taken in this order."""
    oldest = time.time() - KEPT_DAYS["fixes"] * 24 * 3600
    with turn.conversation.changing() as state, Kept("fixes", turn.checkout.repository).changing() as kept:
        fixes = [fix for fix in kept.get("fixes", ()) if fix["at"] > oldest]
        yield Learner(fixes, state.learning.setdefault("waiting", []), time.time())
        # Those that have worked only once make room first.
        for fix in sorted(fixes[:-1], key=lambda fix: fix["worked"] > 1)[: max(len(fixes) - _MOST_FIXES, 0)]:
            fixes.remove(fix)
        kept["fixes"] = fixes


def _told(turn: Turn, fixes: list[Fix]) -> list[str]:
    """Only commands, which an agent wrote. What they printed is never passed on."""

    def shown(command: str, limit: int = _STEP_LENGTH) -> str:
        return shortened(command.replace(ROOT, str(turn.checkout.root)), limit)

    lines: list[str] = []
    for fix in fixes:
        *steps, last = fix["steps"]
        times = f" ({fix['worked']} times)" if fix["worked"] > 1 else ""
        told = [
            f"    Failed: {shown(fix['failure']['command'], _STEP_LENGTH // 4)}",
            *(f"    Then: {shown(step, _STEP_LENGTH // 2)}" for step in steps),
            f"    Then this worked{times}: {shown(last)}",
        ]
        if not lines or len("".join(lines + told)) < _MOST_SHOWN:
            lines += told
    return lines
