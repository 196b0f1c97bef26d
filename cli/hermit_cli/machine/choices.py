"""What the user chose when they connected each host, so that its hook needs no flags."""

import json
from pathlib import Path
from typing import Any, NamedTuple

from hermit.settings_folder import settings_folder


class Choices(NamedTuple):
    url: str | None = None
    start_only: bool = False
    guards: bool = True
    sync: bool = True
    learning: bool = True


def choices_for(host: str) -> Choices | None:
    """None for a host that `hermit connect` has not set up."""
    saved = _saved().get(host)
    if not isinstance(saved, dict):
        return None
    return Choices(**{name: saved[name] for name in Choices._fields if name in saved})


def save_choices(host: str, choices: Choices | None) -> None:
    from hermit.files import write_whole

    others = {name: saved for name, saved in _saved().items() if name != host}
    if choices != choices_for(host):
        write_whole(
            choices_file(),
            json.dumps(others | ({host: choices._asdict()} if choices else {}), indent=2) + "\n",
        )


def _saved() -> dict[str, Any]:
    try:
        return dict(json.loads(choices_file().read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def choices_file() -> Path:
    return settings_folder() / "choices.json"
