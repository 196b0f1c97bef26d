"""Say it once: asking the agent, in the same turn, to save what a prompt says for good."""

import re

from hermit_cli.learning.counts import count
from hermit_cli.learning.lasting import says_again
from hermit_cli.session.handover import plain
from hermit_cli.session.turn import Turn

_LONGEST_RULE = 700

_LEAVING = (
    r"(?i)\b(?:(?:continue|finish|resume|pick (?:this|it) up) (?:\w+ )?"
    r"(?:tomorrow|next week|later|in (?:a new|another))"
    r"|(?:stop|done|enough|wrap (?:it )?up) (?:here )?for (?:today|the day|tonight|now)|call it a day)\b"
)
_HANDOFF = "Hermit: if work is unfinished, save where it stands with hermit_remember and handoff: true."
_SAVE = (
    "Hermit: if this prompt says something meant to last beyond this task, save it now with hermit_remember,"
    " in a sentence that stands alone. Add a `guard` if a command or an edit would break it. Use project"
    ' "@me" if it is about the person, and `replaces` if it corrects a memory.'
)
_REPEATED = (
    "Hermit: the person may be repeating {}. If so, follow it, and give it a `guard` with hermit_update, so"
    " that the mistake is held next time. If they are correcting it, call hermit_remember with `replaces`."
    " If they mean something else to last, save that."
)


def react(turn: Turn) -> str:
    # A save would fail too.
    if turn.is_paused:
        return ""
    if not turn.remark:
        is_leaving = turn.state.learning.get("unsaved") and re.search(_LEAVING, turn.event.prompt[:400])
        return _HANDOFF if is_leaving else ""
    count("noticed")
    rule = next((each for each in (*turn.repeated, *turn.handed) if says_again(turn.remark, each.line)), None)
    if not rule:
        return _SAVE
    if any(each.id == rule.id for each in turn.handed):
        return _REPEATED.format(f"memory {rule.id}, above")
    count("givenAtWork", 1, [rule.id])
    return f"{_REPEATED.format('the memory below')}\n{plain(rule.line)[:_LONGEST_RULE]}"
