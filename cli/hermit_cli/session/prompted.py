"""Say it once: asking the agent, in the same turn, to save what a prompt says for good."""

import re
from contextlib import suppress

from hermit_cli.learning.counts import count
from hermit_cli.learning.lasting import THRESHOLD, best_remark, says_again
from hermit_cli.session.deadline import until
from hermit_cli.session.handover import plain
from hermit_cli.session.searches import search_for_prompt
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
    score, remark = best_remark(turn.event.prompt)
    if score < THRESHOLD:
        is_leaving = turn.state.learning.get("unsaved") and re.search(_LEAVING, turn.event.prompt[:400])
        return _HANDOFF if is_leaving else ""
    count("noticed")
    if handed := [memory.id for memory in turn.handed if says_again(remark, memory.line)]:
        return _REPEATED.format(f"memory {handed[0]}, above")
    with suppress(Exception):
        for memory in _found(turn, remark):
            if says_again(remark, memory["line"]):
                count("givenAtWork", 1, [memory["id"]])
                return f"{_REPEATED.format('the memory below')}\n{plain(memory['line'])[:_LONGEST_RULE]}"
    return _SAVE


def _found(turn: Turn, remark: str) -> list[dict[str, str]]:
    """Unlike a prompt's own search, it leaves nothing out: a rule that is repeated has usually been given."""
    if turn.event.limit == 0 or turn.state.failures or not (search := search_for_prompt(remark)):
        return []
    listed = turn.watchlist(turn.checkout, as_it_is=True)
    return list(
        until(turn.deadline, lambda: listed.ask("relevant", {"prompt": search, "opensTask": True}))[
            "memories"
        ]
    )
