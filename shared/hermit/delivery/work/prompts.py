"""What a prompt asks for, and where."""

import re
from collections.abc import Iterable, Iterator, Sequence

from hermit.delivery.digest import Entry
from hermit.globs import applies
from hermit.wording.talk import subject_words

_ANY_FOLDER = frozenset(("src", "lib", "app", "apps", "package", "packages", "main", "code"))
_MOST_SUBJECTS = 20
_NO_ORDER = re.compile(
    r"\W*(?:\w+, )?(?:(?:can|could) you |please )?(?:what|why|how|who|when|is|was|does|did|have|explain"
    r"|remind|tell|say|review|check|look|warum|pourquoi|qu[eé]|что|почему)\b"
    r"|.*(?:\b(?:why|how|what)\b[^.]*\?$|: # |什么|区别|とは[?？何]|の違い|무엇)",
    re.I,
)


def sets_a_task(prompt: str) -> bool:
    """A short order, which leaves the agent to find out how things are done here.

    In real sessions, less than a fifth of what merely resembled a question, a request for a review, a long
    account or a finished plan was of use.
    """
    return (
        not _NO_ORDER.match(prompt)
        and 1 < len(subject_words(prompt)) + (not prompt.isascii()) <= _MOST_SUBJECTS
    )


def folder_names(prompt: str) -> list[str]:
    """The words that may name a folder, as "a test" names `tests`."""
    return [name for word in subject_words(prompt) if word not in _ANY_FOLDER for name in (word, f"{word}s")]


def within(paths: Sequence[str], found: Iterable[Entry]) -> Iterator[Entry]:
    """Without the scoped memories that are for other places. A bare file name does not tell the place."""
    is_placed = any("/" in path or "." not in path for path in paths)
    for entry in found:
        if not (is_placed and entry.memory.paths) or any(
            _reaches(entry.memory.paths, path) for path in paths
        ):
            yield entry


def _reaches(scope: Sequence[str], path: str) -> bool:
    may_hold = any(glob.startswith((f"{path}/", "*")) or "/" not in glob for glob in scope)
    return applies(scope, path) or (may_hold and "." not in path.rpartition("/")[2])
