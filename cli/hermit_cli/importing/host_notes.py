"""What an agent host has learned about one repository, and its user-wide rules. Read only for `--from`."""

import hashlib
import json
import os
import posixpath
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from hermit.errors import InvalidRequest
from hermit.files import real_path
from hermit.rules_files.decoding import UnreadableFile, decode_file
from hermit_cli.console.api import Json
from hermit_cli.exporting.export_files import PROJECT_FORMAT
from hermit_cli.importing.known_sources import place_of
from hermit_cli.importing.rules_files import (
    RulesFile,
    Search,
    notes_in,
    read_text,
    with_imports,
    with_newlines,
)
from hermit_cli.machine.repository import git

_INDEX = "MEMORY.md"
_LONGEST_CLAUDE_NAME = 200
_INDEX_LINE = re.compile(
    r"^[ \t]*(?:[-*+]|\d+\.)[ \t]*(?:See )?[*`]*"
    r"(?:(?P<wiki>\[\[)|\[[^\]\n]*\]\((?P<link>[^)\n]+)\)|(?P<file>[\w/-]+\.md)\b).*",
    re.MULTILINE,
)
_CODEX_GROUP = re.compile(r"^# Task Group:[ \t]*", re.MULTILINE)
_CODEX_FOLDERS = re.compile(r"^applies_to:(.*?)(?:; *reuse_rule.*)?$", re.MULTILINE)
_CODEX_TASKS = re.compile(r"(?:\s*\[Task \d+\])+")
_CODEX_KINDS = {"user preferences": "preference", "reusable knowledge": "fact", "failures": "lesson"}


@dataclass(frozen=True)
class HostNotes:
    folder: Path
    project: Search
    profile: Search


def find_host_notes(
    host: str, root: Path, known: Sequence[Json], known_in_profile: Sequence[Json], whose: str = ""
) -> HostNotes:
    """Files are named `HOST:NAME` and `~/.HOST/NAME`, which says nothing of this machine's folders.

    `whose` is added in a team, where two members' notes of one name are not versions of each other.
    """
    found = HOSTS[host](checkouts := _checkouts(root))
    project = _as_sources(
        found.project, lambda name: f"{host}:{name}{whose}", place_of(found.folder, checkouts[0]), known
    )
    profile = _as_sources(
        found.profile,
        lambda name: posixpath.normpath(f"~/.{host}/{name}"),
        place_of(found.folder),
        known_in_profile,
    )
    return HostNotes(found.folder, project, profile)


def _as_sources(search: Search, named: Callable[[str], str], place: str, known: Sequence[Json]) -> Search:
    files = [
        replace(file, name=named(file.name), origin="host", place=place, paths=None) for file in search.files
    ]
    left_out, sent = (
        {named(name): why for name, why in search.left_out.items()},
        {file.name for file in files},
    )
    # Only what came from this very folder can have left it, since another machine has other notes.
    gone = [
        each["name"]
        for each in known
        if each["place"] == place and each["rules"] and each["name"] not in sent
    ]
    # What an unreadable file imports was not looked for.
    return Search(files, left_out, [] if left_out.keys() & gone else gone)


def _checkouts(root: Path) -> list[Path]:
    """The main checkout first, then its worktrees: hosts may have learned things in any of them."""
    lines = git(root, "worktree", "list", "--porcelain").splitlines()
    listed = [
        real_path(Path(line.removeprefix("worktree "))) for line in lines if line.startswith("worktree ")
    ]
    return list(dict.fromkeys([*listed, root]))


def _claude(checkouts: list[Path]) -> HostNotes:
    home = _home("CLAUDE_CONFIG_DIR", ".claude")
    project = _topic_notes(_claude_folders(home, checkouts))
    for local in [path for checkout in checkouts if (path := checkout / "CLAUDE.local.md").is_file()][:1]:
        own = with_imports(local.parent, [local])
        project.files += own.files[:1]
        project.left_out |= {name: why for name, why in own.left_out.items() if name == local.name}
    return HostNotes(home, project, _user_rules(home, ["CLAUDE.md", "rules/**/*.md"]))


def _claude_folders(home: Path, checkouts: list[Path]) -> list[Path]:
    # Not a repository's shared settings, by which a clone could have any folder uploaded.
    private = [
        checkout / ".claude/settings.local.json"
        for checkout in checkouts
        if not git(checkout, "ls-files", ".claude/settings.local.json")
    ]
    for settings in (*private, home / "settings.json"):
        if isinstance(moved := _settings(settings).get("autoMemoryDirectory"), str) and moved:
            return [Path(moved).expanduser()]
    if os.environ.get("CLAUDE_CONFIG_DIR") and (fixed := os.environ.get("CLAUDE_CODE_PROJECT_DIR_NAME")):
        return [home / "projects" / fixed / "memory"]
    folders = []
    for checkout in checkouts:
        # Claude Code counts as JavaScript does, where an emoji is two characters.
        name = re.sub(
            r"[^a-zA-Z0-9]",
            lambda other: "-" * (len(other[0].encode("utf-16-le", "surrogatepass")) // 2),
            unicodedata.normalize("NFC", str(checkout)),
        )
        is_cut = len(name) > _LONGEST_CLAUDE_NAME
        folders += sorted(home.glob(f"projects/{name[:_LONGEST_CLAUDE_NAME]}{'-*' * is_cut}/memory"))
    return folders


def _gemini(checkouts: list[Path]) -> HostNotes:
    home = Path(os.environ.get("GEMINI_CLI_HOME") or Path.home()) / ".gemini"
    listed = _settings(home / "projects.json").get("projects")
    roots = {str(name): path for path, name in listed.items()} if isinstance(listed, dict) else {}
    roots |= {hashlib.sha256(os.fsencode(checkout)).hexdigest(): str(checkout) for checkout in checkouts}
    folders = []
    for folder in sorted(home.glob("tmp/*/memory")):
        written = roots.get(folder.parent.name)
        with suppress(FileNotFoundError):
            written = os.fsdecode((folder.parent / ".project_root").read_bytes()).strip()
        if written and real_path(Path(written)) in checkouts:
            folders.append(folder)
    return HostNotes(home, _topic_notes(folders), _user_rules(home, ["GEMINI.md"]))


def _codex(checkouts: list[Path]) -> HostNotes:
    home, project = _home("CODEX_HOME", ".codex"), Search()
    for path in sorted(home.glob(f"memories*/{_INDEX}")):
        with project.trying(name := path.relative_to(home).as_posix()):
            # It holds every repository's notes, so it may be far larger than what is sent.
            _, *groups = _CODEX_GROUP.split(with_newlines(decode_file(path.read_bytes())))
            if not groups:
                raise UnreadableFile("It has no `# Task Group:` to say which repository a note is about.")
            notes = [note for group in groups if _is_about(group, checkouts) for note in _codex_notes(group)]
            if notes:
                document = json.dumps({"format": PROJECT_FORMAT, "memories": notes}, ensure_ascii=False)
                project.files.append(RulesFile(name, document))
    # Codex reads the first of these that is not empty.
    override = _user_rules(home, ["AGENTS.override.md"])
    return HostNotes(home, project, override if override.files else _user_rules(home, ["AGENTS.md"]))


def _is_about(group: str, checkouts: list[Path]) -> bool:
    """A model writes this line, so the folders come with all sorts of words between them."""
    folders = line[1] if (line := _CODEX_FOLDERS.search(group)) else ""
    ending = r"(?:$|[/\\,;`'\")]| (?:and|or|plus|\())"
    return any(
        re.search(rf"(?<![\w./-]){re.escape(str(each))}{ending}", folders.strip()) for each in checkouts
    )


def _codex_notes(group: str) -> Iterator[dict[str, str]]:
    """Each bullet of the sections that hold what was learned. The others point to transcripts."""
    head, *sections = re.split(r"^#{2,3}\s", group, flags=re.MULTILINE)
    subject = head.partition("\n")[0].strip()
    for heading, _, body in (section.partition("\n") for section in sections):
        for start, kind in _CODEX_KINDS.items():
            if " ".join(heading.lower().split()).startswith(start):
                for bullet in re.split(r"^[-*]\s", body, flags=re.MULTILINE)[1:]:
                    yield {"text": f"{subject}: {_CODEX_TASKS.sub('', bullet).strip()}", "kind": kind}


def _topic_notes(folders: list[Path]) -> Search:
    """A file for each note, and an index that may hold notes of its own."""
    search = Search()
    for folder in folders:
        for path in notes_in(folder):
            name = f"memory/{path.relative_to(folder).as_posix()}"
            if name.startswith("memory/skills/") or any(file.name == name for file in search.files):
                continue
            with search.trying(name):
                text, is_list = read_text(path), path in (folder / _INDEX, folder / "GEMINI.md")
                if is_list:
                    text = _without_pointers(text, folder)
                if not is_list or re.search(r"^[^#\s]", text, re.MULTILINE):
                    search.files.append(RulesFile(name, text, note=not is_list))
    return search


def _without_pointers(index: str, folder: Path) -> str:
    """A line that leads to a note only sums it up. It may name the note with a link, or without."""

    def kept(line: re.Match[str]) -> str:
        if line["link"]:
            return line[0] if "://" in line["link"] else ""
        return "" if line["wiki"] or os.path.lexists(folder / line["file"]) else line[0]

    return _INDEX_LINE.sub(kept, index)


def _user_rules(home: Path, patterns: list[str]) -> Search:
    search = Search()
    for path in (path for pattern in patterns for path in sorted(home.glob(pattern)) if path.is_file()):
        # The user's own, so it may be a link into their dotfiles, and import from anywhere in their home.
        name, real = path.relative_to(home).as_posix(), real_path(path)
        root = real_path(home) if real.is_relative_to(real_path(home)) else real.parent
        found = with_imports(root, [real], also_within=real_path(Path.home()))
        search.files += [replace(file, name=name) for file in found.files[:1]] + found.files[1:]
        own = real.relative_to(root).as_posix()
        search.left_out |= {name if each == own else each: why for each, why in found.left_out.items()}
    return replace(search, files=list({file.name: file for file in search.files}.values()))


def _home(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / default).expanduser()


def _settings(path: Path) -> dict[str, object]:
    try:
        settings = json.loads(path.read_bytes().strip() or b"{}")
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except ValueError as error:
        raise InvalidRequest(f"{path} says where the notes are, and is not valid JSON: {error}.") from error
    return settings if isinstance(settings, dict) else {}


HOSTS: dict[str, Callable[[list[Path]], HostNotes]] = {"claude": _claude, "codex": _codex, "gemini": _gemini}
