"""The rules files that a host reads by itself. A doubtful one is left out: a repeat does less harm."""

from itertools import islice
from pathlib import Path

from hermit_cli.session.turn import Turn
from hermit_cli.session.watchlist import Watchlist

_MAX_SOURCES = 100


def loaded_sources(turn: Turn, watchlist: Watchlist) -> list[str]:
    """From the top of the checkout, under a link's name and its target's."""
    checkout, began_in = watchlist.checkout, Path(turn.state.began_in)
    # A host reads the rules files where its session began, and those of no other checkout.
    if checkout != turn.home:
        return []
    folders = _down_to(checkout.root, began_in)
    read = turn.touched.get(checkout, []) if turn.event.call.kind == "read" else []
    entered = [folder for file in read for folder in _down_to(checkout.root, (checkout.root / file).parent)]
    files = islice(turn.host.loads(turn.event, folders, entered), _MAX_SOURCES)
    names = {checkout.name_of(each) for file in files for each in (file, file.resolve())}
    own = (f"{turn.host.name}:", f"~/.{turn.host.name}/")
    names |= {source["name"] for source in watchlist.listed("sources") if source["name"].startswith(own)}
    return sorted(filter(None, names))[: 2 * _MAX_SOURCES]


def _down_to(root: Path, folder: Path) -> list[Path]:
    return [each for each in (*reversed(folder.parents), folder) if each.is_relative_to(root)]
