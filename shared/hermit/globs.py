"""The paths to which a memory applies. Standard library only: hooks match them without a request."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from fnmatch import translate
from functools import reduce
from itertools import chain, islice
from operator import or_

from hermit.errors import InvalidRequest

MAX_GLOBS = 20
MAX_GLOB_LENGTH = 200

Scope = tuple[str, ...]

_MAX_ALTERNATIVES = 64
# In steps of at most about a microsecond. Counted, not timed, so that one request always gets one answer.
_MAX_WORK = 1_000_000
# Each is compiled when it is first used, as a hook needs few of them.
_WILD = r"[*?[]"
_LISTED = r"(?:\{[^{}]*\}|[^,\n])++"
# Models send a list as its JSON when a schema asks for a string.
_LIST_AS_TEXT = r"""(?s)\s*+\[\s*+(["'].*|)\]\s*"""
# As in a shell, braces without a comma are part of a name: `{{cookiecutter.name}}`.
_BRACES = r"\{([^{},]*,[^{}]*)\}"
_NOT_PLAIN = r"[*?]|\[.*\]"
# A name may hold a space, but hardly beside a wildcard or after an extension.
_BETWEEN_GLOBS = r"([*/}]|\.\w{1,5}) ++(?![^{]{0,200}\})| (?=[*!])"
_EVERYWHERE = {"", ".", "*", "**", "**/*"}


def split_paths(written: str | Iterable[str]) -> list[str]:
    """Paths or globs, listed or separated by commas, with forward slashes and no leading `./`."""
    if isinstance(written, str) and (as_text := re.fullmatch(_LIST_AS_TEXT, written)):
        written = as_text[1]
    parts = re.findall(_LISTED, written) if isinstance(written, str) else written
    tidied = (part.strip(" \t\r\n\"'`").replace("\\", "/").removeprefix("./") for part in parts)
    return list(dict.fromkeys(filter(None, tidied)))


def parse_globs(written: str | Iterable[str]) -> tuple[str, ...]:
    """Empty means everywhere."""
    if isinstance(written, str) and len(written) > 2 * MAX_GLOBS * MAX_GLOB_LENGTH:
        globs = [written]  # Too long, however it is split.
    else:
        globs = split_paths(re.sub(_BETWEEN_GLOBS, r"\1,", written) if isinstance(written, str) else written)
    if len(globs) > MAX_GLOBS or any(len(glob) > MAX_GLOB_LENGTH for glob in globs):
        raise InvalidRequest(
            f"Give up to {MAX_GLOBS} paths of {MAX_GLOB_LENGTH} characters each.", field="paths"
        )
    if not all(glob.isprintable() for glob in globs):
        raise InvalidRequest("One of the paths holds a line break or an invisible character.", field="paths")
    if any(glob.strip("/") in _EVERYWHERE for glob in globs):
        return tuple(glob for glob in globs if glob.startswith("!"))
    return tuple(globs)


def literal(path: str) -> str:
    """A glob for the file or folder of this very name."""
    names = (name if _is_plain(name) else re.sub(_WILD, r"[\g<0>]", name) for name in path.split("/"))
    return re.sub(r"^!", "/!", re.sub(_BRACES, lambda braces: f"?{braces[1]}?", "/".join(names)))


def applies(globs: Iterable[str], path: str) -> bool:
    """Whether a path, relative to the repository's root, or a folder above it matches one of the globs.

    As in .gitignore, a glob with no slash before its end matches at any depth. One that starts with `!`
    excludes, and alone it means every other file.
    """
    return bool(first_matches([tuple(globs)], [path]))


def first_matches(scopes: Iterable[Scope], paths: Sequence[str]) -> dict[Scope, int]:
    """For each scope that applies to any of the paths, the index of the first.

    The limits on globs and on paths multiply to hours of matching, so the work is limited too. The
    simplest scopes go first, and those that it does not reach count as matching: a rule that comes
    needlessly still shows its scope, and one that does not come is lost.
    """
    matcher, found = _Matcher(paths), {}
    for scope in sorted(set(scopes) if paths else (), key=lambda scope: (sum(map(len, scope)), scope)):
        try:
            index = matcher.first(scope)
        except _OutOfWork:
            index = 0
        if index is not None:
            found[scope] = index
    return found


def _is_plain(segment: str) -> bool:
    """`[id]` is a folder's name in several web frameworks, and nobody means the folders `i` and `d`."""
    return {"*", "?", "["}.isdisjoint(segment) or (
        segment[0] + segment[-1] == "[]" and not {"*", "?"} & set(segment)
    )


class _OutOfWork(Exception):
    pass


class _Matcher:
    """Follows a glob through all the paths at once, so that none can backtrack.

    The paths lie end to end, with a place before each name and one after each path. A set of places is
    the bits of an integer.
    """

    def __init__(self, paths: Sequence[str]) -> None:
        self._work_left = _MAX_WORK
        self._places_of = defaultdict[str, list[int]](list)
        self._starts: list[int] = []
        self._size = 0
        for path in paths:
            self._starts.append(self._size)
            for name in path.split("/"):
                if name not in ("", "."):
                    self._places_of[name].append(self._size)
                    self._size += 1
            self._size += 1
        self._roots = self._as_set(self._starts)
        self._names = self._as_set(chain.from_iterable(self._places_of.values()))
        self._fitting: dict[str, int] = {}

    def first(self, scope: Scope) -> int | None:
        excluded = [glob[1:] for glob in scope if glob.startswith("!")]
        wanted = [glob for glob in scope if not glob.startswith("!")] or ["**"] * bool(excluded)
        ends = self._paths_of(wanted) & ~self._paths_of(excluded)
        return bisect_left(self._starts, (ends & -ends).bit_length()) - 1 if ends else None

    def _paths_of(self, globs: Iterable[str]) -> int:
        """The places after the paths that match."""
        ends = reduce(or_, (self._ends(each) for glob in globs for each in self._alternatives(glob)), 0)
        return self._onwards(ends) & ~self._names

    def _onwards(self, places: int) -> int:
        # The carry runs from a path's first place in the set to that path's end.
        return places | ((places & self._names) + self._names) ^ self._names

    def _alternatives(self, glob: str) -> list[str]:
        found = [glob]
        while "{" in glob and (braces := re.search(_BRACES, found[0])):
            choices = braces[1].split(",")
            spelled = (one.replace(braces[0], choice, 1) for one in found for choice in choices)
            found = list(islice(spelled, _MAX_ALTERNATIVES))
            self._spend(len(found))
        return found

    def _ends(self, glob: str) -> int:
        """The places at which a match may end."""
        segments = [segment for segment in glob.split("/") if segment]
        places = self._roots if "/" in glob.rstrip("/") else self._names
        for segment in segments:
            self._spend(1 + self._size // 10_000)
            if segment == "**":
                places = self._onwards(places)
            elif not (places := (places & self._fits(segment)) << 1):
                break
        return places if segments else 0

    def _fits(self, segment: str) -> int:
        """The places before the names that it matches."""
        if segment not in self._fitting:
            names = {segment}
            if not _is_plain(segment):
                # Compiling is the dear part, and few names hold even the longest plain piece.
                piece = max(re.split(_NOT_PLAIN, segment), key=len)
                self._spend(1 + len(self._places_of) // 10)
                if likely := [name for name in self._places_of if piece in name]:
                    self._spend(50 + 10 * len(segment))
                    fits = re.compile(translate(segment)).match
                    self._spend(sum(1 + len(name) * len(segment) // 500 for name in likely))
                    names.update(filter(fits, likely))
            places = [place for name in names for place in self._places_of.get(name, ())]
            self._spend(self._size // 200 + len(places) // 4)
            self._fitting[segment] = self._as_set(places)
        return self._fitting[segment]

    def _as_set(self, places: Iterable[int]) -> int:
        bits = bytearray(self._size // 8 + 1)
        for place in places:
            bits[place // 8] |= 1 << place % 8
        return int.from_bytes(bits, "little")

    def _spend(self, work: int) -> None:
        self._work_left -= work
        if self._work_left < 0:
            raise _OutOfWork
