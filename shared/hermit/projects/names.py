"""What people and agents call a project. Standard library only: the command line uses it too."""

import difflib
import heapq
import re
import unicodedata
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from hermit.errors import InvalidRequest

PROFILE = "@me"
TEAM_PROFILE = "@team"
PRIVATE_ENDING = "+private"
MAX_SEGMENT = 100

_MAX_WRITTEN = 1000
_MAX_COMPARED = 20
_PUNCTUATION = "._-+ "
# Azure DevOps adds `v3/` over SSH only, and Bitbucket Server `scm/` over HTTPS only.
_HOSTS_OWN_PREFIX = re.compile("^(?:v3|scm)/(?=.+/.)")
_REMOTE = re.compile(
    r"""(?: [a-z][a-z0-9+.-]*://(?:.*@)?([^/]*)/           # https://user:password@host:port/
          | (?:[^/]*@([\w.-]+)|([\w-]+(?:\.[\w-]+)+)): # git@host:
          | ([\w-]+(?:\.[\w-]+)+)/(?=[^/]+/[^/])       # host.example/, if two segments follow
        )(?P<path>[^?#]*).*""",
    re.VERBOSE | re.IGNORECASE,
)
# One host serves a repository under several of these, on any port.
_WAY_IN = re.compile(r"^(?:www|ssh|altssh)\.(?=.*\.)|\.?(?::\d*)?$")
_WITH_ORIGIN = re.compile(rf"(.+)~([a-z0-9_.-]{{1,{MAX_SEGMENT}}})", re.IGNORECASE | re.ASCII)
_FOLDER_ID = re.compile("[0-9a-f]{8}")


class ProjectName(NamedTuple):
    """A name as written. Whether `acme/api` means a team's project depends on who wrote it."""

    name: str
    is_personal: bool = False
    origin: str = ""
    """For a checkout's name, `NAME~ORIGIN`: its git host, or without a remote its folder's id."""

    def __str__(self) -> str:
        """It parses to the same again, and holds none of a remote's credentials."""
        personal = f"{PROFILE}/" if self.is_personal and self.name != PROFILE else ""
        return personal + (self.checkout or self.name)

    @property
    def checkout(self) -> str:
        return self.origin and f"{self.name}~{self.origin}"

    @property
    def is_folder(self) -> bool:
        return "/" not in self.name and _FOLDER_ID.fullmatch(self.origin) is not None

    @property
    def group(self) -> str:
        """Folded, and empty for a name of one part."""
        return fold(self.name).rpartition("/")[0]

    @property
    def apart(self) -> str:
        """What a checkout's own project is called when its name is another's."""
        return _with_ending(self.name, f"-{self.origin[-MAX_SEGMENT // 2 :]}")


def private_part(ref: str) -> str:
    """The personal project that goes with another, for what must reach only its owner's agents there."""
    name = ref.removeprefix(f"{PROFILE}/").replace(TEAM_PROFILE, "team-profile")
    return f"{PROFILE}/{_with_ending(name, PRIVATE_ENDING)}"


def fold(name: str) -> str:
    """What is too long to be a name is not normalised, which for a run of accents takes quadratic time."""
    return name if len(name) > _MAX_WRITTEN else unicodedata.normalize("NFC", name.casefold())


def parse_name(written: str) -> ProjectName:
    if len(written) > _MAX_WRITTEN:
        raise _too_long()
    name = unicodedata.normalize("NFC", written).strip()
    if fold(name) == PROFILE:
        return ProjectName(PROFILE, is_personal=True)
    is_personal = fold(name).startswith(f"{PROFILE}/")
    if is_personal:
        name = name[len(PROFILE) + 1 :]
    origin = ""
    if from_remote := _REMOTE.fullmatch(name):
        host = _WAY_IN.sub("", "".join(filter(None, from_remote.groups()[:-1])).lower())
        name, origin = _name_in(from_remote["path"]), re.sub(r"[^a-z0-9_.-]+", "-", host)[-MAX_SEGMENT:]
    elif checkout := _WITH_ORIGIN.fullmatch(name):
        name, origin = checkout[1], checkout[2].lower()
    segments = [segment.strip() for segment in name.split("/")]
    if len(segments) > 2:
        raise InvalidRequest(
            "A project name has at most two parts, as in `api` or `acme/api`. "
            "Use the repository's name or its git remote, not a path."
        )
    is_team_profile = fold(segments[-1]) == TEAM_PROFILE and not (is_personal or from_remote or origin)
    for segment in segments[:-1] if is_team_profile else segments:
        _check_segment(segment)
    if is_team_profile:
        segments[-1] = TEAM_PROFILE
    return ProjectName("/".join(segments), is_personal, origin)


def near_names(name: str, known: Iterable[str], limit: int = 3) -> list[str]:
    """The known names that this one may be a misspelling, a longer form or a shorter form of."""
    mine = _last_segment(name)
    my_pairs = set(pairwise(f" {mine} "))

    def rough_distance(other: str) -> tuple[bool, float, str]:
        theirs = _last_segment(other)
        pairs = set(pairwise(f" {theirs} "))
        return mine not in theirs and theirs not in mine, len(my_pairs ^ pairs) / len(my_pairs | pairs), other

    def closeness(other: str) -> float:
        short, long = sorted((mine, _last_segment(other)), key=len)
        contained = re.search(rf"(?<![^\W_]){re.escape(short)}(?![^\W_])", long)
        return max(0.8 if contained else 0, difflib.SequenceMatcher(None, short, long).ratio())

    # An exact comparison of two long, repetitive names takes milliseconds, so only the likeliest get one.
    projects = (other for other in known if _last_segment(other) not in (PROFILE, TEAM_PROFILE))
    likeliest = heapq.nsmallest(_MAX_COMPARED, projects, key=rough_distance)
    scored = sorted((-closeness(other), other) for other in likeliest)
    return [other for score, other in scored[:limit] if -score >= 0.7]


def _last_segment(name: str) -> str:
    return fold(name).rpartition("/")[2]


def _with_ending(name: str, ending: str) -> str:
    group, slash, last = name.rpartition("/")
    return group + slash + last[: MAX_SEGMENT - len(ending)] + ending


def _name_in(path: str) -> str:
    path = _HOSTS_OWN_PREFIX.sub("", path.replace("%20", " ").strip("/").removesuffix(".git"))
    first, *groups = [part.lstrip("~").strip() for part in path.split("/") if part != "_git"] or [""]
    return f"{first}/{'-'.join(groups)}" if groups else first


def _check_segment(segment: str) -> None:
    if len(segment) > MAX_SEGMENT:
        raise _too_long()
    for character in segment:
        if character not in _PUNCTUATION and unicodedata.category(character)[0] not in "LMN":
            shown = (
                f"`{character}`"
                if character.isascii() and character.isprintable()
                else f"U+{ord(character):04X}"
            )
            raise InvalidRequest(
                f"A project name cannot hold {shown}. Use letters, digits, spaces and . _ - +"
            )
    if not any(character.isalnum() for character in segment):
        raise InvalidRequest(
            "Give the project a name, such as `api` or `acme/api`: each part needs a letter or digit."
        )


def _too_long() -> InvalidRequest:
    return InvalidRequest(f"Each part of a project name holds at most {MAX_SEGMENT} characters.")
