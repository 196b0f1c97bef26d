"""The repository around a folder, and the project that it stands for."""

import os
import re
import subprocess
import unicodedata
import zlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from hermit.errors import InvalidRequest
from hermit.files import real_path, write_whole
from hermit.projects.names import MAX_SEGMENT, fold, parse_name
from hermit_cli.machine.folders import state_folder

# A URL, or `host:path` where the host may be an SSH alias. A local path is neither.
_REMOTE = re.compile(
    r"(?:[a-z][a-z0-9+.-]*://(?:.*@)?(?P<host>[^/]+)/|(?:[^/]*@)?(?P<alias>[\w.-]{2,}):(?!//))(?P<path>[^?#]*)",
    re.I,
)
_DOMAIN = re.compile(r".+\.[a-z]+", re.I)
_FETCHED_FROM = re.compile(r"^(\S+)\t(.*) \(fetch\)", re.MULTILINE)
# Each gives the organisation, the project (left out if the repository has its name) and the repository.
_AZURE = re.compile(
    r"(?:dev\.azure|vs-ssh\.visualstudio)\.com[:/](?:v3/)?([^/]+)/(?:(?!_git/)([^/]+)/)?(?:_git/)?([^/]+)"
)
_OLD_AZURE = re.compile(r"([\w-]+)\.visualstudio\.com/(?:DefaultCollection/)?(?:([^/]+)/)?_git/([^/]+)")
_MAX_OTHER_NAMES = 5


def git(folder: Path, *arguments: str, given: str = "", whole: bool = False) -> str:
    """Empty if git is missing, or has no answer. Only a `whole` answer keeps its last newline."""
    try:
        done = subprocess.run(["git", *arguments], cwd=folder, input=os.fsencode(given), capture_output=True)
    except FileNotFoundError:
        return ""
    # Going on would quietly use the folder's name, which is another project.
    if b"safe.directory" in done.stderr:
        raise InvalidRequest(
            "Git does not trust this repository's owner. Run `git status` to see the remedy."
        )
    return "" if done.returncode else os.fsdecode(done.stdout).removesuffix("" if whole else "\n")


def root_of(folder: Path) -> Path | None:
    top = git(folder, "rev-parse", "--show-toplevel")
    return Path(top).resolve() if top else None


def files_in(root: Path) -> list[str]:
    """What is on disk, tracked or new, but not what git ignores."""
    listed = git(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0")
    deleted = git(root, "ls-files", "-z", "--deleted").split("\0")
    return sorted(set(listed) - {"", *deleted})


def checkouts_of(root: Path) -> list[Path]:
    """The main checkout first, then its worktrees."""
    lines = git(root, "worktree", "list", "--porcelain").splitlines()
    listed = [Path(line.removeprefix("worktree ")) for line in lines if line.startswith("worktree ")]
    return list(dict.fromkeys(map(real_path, [*listed, root])))


def log_of(root: Path, paths: Sequence[str], *options: str) -> str:
    return git(root, "--literal-pathspecs", "log", "--no-show-signature", *options, "--", *paths)


def has_had(root: Path, path: str) -> bool:
    """Whether a commit of this branch touched the path."""
    return bool(log_of(root, [path], "-1", "--format=%h"))


def project_name(written: str | None, folder: Path | None = None) -> str:
    """By default the checkout's name, `NAME~ORIGIN`, from which the server tells whose project it is.

    It is parsed here, so that a remote's credentials never leave this machine.
    """
    if written is None and not (written := os.environ.get("HERMIT_PROJECT")):
        folder = folder or Path.cwd()
        return _named_by_remote(folder) or _named_by_folder(folder)
    return str(parse_name(written))


def other_names(folder: Path, name: str) -> list[str]:
    """What else this repository's memory may have been saved under.

    Its own name never changes with these, so that what is saved under it stays where it is.
    """
    if os.environ.get("HERMIT_PROJECT"):
        return []
    names = [each for url in _remotes(folder) for each in (_named_by_url(url), *_azure_names(url))]
    if outer := git(folder, "rev-parse", "--show-superproject-working-tree"):
        names.append(project_name(None, Path(outer)))
    with suppress(InvalidRequest):
        names.append(_named_by_folder(folder, marking=False))
    others = {fold(parse_name(other).name): other for other in reversed(names) if other}
    others.pop(fold(parse_name(name).name), None)
    return sorted(others.values(), key=names.index)[:_MAX_OTHER_NAMES]


def _remotes(folder: Path) -> list[str]:
    """Their addresses, with `origin` first."""
    urls = dict(_FETCHED_FROM.findall(git(folder, "remote", "-v")))
    return [urls[remote] for remote in sorted(urls, key=lambda remote: remote != "origin")]


def _azure_names(url: str) -> list[str | None]:
    """Its older addresses have the organisation in the host's name, and so make another project name."""
    if not (found := _OLD_AZURE.search(url) or _AZURE.search(url)):
        return []
    owner, project, repository = found.groups()
    path = f"{project or repository}/{repository}"
    spelled = (
        _named_by_url(f"ssh://host/{above}{path}") for above in (f"{owner}/", "", "DefaultCollection/")
    )
    return [name and parse_name(name).name for name in spelled]


def _named_by_remote(folder: Path) -> str | None:
    return next(map(_named_by_url, _remotes(folder)), None)


def _named_by_url(url: str) -> str | None:
    if not (remote := _REMOTE.match(url)):
        return None
    parts = remote["path"].replace("%20", " ").split("/")
    path = "/".join(_nameable(part.lstrip("~")) for part in parts)
    host = remote["host"] or remote["alias"]
    is_ssh = remote["alias"] or url.startswith("ssh:")
    return _parsed(f"ssh://{_host_behind(host.partition(':')[0]) if is_ssh else host}/{path}")


def _host_behind(alias: str) -> str:
    """`work` or `github.com-work` picks an SSH key, and teammates know the host by its real name."""
    with suppress(OSError, RuntimeError, subprocess.TimeoutExpired):
        if not _DOMAIN.fullmatch(alias) and (config := Path.home() / ".ssh" / "config").is_file():
            # With -G it prints its settings, and connects to nothing.
            command = ["ssh", "-G", "-F", str(config), "--", alias]
            done = subprocess.run(command, input=b"", capture_output=True, timeout=1)
            if named := re.search(rb"^hostname ([\w.-]+)", done.stdout, re.MULTILINE):
                return named[1].decode()
    return alias


def _named_by_folder(folder: Path, *, marking: bool = True) -> str:
    """Its id comes from where it is, and is written down so that a move does not change it."""
    folder = folder.resolve()
    # The common folder is the main checkout's, from any worktree.
    if common := git(folder, "rev-parse", "--git-common-dir"):
        kept_in = (folder / common).resolve()
        folder = kept_in.parent if kept_in.name.startswith(".") else kept_in
    if not (name := _parsed(_nameable(folder.name.removesuffix(".git")))):
        raise InvalidRequest("This folder's name cannot name a project. Use --project or HERMIT_PROJECT.")
    inode = str(folder.stat().st_ino)
    outside_git = state_folder() / "folders" / f"{inode}-{_short_hash(name)}"
    marks = [kept_in / "hermit-checkout", outside_git] if common else [outside_git]
    checkout = f"{name}~{_short_hash(f'{folder} {inode}' if common else str(folder))}"
    for mark in marks:
        with suppress(OSError, ValueError, InvalidRequest):
            marked_inode, _, marked = mark.read_text("utf-8").partition(" ")
            # A copy under another name, as of a template, is a new project. A renamed checkout is not.
            if (known := parse_name(marked)).is_folder and (known.name == name or marked_inode == inode):
                checkout = known.checkout
                if (mark, marked_inode) == (marks[0], inode):
                    return checkout
                break
    if marking:
        with suppress(OSError):
            write_whole(marks[0], f"{inode} {checkout}\n")
    return checkout


def _short_hash(text: str) -> str:
    return f"{zlib.crc32(os.fsencode(text)):08x}"


def _nameable(part: str) -> str:
    # `\w` leaves out combining marks, without which many scripts cannot be written.
    marks = "".join({mark for mark in part if unicodedata.category(mark).startswith("M")})
    return re.sub(rf"[^\w{marks}.+ -]+", "-", part)[:MAX_SEGMENT]


def _parsed(written: str) -> str | None:
    try:
        return str(parse_name(written))
    except InvalidRequest:
        return None
