"""Where hosts look for rules files, and the folder to which each applies. The command line uses this too."""

import re

from hermit.globs import MAX_GLOBS, Scope, literal

RULES_FILES = (
    "AGENTS.md",
    "CLAUDE.md",
    "GEMINI.md",
    "QWEN.md",
    "AGENTS.override.md",
    ".claude/CLAUDE.md",
    ".cursorrules",
    ".windsurfrules",
    ".clinerules",
    ".github/copilot-instructions.md",
)
RULES_FOLDERS = (
    *(f".{host}/rules" for host in ("claude", "cursor", "windsurf", "roo", "continue", "amazonq")),
    ".clinerules",
    ".github/instructions",
    ".kiro/steering",
)
_PLACE = re.compile(
    rf"(?:^|/)(?:{'|'.join(map(re.escape, RULES_FILES))}|"
    rf"(?:{'|'.join(map(re.escape, RULES_FOLDERS))})/.+\.mdc?)$"
)


def folder_scope(name: str) -> Scope | None:
    """Agents apply a rules file in a subfolder to that folder alone."""
    place = _PLACE.search(name)
    return (f"{literal(name[: place.start()])}/**",) if place and place.start() else None


def within(folder: Scope, own: Scope) -> Scope:
    """A nested file's own globs, which start from its folder unless they name it."""
    start = folder[0].removesuffix("**")

    def placed(glob: str) -> str:
        sign, rest = "!" * glob.startswith("!"), glob.removeprefix("!")
        at_any_depth = "**/" * ("/" not in rest.rstrip("/"))
        return glob if rest.startswith(start) else f"{sign}{start}{at_any_depth}{rest.lstrip('/')}"

    only_excludes = all(glob.startswith("!") for glob in own)
    return (*(folder if only_excludes else ()), *map(placed, own))[:MAX_GLOBS]


def is_personal(name: str) -> bool:
    """Hosts tell their users to have git ignore such a file, and not everyone has."""
    return name.endswith(".local.md")
