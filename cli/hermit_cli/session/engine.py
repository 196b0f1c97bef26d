"""What an event calls for. It is decided on this machine, and only then is the server asked, if at all."""

import re
import time
from contextlib import suppress

from hermit_cli.session import delivering, guarding, learning
from hermit_cli.session.conversation import State
from hermit_cli.session.deadline import until
from hermit_cli.session.events import Said
from hermit_cli.session.turn import MAX_ANSWER, RECORDING_SECONDS, Turn
from hermit_cli.session.watchlist import memory_has_changed

_OWN_WRITES = ("hermit_remember", "hermit_update", "hermit_forget", "hermit_import")
_OWN_READS = ("hermit_context", "hermit_recall")
_SHOWN_ID = r"(?m)^\[([0-9a-f]{8,16})\] "


def decide(turn: Turn) -> Said:
    """A part that fails says nothing, and costs the others nothing."""
    event, choices = turn.event, turn.choices
    if choices.start_only and event.kind != "start":
        return Said()
    with turn.conversation.changing() as state:
        _follow(turn, state)
    said, learned = Said(), ""
    if event.kind == "after" and event.call.name.endswith(_OWN_WRITES):
        with suppress(TimeoutError):
            until(turn.deadline, lambda: memory_has_changed(turn.checkout.root, choices.url))
    with suppress(Exception):
        if choices.guards and (reason := guarding.react(turn)):
            return Said(hold=reason)
    with suppress(Exception):
        said = delivering.react(turn) if event.is_heard else said
    with suppress(Exception):
        if choices.learning:
            learned = until(turn.deadline + RECORDING_SECONDS * 0.75, lambda: learning.react(turn))
    if len(said.context) + len(learned) >= MAX_ANSWER:
        return said
    return said._replace(context="\n".join(filter(None, [said.context, learned])))


def _follow(turn: Turn, state: State) -> None:
    """Keeps track of what the model still knows."""
    event = turn.event
    state.take_back_overdue()
    if not state.began_in or (event.kind == "start" and event.source in ("startup", "clear")):
        state.began_in = str(event.folder)
    state.is_subagent |= event.is_subagent
    if turn.host.has_forgotten(event, state.host_notes):
        state.forget()
    state.is_owed_context |= event.source == "resume"
    if event.kind == "after" and event.call.name.endswith(_OWN_READS + _OWN_WRITES):
        # What the agent has fetched or written itself need not be handed to it.
        state.known["given"] |= dict.fromkeys(re.findall(_SHOWN_ID, event.output), time.time())
    if turn.host.subagents_pass_for_parent:
        # So what was given while one worked has not reached the parent.
        is_delegating = event.call.kind == "delegate"
        if is_delegating and event.kind == "after" and state.known_before_delegating:
            state.known = {part: told.copy() for part, told in state.known_before_delegating.items()}
        elif is_delegating or event.kind in ("start", "prompt"):
            state.known_before_delegating = {part: told.copy() for part, told in state.known.items()}
