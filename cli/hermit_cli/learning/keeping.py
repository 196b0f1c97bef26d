"""Making text fit to keep, and erasing what was kept. Every tool call imports this."""

import re
from pathlib import Path
from typing import get_args

from hermit_cli.machine.kept import Kind

ROOT = "/CHECKOUT"
"""Stands for the checkout's path, which differs from one worktree to the next."""

# Enough for a secret that starts within a limit to be seen whole.
_OVERLAP = 4000
_PLAIN_WORDS = 11
_PARTING = str.maketrans("./_&|>:-", " " * 8)
_PATH_PARTING = str.maketrans("._-@+()[]", "/" * 9)
# A password may be a plain word, and is then known by its label or its place.
_LABELS = (
    "pas pw psk secret token key auth cred bearer login user salt pepper cookie sess identified"
    " wort woord mdp contras senha haslo hesl lozink geslo kode salasan paro p/w jelsz slapta"
    " sifre siri kata clave"
)
_PLACES = ("-p", "-a", "-w", "-n", "-u", "pin", "pat")


def is_plain(text: str) -> bool:
    """Whether it surely holds no secret. Loading the redactor takes longer than a whole quiet hook may."""
    lowered = text.lower()
    if len(text) > 200 or not text.isascii() or any(label in lowered for label in _LABELS.split()):
        return False
    words, parts = lowered.split(), text.translate(_PARTING).split()
    has_place = any(word in _PLACES or word.startswith("-p") for word in words)
    return len(words) <= _PLAIN_WORDS and not has_place and all(map(_is_regular, parts))


def _is_regular(part: str) -> bool:
    """A word, a short number or such a name as `e2e`. No key looks like these."""
    if not part.isalpha():
        return len(part) <= 3 and part.isalnum()
    return len(part) <= 15 and part.lower() not in _PLACES


def redacted(text: str, limit: int = 2000) -> str:
    if is_plain(text):
        return text[:limit]
    from hermit.redaction import redact

    clean = redact(text[: limit + _OVERLAP].encode(errors="replace").decode()).text
    return (clean[:-_OVERLAP] if len(text) > limit + _OVERLAP else clean)[:limit]


def redacted_path(path: str) -> str:
    """Without spaces or signs a label announces nothing, so only the shape of its parts could give a key."""
    parts = path.translate(_PATH_PARTING).split("/")
    return path[:200] if all(map(_is_name, parts)) else redacted(path, 200)


def _is_name(part: str) -> bool:
    if part.isalpha():
        return len(part) <= 19 or (len(part) <= 31 and 1 < sum(map(str.isupper, part)) * 5 <= len(part))
    return not part or (part.isalnum() and len(part) <= (14 if part.isdigit() else 7))


def portable(text: str, root: Path | str) -> str:
    """A folder whose name only starts like the checkout's is left alone."""
    first, *rest = text.split(str(root)) if len(str(root)) > 1 else [text]
    marks = (str(root) if part[:1].isalnum() or part.startswith((".", "-", "_")) else ROOT for part in rest)
    return first + "".join(mark + part for mark, part in zip(marks, rest, strict=True))


def relative(text: str) -> str:
    return text.replace(f"{ROOT}/", "").replace(ROOT, ".")


def shortened(command: str, limit: int) -> str:
    """On one line, without the body of a here-document, and with no tag that could close a host's wrapper."""
    command = re.sub(r"""(?s)(<<-? *['"]?(\w+)['"]?[^\n]*)\n.*?(?:\n\s*\2\b|\Z)""", r"\1 … \2", command)
    command = " ⏎ ".join(
        filter(None, (" ".join(line.split()) for line in command.replace("\\\n", " ").splitlines()))
    )
    command = "".join(
        each for each in re.sub(r"<(?=/?[A-Za-z][\w:-]*[ >])(?<!<<)", "< ", command) if each.isprintable()
    )
    return command if len(command) <= limit else command[: limit - 1] + "…"


def erase() -> None:
    """All that hooks and commands have noted, but for the ids of folders."""
    import shutil

    from hermit_cli.history import index
    from hermit_cli.machine.folders import history_index, state_folder

    index.clear(history_index())
    for kind in get_args(Kind):
        if (folder := state_folder() / kind).exists():
            shutil.rmtree(folder)
