"""The repository around a folder, and the project that it stands for."""

import os
import re
import subprocess
import unicodedata
from pathlib import Path

from hermit.errors import InvalidRequest
from hermit.projects.names import MAX_SEGMENT, PROFILE, parse_name

# The path of a URL, or of `host:path` where the host may be an SSH alias. A local path is neither.
_REMOTE_PATH = re.compile(
    r"(?:[a-z][a-z0-9+.-]*://(?:.*@)?[^/]+/|(?:[^/]*@)?[\w.-]{2,}:(?!//))([^?#]*)", re.I
)


def git(folder: Path, *arguments: str, given: str = "") -> str:
    """Empty if git is missing, or has no answer."""
    try:
        done = subprocess.run(["git", *arguments], cwd=folder, input=os.fsencode(given), capture_output=True)
    except FileNotFoundError:
        return ""
    # Going on would quietly use the folder's name, which is another project.
    if b"safe.directory" in done.stderr:
        raise InvalidRequest(
            "Git does not trust this repository's owner. Run `git status` to see the remedy."
        )
    return "" if done.returncode else os.fsdecode(done.stdout).removesuffix("\n")


def root_of(folder: Path) -> Path | None:
    top = git(folder, "rev-parse", "--show-toplevel")
    return Path(top).resolve() if top else None


def files_in(root: Path) -> list[str]:
    """What is on disk, tracked or new, but not what git ignores."""
    listed = git(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0")
    deleted = git(root, "ls-files", "-z", "--deleted").split("\0")
    return sorted(set(listed) - {"", *deleted})


def project_name(written: str | None, folder: Path | None = None) -> str:
    """Parsed here, so that a remote's host and credentials never leave this machine."""
    if written is None and not (written := os.environ.get("HERMIT_PROJECT")):
        folder = folder or Path.cwd()
        return _named_by_remote(folder) or _named_by_folder(folder)
    parsed = parse_name(written)
    return f"{PROFILE}/{parsed.name}" if parsed.is_personal and parsed.name != PROFILE else parsed.name


def _named_by_remote(folder: Path) -> str | None:
    if not (remotes := git(folder, "remote").split()):
        return None
    url = git(folder, "remote", "get-url", "--", "origin" if "origin" in remotes else remotes[0])
    if not (remote := _REMOTE_PATH.match(url)):
        return None
    parts = remote[1].replace("%20", " ").split("/")
    return _parsed("ssh://host/" + "/".join(_nameable(part.lstrip("~")) for part in parts))


def _named_by_folder(folder: Path) -> str:
    # The common folder is the main checkout's, from any worktree.
    if common := git(folder, "rev-parse", "--git-common-dir"):
        kept_in = (folder / common).resolve()
        folder = kept_in.parent if kept_in.name.startswith(".") else kept_in
    if not (name := _parsed(_nameable(folder.name.removesuffix(".git")))):
        raise InvalidRequest("This folder's name cannot name a project. Use --project or HERMIT_PROJECT.")
    return name


def _nameable(part: str) -> str:
    # `\w` leaves out combining marks, without which many scripts cannot be written.
    marks = "".join({mark for mark in part if unicodedata.category(mark).startswith("M")})
    return re.sub(rf"[^\w{marks}.+ -]+", "-", part)[:MAX_SEGMENT]


def _parsed(written: str) -> str | None:
    try:
        return parse_name(written).name
    except InvalidRequest:
        return None
