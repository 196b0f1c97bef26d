"""The rules files that a host reads by itself. A doubtful one is left out: a repeat does less harm."""

import os
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from hermit_cli.session.events import Event

_MAX_SOURCES = 100
_CODEX_BYTES = 32 * 1024
_CLAUDE_FILES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
_CLAUDE_READS_AGENTS_MD = (2, 1, 358)
_CLAUDE_AGENTS_WITHOUT_RULES = ("Explore", "Plan")
_CODE = re.compile(r"```.*?```|`[^`\n]*`", re.DOTALL)
_IMPORT = re.compile(r"(?<!\S)@([\w./-]*\w)")
_ALWAYS_APPLIED = re.compile(r"^alwaysApply: *true", re.MULTILINE)


def loaded_sources(event: Event, began_in: str, touched: Iterable[str]) -> list[str]:
    """From the top of the checkout, under a link's name and its target's."""
    root = event.root
    folders = _down_to(root, root / began_in)
    if event.client == "claude" and not event.command:
        # Its file tools bring in the rules of the folders that they enter.
        folders += [folder for file in touched for folder in _down_to(root, (root / file).parent)]
    read = {"claude": _claude, "codex": _codex, "gemini": _gemini, "cursor": _cursor}.get(event.client)
    if not read or event.text("agent_type") in _CLAUDE_AGENTS_WITHOUT_RULES:
        return []
    files = [name for file in islice(read(folders), _MAX_SOURCES) for name in (file, file.resolve())]
    return sorted({file.relative_to(root).as_posix() for file in files if file.is_relative_to(root)})


def _claude(folders: list[Path]) -> Iterator[Path]:
    files = _existing(folder / name for folder in folders for name in _CLAUDE_FILES)
    if not files and _claude_reads_agents_md(folders[0]):
        files = [folder / "AGENTS.md" for folder in folders]
    yield from _with_imports(files)
    yield from (folders[0] / ".claude" / "rules").rglob("*.md")


def _claude_reads_agents_md(root: Path) -> bool:
    """A recent one does, unless there is a CLAUDE.md further up or a setting says otherwise."""
    version = re.match(r"claude-code_(\d+)-(\d+)-(\d+)", os.environ.get("AI_AGENT", ""))
    if not version or tuple(map(int, version.groups())) < _CLAUDE_READS_AGENTS_MD:
        return False
    own = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")
    settings = [*own.glob("settings*.json"), *root.glob(".claude/settings*.json")]
    is_overruled = any("instructionFiles" in _text(file) for file in settings)
    return not (is_overruled or _existing(folder / "CLAUDE.md" for folder in root.parents))


def _codex(folders: list[Path]) -> Iterator[Path]:
    """It reads one file a folder, from the top down, and cuts off what is past its limit."""
    room = _CODEX_BYTES
    for folder in folders:
        for file in _existing([folder / "AGENTS.override.md", folder / "AGENTS.md"])[:1]:
            if (room := room - file.stat().st_size) >= 0:
                yield file


def _gemini(folders: list[Path]) -> Iterator[Path]:
    return _with_imports([folder / "GEMINI.md" for folder in folders])


def _cursor(folders: list[Path]) -> Iterator[Path]:
    yield from _existing([folders[0] / "AGENTS.md", folders[0] / ".cursorrules"])
    rules = _existing((folders[0] / ".cursor" / "rules").rglob("*.mdc"))
    yield from (file for file in rules if _ALWAYS_APPLIED.search(_text(file)))


def _with_imports(files: list[Path]) -> Iterator[Path]:
    waiting, seen = _existing(files), set()
    for file in waiting:
        if file not in seen:
            seen.add(file)
            yield file
            names = _IMPORT.findall(_CODE.sub("", _text(file)))
            waiting += _existing((file.parent / name).resolve() for name in names)


def _down_to(root: Path, folder: Path) -> list[Path]:
    return [each for each in (*reversed(folder.parents), folder) if each.is_relative_to(root)]


def _existing(files: Iterable[Path]) -> list[Path]:
    return list(filter(Path.is_file, files))


def _text(file: Path) -> str:
    try:
        with file.open(encoding="utf-8-sig", errors="replace") as opened:
            return opened.read(200_000)
    except OSError:
        return ""
