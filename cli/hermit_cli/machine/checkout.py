"""The checkout around a folder, found without the cost of starting git."""

import os
from pathlib import Path
from typing import NamedTuple


class Checkout(NamedTuple):
    root: Path
    """Outside a repository, the folder itself."""
    git_folder: Path | None

    @classmethod
    def around(cls, folder: Path) -> "Checkout":
        for root in (folder, *folder.parents):
            if os.path.exists(marker := root / ".git"):  # noqa: PTH110  It never raises.
                # In a worktree or a submodule it is a file that says where the folder is.
                return cls(root, root / (_line(marker).removeprefix("gitdir: ") or ".git"))
        return cls(folder, None)

    @property
    def repository(self) -> str:
        """The same from each of its worktrees."""
        if not self.git_folder:
            return str(self.root)
        return os.path.realpath(self.git_folder / _line(self.git_folder / "commondir"))

    @property
    def branch(self) -> str:
        """Empty on a detached head."""
        return _line(self.git_folder / "HEAD").partition("refs/heads/")[2] if self.git_folder else ""

    def name_of(self, path: Path) -> str | None:
        """From the root, with forward slashes. None for a path outside it."""
        return "/".join(path.relative_to(self.root).parts) if path.is_relative_to(self.root) else None


def _line(file: Path) -> str:
    try:
        with file.open("rb") as opened:
            return os.fsdecode(opened.readline(5000)).strip()
    except (OSError, ValueError):
        return ""
