"""Syncing what was committed to imported files on the default branch, from the start hook."""

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote

from hermit.errors import HermitError, Unavailable
from hermit.files import real_path
from hermit.login import Login
from hermit.rules_files.decoding import UnreadableFile
from hermit.sync.file_digest import file_digest
from hermit_cli.importing.positions import History, Json, Position
from hermit_cli.importing.rules_files import (
    OF_THE_REPOSITORY,
    RulesFile,
    find_rules,
    require_notes_inside,
    with_imports,
)
from hermit_cli.machine.kept import Kept, digest
from hermit_cli.machine.repository import git
from hermit_cli.session.server import request

_REFUSAL_HOLDS_SECONDS = 24 * 3600
_MOST_SENT_SINGLY = 20


def sync_committed(root: Path, project: str, login: Login, sources: Sequence[Json]) -> list[str]:
    """The names of the files that it synced. A refusal is not raised, and is not asked for again that day."""
    history = History(root)
    if not git(root, "symbolic-ref", "--quiet", "HEAD"):
        return []
    ours = [each for each in sources if each["origin"] in OF_THE_REPOSITORY and not each["private"]]
    files = [file for source in ours if (file := _committed_change(history, source))]
    if not files:
        return []
    files = sorted([*files, *_brought_along(history, files, sources)], key=lambda file: not file.text)
    refusals = Kept("checkouts", f"refusals {root}")
    attempt = digest(repr([login.url, login.key, project, files]))
    if refusals.read().get(attempt, 0) > time.time():
        return []
    try:
        synced = _send_what_goes(login, project, files)
    except Unavailable:
        return []
    if len(synced) < len(files):
        with refusals.changing() as kept:
            kept.clear()
            kept[attempt] = time.time() + _REFUSAL_HOLDS_SECONDS
    return synced


def _committed_change(history: History, source: Json) -> RulesFile | None:
    name = source["name"]
    with suppress(UnreadableFile):
        # A teammate chose the name, and it must not upload anything but a rules file.
        require_notes_inside(real_path(history.root / name), history.root)
        text = history.text_at(name, "HEAD")
        if text is not None and file_digest(text) == source["digest"]:
            return None
        mine, theirs = history.position(name, source)._replace(edited_in=""), Position.of(source)
        # What was imported before it was committed is newer than the commit under it.
        is_untouched = theirs and theirs.edited_in and theirs.commit == mine.commit
        if mine.commit and mine.is_default and not is_untouched and history.is_newer(name, source, mine):
            return replace(RulesFile.again(source, text or ""), position=str(mine), after=source["digest"])
    return None


def _brought_along(history: History, changed: list[RulesFile], sources: Sequence[Json]) -> list[RulesFile]:
    """A rule may have moved to a file that is new, renamed or newly imported, or have lost its @import."""
    root, known = history.root, {each["name"]: each for each in sources}
    search = find_rules(root)
    found = {file.name: file for file in search.files if not file.private}
    if any(history.is_edited(name) for name in found.keys() & known.keys()):
        return []  # Its @imports are not the committed ones.
    roots = {file.name for file in changed if file.text}
    for commit in {each.commit for file in changed if (each := Position.of(known[file.name]))} - {""}:
        added = git(
            root, "diff", "-z", "--name-only", "--no-renames", "--diff-filter=A", commit, "HEAD", "--"
        )
        roots |= found.keys() & added.split("\0")
    wanted = {file.name for file in with_imports(root, [root / name for name in roots]).files}
    taken = {history.path_of(name) for name in known}
    files = [
        replace(file, commands=changed[0].commands)
        for name, file in found.items()
        if name in wanted and history.path_of(name) not in taken and not history.is_edited(name)
    ]
    reached = {history.path_of(name) for name in [*found, *(file.name for file in changed)]}
    saw_all = not search.left_out.keys() & known.keys()
    files += [
        RulesFile.again(source, "")
        for name, source in known.items()
        if saw_all and source["origin"] == "found" and not source["private"]
        if name in history.tracked and (root / name).exists() and history.path_of(name) not in reached
    ]
    return [
        replace(file, position=str(history.position(file.name, known[changed[0].name]))) for file in files
    ]


def _send_what_goes(login: Login, project: str, files: list[RulesFile]) -> list[str]:
    try:
        _send(login, project, files)
    except HermitError as error:
        if error.code in ("unavailable", "rate_limited", "internal_error"):
            raise Unavailable(str(error)) from error
        # One file that needs a person, as when most of it has gone, must not hold up the others.
        is_one_files = error.code in ("needs_confirmation", "invalid_request", "too_large")
        edited = [file for file in files if file.text][:_MOST_SENT_SINGLY]
        singly = edited if is_one_files and len(files) > 1 else []
        return [name for file in singly for name in _send_what_goes(login, project, [file])]
    return [file.name for file in files]


def _send(login: Login, project: str, files: list[RulesFile]) -> None:
    path, body = f"/projects/{quote(project, safe='')}/sync", {"files": [file.as_sent() for file in files]}
    left = None
    while left != 0:
        reply = request(login, "POST", path, body | {"unasked": True}, expected="sync")
        if left == (left := reply["sync"]["remaining"]):
            raise Unavailable("The server is not taking the rest.")
