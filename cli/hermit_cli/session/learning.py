"""Learning from the work. All that it says rides on a turn that happens anyway.

Each part is loaded only by an event that needs it, as most tool calls need none.
"""

import time
from contextlib import suppress

from hermit_cli.machine.checkout import Checkout
from hermit_cli.machine.kept import digest
from hermit_cli.session.turn import Turn

_SAVES = ("hermit_remember", "hermit_update")
_MOST_BRANCHES = 3
_LONG_STRETCH = 60
_STRETCH = (
    "Hermit: if this work has taught you something lasting, save it with hermit_remember. "
    "If it may outlast this session, save where it stands, with handoff: true."
)


def react(turn: Turn) -> str:
    """A part that fails says nothing, and costs the others nothing."""
    said = []
    for part in (_counting, _carrying_on, _at_prompt, _after_call):
        with suppress(Exception):
            said.append(part(turn))
    return "\n".join(filter(None, said)) if turn.event.is_heard else ""


def _counting(turn: Turn) -> str:
    event = turn.event
    has_saved = event.outcome == "succeeded" and event.call.name.endswith(_SAVES)
    if turn.handed or has_saved or event.kind == "start":
        from hermit_cli.learning.counts import count

        at_work = turn.handed[turn.handed_as_context :]
        count("sessions", event.kind == "start" and event.source not in ("resume", "compact"))
        count("givenAtStart", turn.handed_as_context)
        count("givenAtWork", len(at_work), [memory.id for memory in at_work])
        count("saved", has_saved)
    return ""


def _carrying_on(turn: Turn) -> str:
    """At the first event that the model hears, which is the start in most hosts."""
    event = turn.event
    if (
        not event.is_heard
        or turn.state.is_subagent
        or ("began" in turn.state.learning and event.source != "resume")
    ):
        return ""
    with turn.conversation.changing() as state:
        is_first, state.learning["began"] = "began" not in state.learning, True
    # Where nothing is kept, every event would seem to be the first.
    if event.kind != "start" and not (is_first and turn.conversation.is_kept):
        return ""
    from hermit_cli.session.carrying_on import last_stop

    return last_stop(_branch(turn.home), _session(turn))


def _at_prompt(turn: Turn) -> str:
    if not (turn.event.prompt and turn.event.is_heard) or turn.state.is_subagent:
        return ""
    from hermit_cli.session import prompted

    return prompted.react(turn)


def _after_call(turn: Turn) -> str:
    event, checkout = turn.event, turn.checkout
    if event.outcome not in ("succeeded", "failed"):
        return ""
    has_failed = event.outcome == "failed"
    files = turn.touched.get(checkout, []) if event.call.edits and not has_failed else []
    is_command = bool(event.call.command) and not event.call.edits
    files, commands = _fit_to_keep(turn, files, is_command=is_command) if files or is_command else ([], [])
    with turn.conversation.changing() as state:
        notes = state.learning
        notes["unsaved"] = 0 if event.call.name.endswith(_SAVES) else notes.get("unsaved", 0) + 1
        is_new_here = bool(files or commands) and _note_stop(turn, files, commands)
    if is_new_here:
        from hermit_cli.session.carrying_on import join

        join(_branch(checkout), turn.conversation.name)
    answer = ""
    if (is_command and has_failed) or ((is_command or files) and notes.get("waiting")):
        from hermit_cli.session import failing

        answer = failing.react(turn, files)
    is_long = notes["unsaved"] == _LONG_STRETCH and not (turn.state.is_subagent or turn.is_paused)
    return answer or (_STRETCH if is_long else "")


def _fit_to_keep(
    turn: Turn, files: list[str], *, is_command: bool
) -> tuple[list[str], list[tuple[str, bool]]]:
    """A command that only looks around is left out."""
    from hermit_cli.learning.keeping import portable, redacted, redacted_path, relative
    from hermit_cli.learning.lines import only_looks
    from hermit_cli.learning.stops import gist

    every, root = turn.line.commands[:50] if turn.line and is_command else [], str(turn.checkout.root)
    acting = [command for command in every if command.words and not only_looks(command)]
    if has_failed := bool(acting) and turn.event.outcome == "failed":
        line = relative(redacted(portable(turn.event.call.command[:5000], root), 300))
    else:
        line = gist(acting, root)
        if line and "|" in turn.event.call.command:
            from hermit_cli.learning.signs import reports_failure

            has_failed = reports_failure(turn.event.output)
    return list(map(redacted_path, files[-20:])), [(line, has_failed)] if line else []


def _note_stop(turn: Turn, files: list[str], commands: list[tuple[str, bool]]) -> bool:
    """Returns whether it is this conversation's first on the branch."""
    from hermit_cli.learning.stops import add

    stops, branch = turn.state.learning.setdefault("stops", {}), _branch(turn.checkout)
    earlier = stops.pop(branch, None)
    stop = stops[branch] = earlier or {
        "session": _session(turn),
        "host": turn.host.title,
        "files": [],
        "commands": [],
    }
    stop["at"] = time.time()
    add(stop, files, commands)
    for old in list(stops)[:-_MOST_BRANCHES]:
        del stops[old]
    return not earlier


def _branch(checkout: Checkout) -> str:
    """A detached head is its worktree's own."""
    return digest(f"{checkout.repository}\n{checkout.branch or checkout.root}")


def _session(turn: Turn) -> str:
    """A subagent's work is its session's."""
    return digest(f"session {turn.host.name} {turn.event.parent or turn.event.conversation}")
