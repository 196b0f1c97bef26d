"""The provider's own settings, from the environment."""

from collections.abc import Callable
from typing import Any, NamedTuple

SETUP_FIELDS: list[dict[str, Any]] = [
    {"key": name.lower(), "env_var": f"HERMIT_{name}", "description": description, "secret": name == "KEY"}
    for name, description in [
        ("URL", "Hermit's address (blank: your `hermit login`)"),
        ("KEY", "API key (blank: your `hermit login`)"),
        ("PROJECT", "Project (blank: the git remote or folder)"),
    ]
]


class Settings(NamedTuple):
    mode: str = "hybrid"
    recall_limit: int = 8
    timeout: int = 5
    mirrors: bool = True


def read_settings(variable: Callable[[str], str]) -> Settings:
    def number(name: str, default: int, least: int, most: int) -> int:
        written = variable(name) or str(default)
        if not (written.isdecimal() and least <= int(written) <= most):
            raise ValueError(f"{name} must be a whole number from {least} to {most}.")
        return int(written)

    def choice(name: str, *choices: str) -> str:
        if (chosen := variable(name).lower() or choices[0]) not in choices:
            raise ValueError(f"{name} must be one of {', '.join(choices)}.")
        return chosen

    return Settings(
        choice("HERMIT_MODE", "hybrid", "context", "tools"),
        number("HERMIT_RECALL_LIMIT", 8, 0, 50),
        number("HERMIT_TIMEOUT", 5, 1, 60),
        choice("HERMIT_MIRROR", "on", "off") == "on",
    )
