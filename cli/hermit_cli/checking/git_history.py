"""What `hermit check` asks of git and of the working tree. A failure is never taken for "nothing"."""

import os
import re
import subprocess
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from hermit.errors import InvalidRequest
from hermit_cli.checking.stale_names import Name, defined_by, found_in, is_code_file

_GONE = ("--find-renames", "--diff-filter=RD", "--name-status", "-z")
_PATCH = ("--patch", "--unified=0", "--no-color", "--no-ext-diff", "--no-textconv", "--no-prefix")
_LOG = ("log", "--no-show-signature", "--format=")
# Every change of these commits is searched, which takes minutes in a long history.
_COMMITS_SEARCHED = 2000
_NAMES_AT_ONCE = 300
_LARGEST_SOURCE = 2_000_000


def moves_and_deletions(root: Path) -> Iterator[tuple[str, str | None]]:
    """Newest first, starting with those not yet committed."""
    if not _has_commits(root):
        return
    listed = _git(root, "diff", *_GONE, "HEAD", "--") + _git(root, *_LOG, *_GONE, "--topo-order")
    fields = iter(listed.split("\0"))
    for status in filter(None, fields):
        yield next(fields), next(fields) if status.lstrip().startswith("R") else None


def out_of_gits_sight(root: Path, paths: set[str]) -> set[str]:
    """Files that git ignores, such as build output, and those of submodules."""
    modules = _submodules(root)
    unseen = {path for path in paths if path.startswith(modules) or os.path.isfile(root / path)}  # noqa: PTH113
    # Git refuses the whole list if one path passes through a link or `..`.
    asked = [path for path in paths - unseen if os.path.realpath(root / path) == str(root / path)]
    given = "".join(f"./{path}\0./{path}/\0" for path in asked)
    ignored = _git(root, "check-ignore", "-z", "--no-index", "--stdin", given=given, may_find_nothing=True)
    return unseen | {path.removeprefix("./").rstrip("/") for path in ignored.split("\0")}


def lost_names(root: Path, files: list[str], names: set[Name]) -> set[Name]:
    """Those that the code once defined and has lost. One that it never had is a library's, or an example."""
    missing = set(names)
    for path in filter(is_code_file, files):
        file = root / path
        if missing and file.is_file() and file.stat().st_size <= _LARGEST_SOURCE:
            missing -= found_in(path, file.read_text(encoding="utf-8-sig", errors="replace"), missing)
    if not missing or not _has_commits(root):
        return set()
    commits = _git(root, "rev-list", f"--max-count={_COMMITS_SEARCHED}", "HEAD", "--")
    words, lost = sorted({each.name.replace(".", "[.]") for each in missing}), set()
    for start in range(0, len(words), _NAMES_AT_ONCE):
        pattern = "|".join(words[start : start + _NAMES_AT_ONCE])
        uncommitted = _git(root, "diff", *_PATCH, f"-G{pattern}", "HEAD", "--")
        history = _git(root, *_LOG, *_PATCH, f"-G{pattern}", "--no-walk", "--stdin", given=commits)
        named = re.compile(pattern)
        for path, line in chain(_removed_lines(uncommitted), _removed_lines(history)):
            if named.search(line) and is_code_file(path):
                lost |= defined_by(path, line) & missing
    return lost


def _removed_lines(patch: str) -> Iterator[tuple[str, str]]:
    path, in_header = "", False
    for line in patch.split("\n"):
        in_header = line.startswith("diff ") or (in_header and not line.startswith("@@"))
        if in_header and line.startswith("--- "):
            path = line[4:].strip('"\t')
        elif line.startswith("-"):
            yield path, line[1:].rstrip()


def _submodules(root: Path) -> tuple[str, ...]:
    asked = ("config", "-z", "--file", ".gitmodules", "--get-regexp", r"\.path$")
    listed = _git(root, *asked, may_find_nothing=True)
    return tuple(entry.partition("\n")[2] + "/" for entry in listed.split("\0") if entry)


def _has_commits(root: Path) -> bool:
    return bool(_git(root, "rev-parse", "--quiet", "--verify", "HEAD", may_find_nothing=True))


def _git(root: Path, *arguments: str, given: str = "", may_find_nothing: bool = False) -> str:
    done = subprocess.run(["git", *arguments], cwd=root, input=os.fsencode(given), capture_output=True)
    if done.returncode and not (may_find_nothing and done.returncode == 1):
        cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise InvalidRequest(
            f"`git {arguments[0]}` failed, so nothing was checked: {cause or f'exit code {done.returncode}'}"
        )
    return done.stdout.decode(errors="surrogateescape")
