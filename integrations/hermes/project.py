"""The project that a folder belongs to, by the same rule as the `hermit` command."""

import os
import re
import subprocess
import unicodedata
from pathlib import Path

from .server import Failure

PROFILE = "@me"

_MAX_SEGMENT = 100
_GIT_SECONDS = 5
_MAX_OTHER_NAMES = 5
# Azure DevOps adds `v3/` over SSH only, and Bitbucket Server `scm/` over HTTPS only.
_HOSTS_OWN_PREFIX = re.compile("^(?:v3|scm)/(?=.+/.)")
_REMOTE = re.compile(r"(?:[a-z][a-z0-9+.-]*://(?:.*@)?[^/]+/|(?:[^/]*@)?[\w.-]{2,}:(?!//))([^?#]*)", re.I)
_AZURE = re.compile(
    r"(?:dev\.azure|vs-ssh\.visualstudio)\.com[:/](?:v3/)?([^/]+)/(?:(?!_git/)([^/]+)/)?(?:_git/)?([^/]+)"
)
_OLD_AZURE = re.compile(r"([\w-]+)\.visualstudio\.com/(?:DefaultCollection/)?(?:([^/]+)/)?_git/([^/]+)")


def project_of(folder: Path, override: str = "") -> str:
    if override:
        name = _named_by_remote(override) if ":" in override else override
    else:
        name = next(map(_named_by_remote, _remotes(folder)), None) or _named_by_folder(folder)
    if not name:
        raise Failure("Hermit cannot name this project. Set HERMIT_PROJECT to a name such as acme/api.")
    return name


def other_names(folder: Path, name: str) -> list[str]:
    """What else this repository's memory may have been saved under."""
    names = [_named_by_remote(each) for url in _remotes(folder) for each in (url, *_azure_spellings(url))]
    if outer := git(folder, "rev-parse", "--show-superproject-working-tree"):
        names.append(project_of(Path(outer)))
    names.append(_named_by_folder(folder))
    others = {other.casefold(): other for other in names if other and other.casefold() != name.casefold()}
    return list(others.values())[:_MAX_OTHER_NAMES]


def _remotes(folder: Path) -> list[str]:
    urls = dict(re.findall(r"(?m)^(\S+)\t(.*) \(fetch\)", git(folder, "remote", "-v")))
    return [urls[remote] for remote in sorted(urls, key=lambda remote: remote != "origin")]


def _azure_spellings(url: str) -> list[str]:
    if not (found := _OLD_AZURE.search(url) or _AZURE.search(url)):
        return []
    owner, project, repository = found.groups()
    path = f"{project or repository}/{repository}"
    return [f"ssh://host/{above}{path}" for above in (f"{owner}/", "", "DefaultCollection/")]


def _named_by_remote(url: str) -> str | None:
    """Only the path: the host and any credentials stay on this machine."""
    if not (remote := _REMOTE.match(url)):
        return None
    path = "/".join(_nameable(part.lstrip("~")) for part in remote[1].replace("%20", " ").split("/"))
    path = _HOSTS_OWN_PREFIX.sub("", path.strip("/").removesuffix(".git"))
    first, *groups = [part.strip() for part in path.split("/") if part != "_git"] or [""]
    return _name([first, "-".join(groups)] if groups else [first])


def _named_by_folder(folder: Path) -> str | None:
    # The common folder is the main checkout's, from any worktree.
    if common := git(folder, "rev-parse", "--git-common-dir"):
        kept_in = (folder / common).resolve()
        folder = kept_in.parent if kept_in.name.startswith(".") else kept_in
    return _name([_nameable(folder.name.removesuffix(".git")).strip()])


def _nameable(part: str) -> str:
    # `\w` leaves out combining marks, without which many scripts cannot be written.
    marks = "".join({mark for mark in part if unicodedata.category(mark).startswith("M")})
    return re.sub(rf"[^\w{marks}.+ -]+", "-", part)[:_MAX_SEGMENT]


def _name(segments: list[str]) -> str | None:
    is_valid = all(len(segment) <= _MAX_SEGMENT and any(map(str.isalnum, segment)) for segment in segments)
    return unicodedata.normalize("NFC", "/".join(segments)) if is_valid else None


def git(folder: Path, *arguments: str) -> str:
    """When git is there but will not say, falling back on the folder would pick another project."""
    try:
        done = subprocess.run(
            ["git", *arguments], cwd=folder, input=b"", capture_output=True, timeout=_GIT_SECONDS
        )
    except FileNotFoundError:
        return ""
    except subprocess.TimeoutExpired:
        done = None
    if done is None or b"safe.directory" in done.stderr:
        raise Failure("Git would not name this repository. Run `git status`, or set HERMIT_PROJECT.")
    return "" if done.returncode else os.fsdecode(done.stdout).removesuffix("\n")
