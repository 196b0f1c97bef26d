"""Carry on anywhere: telling a new conversation where the last session on its branch stopped."""

from hermit_cli.learning.counts import count
from hermit_cli.learning.stops import told
from hermit_cli.machine.kept import Kept

_CONVERSATIONS = 12


def join(branch: str, name: str) -> None:
    """Notes that the conversation of this name works on the branch."""
    with Kept("branches", branch).changing() as kept:
        kept["names"] = [*(each for each in kept.get("names", ()) if each != name), name][-_CONVERSATIONS:]


def last_stop(branch: str, session: str) -> str:
    """Empty if this session was itself the last."""
    states = (
        Kept("conversations", name=name).read() for name in Kept("branches", branch).read().get("names", ())
    )
    stops = [stop for state in states if (stop := state.get("learning", {}).get("stops", {}).get(branch))]
    stops.sort(key=lambda stop: stop["at"])
    if not stops or stops[-1]["session"] == session:
        return ""
    count("carriedOn")
    return told([stop for stop in stops if stop["session"] == stops[-1]["session"]])
