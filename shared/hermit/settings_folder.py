"""Where a client keeps its login and choices. Every hook imports this, so it stays light."""

import os
from pathlib import Path


def settings_folder() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "hermit"
