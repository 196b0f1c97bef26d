"""Finding and reading the files that `hermit import` sends."""

import os
import re
import sys
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from hermit.errors import InvalidRequest
from hermit.globs import MAX_GLOBS
from hermit.rules.decoding import UnreadableFile, decode_file
from hermit.transfer.file_digest import file_digest
from hermit_cli.helpers.api import Api, Json, Project
from hermit_cli.helpers.repository import files_in, git

MAX_BYTES = 200 * 1024

_IN_ANY_FOLDER = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")
_VENDORED = frozenset({"node_modules", "vendor", "third_party", "third-party", "fixtures", "testdata"})
_OTHER_PEOPLES = "It is among vendored code or test data. Name it to import it."
_OURS = ("found", "named")
_NOTE_ENDINGS = (".md", ".mdc", ".mdx", ".markdown", ".txt")
# The front matter that agents put on a file which holds one memory.
_ONE_NOTE = re.compile(r"---\s*\n(?:(?!---).*\n)*?\s*type: *[\"']?(?:user|feedback|project|reference)\b")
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
    paths: tuple[str, ...] | None = None
    """Its scope, where the file does not give its own."""
    origin: str | None = None
    """`found`, `named` or `host`. None if it has no lasting name, so that its rules are only added."""
    note: bool = False
    commands: bool = True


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
        return RulesFile(name, _text(sys.stdin.buffer.read()) if written == "-" else read_text(Path(written)))
    except UnreadableFile as error:
        raise InvalidRequest(f"{written if written != '-' else name}: {error}") from error


def find_named(root: Path, written: Sequence[str], known: Sequence[Json]) -> Search:
    """Files, and folders of notes. One inside the repository is a source, named by its path."""
    search, synced = Search(), {source["name"]: source for source in known if source["origin"] in _OURS}
    # A link and its target are one source, under whichever name came first.
    names = {os.path.realpath(root / name): name for name, source in synced.items() if source["rules"]}

    def placed(path: Path, file: RulesFile) -> RulesFile:
        if not (inside := path.parent.resolve() / path.name).is_relative_to(root) or not path.is_file():
            return file
        name = names.setdefault(os.path.realpath(path), inside.relative_to(root).as_posix())
        source = synced.get(name, {})
        paths = _folder_scope(name) or (tuple(source["paths"]) if source.get("paths") else None)
        origin = source.get("origin", "named")
        return replace(
            file, name=name, paths=paths, origin=origin, note=file.note or source.get("note", False)
        )

    for one in written:
        if one == "-" or not (folder := Path(one)).is_dir():
            file = read_named(one)
            search.files.append(file if one == "-" else placed(Path(one), file))
            continue
        real = folder.resolve()
        for path in notes_in(real):
            name = f"{real.name}/{path.relative_to(real).as_posix()}"
            with search.trying(name):
                _require_notes_inside(path.resolve(), real)
                text = read_text(path)
                search.files.append(placed(path, RulesFile(name, text, note=bool(_ONE_NOTE.match(text)))))
        search.deleted += [
            name
            for name, source in synced.items()
            if source["rules"] and (root / name).is_relative_to(real) and not os.path.lexists(root / name)
        ]
    unique = {(file.name, None if file.origin else file.text): file for file in search.files}
    return replace(search, files=list(unique.values()), deleted=list(dict.fromkeys(search.deleted)))


def notes_in(folder: Path) -> list[Path]:
    """Folders whose names start with a dot are other tools' own."""
    found = (path for path in folder.rglob("*") if path.suffix.lower() in _NOTE_ENDINGS and not path.is_dir())
    return sorted(
        path for path in found if not any(part[0] == "." for part in path.relative_to(folder).parts)
    )


def find_rules(root: Path) -> Search:
    """The repository's rules files, and all that they import from inside it, each once."""
    nested = [name for name in files_in(root) if _folder_scope(name)]
    others = {name: _OTHER_PEOPLES for name in nested if _VENDORED.intersection(name.split("/"))}
    at_top = [path for pattern in _PATTERNS for path in sorted(root.glob(pattern)) if path.is_file()]
    search = with_imports(root, [*at_top, *(root / name for name in nested if name not in others)])
    return replace(search, left_out=others | search.left_out)


def with_imports(root: Path, paths: Sequence[Path]) -> Search:
    """An imported file applies wherever the files that import it do."""
    search, found = Search(), dict[Path, RulesFile]()
    waiting = deque((path, _folder_scope(path.relative_to(root).as_posix())) for path in paths)
    while waiting:
        path, scope = waiting.popleft()
        real, name = Path(os.path.realpath(path)), Path(os.path.relpath(path, root)).as_posix()
        with search.trying(name):
            if file := found.get(real):
                scope = scope and file.paths and tuple(dict.fromkeys((*file.paths, *scope)))
                scope = scope if scope and len(scope) <= MAX_GLOBS else None
                if scope == file.paths:
                    continue
            else:
                _require_notes_inside(real, root)
                file = RulesFile(name, read_text(real), origin="found")
            imports = dict(_imported_by(file.text, real.parent))
            found[real] = replace(file, imports=tuple(imports), paths=scope)
            waiting.extend((imported, scope) for imported in imports.values())
    return replace(search, files=list(found.values()))


def with_known(search: Search, root: Path, known: Sequence[Json], account_id: str) -> Search:
    """Adds the files that were once imported by name, and notes those that have gone."""
    sent = {os.path.realpath(root / file.name): file.name for file in search.files}
    sources = [
        each
        for each in known
        if each["origin"] in _OURS and each["rules"] and each["name"] not in sent.values()
    ]
    # What an unreadable file imports was not looked for.
    saw_all = not any(each["name"] in search.left_out for each in sources)
    tracked = set(git(root, "ls-files", "-z").split("\0")) if sources else set()
    for source in sources:
        name, is_own = source["name"], source["syncedBy"] == account_id
        path, real = root / name, Path(os.path.realpath(root / name))
        if not os.path.lexists(path):
            # A teammate's file that git never had is on their machine, not deleted.
            if is_own or git(root, "--literal-pathspecs", "log", "-1", "--format=%h", "--", name):
                search.deleted.append(name)
        # A name that a teammate gave must not be able to upload a file that is private to this machine.
        elif name in search.left_out or not (is_own or name in tracked):
            continue
        elif str(real) in sent or (source["origin"] == "found" and saw_all):
            search.deleted.append(name)
        elif source["origin"] == "named":
            with search.trying(name):
                _require_notes_inside(real, root, any_kind=is_own)
                paths = None if source["paths"] is None else tuple(source["paths"])
                search.files.append(
                    RulesFile(name, read_text(real), (), paths, "named", source["note"], source["commands"])
                )
    return search


def changed_since_import(api: Api, project: Project, root: Path) -> list[str]:
    """The repository's files that have been edited or deleted since they were synced."""

    def has_changed(source: Json) -> bool:
        if not (path := root / source["name"]).resolve().is_relative_to(root):
            return False
        try:
            return bool(file_digest(read_text(path)) != source["digest"])
        except FileNotFoundError:
            return bool(git(root, "--literal-pathspecs", "log", "-1", "--format=%h", "--", source["name"]))
        except (UnreadableFile, OSError):
            return True

    sources = api.get(project.path("sources"), "sources")["sources"]
    return [
        each["name"] for each in sources if each["origin"] != "host" and each["rules"] and has_changed(each)
    ]


def _folder_scope(name: str) -> tuple[str, ...] | None:
    """Agents apply a rules file in a subfolder to that folder alone."""
    folder, _, base = name.rpartition("/")
    folder = f"/{folder}".removesuffix("/.claude")[1:]
    return (f"{folder}/**",) if folder and base in _IN_ANY_FOLDER else None


def _require_notes_inside(real: Path, root: Path, *, any_kind: bool = False) -> None:
    """A cloned repository must not be able to upload the user's other files, by an import or a link."""
    if not real.is_relative_to(root) or ".git" in real.relative_to(root).parts:
        raise UnreadableFile(f"It is outside {root}.")
    if not any_kind and not _NOTES.fullmatch(real.name):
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
