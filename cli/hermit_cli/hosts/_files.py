"""Looking at the rules files that hosts read."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

_CODE = r"(?s)```.*?```|`[^`\n]*`"
_IMPORT = r"(?<!\S)@([\w./-]*\w)"


def existing(folders: Iterable[Path], *names: str) -> list[Path]:
    return [file for folder in folders for name in names if (file := folder / name).is_file()]


def with_imports(files: list[Path]) -> Iterator[Path]:
    """And the files that they name as `@path`."""
    seen = set()
    for file in files:
        if file not in seen:
            seen.add(file)
            yield file
            names = re.findall(_IMPORT, re.sub(_CODE, "", text_of(file)))
            files += [each.resolve() for each in existing([file.parent], *names)]


def text_of(file: Path) -> str:
    try:
        with file.open(encoding="utf-8-sig", errors="replace") as opened:
            return opened.read(200_000)
    except OSError:
        return ""
