"""What an agent host has learned about one repository, and its user-wide rules. Read only for `--from`."""

import hashlib
import json
import os
import re
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from hermit.errors import InvalidRequest
from hermit.rules.decoding import UnreadableFile, decode_file
from hermit_cli.helpers.export_files import PROJECT_FORMAT
from hermit_cli.helpers.repository import git
from hermit_cli.helpers.rules_files import RulesFile, Search, notes_in, read_text, with_imports, with_newlines

_INDEX = "MEMORY.md"
_LONGEST_CLAUDE_NAME = 200
_INDEX_LINE = re.compile(r"^[ \t]*(?:[-*+]|\d+\.)[ \t]*\**\[[^\]\n]*\]\((?P<file>[^)\n]+)\).*", re.MULTILINE)
_CODEX_GROUP = re.compile(r"^# Task Group:[ \t]*", re.MULTILINE)
_CODEX_FOLDERS = re.compile(r"^applies_to:(.*?)(?:; *reuse_rule.*)?$", re.MULTILINE)
_CODEX_TASKS = re.compile(r"(?:\s*\[Task \d+\])+")
_CODEX_KINDS = {"user preferences": "preference", "reusable knowledge": "fact", "failures": "lesson"}


@dataclass(frozen=True)
class HostNotes:
    folder: Path
    project: Search
    profile: Search


def find_host_notes(host: str, root: Path) -> HostNotes:
    """Files are named `HOST:NAME` and `~/.HOST/NAME`, which says nothing of this machine's folders."""
    found = HOSTS[host](_checkouts(root))

    def named(search: Search, prefix: str) -> Search:
        files = [replace(file, name=prefix + file.name, origin="host", paths=None) for file in search.files]
        return Search(files, {prefix + name: why for name, why in search.left_out.items()})

    return HostNotes(found.folder, named(found.project, f"{host}:"), named(found.profile, f"~/.{host}/"))


def _checkouts(root: Path) -> list[Path]:
    """The main checkout first, then its worktrees: hosts may have learned things in any of them."""
    lines = git(root, "worktree", "list", "--porcelain").splitlines()
    listed = [
        Path(line.removeprefix("worktree ")).resolve() for line in lines if line.startswith("worktree ")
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
        if written and Path(written).resolve() in checkouts:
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
    rules = "AGENTS.override.md" if (home / "AGENTS.override.md").is_file() else "AGENTS.md"
    return HostNotes(home, project, _user_rules(home, [rules]))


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
            name = path.relative_to(folder).as_posix()
            if name.startswith("skills/") or any(file.name == name for file in search.files):
                continue
            with search.trying(name):
                text, is_list = read_text(path), name in (_INDEX, "GEMINI.md")
                if is_list:
                    text = _INDEX_LINE.sub(lambda line: line[0] if "://" in line["file"] else "", text)
                if not is_list or re.search(r"^[^#\s]", text, re.MULTILINE):
                    search.files.append(RulesFile(name, text, note=not is_list))
    return search


def _user_rules(home: Path, patterns: list[str]) -> Search:
    search = Search()
    for path in (path for pattern in patterns for path in sorted(home.glob(pattern)) if path.is_file()):
        # The user's own, so it may be a link into their dotfiles, and import from beside its target.
        name, real = path.relative_to(home).as_posix(), path.resolve()
        root = home.resolve() if real.is_relative_to(home.resolve()) else real.parent
        found = with_imports(root, [real])
        search.files += [replace(file, name=name) for file in found.files[:1]] + found.files[1:]
        search.left_out |= found.left_out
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
