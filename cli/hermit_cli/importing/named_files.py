"""The files, and folders of notes, that are named to `hermit import`."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from hermit.files import real_path
from hermit.sync.folders import folder_scope
from hermit_cli.importing.known_sources import Known
from hermit_cli.importing.rules_files import (
    RulesFile,
    Search,
    notes_in,
    read_found,
    read_named,
    require_notes_inside,
)

# The front matter that agents put on a file which holds one memory.
_ONE_NOTE = re.compile(r"---\s*\n(?:(?!---).*\n)*?\s*type: *[\"']?(?:user|feedback|project|reference)\b")


def find_named(written: Sequence[str], known: Known) -> Search:
    """One inside the repository is a source, named by its path."""
    search, root = Search(), known.root
    # A link and its target are one source, under whichever name came first.
    names = {real_path(root / name): name for name in known.by_name}

    def as_source(path: Path, file: RulesFile) -> RulesFile:
        # A pipe, as from `<(…)`, is like stdin: it lies nowhere.
        file = replace(file, private=path.is_file() and known.privacy.is_private(path))
        if not (inside := real_path(path.parent) / path.name).is_relative_to(root) or not path.is_file():
            return file
        name = names.setdefault(real_path(path), inside.relative_to(root).as_posix())
        source = known.by_name.get(name, {})
        paths = folder_scope(name) or tuple(source.get("paths") or ()) or None
        origin, note = source.get("origin", "named"), file.note or source.get("note", False)
        file = replace(file, on_demand=source.get("onDemand", False))
        return known.with_chosen_scope(replace(file, name=name, paths=paths, origin=origin, note=note))

    for one in written:
        if one == "-" or not Path(one).is_dir():
            file = read_named(one, known.encoding)
            search.files.append(file if one == "-" else as_source(Path(one), file))
            continue
        folder = real_path(Path(one))
        for path in notes_in(folder):
            name = f"{folder.name}/{path.relative_to(folder).as_posix()}"
            with search.trying(name):
                require_notes_inside(real_path(path), folder)
                text = read_found(path, known.encoding)
                search.files.append(as_source(path, RulesFile(name, text, note=bool(_ONE_NOTE.match(text)))))
        search.deleted += [
            name
            for name, source in known.by_name.items()
            if (root / name).is_relative_to(folder)
            and not os.path.lexists(root / name)
            and known.is_deleted(source)
        ]
    unique = {(file.name, None if file.origin else file.text): file for file in search.files}
    return replace(search, files=list(unique.values()), deleted=list(dict.fromkeys(search.deleted)))
