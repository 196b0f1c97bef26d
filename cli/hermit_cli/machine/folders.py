"""Where Hermit keeps what it works out on this machine. Hooks import this, so it stays light."""

import os
from pathlib import Path


def state_folder() -> Path:
    return Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state") / "hermit"


def history_index() -> Path:
    """It exists once the user has run `hermit history`, and until they clear it."""
    return state_folder() / "history.db"


def admin_ticket() -> Path:
    """The brief admin key that `hermit team` was last given."""
    return state_folder() / "managing.json"
