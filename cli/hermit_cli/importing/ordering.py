"""Keeping an import from going backwards: each file's position, and which are behind their last sync."""

from dataclasses import replace

from hermit.sync.file_digest import file_digest
from hermit_cli.importing.known_sources import Known
from hermit_cli.importing.positions import Position
from hermit_cli.importing.rules_files import RulesFile

_NAMED = 3


def in_order(known: Known, files: list[RulesFile]) -> tuple[list[RulesFile], str | None]:
    """The files with their positions, and a warning if any is older than what it would replace."""
    history, older = known.history, []
    synced = {each["name"]: each for each in known.sources if each["syncedAt"]}
    history.expect(file.name for file in files if file.origin and file.name not in synced)

    def placed(file: RulesFile) -> RulesFile:
        if not file.origin or file.private:
            return file
        theirs = Position.of(source := synced.get(file.name, {}))
        is_same = bool(file.text) and source.get("digest") == file_digest(file.text)
        if is_same and theirs and theirs.is_default and not theirs.edited_in:
            return replace(file, after=source["digest"])
        mine = history.position(file.name, source)
        if is_same:
            mine = max(mine, theirs or mine, key=lambda each: (not each.edited_in, each.is_default, each.at))
        elif source and not history.is_newer(file.name, source, mine, is_own=known.is_own(source)):
            older.append(file.name)
            # If it goes in all the same, the default branch can put it right from any clone.
            mine = mine if mine.is_default else mine._replace(at=0)
        return replace(file, position=str(mine), after=source.get("digest"))

    files = list(map(placed, files))
    more = f" and {len(older) - _NAMED:,} more" if len(older) > _NAMED else ""
    warning = (
        f"This checkout is older than the last sync of {', '.join(older[:_NAMED])}{more}, so importing would "
        "put older rules in place of newer ones. Pull first, or merge the branch that was synced."
    )
    return files, warning if older else None
