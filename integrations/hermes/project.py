"""The project that a folder belongs to, by the same rule as the `hermit` command."""

import re
import subprocess
from pathlib import Path

PROFILE = "@me"

_REMOTE = re.compile(r"(?:[a-z][a-z0-9+.-]*://(?:.*@)?[^/]+/|(?:[^/]*@)?[\w.-]{2,}:(?!//))([^?#]*).*", re.I)


def project_of(folder: Path, override: str = "") -> str:
    if override:
        return _from_remote(override) or override
    remotes = _git(folder, "remote").split()
    remote = "origin" if "origin" in remotes else next(iter(remotes), None)
    if remote and (name := _from_remote(_git(folder, "remote", "get-url", remote))):
        return name
    # The common folder is the main checkout's, from any worktree.
    if common := _git(folder, "rev-parse", "--git-common-dir"):
        git_folder = (folder / common).resolve()
        folder = git_folder.parent if git_folder.name.startswith(".") else git_folder
    return _segment(folder.name.removesuffix(".git"))


def _from_remote(url: str) -> str:
    """Only the path: the host and any credentials stay on this machine."""
    if not (remote := _REMOTE.fullmatch(url)):
        return ""
    path = remote[1].strip("/").removesuffix(".git")
    first, *groups = [part.lstrip("~") for part in path.split("/") if part != "_git"] or [""]
    return "/".join(_segment(part) for part in (first, "-".join(groups)) if part)


def _segment(name: str) -> str:
    return re.sub(r"[^\w.+ -]+", "-", name)[:100] or "default"


def _git(folder: Path, *arguments: str) -> str:
    try:
        done = subprocess.run(
            ["git", *arguments], cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, timeout=2
        )
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return "" if done.returncode else done.stdout.decode(errors="replace").strip()
