"""Which of a project's guards a tool call meets, and which of those are due to hold it."""

import posixpath
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from hermit.globs import applies, first_matches
from hermit.guards.forms import Guard
from hermit.guards.matching import Line, times_written

if TYPE_CHECKING:
    from hermit.guards.shell import Command
    from hermit.guards.writers import Change

Rule = dict[str, Any]
"""A memory as the watchlist has it."""

_PROSE = (".md", ".mdx", ".mdc", ".rst", ".txt", ".adoc")
_TEST = r"(?i)(?:^|[/._-])(?:tests?|specs?|e2e|conftest|testdata|fixtures)[/._-]"
_NOT_THE_PRODUCT = r"(?:^|/)(?:scripts?|examples?|docs|bench\w*|\.\w+)/"
_ABOUT_TESTS = (
    r"(?i)^(?:[^:`]*: )?(?:\w+ )?test\w*(?: \w+)?: |\bin (?:\w+ )?tests?\b(?!, use)|\btests (?:must|should) n"
)
_COMMENT = r"(?m)^[ \t]*(?://|#|\*|/\*).*"


class Watched:
    """One guard of one rule."""

    def __init__(self, rule: Rule, written: str) -> None:
        self.rule, self.written, self.guard = rule, written, Guard(written)
        self.is_derived: bool = rule["guardsDerived"]

    @property
    def key(self) -> str:
        """What holds once. The guards derived from one rule are spellings of one mistake."""
        written = "\n".join(self.rule["guards"]) if self.is_derived else self.written
        # A checksum that needs no import, so that a hook's notes do not keep the guard's words.
        return f"{self.rule['id']} {int.from_bytes(written.encode()) % 1_000_000_007}"


class Watch:
    def __init__(self, rules: Sequence[Rule]) -> None:
        now = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime())
        self.guards: list[Watched] = []
        for rule in rules:
            if not rule["expiresAt"] or rule["expiresAt"][: len(now)] > now:
                # A newer server may know more forms, which must not silence the other rules.
                with suppress(ValueError):
                    self.guards += [Watched(rule, written) for written in rule["guards"]]

    def on_line(self, line: Line, folder: str) -> Iterator[Watched]:
        """`folder` is where the line starts, from the top of the repository."""
        for each in self._with("run"):
            if any(_is_in_scope(each, command, folder) for command in line.held_by(each.guard)):
                yield each

    def on_changes(self, changes: "Sequence[Change]") -> Iterator[Watched]:
        """Their files are named from the top of the repository."""
        edits = self._with("edit") if changes else []
        # One pass over the files rules out nearly all.
        possible = first_matches(map(_globs, edits), [change.file for change in changes])
        for each in edits:
            if _globs(each) in possible and any(_edits(each, change) for change in changes):
                yield each
        for each in self._with("write"):
            if any(_adds(each, change) for change in changes):
                yield each

    def follow(
        self, line: Line | None, changes: "Sequence[Change]", held: dict[str, str], met: list[str]
    ) -> None:
        """An edit makes each `before` guard hold again, and a line that has succeeded may meet it."""
        from hermit.guards.writers import changes_by

        is_edit = any(change.is_by_hand for change in changes)
        if is_edit:
            met.clear()
        for each in self.guards:
            if each.guard.condition == "before":
                if is_edit:
                    held.pop(each.key, None)
                if line and each.key not in met and (places := list(line.places_of(each.guard.others))):
                    later = changes_by(line.commands[max(places) + 1 :] if is_edit else ())
                    if not any(change.is_by_hand for change in later):
                        met.append(each.key)

    def _with(self, action: str) -> list[Watched]:
        return [each for each in self.guards if each.guard.action == action]


def _globs(watched: Watched) -> tuple[str, ...]:
    glob = watched.guard.words[0].removeprefix("./")
    # A rules file in a subfolder names files from there.
    return (glob, f"**/{glob}") if watched.is_derived and watched.rule["paths"] else (glob,)


def _applies(rule: Rule, path: str) -> bool:
    return not rule["paths"] or applies(rule["paths"], path)


def _is_in_scope(watched: Watched, command: "Command", folder: str) -> bool:
    """A ban in a subfolder's rules file is about commands that run there, or name something there."""
    paths = watched.rule["paths"]
    if not (watched.is_derived and paths) or any(glob.startswith(("*", "!")) for glob in paths):
        return True
    places = [
        posixpath.normpath(f"./{folder}/{command.folder}/{word}") for word in ("", *command.words[1:20])
    ]
    folders = tuple(glob.partition("*")[0] for glob in paths)
    return any(f"{place}/".startswith(folders) or applies(paths, place) for place in places)


def _edits(watched: Watched, change: "Change") -> bool:
    # A rule against editing a file has nothing against cleaning it away or generating it.
    is_meant = not watched.is_derived or (change.is_by_hand and _applies(watched.rule, change.file))
    return is_meant and applies(_globs(watched), change.file)


def _adds(watched: Watched, change: "Change") -> bool:
    text, added, removed = watched.guard.words[0], change.added, change.removed
    if not (times_written(text, added) and _applies(watched.rule, change.file)):
        return False
    if watched.is_derived:
        if not _is_meant(watched.rule, change.file):
            return False
        if not text.startswith(("#", "/", "@")):
            added, removed = re.sub(_COMMENT, "", added), re.sub(_COMMENT, "", removed)
    return times_written(text, added) > times_written(text, removed)


def _is_meant(rule: Rule, file: str) -> bool:
    """A ban on some code means the product's own source, unless the rule is about tests."""
    if file.endswith(_PROSE):
        return False
    is_test = bool(re.search(_TEST, file))
    if re.search(_ABOUT_TESTS, rule["text"]):
        return is_test
    if is_test:
        return any(re.search(_TEST, glob) for glob in rule["paths"])
    return bool(rule["paths"]) or not re.search(_NOT_THE_PRODUCT, file)
