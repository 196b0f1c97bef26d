"""The private copy of a note that a host keeps for itself.

A copy is changed only while it is as this module left it: what someone has edited or pinned is theirs.
"""

import hashlib
from contextlib import suppress

from hermit.errors import Conflict, NotFound
from hermit.projects.names import PROFILE, fold, parse_name, private_part
from hermit.redaction import redact
from hermit_cli.console.api import Api, Project

Copy = tuple[str, int]
"""A memory's id and version."""


def keep_copy(
    api: Api, key: str, project: str, text: str | None, old: Copy | None, model: str
) -> Copy | None:
    """Makes the copy say `text`, or forgets it. None if there is now no memory that is the note's own."""
    text = text and redact(text).text
    with suppress(NotFound):
        if old and (memory := api.client.get(old[0])).version == old[1]:
            # A copy that has since been moved to a team takes no new words there.
            with suppress(Conflict):
                if text and not _team_project(api, memory.project):
                    return memory.id, api.client.update(memory.id, text=text, version=old[1]).version
            if api.client.get(memory.id).version == old[1]:
                api.client.forget(memory.id)
    if not text:
        return None
    place = private_part(shared) if (shared := _team_project(api, project)) else project
    # With this key, a retry after a lost answer still learns that the memory is the note's own.
    once = hashlib.sha256(f"{key} {old and old[0]} {text}".encode(errors="replace")).hexdigest()
    saved = api.client.remember(place, text, model=model, idempotency_key=once)
    # Version 1, not the reply's: a repeated answer shows the memory as others have since left it.
    return None if saved.duplicate else (saved.memory.id, 1)


def _team_project(api: Api, name: str) -> str | None:
    """The team's project that a save under this name may reach, even if that save would create it."""
    if name.startswith(PROFILE):
        return None
    ref = parse_name(name).name
    with suppress(NotFound):
        ref = api.get(Project(name).path("repositories"), "project")["project"]
    teams = api.get("/teams", "teams")["teams"]
    return ref if any(fold(ref).startswith(f"{team['slug']}/") for team in teams) else None
