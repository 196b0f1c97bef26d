"""What a hook keeps on the machine, so that it can tell without a request whether a tool call needs one."""

from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import blake2b
from itertools import islice

from hermit import __version__
from hermit.accounts.calls import Call
from hermit.delivery.selection import Selection, open_selections
from hermit.memories.formatting import context_line
from hermit.memories.memory import Memory
from hermit.projects import access
from hermit.sync.drafts import records_of
from hermit.sync.folders import RULES_FILES
from hermit.sync.sources import Source

_MAX_SCOPES = 300


@dataclass(frozen=True)
class Scope:
    id: str
    version: int
    paths: Sequence[str]


@dataclass(frozen=True)
class Action:
    id: str
    version: int
    when: Sequence[str]
    """In the forms of a guard: `run git commit`, `edit package.json`."""


@dataclass(frozen=True)
class Guarded:
    memory: Memory
    line: str


@dataclass(frozen=True)
class Watchlist:
    project: str
    revision: str
    scopes: Sequence[Scope]
    actions: Sequence[Action]
    guards: Sequence[Guarded]
    sources: dict[str, Source]


def load_watchlist(call: Call, project: str, team: str | None = None) -> Watchlist:
    """Free, like an export: a guard must not stop holding because credit ran out."""
    place = access.locate(call, project, team)
    with open_selections(call, place, is_free=True) as selections:
        scopes = scopes_of(selections)
        due = (pair for selection in selections for pair in selection.with_actions())
        actions = [Action(each.memory.id, each.memory.version, when) for each, when in due]
        guarding = (each for own in selections for each in own.view.guarding() if own.offered(each.id))
        guards = [Guarded(each, context_line(each, by=each.author_login)) for each in guarding]
        # A file that was only pasted in has no record, and a host may have loaded another text of that name.
        sources = {name: Source() for name in RULES_FILES if any(own.has_source(name) for own in selections)}
        sources |= {
            name: source
            for selection in reversed(selections)
            for name, source in records_of(call, selection.project, selection.view).items()
            if source.entries and selection.has_files_like(name)
        }
    return Watchlist(
        access.name_for_writes(call, place), revision_of(selections), scopes, actions, guards, sources
    )


def revision_of(selections: Sequence[Selection]) -> str:
    """It changes whenever the watchlist may have."""
    parts = (f"{each.project.id} {each.project.head.revision} {each.view.viewer}" for each in selections)
    return blake2b(" ".join([__version__, *parts]).encode(), digest_size=8).hexdigest()


def scopes_of(selections: Sequence[Selection]) -> list[Scope]:
    """What waits for a path. If cut short, the last has no id and matches every path."""
    found = (each for selection in selections for each in selection.with_globs())
    scopes = [Scope(each.memory.id, each.memory.version, each.globs) for each in islice(found, _MAX_SCOPES)]
    return [*scopes, Scope("", 0, ["**"])] if next(found, None) else scopes
