"""What a connected host sends and does, and how to turn each part off."""

from hermit.amounts import READ, format_credits
from hermit_cli.machine.choices import Choices

_START = "At the start, Hermit is sent this repository's names and the paths of its rules files."
_SYNC = "Rules files that you have imported are synced, unasked, when they change (off: --no-sync)."
_WORK = (
    "During the work it is sent a short search for each prompt and failed command, and the paths of files "
    "that have memories. A search omits secrets and pasted text, and is not stored (off: --start-only)."
)
_GUARDS = "A guard stops a matching tool call once, and says why (off: --no-guards)."
_LEARNING = "Failures, their fixes and where you stopped are noted on this machine (off: --no-learning)."


def disclosure(choices: Choices, *, metered: bool) -> list[str]:
    at_work = [_WORK, *[_GUARDS] * choices.guards, *[_LEARNING] * choices.learning]
    price = f"Each request costs one read ({format_credits(READ)} credit)."
    return [_START, *[_SYNC] * choices.sync, *([] if choices.start_only else at_work), *[price] * metered]


def turned_off(choices: Choices) -> list[str]:
    return [name for name in ("guards", "sync", "learning") if not getattr(choices, name)]
