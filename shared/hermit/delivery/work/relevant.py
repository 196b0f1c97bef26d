"""What an agent is handed while it works: with a prompt, on touching a file, or after a failed command."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count, islice
from typing import NamedTuple

from hermit.accounts.calls import Call
from hermit.credit.charging import pay_for_read
from hermit.delivery.checkout import RulesFiles
from hermit.delivery.digest import Digest, Entry
from hermit.delivery.layout import Shown, set_out
from hermit.delivery.selection import Selection, check_paths, open_selections
from hermit.delivery.watchlist import revision_of
from hermit.delivery.work.prompts import folder_names, sets_a_task, within
from hermit.errors import InvalidRequest
from hermit.memories.memory import Memory
from hermit.memories.reading.recall import check_query
from hermit.memories.vectors import vector_of
from hermit.projects import access
from hermit.times import SECOND
from hermit.wording.paths import named_paths

MAX_EXCLUDED = 2000

# Memories, and tokens.
_TASK = 7, 420
_FOLLOW_UP = 2, 250
_ERROR = 2, 250
_PATHS = 15, 600
_NAMED_PATH_MATCHES = 4
_ON_DEMAND = 2


@dataclass(frozen=True)
class Delivery:
    project: str
    revision: str
    memories: Sequence[Shown]
    repeated: Sequence[Shown]

    @property
    def text(self) -> str:
        return "\n".join(set_out(self.memories))


class Moment(NamedTuple):
    prompt: str = ""
    error: str = ""
    files: Sequence[str] = ()
    actions: Sequence[str] = ()
    opens_task: bool = True


def relevant(
    call: Call,
    project: str,
    *,
    team: str | None = None,
    prompt: str | None = None,
    error: str | None = None,
    paths: str | Sequence[str] = (),
    exclude: Sequence[str] = (),
    rules_files: RulesFiles | None = None,
    opens_task: bool = True,
    actions: Sequence[str] = (),
    repeats: str = "",
) -> Delivery:
    """`exclude` holds what the agent has, as `id` or `id:version`. `actions` holds the ids that are due."""
    if prompt is None and error is None and not paths and not actions:
        raise InvalidRequest("Give a `prompt`, an `error` or `paths`.")
    prompt, error = check_query(prompt or "", "prompt"), check_query(error or "", "error")
    files = check_paths(paths, "paths")
    had = dict(each.strip("[] ").lower().partition(":")[::2] for each in exclude)
    place = access.locate(call, project, team)
    repeats = check_query(repeats, "repeats")
    # Before the projects are locked, as the model may have to load.
    vectors = {text: vector_of(call, text) for text in {prompt, error, repeats} if text}
    with open_selections(call, place, rules_files) as selections:
        had = {key: _version_had(selections, key, version, call.now) for key, version in had.items()}
        shown = choose(selections, Moment(prompt, error, files, actions, opens_task), had, vectors)
        # A rule that a person says again is one that the agent had, from Hermit or from its file.
        whole = [each.with_loaded_files() for each in selections if repeats]
        repeated = choose(whole, Moment(repeats), {}, vectors) if whole else []
    if selections:
        pay_for_read(call, place.project.membership if place.project else None)
    return Delivery(access.name_for_writes(call, place), revision_of(selections), shown, repeated)


def choose(
    selections: Sequence[Selection], now: Moment, had: Mapping[str, str], vectors: Mapping[str, bytes | None]
) -> list[Shown]:
    """`had` holds the version of each memory that the agent has, and `vectors` each text's vector."""
    stale = (key for own in selections for key in had if _is_reworded(own.view.get(key), had[key]))
    digest, changed = Digest(0, is_ranked=True), _by_id(selections, stale, "Changed since it was given")
    given = had.keys() - {entry.memory.id for entry in changed}
    if now.error:
        from hermit.delivery.work.scoring import relevant_to_error

        # A lesson is wanted at its error, however long ago it was read.
        found = relevant_to_error(selections, now.error, vectors[now.error])
        _add(digest, within(named_paths(now.error), found), (), _ERROR)
    _add(digest, changed, (), _PATHS)
    due = _by_id(selections, now.actions, "Comes with this action")
    due = [entry for entry in due if entry.memory.stands_for(selections[0].view.viewer)]
    # So is the first rule of an action: by then, the start of the session is far behind.
    _add(digest, due, given - {entry.memory.id for entry in due[:1]}, _PATHS)
    _add(digest, (entry for source in selections for entry in source.for_paths(now.files)), given, _PATHS)
    is_task = now.opens_task and sets_a_task(now.prompt)
    found = for_prompt(selections, now.prompt, vectors.get(now.prompt), now.files, is_task)
    _add(digest, found, given, _TASK if is_task else _FOLLOW_UP)
    return digest.shown()


def for_prompt(
    selections: Sequence[Selection], prompt: str, vector: bytes | None, files: Sequence[str], is_task: bool
) -> Iterator[Entry]:
    """Rules for the paths that it names, what its words bear on, and rules for the folders that it names."""
    if prompt:
        from hermit.delivery.work.scoring import relevant_to_prompt

        named, folders = named_paths(prompt), folder_names(prompt) if is_task else ()
        scoped = (entry for source in selections for entry in source.for_paths(named) if entry.memory.paths)
        yield from islice(scoped, _NAMED_PATH_MATCHES)
        found = within([*named, *files], relevant_to_prompt(selections, prompt, vector, is_task))
        # Whole pages of prose are on demand, and much of it is a little like any task.
        places = count()
        yield from (entry for entry in found if not entry.memory.on_demand or next(places) < _ON_DEMAND)
        in_folders = (entry for source in selections for entry in source.for_folders(folders))
        yield from within([*named, *files], islice(in_folders, _NAMED_PATH_MATCHES))


def _by_id(selections: Sequence[Selection], ids: Iterable[str], why: str) -> list[Entry]:
    return [own.entry(found, why) for each in ids for own in selections if (found := own.offered(each))]


def _version_had(selections: Sequence[Selection], key: str, version: str, now: int) -> str:
    """The tools show no version, so what the agent fetched is known by how long ago that was: `90s`."""
    if not re.fullmatch(r"[0-9]{1,9}s", version):
        return version
    memories, fetched_at = (own.view.get(key) for own in selections), now - int(version[:-1]) * SECOND
    return "earlier" if any(each and each.updated_at >= fetched_at for each in memories) else ""


def _is_reworded(memory: Memory | None, version: str) -> bool:
    return bool(version and memory and memory.rewrites and str(memory.version) != version)


def _add(digest: Digest, found: Iterable[Entry], given: Collection[str], limit: tuple[int, int]) -> None:
    """The best match goes in whatever its length, or a long memory could never be delivered."""
    most, tokens = limit
    if entries := list(islice((entry for entry in found if entry.memory.id not in given), most)):
        digest.room = digest.used + max(tokens, digest.cost(entries[0]))
        digest.put_all(entries)
        # So that a line which proves dearer than its estimate is not dropped.
        digest.room += tokens
