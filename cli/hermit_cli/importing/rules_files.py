"""Finding a repository's rules files, and reading any file that `hermit import` sends."""

import os
import re
import sys
from collections import deque
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from hermit.errors import InvalidRequest
from hermit.files import real_path
from hermit.globs import MAX_GLOBS
from hermit.rules_files.decoding import UnreadableFile, decode_file
from hermit.sync.folders import IN_ANY_FOLDER, folder_scope
from hermit_cli.machine.repository import files_in

MAX_BYTES = 200 * 1024

_VENDORED = frozenset({"node_modules", "vendor", "third_party", "third-party", "fixtures", "testdata"})
_OTHER_PEOPLES = "It is among vendored code or test data. Name it to import it."
_NOTE_ENDINGS = (".md", ".mdc", ".mdx", ".markdown", ".txt")
_AT_THE_TOP = (
    *IN_ANY_FOLDER,
    ".claude/CLAUDE.md",
    ".cursorrules",
    ".windsurfrules",
    ".clinerules",
    ".github/copilot-instructions.md",
)
_PATTERNS = (
    ".claude/rules/**/*.md",
    ".cursor/rules/**/*.md",
    ".cursor/rules/**/*.mdc",
    ".windsurf/rules/**/*.md",
    ".clinerules/**/*.md",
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
    paths: tuple[str, ...] | None = None
    """Its scope, where the file does not give its own."""
    origin: str | None = None
    """`found`, `named`, `scoped` (with --paths) or `host`. None if it has no lasting name."""
    note: bool = False
    commands: bool = True
    place: str | None = None
    """Stands for the one folder that has it, if git does not carry it to others."""


@dataclass
class Search:
    files: list[RulesFile] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)
    """Each file that will not be sent, and why."""
    deleted: list[str] = field(default_factory=list)

    @contextmanager
    def trying(self, name: str) -> Iterator[None]:
        try:
            yield
        except (UnreadableFile, OSError) as error:
            self.left_out[name] = f"{error.strerror}." if isinstance(error, OSError) else str(error)


def read_named(written: str) -> RulesFile:
    name = "stdin" if written == "-" else Path(written).name
    try:
        return RulesFile(
            name,
            _text(sys.stdin.buffer.read(4 * MAX_BYTES + 8)) if written == "-" else read_text(Path(written)),
        )
    except UnreadableFile as error:
        raise InvalidRequest(f"{written if written != '-' else name}: {error}") from error


def notes_in(folder: Path) -> list[Path]:
    """Folders whose names start with a dot are other tools' own."""
    found = (path for path in folder.rglob("*") if path.suffix.lower() in _NOTE_ENDINGS and not path.is_dir())
    return sorted(
        path for path in found if not any(part[0] == "." for part in path.relative_to(folder).parts)
    )


def find_rules(root: Path, also: Collection[str] = ()) -> Search:
    """The repository's rules files, and all that they import from inside it, each once."""
    listed = [name for name in sorted({*files_in(root), *also}) if folder_scope(name)]
    nested = [name for name in listed if os.path.lexists(root / name)]
    others = [name for name in nested if _VENDORED.intersection(name.split("/")) and name not in also]
    at_top = [root / name for name in _AT_THE_TOP if os.path.lexists(root / name)]
    at_top += [path for pattern in _PATTERNS for path in sorted(root.glob(pattern))]
    paths = [*at_top, *(root / name for name in nested if name not in others)]
    search = with_imports(root, [path for path in paths if not path.is_dir()])
    return replace(search, left_out=dict.fromkeys(others, _OTHER_PEOPLES) | search.left_out)


def with_imports(root: Path, paths: Sequence[Path], also_within: Path | None = None) -> Search:
    """An imported file applies wherever the files that import it do."""
    search, found = Search(), dict[Path, RulesFile]()
    waiting = deque((path, folder_scope(_name_in(root, path))) for path in paths)
    while waiting:
        path, scope = waiting.popleft()
        real, name = real_path(path), _name_in(root, path)
        with search.trying(name):
            if file := found.get(real):
                scope = scope and file.paths and tuple(dict.fromkeys((*file.paths, *scope)))
                scope = scope if scope and len(scope) <= MAX_GLOBS else None
                if scope == file.paths:
                    continue
            else:
                within = also_within if also_within and real.is_relative_to(also_within) else root
                require_notes_inside(real, within)
                file = RulesFile(name, read_text(real), origin="found")
            imports = dict(_imported_by(file.text, real.parent))
            found[real] = replace(file, imports=tuple(imports), paths=scope)
            waiting.extend((imported, scope) for imported in imports.values())
    return replace(search, files=list(found.values()))


def require_notes_inside(real: Path, root: Path, *, any_kind: bool = False) -> None:
    """A cloned repository must not be able to upload the user's other files, by an import or a link."""
    if not real.is_relative_to(root) or ".git" in real.relative_to(root).parts:
        raise UnreadableFile(f"It is outside {root}.")
    if not any_kind and not _NOTES.fullmatch(real.name):
        raise UnreadableFile("It is not a Markdown or text file.")
    if real.exists() and not real.is_file():
        raise UnreadableFile("It is not a file.")


def _name_in(root: Path, path: Path) -> str:
    return Path(os.path.relpath(path, root)).as_posix()


def _imported_by(text: str, folder: Path) -> Iterator[tuple[str, Path]]:
    for found in _IMPORT.finditer(text):
        if not (written := (found["path"] or "").replace("\\ ", " ").partition("#")[0].rstrip(".,;:!?")):
            continue
        path = Path.home() / written[2:] if written.startswith("~/") else folder / written
        # Anything else is a person, a package or a decorator.
        if written.endswith(".md") or os.path.isfile(path):  # noqa: PTH113 (Path's raises for a long name)
            yield found["path"], path


def read_text(path: Path) -> str:
    with path.open("rb") as file:
        # UTF-32 takes four bytes for what may be sent as one.
        return _text(file.read(4 * MAX_BYTES + 8))


def _text(data: bytes) -> str:
    if len(data) > 4 * MAX_BYTES + 4 or len((text := decode_file(data)).encode()) > MAX_BYTES:
        raise UnreadableFile("An import takes up to 200 KB. Split it, or use `hermit restore` for an export.")
    if not text.strip():
        raise UnreadableFile("It is empty.")
    return with_newlines(text)


def with_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
