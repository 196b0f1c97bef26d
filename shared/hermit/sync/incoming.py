"""The files of an import, checked and read."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from hermit.errors import HermitError, InvalidRequest, TooLarge
from hermit.memories.changes import MAX_FILENAME, check_unicode, clean_detail, clean_paths
from hermit.rules_files.decoding import UnreadableFile
from hermit.rules_files.reading import Reading, read_rules
from hermit.sync.file_digest import file_digest
from hermit.sync.folders import folder_scope, is_personal, within
from hermit.sync.limits import MAX_RULES, too_many_rules

T = TypeVar("T")

MAX_FILE_BYTES = 200 * 1024
MAX_TOTAL_BYTES = 3 * MAX_FILE_BYTES
MAX_FILES = 500

_MERGE_CONFLICT = re.compile(r"^<{7} (?=[^\n]*\n(?:(?!<{7} )[^\n]*+\n)*?>{7} )", re.MULTILINE)


@dataclass(frozen=True)
class File:
    text: str | None
    """None for a file that has been deleted."""
    name: str | None = None
    commands: bool = False
    paths: str | Sequence[str] | None = None
    """In place of the scope in its front matter."""
    note: bool = False
    sync: bool = False
    origin: str | None = None
    """How the command line came by it, which tells its next run whether to look for it again."""
    place: str | None = None
    """Stands for the one folder that has it, if git does not carry it to others."""
    position: str | None = None
    after: str | None = None
    """The digest of the sync that the sender judged this text to be newer than."""
    private: bool = False
    on_demand: bool = False

    @property
    def is_private(self) -> bool:
        """Only the command line can ask git. For any other sender, the name must tell."""
        return self.text is not None and (self.private or (not self.origin and is_personal(self.name or "")))

    @property
    def heeds_people(self) -> bool:
        """Whether a rule that a person corrected or forgot stays so. A plain paste adds it again."""
        return self.sync or self.origin is not None


@dataclass(frozen=True)
class ReadFile:
    file: File
    reading: Reading
    digest: str | None = None


def read_files(files: Sequence[File]) -> list[ReadFile]:
    """Every limit that can be is checked before any file is read."""
    if not 0 < len(files) <= MAX_FILES:
        raise InvalidRequest(f"`files` holds from 1 to {MAX_FILES} files.")
    checked = [_named(file, _checked, len(files)) for file in files]
    if sum(len((file.text or "").encode()) for file in checked) > MAX_TOTAL_BYTES:
        raise TooLarge(f"One request takes up to {MAX_TOTAL_BYTES // 1024} KB of files. Send them in parts.")
    names = [file.name for file in checked if file.sync]
    if len(set(names)) < len(names):
        raise InvalidRequest("Two files have the same `filename`. Give each its path in the repository.")
    read, rules = [], 0
    for file in checked:
        read.append(each := _named(file, _read, len(files)))
        if (rules := rules + len(each.reading.rules)) > MAX_RULES and (file.sync or len(files) > 1):
            raise too_many_rules()
    return read


def _named(file: File, step: Callable[[File], T], among: int) -> T:
    try:
        return step(file)
    except HermitError as error:
        name = (among > 1 or file.origin) and clean_detail(
            (file.name or "")[:MAX_FILENAME], "filename", MAX_FILENAME
        )
        if not name:
            raise
        raise type(error)(f"{name}: {error.message}", file=name) from None


def _checked(file: File) -> File:
    name = clean_detail(file.name, "filename", MAX_FILENAME)
    if name and file.sync:
        name = name.replace("\\", "/").removeprefix("./")
    if file.sync and not name:
        raise InvalidRequest("`sync` needs a `filename`: the file's path in its repository.")
    if file.text is None and not file.sync:
        raise InvalidRequest("Only a file that is kept in `sync` can be `deleted`.")
    if file.text is not None:
        check_unicode(file.text, "text")
        if (size := len(file.text.encode())) > MAX_FILE_BYTES:
            raise TooLarge(
                f"An import takes up to 200 KB ({MAX_FILE_BYTES:,} bytes); this is {size:,}. Split the file."
            )
        if not file.text.strip():
            raise InvalidRequest("`text` is empty. Send the file's contents.")
        if file.sync and (marker := _MERGE_CONFLICT.search(file.text)):
            line = file.text.count("\n", 0, marker.start()) + 1
            raise InvalidRequest(f"Line {line} starts an unfinished merge. Resolve it, and import again.")
    return replace(file, name=name, paths=clean_paths(file.paths) if file.paths else None)


def _read(file: File) -> ReadFile:
    if file.text is None:
        return ReadFile(file, Reading([], []))
    try:
        reading = read_rules(file.text, file.name, file.commands, file.note, page=file.on_demand)
    except UnreadableFile as error:
        raise InvalidRequest(str(error)) from None
    if file.paths is not None:
        given = tuple(file.paths)
        is_folder = given == folder_scope(file.name or "") and file.origin != "scoped"
        rules = [replace(r, paths=within(given, r.paths) if is_folder else given) for r in reading.rules]
        reading = replace(reading, rules=rules)
    return ReadFile(file, reading, file_digest(file.text) if file.sync else None)
