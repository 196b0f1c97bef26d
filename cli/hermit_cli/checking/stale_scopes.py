"""The globs of a memory's scope that the repository's files have left. No I/O."""

import re
from collections.abc import Iterable

from hermit.globs import Scope, applies, first_matches
from hermit_cli.checking.stale_paths import Tree


def dead_globs(tree: Tree, scopes: set[Scope]) -> dict[Scope, dict[str, str | None]]:
    """For each scope, those globs, each with the one that would match where its folder or file went.

    Beside a glob that matches, one that matches nothing is mostly foresight, as in `*.ts, *.tsx`. It counts
    only if its files have moved out of the scope.
    """
    files = sorted(tree.files)
    alone = {(glob,) for scope in scopes for glob in scope if not glob.startswith("!")}
    matching = first_matches(alone | scopes, files)
    found: dict[Scope, dict[str, str | None]] = {}
    for scope in scopes:
        unmatched = [glob for glob in scope if (glob,) in alone and (glob,) not in matching]
        fates = {glob: _moved(tree, glob) for glob in unmatched}
        if scope in matching:
            fates = {glob: new for glob, new in fates.items() if new and not applies(scope, sample_of(new))}
        found[scope] = fates
    return found


def sample_of(glob: str) -> str:
    """A path that it would match, by which git can say whether such files are ignored."""
    return re.sub(r"[*?]+", "x", re.sub(r"\{([^,{}]*),[^{}]*\}", r"\1", glob)).strip("/")


def followed(scope: Iterable[str], moves: dict[str, str | None]) -> list[str]:
    """The exclusions within a folder move with it."""
    starts = [(_start(old), _start(new)) for old, new in moves.items() if new]

    def moved(glob: str) -> str:
        inside = (f"!{new}{glob[len(old) + 1 :]}" for old, new in starts if glob.startswith(f"!{old}/"))
        return moves.get(glob) or next(inside, glob)

    return list(dict.fromkeys(map(moved, scope)))


def _moved(tree: Tree, glob: str) -> str | None:
    new = tree.fate_of(start) if (start := _start(glob)) else None
    return new + glob.lstrip("/")[len(start) :] if new else None


def _start(glob: str) -> str:
    """Its folders up to the first wildcard."""
    return re.split(r"(?:^|/)[^/]*[*?{]", glob, maxsplit=1)[0].strip("/")
