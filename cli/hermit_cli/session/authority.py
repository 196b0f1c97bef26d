"""The checkout is the authority on its own rules files."""

from hermit_cli.session.turn import Turn
from hermit_cli.session.watchlist import Json, Watchlist

KIND, KEPT_DAYS = "checkouts", 30


def changed_files(watchlist: Watchlist) -> dict[str, Json]:
    return {}


def sync(turn: Turn, watchlist: Watchlist) -> list[str]:
    return []


def remarks(watchlist: Watchlist) -> list[str]:
    return []
