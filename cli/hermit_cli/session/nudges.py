"""Rare reminders to save. Each rides on a turn that happens anyway, and Hermit sees nothing by them."""

import re

from hermit_cli.session.conversation import State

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


def nudge_for_prompt(state: State, prompt: str) -> str:
    state.prompts += 1
    opening = prompt.strip()[:400]
    if re.search(_LEAVING, opening) and state.unsaved_calls:
        return _rarely(state, "handoff")
    if len(opening.split()) >= _SHORTEST_CORRECTION and re.search(_CORRECTION, opening):
        return _rarely(state, "correction")
    return ""


def nudge_for_tool(state: State, tool: str) -> str:
    has_saved = tool.endswith(("hermit_remember", "hermit_update"))
    state.unsaved_calls = 0 if has_saved else state.unsaved_calls + 1
    return _rarely(state, "stretch") if state.unsaved_calls == _LONG_STRETCH else ""


def _rarely(state: State, kind: str) -> str:
    if state.failures or state.prompts - state.nudges.get(kind, -_PROMPTS_APART) < _PROMPTS_APART:
        return ""
    state.nudges[kind] = state.prompts
    return _ADVICE[kind]
