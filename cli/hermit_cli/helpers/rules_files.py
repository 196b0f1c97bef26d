"""Finding and reading the files that `hermit import` sends."""

import os
import re
import sys
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from hermit.errors import InvalidRequest
from hermit.rules.decoding import UnreadableFile, decode_file
from hermit_cli.helpers.repository import files_in

MAX_BYTES = 200 * 1024

_IN_ANY_FOLDER = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")
_OWN_FOLDER_ONLY = "Its rules are for its own folder. Name it to import them for the whole project."
_PATTERNS = (
    *_IN_ANY_FOLDER,
    ".claude/CLAUDE.md",
    ".claude/rules/**/*.md",
    ".cursorrules",
    ".cursor/rules/**/*.md",
    ".cursor/rules/**/*.mdc",
    ".windsurfrules",
    ".windsurf/rules/**/*.md",
    ".clinerules",
    ".clinerules/**/*.md",
    ".github/copilot-instructions.md",
    ".github/instructions/**/*.md",
)
_NOTES = re.compile(r".+\.(md|mdc|mdx|markdown|txt|rst)|[A-Z_]+|\.\w+rules")
# Code and comments come first, so that an @ inside them is passed over, as agents do.
_IMPORT = re.compile(
    r"^[ \t>]*(`{3,}|~{3,}).*?(?:^[ \t>]*\1|\Z)|`[^`\n]*`|<!--.*?(?:-->|\Z)"
    r"|(?<![^\s(*])@(?P<path>(?:\\ |[^\s\\`)*])+)",
    re.MULTILINE | re.DOTALL,
)


@dataclass(frozen=True)
class RulesFile:
    name: str
    text: str
    imports: tuple[str, ...] = ()


@dataclass
class Search:
    files: list[RulesFile] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)
    """Each file that will not be sent, and why."""


def read_named(written: str) -> RulesFile:
    name = "stdin" if written == "-" else Path(written).name
    try:
        return RulesFile(name, _text(sys.stdin.buffer.read()) if written == "-" else _read(Path(written)))
    except UnreadableFile as error:
        raise InvalidRequest(f"{name}: {error}") from error


def find_rules(root: Path) -> Search:
    """The repository's rules files, and all that they import from inside it, each once."""
    search = Search(left_out=dict.fromkeys(_for_subfolders(root), _OWN_FOLDER_ONLY))
    waiting = deque(path for pattern in _PATTERNS for path in sorted(root.glob(pattern)) if path.is_file())
    seen: set[Path] = set()
    while waiting:
        path = waiting.popleft()
        if (real := Path(os.path.realpath(path))) in seen:
            continue
        seen.add(real)
        name = Path(os.path.relpath(path, root)).as_posix()
        try:
            _require_notes_inside(real, root)
            text = _read(real)
        except (UnreadableFile, OSError) as error:
            search.left_out[name] = f"{error.strerror}." if isinstance(error, OSError) else str(error)
            continue
        search.left_out.pop(real.relative_to(root).as_posix(), None)
        search.left_out.pop(name, None)
        imports = dict(_imported_by(text, real.parent))
        if all(text != other.text for other in search.files):
            search.files.append(RulesFile(name, text, tuple(imports)))
        waiting.extend(imports.values())
    return search


def _for_subfolders(root: Path) -> list[str]:
    return [name for name in files_in(root) if "/" in name and PurePosixPath(name).name in _IN_ANY_FOLDER]


def _require_notes_inside(real: Path, root: Path) -> None:
    """A cloned repository must not be able to upload the user's other files, by an import or a link."""
    if not real.is_relative_to(root) or ".git" in real.relative_to(root).parts:
        raise UnreadableFile("It is outside the repository.")
    if not _NOTES.fullmatch(real.name):
        raise UnreadableFile("It is not a Markdown or text file.")
    if real.exists() and not real.is_file():
        raise UnreadableFile("It is not a file.")


def _imported_by(text: str, folder: Path) -> Iterator[tuple[str, Path]]:
    for found in _IMPORT.finditer(text):
        if not (written := (found["path"] or "").replace("\\ ", " ").partition("#")[0].rstrip(".,;:!?")):
            continue
        path = Path.home() / written[2:] if written.startswith("~/") else folder / written
        # Anything else is a person, a package or a decorator.
        if written.endswith(".md") or os.path.isfile(path):  # noqa: PTH113 (Path's raises for a long name)
            yield found["path"], path


def _read(path: Path) -> str:
    with path.open("rb") as file:
        # UTF-32 takes four bytes for what may be sent as one.
        return _text(file.read(4 * MAX_BYTES + 8))


def _text(data: bytes) -> str:
    if len(data) > 4 * MAX_BYTES + 4 or len((text := decode_file(data)).encode()) > MAX_BYTES:
        raise UnreadableFile("An import takes up to 200 KB. Split it, or use `hermit restore` for an export.")
    if not text.strip():
        raise UnreadableFile("It is empty.")
    return text
