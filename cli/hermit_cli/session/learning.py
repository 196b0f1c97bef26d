"""Rare reminders to save. Each rides on a turn that happens anyway, and Hermit sees nothing by them."""

import re

from hermit_cli.session.turn import Turn

_PROMPTS_APART = 10
_LONG_STRETCH = 60
_SHORTEST_CORRECTION = 5

_CORRECTION = (
    r"(?i)^(?:no|nope|wrong)\s*[,.!:;—-].*\b(?:use|always|never|not|don['’]?t|instead|should|must)\b"
    r"|\b(?:i (?:already )?told you|from now on|going forward|how many times|you keep \w+ing"
    r"|you should(?:n['’]?t| not) have|we (?:always|never|don['’]?t) use|(?:never|don['’]?t) .{1,60} again)\b"
)
_LEAVING = (
    r"(?i)\b(?:(?:continue|finish|resume|pick (?:this|it) up) (?:\w+ )?"
    r"(?:tomorrow|next week|later|in (?:a new|another))"
    r"|(?:stop|done|enough|wrap (?:it )?up) (?:here )?for (?:today|the day|tonight|now)|call it a day)\b"
)
_ADVICE = {
    "correction": "Hermit: if this correction will hold in later sessions, save it with hermit_remember.",
    "handoff": "Hermit: if work is unfinished, save where it stands with hermit_remember and handoff: true.",
    "stretch": "Hermit: if this work has taught you something lasting, save it with hermit_remember. "
    "If it may outlast this session, save where it stands, with handoff: true.",
}


def react(turn: Turn) -> str:
    event = turn.event
    if event.kind not in ("prompt", "after") or turn.state.is_subagent:
        return ""
    with turn.conversation.changing() as state:
        notes, opening, kind = state.learning, event.prompt[:400], ""
        notes["prompts"] = notes.get("prompts", 0) + (event.kind == "prompt")
        if event.kind == "after":
            has_saved = event.call.name.endswith(("hermit_remember", "hermit_update"))
            notes["unsaved"] = 0 if has_saved else notes.get("unsaved", 0) + 1
            kind = "stretch" if notes["unsaved"] == _LONG_STRETCH else ""
        elif re.search(_LEAVING, opening) and notes.get("unsaved"):
            kind = "handoff"
        elif len(opening.split()) >= _SHORTEST_CORRECTION and re.search(_CORRECTION, opening):
            kind = "correction"
        if not kind or state.failures or notes["prompts"] - notes.get(kind, -_PROMPTS_APART) < _PROMPTS_APART:
            return ""
        notes[kind] = notes["prompts"]
        return _ADVICE[kind]
