"""What a prompt asks for, and where."""

import re
from collections.abc import Sequence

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


def lies_outside(scope: Sequence[str], paths: Sequence[str]) -> bool:
    """Whether the work is known to be elsewhere. A bare file name does not tell."""
    placed = [path for path in paths if "/" in path or "." not in path]
    return bool(scope and placed) and not any(applies(scope, path) or _holds(path, scope) for path in paths)


def _holds(folder: str, scope: Sequence[str]) -> bool:
    is_folder = "." not in folder.rpartition("/")[2]
    return is_folder and any(glob.startswith((f"{folder}/", "*")) or "/" not in glob for glob in scope)
