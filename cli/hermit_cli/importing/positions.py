"""Where a file's text stands in git's history, and whether it comes after the text that was last synced.

Ancestry decides where git can show it. Branches and commit times decide where it cannot, as in a
shallow clone. What cannot be shown to be newer counts as older. The start hook uses this too.
"""

import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from hermit.files import real_path
from hermit.rules_files.decoding import UnreadableFile, decode_file
from hermit.sync.file_digest import file_digest
from hermit_cli.machine.repository import git, log_of

Json = dict[str, Any]

# Each takes a run of git, and the one that was synced is nearly always among the first.
_VERSIONS_SEARCHED = 20
_USUAL_DEFAULTS = ("main", "master", "trunk")


class Position(NamedTuple):
    commit: str = ""
    """The last that touched the file."""
    at: int = 0
    branch: str = ""
    """A hash of its name."""
    is_default: bool = False
    edited_in: str = ""
    """The checkout, if the text was not committed."""

    def __str__(self) -> str:
        return f"{self.commit}:{self.at:x}:{self.branch}:{self.is_default:d}:{self.edited_in}"

    @classmethod
    def of(cls, source: Json) -> "Position | None":
        with suppress(ValueError):
            commit, at, branch, is_default, edited_in = (source.get("position") or "").split(":")
            return cls(commit, int(at, 16), branch, is_default == "1", edited_in)
        return None


def place_of(*folders: Path) -> str:
    """Tells these folders from others of the same path on another machine, and names neither."""
    return _hash(
        repr([(os.fsencode(folder), folder.is_dir() and folder.stat().st_ino) for folder in folders])
    )


class History:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._last: dict[str, str] = {}

    def expect(self, names: Iterable[str]) -> None:
        """Finds the last commit of each in one walk of the history, not one a file."""
        if paths := sorted(self.tracked.intersection(map(self.path_of, names))):
            options = ("-c", "-z", "--name-only", "--no-renames", "--format=%x01%H %ct")
            for commit in log_of(self.root, paths, *options).split("\x01")[1:]:
                last, *touched = commit.split("\0")
                for path in touched:
                    self._last.setdefault(path.removeprefix("\n"), last)

    def position(self, name: str, source: Json) -> Position:
        """Of the file as it is on disk. `source` is its record, or empty."""
        theirs, branch = Position.of(source), self._branch and _hash(self._branch)
        path = self.path_of(name)
        last = self._last.get(path) or log_of(self.root, [path], "-1", "--format=%H %ct")
        was_here = not source.get("place") and (theirs is None or theirs.branch == branch)
        if not last and was_here and self.is_shallow and not os.path.lexists(self.root / name):
            last = log_of(
                self.root, [], "-1", "--format=%H %ct"
            )  # It was deleted before this clone's history.
        commit, at = (last or " 0").split(" ")
        edited_in = place_of(self.root) if self.is_edited(name) else ""
        return Position(commit[:16], int(at), branch, self._is_default(theirs), edited_in)

    def is_newer(self, name: str, source: Json, mine: Position, *, is_own: bool = False) -> bool:
        """Whether the text at `mine`, which differs from the record's, comes after that."""
        digest, theirs = source["digest"], Position.of(source)
        if theirs and theirs.commit and not source["place"] and not (self.root / ".git").exists():
            return False  # Without git, as in an unpacked archive, it may be of any age.
        if (not mine.commit and (source["place"] or not self.tracked)) or self._says(name, "HEAD", digest):
            return True
        if theirs is None or theirs.edited_in:
            since = f"--since=@{theirs.at}" if theirs and theirs.at else "--all"
            theirs = next(self._versions(name, digest, "--all", since), theirs)
        if theirs is None:  # It came through the app or the API, or from text that was never committed.
            synced = source["syncedAt"]
            is_later = not synced or mine.at >= int(datetime.fromisoformat(synced).timestamp())
            is_trusted = mine.is_default or not source["origin"]
            return (is_later and is_trusted) or (is_own and bool(mine.edited_in))
        adds_nothing = not mine.commit or self._leads_to(mine.commit, theirs.commit)
        if not theirs.commit or self._leads_to(theirs.commit, "HEAD") or self._is_parent(theirs.commit):
            is_same_folder = theirs.edited_in == place_of(self.root)
            return not theirs.edited_in or is_same_folder or (mine.is_default and not adds_nothing)
        if adds_nothing:
            return False
        return self._takes_over(mine, theirs) or (
            mine.at >= theirs.at and any(self._versions(name, digest, "HEAD"))
        )

    def text_at(self, name: str, commit: str) -> str | None:
        stored = git(self.root, "cat-file", "blob", f"{commit}:{self.path_of(name)}", whole=True)
        return decode_file(os.fsencode(stored)) if stored else None

    def fork_from(self, theirs: Position | None) -> str:
        """The last commit that this checkout shares with the synced text, as far as git knows."""
        others = filter(None, [theirs and theirs.commit, "origin/HEAD"])
        return next(filter(None, (git(self.root, "merge-base", "HEAD", each) for each in others)), "HEAD")

    def path_of(self, name: str) -> str:
        """A link's history is not that of its text."""
        return Path(os.path.relpath(real_path(self.root / name), self.root)).as_posix()

    def is_edited(self, name: str) -> bool:
        path = self.path_of(name)
        return path in self._changed or (path not in self.tracked and (self.root / path).exists())

    @cached_property
    def tracked(self) -> set[str]:
        return set(git(self.root, "ls-files", "-z").split("\0")) - {""}

    @cached_property
    def is_shallow(self) -> bool:
        return git(self.root, "rev-parse", "--is-shallow-repository") == "true"

    def _takes_over(self, mine: Position, theirs: Position) -> bool:
        """Neither is known to descend from the other."""
        is_later, is_same_branch = mine.at > theirs.at, mine.branch == theirs.branch != ""
        if self.is_shallow:
            is_pushed = git(self.root, "rev-list", "--count", "@{upstream}..HEAD") in ("", "0")
            return is_later and is_pushed and (mine.is_default or is_same_branch)
        if not git(self.root, "rev-parse", "--quiet", "--verify", f"{theirs.commit}^{{commit}}"):
            return is_later and mine.is_default and not theirs.is_default
        if not git(self.root, "for-each-ref", "--count=1", "--contains", theirs.commit):
            return mine.is_default or is_same_branch  # It was amended, rebased or abandoned here.
        # The default branch has the last word, unless it has yet to pull that very commit.
        return mine.is_default and not theirs.is_default and not self._leads_to(theirs.commit, "@{upstream}")

    def _is_default(self, theirs: Position | None) -> bool:
        branches = {name.removeprefix("origin/") for name in self._branches}
        # A clone's idea of the default is whatever its remote had checked out. The record's came first.
        if theirs and theirs.is_default and (self.is_shallow or theirs.branch in map(_hash, branches)):
            return _hash(self._branch) == theirs.branch
        only = self._branches[0] if len(self._branches) == 1 else None
        usual = next((name for name in _USUAL_DEFAULTS if name in branches), only)
        return self._branch == (self._remote_default or usual)

    def _versions(self, name: str, digest: str | None, *within: str) -> Iterator[Position]:
        """The commits in which the file had that text, the newest first."""
        options = (f"-{_VERSIONS_SEARCHED}", "--full-history", "--format=%H %ct", *within)
        for line in log_of(self.root, [self.path_of(name)], *options).splitlines() if digest else ():
            commit, at = line.split()
            if self._says(name, commit, digest):
                yield Position(commit, int(at))

    def _says(self, name: str, commit: str, digest: str | None) -> bool:
        with suppress(UnreadableFile):
            return (text := self.text_at(name, commit)) is not None and file_digest(text) == digest
        return False

    def _leads_to(self, commit: str, later: str) -> bool:
        return bool(commit and later) and git(self.root, "merge-base", commit, later).startswith(commit)

    def _is_parent(self, commit: str) -> bool:
        """A shallow clone's commit still names its parents."""
        header = git(self.root, "cat-file", "commit", "HEAD").partition("\n\n")[0] if self.is_shallow else ""
        return f"\nparent {commit}" in header

    @cached_property
    def _changed(self) -> set[str]:
        """`git diff` would lock the index to refresh it, and hooks run beside the agent's own git."""
        listed = git(self.root, "--no-optional-locks", "status", "--porcelain", "-z", "-uno", "--no-renames")
        return {entry[3:] for entry in listed.split("\0")}

    @cached_property
    def _branches(self) -> list[str]:
        return self._refs("refs/heads", "refs/remotes/origin")

    @cached_property
    def _branch(self) -> str:
        """A CI job has none checked out, and stands at the tip of one of the remote's."""
        if name := git(self.root, "symbolic-ref", "--quiet", "HEAD"):
            return name.removeprefix("refs/heads/")
        tips = [
            name.removeprefix("origin/") for name in self._refs("--points-at=HEAD", "refs/remotes/origin")
        ]
        return self._remote_default if self._remote_default in tips else next(iter(tips), "")

    @cached_property
    def _remote_default(self) -> str:
        head = git(self.root, "symbolic-ref", "--quiet", "refs/remotes/origin/HEAD")
        return head.removeprefix("refs/remotes/origin/")

    def _refs(self, *which: str) -> list[str]:
        return git(self.root, "for-each-ref", "--format=%(refname:lstrip=2)", *which).splitlines()


def _hash(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:12]
