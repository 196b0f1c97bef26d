"""Rules files that apply to the folder that they are in. The command line uses this too."""

from hermit.globs import literal

IN_ANY_FOLDER = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")


def folder_scope(name: str) -> tuple[str, ...] | None:
    """Agents apply a rules file in a subfolder to that folder alone."""
    folder, _, base = name.rpartition("/")
    folder = f"/{folder}".removesuffix("/.claude")[1:]
    return (f"{literal(folder)}/**",) if folder and base in IN_ANY_FOLDER else None
