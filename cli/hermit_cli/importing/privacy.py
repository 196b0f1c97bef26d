"""Which files are one person's own: those that git ignores, and those outside the repository."""

from functools import cached_property
from pathlib import Path

from hermit.files import real_path
from hermit.sync.folders import is_personal
from hermit_cli.machine.repository import files_in, git


class Privacy:
    """It asks git what is shared, not what is ignored, so that a git which fails shares nothing."""

    def __init__(self, root: Path) -> None:
        self._root = root

    def is_private(self, path: Path) -> bool:
        """A link is private if either end is."""
        ends = {real_path(path.parent) / path.name, real_path(path)}
        return not all(end.is_relative_to(self._root) and self._is_shared(end) for end in ends)

    def is_own_link(self, path: Path) -> bool:
        """Whether the user made it, and not whoever made the repository."""
        inside = [each for each in (path, *path.parents) if self._root in each.parents]
        links = [each for each in inside if each.is_symlink()]
        return bool(links) and not any(self._is_shared(link) for link in links)

    def _is_shared(self, path: Path) -> bool:
        if not (self._root / ".git").exists():
            # Named from outside its repository, which still decides.
            inner = next((each for each in path.parents if (each / ".git").exists()), self._root)
            if self._root in inner.parents:
                return Privacy(inner)._is_shared(path)
        name = path.relative_to(self._root).as_posix()
        if name in self._tracked:
            return True
        return not is_personal(name) and (name in self._listed or not (self._root / ".git").exists())

    @cached_property
    def _tracked(self) -> set[str]:
        return set(git(self._root, "ls-files", "-z", "--recurse-submodules").split("\0"))

    @cached_property
    def _listed(self) -> set[str]:
        return set(files_in(self._root))
