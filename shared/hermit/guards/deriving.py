"""Guards from a rule's own words, where its sentence leaves no doubt."""

import re

from hermit.errors import InvalidRequest
from hermit.guards.forms import parse_guards

_BANNED_COMMAND = re.compile(r"(?i)(?:^|[.:] )(?:never|do not|don't) run `([^`]+)`(?:\.|$)")


def derive(text: str) -> tuple[str, ...]:
    try:
        return parse_guards([f"run {command}" for command in _BANNED_COMMAND.findall(text)])
    except InvalidRequest:
        return ()
