"""Finding a repository's rules files, and reading any file that `hermit import` sends."""

import os
import re
import sys
from collections import deque
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO, Any

from hermit.errors import InvalidRequest
from hermit.files import real_path
from hermit.globs import MAX_GLOBS
from hermit.rules_files.decoding import UnreadableFile, WrongEncoding, decode_file
from hermit.sync.folders import RULES_FILES, RULES_FOLDERS, folder_scope
from hermit_cli.importing.privacy import Privacy
from hermit_cli.machine.repository import files_in

MAX_BYTES = 200 * 1024
OF_THE_REPOSITORY = ("found", "named", "scoped")

_VENDORED = frozenset({"node_modules", "vendor", "third_party", "third-party", "fixtures", "testdata"})
_OTHER_PEOPLES = "It is among vendored code or test data. Name it to import it."
_NOTE_ENDINGS = (".md", ".mdc", ".mdx", ".markdown", ".txt")
_NOTES = re.compile(r".+\.(md|mdc|mdx|markdown|txt|rst)|[A-Z_]+|\.\w+rules")
# Code and comments come first, so that an @ inside them is passed over, as agents do.
_IMPORT = re.compile(
    r"^[ \t>]*(`{3,}|~{3,}).*?(?:^[ \t>]*\1|\Z)|`[^`\n]*`|<!--.*?(?:-->|\Z)"
    r"|(?<![^\s(*])@(?P<path>(?:\\ |[^\s\\`)*])+)",
    re.MULTILINE | re.DOTALL,
)


class EmptyFile(UnreadableFile):
    pass


@dataclass(frozen=True)
class RulesFile:
    name: str
    text: str
    """Empty for one that has been deleted."""
    imports: tuple[str, ...] = ()
    paths: tuple[str, ...] | None = None
    """Its scope, where the file does not give its own."""
    origin: str | None = None
    """`found`, `named`, `scoped` (with --paths) or `host`. None if it has no lasting name."""
    note: bool = False
    commands: bool = True
    on_demand: bool = False
    private: bool = False
    place: str | None = None
    """Stands for the one folder that has it, if git does not carry it to others."""
    position: str | None = None
    after: str | None = None
    """The digest of the synced text that it was compared with."""

    @classmethod
    def again(cls, source: dict[str, Any], text: str) -> "RulesFile":
        """As it was imported before."""
        paths = None if source["paths"] is None else tuple(source["paths"])
        details = {key: source[key] for key in ("origin", "note", "commands", "private")}
        return cls(source["name"], text, paths=paths, on_demand=source["onDemand"], **details)

    def as_sent(self, *, add_only: bool = False) -> dict[str, Any]:
        kept = ("text", "origin", "place", "position", "after", "commands", "note", "private")
        return {key: getattr(self, key) for key in kept} | {
            "filename": self.name[-255:],
            "deleted": not self.text,
            "sync": self.origin is not None and not add_only,
            "onDemand": self.on_demand,
            "paths": None if self.paths is None else list(self.paths) or ["**"],
        }


@dataclass
class Search:
    files: list[RulesFile] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)
    """Each file that will not be sent, and why."""
    deleted: list[str] = field(default_factory=list)
    undecoded: list[str] = field(default_factory=list)
    """Those left out that may be text in another encoding."""

    @contextmanager
    def trying(self, name: str) -> Iterator[None]:
        try:
            yield
        except (UnreadableFile, OSError) as error:
            self.left_out[name] = f"{error.strerror}." if isinstance(error, OSError) else _explained(error)
            self.undecoded += [name] if isinstance(error, WrongEncoding) else []


def read_named(written: str, encoding: str | None = None) -> RulesFile:
    name = "stdin" if written == "-" else Path(written).name
    try:
        text = _text(sys.stdin.buffer, encoding) if written == "-" else read_text(Path(written), encoding)
    except UnreadableFile as error:
        raise InvalidRequest(f"{written if written != '-' else name}: {_explained(error)}") from error
    return RulesFile(name, text)


def _explained(error: UnreadableFile) -> str:
    return f"{str(error)[:-1]} with --encoding NAME." if isinstance(error, WrongEncoding) else str(error)


def notes_in(folder: Path) -> list[Path]:
    """Folders whose names start with a dot are other tools' own."""
    found = (path for path in folder.rglob("*") if path.suffix.lower() in _NOTE_ENDINGS and not path.is_dir())
    return sorted(
        path for path in found if not any(part[0] == "." for part in path.relative_to(folder).parts)
    )


def is_vendored(name: str) -> bool:
    return not _VENDORED.isdisjoint(name.split("/"))


def find_rules(root: Path, also: Collection[str] = (), encoding: str | None = None) -> Search:
    """The repository's rules files, and all that they import from inside it, each once."""
    listed = [name for name in sorted({*files_in(root), *also}) if folder_scope(name)]
    nested = [name for name in listed if os.path.lexists(root / name)]
    others = [name for name in nested if is_vendored(name) and name not in also]
    at_top = [root / name for name in RULES_FILES if os.path.lexists(root / name)]
    patterns = (f"{folder}/**/*.{ending}" for folder in RULES_FOLDERS for ending in ("md", "mdc"))
    at_top += [path for pattern in patterns for path in sorted(root.glob(pattern))]
    paths = [*at_top, *(root / name for name in nested if name not in others)]
    search = with_imports(root, [path for path in paths if not path.is_dir()], encoding=encoding)
    return replace(search, left_out=dict.fromkeys(others, _OTHER_PEOPLES) | search.left_out)


def with_imports(
    root: Path, paths: Sequence[Path], also_within: Path | None = None, encoding: str | None = None
) -> Search:
    """An imported file applies wherever the files that import it do, and is private if they all are."""
    search, found, privacy = Search(), dict[Path, RulesFile](), Privacy(root)
    waiting = deque((path, folder_scope(_name_in(root, path)), False) for path in paths)
    while waiting:
        path, scope, is_from_private = waiting.popleft()
        real, name = real_path(path), _name_in(root, path)
        is_private = is_from_private or privacy.is_private(path)
        with search.trying(name):
            if file := found.get(real):
                scope = scope and file.paths and tuple(dict.fromkeys((*file.paths, *scope)))
                scope = scope if scope and len(scope) <= MAX_GLOBS else None
                if file.private and not is_private:  # Not even a private link's name is shared.
                    file = replace(file, name=name)
                is_private &= file.private
                if (scope, is_private) == (file.paths, file.private):
                    continue
            else:
                within = also_within if also_within and real.is_relative_to(also_within) else root
                is_own = not also_within and (is_from_private or privacy.is_own_link(path))
                require_notes_inside(real, Path(real.anchor) if is_own else within)
                file = RulesFile(name, read_found(real, encoding), origin="found")
                search.left_out.pop(name, None)
            imports = dict(_imported_by(file.text, real.parent))
            found[real] = replace(file, imports=tuple(imports), paths=scope, private=is_private)
            waiting.extend((imported, scope, is_private) for imported in imports.values())
    return replace(search, files=list(found.values()))


def require_notes_inside(real: Path, root: Path, *, any_kind: bool = False) -> None:
    """A cloned repository must not be able to upload the user's other files, by an import or a link."""
    if not real.is_relative_to(root) or ".git" in real.relative_to(root).parts:
        raise UnreadableFile(f"It is outside {root}. Name it to import it for yourself.")
    if not any_kind and not _NOTES.fullmatch(real.name):
        raise UnreadableFile("It is not a Markdown or text file.")
    if real.exists() and not real.is_file():
        raise UnreadableFile("It is not a file.")


def _name_in(root: Path, path: Path) -> str:
    return Path(os.path.relpath(path, root)).as_posix()


def _imported_by(text: str, folder: Path) -> Iterator[tuple[str, Path]]:
    # Where git cannot make links, as on Windows, it writes a file that holds only the link's target.
    if re.fullmatch(r"[\w./-]{1,200}\.mdc?\s*", text):
        yield text.strip(), folder / text.strip()
    for found in _IMPORT.finditer(text):
        if not (written := (found["path"] or "").replace("\\ ", " ").partition("#")[0].rstrip(".,;:!?")):
            continue
        path = Path.home() / written[2:] if written.startswith("~/") else folder / written
        # Anything else is a person, a package or a decorator.
        if written.endswith(".md") or os.path.isfile(path):  # noqa: PTH113 (Path's raises for a long name)
            yield found["path"], path


def read_found(path: Path, encoding: str | None) -> str:
    """Of many files that nobody named, `encoding` is for those that are refused without it."""
    try:
        return read_text(path)
    except WrongEncoding:
        return read_text(path, encoding)


def read_text(path: Path, encoding: str | None = None) -> str:
    with path.open("rb") as file:
        return _text(file, encoding)


def _text(stream: IO[bytes], encoding: str | None) -> str:
    # UTF-32 takes four bytes for what may be sent as one.
    data = stream.read(4 * MAX_BYTES + 8)
    if len(data) > 4 * MAX_BYTES + 4 or len((text := decode_file(data, encoding)).encode()) > MAX_BYTES:
        raise UnreadableFile("An import takes up to 200 KB. Split it, or use `hermit restore` for an export.")
    if not text.strip():
        raise EmptyFile("It is empty.")
    return with_newlines(text)


def with_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
