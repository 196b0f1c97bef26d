"""The paths to which a memory applies. Standard library only: hooks match them without a request."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase

from hermit.errors import InvalidRequest

MAX_GLOBS = 20
MAX_GLOB_LENGTH = 200

_MAX_ALTERNATIVES = 64
_LISTED = re.compile(r"(?:\{[^{}]*\}|[^,\n])++")
# Models send a list as its JSON when a schema asks for a string.
_LIST_AS_TEXT = re.compile(r"""\s*+\[\s*+(["'].*|)\]\s*""", re.DOTALL)
_BRACES = re.compile(r"\{([^{}]*)\}")
_EVERYWHERE = {"", ".", "*", "**", "**/*"}


def split_paths(written: str | Iterable[str]) -> list[str]:
    """Paths or globs, listed or separated by commas, with forward slashes and no leading `./`."""
    if isinstance(written, str) and (as_text := _LIST_AS_TEXT.fullmatch(written)):
        written = as_text[1]
    parts = _LISTED.findall(written) if isinstance(written, str) else written
    tidied = (part.strip(" \t\r\n\"'`").replace("\\", "/").removeprefix("./") for part in parts)
    return list(dict.fromkeys(filter(None, tidied)))


def parse_globs(written: str | Iterable[str]) -> tuple[str, ...]:
    """Empty means everywhere."""
    globs = split_paths(written)
    if len(globs) > MAX_GLOBS or any(len(glob) > MAX_GLOB_LENGTH for glob in globs):
        raise InvalidRequest(f"`paths` holds up to {MAX_GLOBS} globs of {MAX_GLOB_LENGTH} characters each.")
    if not all(glob.isprintable() for glob in globs):
        raise InvalidRequest("`paths` holds a line break or an invisible character.")
    return () if any(glob.strip("/") in _EVERYWHERE for glob in globs) else tuple(globs)


def applies(globs: Iterable[str], path: str) -> bool:
    """Whether a path, relative to the repository's root, or a folder above it matches one of the globs.

    As in .gitignore, a glob with no slash before its end matches at any depth.
    """
    parts = [part for part in path.split("/") if part not in ("", ".")]
    return any(_matches(each, parts) for glob in globs for each in _alternatives(glob))


def _alternatives(glob: str) -> list[str]:
    found = [glob]
    while braces := _BRACES.search(found[0]):
        choices = braces[1].split(",")
        found = [one.replace(braces[0], choice, 1) for one in found for choice in choices][:_MAX_ALTERNATIVES]
    return found


def _matches(glob: str, parts: list[str]) -> bool:
    segments = [segment for segment in glob.split("/") if segment]
    # How many of the path's parts the segments so far may have used. A set, so no glob can backtrack.
    used = {0} if "/" in glob.rstrip("/") else set(range(len(parts)))
    for segment in segments:
        if segment == "**":
            used = set(range(min(used, default=len(parts) + 1), len(parts) + 1))
        else:
            # Equality first: `[id]` is a folder's name in several web frameworks.
            used = {
                n + 1
                for n in used
                if n < len(parts) and (parts[n] == segment or fnmatchcase(parts[n], segment))
            }
    return bool(used and segments)
