"""What an agent host has learned about one repository, and its user-wide rules. Read only for `--from`."""

import json
import os
import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from hermit.files import real_path
from hermit.rules_files.decoding import UnreadableFile, decode_file
from hermit_cli.console.api import Json
from hermit_cli.exporting.export_files import PROJECT_FORMAT
from hermit_cli.hosts import Host, host_named, host_names
from hermit_cli.hosts._set_up import OwnMemory
from hermit_cli.importing.positions import place_of
from hermit_cli.importing.rules_files import (
    RulesFile,
    Search,
    notes_in,
    read_text,
    with_imports,
    with_newlines,
)
from hermit_cli.machine.repository import checkouts_of

HOSTS = [name for name in host_names() if type(host_named(name)).own_memory is not Host.own_memory]

_INDEX = "MEMORY.md"
_INDEX_LINE = re.compile(
    r"^[ \t]*(?:[-*+]|\d+\.)[ \t]*(?:See )?[*`]*"
    r"(?:(?P<wiki>\[\[)|\[[^\]\n]*\]\((?P<link>[^)\n]+)\)|(?P<file>[\w/-]+\.md)\b).*",
    re.MULTILINE,
)
_GROUP = re.compile(r"^# Task Group:[ \t]*", re.MULTILINE)
_GROUP_FOLDERS = re.compile(r"^applies_to:(.*?)(?:; *reuse_rule.*)?$", re.MULTILINE)
_GROUP_TASKS = re.compile(r"(?:\s*\[Task \d+\])+")
_GROUP_KINDS = {"user preferences": "preference", "reusable knowledge": "fact", "failures": "lesson"}


@dataclass(frozen=True)
class HostNotes:
    folder: Path
    project: Search
    profile: Search


def find_host_notes(
    host: str, root: Path, known: Sequence[Json], known_in_profile: Sequence[Json]
) -> HostNotes:
    """Files are named `HOST:NAME` and `~/.HOST/NAME`, which says nothing of this machine's folders."""
    facts, checkouts = host_named(host), checkouts_of(root)
    own, home = facts.own_memory(checkouts), facts.home()
    assert own
    rules = [_user_rules(home, patterns) for patterns in own.user_rules]
    project = _as_sources(
        _project_notes(own, home, checkouts),
        lambda name: f"{host}:{name}",
        place_of(home, checkouts[0]),
        known,
    )
    profile = _as_sources(
        next((search for search in rules if search.files), rules[-1]),
        lambda name: posixpath.normpath(f"~/.{host}/{name}"),
        place_of(home),
        known_in_profile,
    )
    return HostNotes(home, project, profile)


def _as_sources(search: Search, named: Callable[[str], str], place: str, known: Sequence[Json]) -> Search:
    files = [
        replace(file, name=named(file.name), origin="host", place=place, paths=None, private=True)
        for file in search.files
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


def _project_notes(own: OwnMemory, home: Path, checkouts: list[Path]) -> Search:
    project = _topic_notes(own.note_folders)
    for local in own.local_rules:
        found = with_imports(local.parent, [local])
        project.files += found.files[:1]
        project.left_out |= {name: why for name, why in found.left_out.items() if name == local.name}
    for path in own.task_groups:
        with project.trying(name := path.relative_to(home).as_posix()):
            # It holds every repository's notes, so it may be far larger than what is sent.
            _, *groups = _GROUP.split(with_newlines(decode_file(path.read_bytes())))
            if not groups:
                raise UnreadableFile("It has no `# Task Group:` to say which repository a note is about.")
            notes = [note for group in groups if _is_about(group, checkouts) for note in _group_notes(group)]
            if notes:
                document = json.dumps({"format": PROJECT_FORMAT, "memories": notes}, ensure_ascii=False)
                project.files.append(RulesFile(name, document))
    return project


def _is_about(group: str, checkouts: list[Path]) -> bool:
    """A model writes this line, so the folders come with all sorts of words between them."""
    folders = line[1] if (line := _GROUP_FOLDERS.search(group)) else ""
    ending = r"(?:$|[/\\,;`'\")]| (?:and|or|plus|\())"
    return any(
        re.search(rf"(?<![\w./-]){re.escape(str(each))}{ending}", folders.strip()) for each in checkouts
    )


def _group_notes(group: str) -> Iterator[dict[str, str]]:
    """Each bullet of the sections that hold what was learned. The others point to transcripts."""
    head, *sections = re.split(r"^#{2,3}\s", group, flags=re.MULTILINE)
    subject = head.partition("\n")[0].strip()
    for heading, _, body in (section.partition("\n") for section in sections):
        for start, kind in _GROUP_KINDS.items():
            if " ".join(heading.lower().split()).startswith(start):
                for bullet in re.split(r"^[-*]\s", body, flags=re.MULTILINE)[1:]:
                    yield {"text": f"{subject}: {_GROUP_TASKS.sub('', bullet).strip()}", "kind": kind}


def _topic_notes(folders: Sequence[Path]) -> Search:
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


def _user_rules(home: Path, patterns: Sequence[str]) -> Search:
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
