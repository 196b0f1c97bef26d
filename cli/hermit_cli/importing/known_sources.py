"""Earlier imports, set against this checkout: which files to read again, and which have gone."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from hermit.files import real_path
from hermit.rules_files.decoding import UnreadableFile
from hermit.sync.file_digest import file_digest
from hermit_cli.console.api import Api, Json
from hermit_cli.importing.positions import History, place_of
from hermit_cli.importing.privacy import Privacy
from hermit_cli.importing.rules_files import (
    OF_THE_REPOSITORY,
    RulesFile,
    Search,
    find_rules,
    read_found,
    read_text,
    require_notes_inside,
)
from hermit_cli.machine.repository import files_in, has_had

_ELSEWHERE = "It is not in this checkout. Its rules stay, unless you run `hermit sources --forget` on it."


@dataclass
class Known:
    api: Api
    root: Path
    sources: Sequence[Json]
    private_sources: Sequence[Json] = ()
    """Those of the user's own part of a team's project."""
    encoding: str | None = None

    @cached_property
    def by_name(self) -> dict[str, Json]:
        """The repository's files that `hermit import` keeps in sync."""
        listed = (*self.sources, *self.private_sources)
        return {
            each["name"]: each for each in listed if each["origin"] in OF_THE_REPOSITORY and each["rules"]
        }

    @cached_property
    def history(self) -> History:
        return History(self.root)

    @cached_property
    def privacy(self) -> Privacy:
        return Privacy(self.root)

    def find_all(self) -> Search:
        """The rules files, and those that were once imported by name."""
        named = [name for name, each in self.by_name.items() if self._may_send(each)]
        search = find_rules(self.root, named, self.encoding)
        search.files = list(map(self.with_chosen_scope, search.files))
        sent = {real_path(self.root / file.name): file.name for file in search.files}
        rest = {name: source for name, source in self.by_name.items() if name not in sent.values()}
        absent = {name for name in rest if not os.path.lexists(self.root / name)}
        search.deleted = [name for name in rest if name in absent and self.is_deleted(rest[name])]
        search.left_out |= {
            name: _ELSEWHERE for name in rest if name in absent and name not in search.deleted
        }
        # What an unread file imports was not looked for.
        saw_all = not any(name in search.left_out and name not in search.deleted for name in rest)
        for name, source in rest.items():
            if name in absent or name in search.left_out or not self._may_send(source):
                continue
            if real_path(self.root / name) in sent or (source["origin"] == "found" and saw_all):
                search.deleted.append(name)
            elif source["origin"] != "found":
                with search.trying(name):
                    search.files.append(self._read_again(source))
        return search

    def with_chosen_scope(self, file: RulesFile) -> RulesFile:
        source = self.by_name.get(file.name)
        if not source or source["origin"] != "scoped":
            return file
        return replace(file, origin="scoped", paths=RulesFile.again(source, "").paths)

    def with_place(self, file: RulesFile) -> RulesFile:
        is_only_here = file.origin and file.name not in self.history.tracked
        return replace(file, place=place_of(self.root)) if is_only_here else file

    def is_deleted(self, source: Json) -> bool:
        """Of a file that is not on disk. It may belong to another clone, or lie outside a sparse checkout."""
        if source["name"] in self.listed:
            return False
        is_ours = source["place"] == place_of(self.root) if source["place"] else self.is_own(source)
        return is_ours or has_had(self.root, source["name"])

    def changed(self) -> list[str]:
        """The files that have been edited or deleted since they were synced."""
        synced = (each for each in self.sources if each["origin"] != "host" and each["rules"])
        return [each["name"] for each in synced if self._has_changed(each)]

    def _has_changed(self, source: Json) -> bool:
        if not os.path.lexists(path := self.root / source["name"]):
            # One that came through the app or the API may never have been in a repository.
            return source["name"] in self.by_name and self.is_deleted(source)
        if not real_path(path).is_relative_to(self.root):
            return False
        try:
            return not path.is_file() or file_digest(read_text(path)) != source["digest"]
        except (UnreadableFile, OSError):
            return True

    def _read_again(self, source: Json) -> RulesFile:
        real = real_path(self.root / source["name"])
        require_notes_inside(real, self.root, any_kind=self.is_own(source))
        file = RulesFile.again(source, read_found(real, self.encoding))
        return replace(file, private=self.privacy.is_private(self.root / file.name))

    def _may_send(self, source: Json) -> bool:
        """A name that a teammate gave must not be able to upload a file that is private to this machine."""
        return source["name"] in self.history.tracked or self.is_own(source)

    def is_own(self, source: Json) -> bool:
        return bool(source["syncedBy"] == self._account_id)

    @cached_property
    def _account_id(self) -> str:
        return str(self.api.account()["id"])

    @cached_property
    def listed(self) -> set[str]:
        return set(files_in(self.root))
