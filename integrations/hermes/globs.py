"""Whether a memory's globs cover a file, by the same rule as the server."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import cache

_BRACES = re.compile(r"\{([^{}]*)\}")
_MAX_ALTERNATIVES = 64


def applies(globs: Iterable[str], path: str) -> bool:
    return any(_covers(each, path.split("/")) for glob in globs for each in _spelled_out(glob))


def _spelled_out(glob: str) -> list[str]:
    found = [glob]
    while braces := _BRACES.search(found[0]):
        found = [one.replace(braces[0], choice, 1) for one in found for choice in braces[1].split(",")]
        del found[_MAX_ALTERNATIVES:]
    return found


def _covers(glob: str, parts: list[str]) -> bool:
    """It may match a folder above the file, and with no slash before its end, at any depth."""
    segments = ["**"] * ("/" not in glob.rstrip("/")) + list(filter(None, glob.split("/")))

    @cache
    def fits(segment: int, part: int) -> bool:
        if segment == len(segments):
            return True
        if segments[segment] == "**":
            return any(fits(segment + 1, later) for later in range(part, len(parts) + 1))
        is_same = part < len(parts) and (
            parts[part] == segments[segment] or fnmatchcase(parts[part], segments[segment])
        )
        return is_same and fits(segment + 1, part + 1)

    return fits(0, 0)
