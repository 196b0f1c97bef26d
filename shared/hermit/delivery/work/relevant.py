"""What an agent is handed while it works: with a prompt, on touching a file, or after a failed command."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import NamedTuple

from hermit.accounts.calls import Call
from hermit.credit.charging import pay_for_read
from hermit.delivery.candidate import Candidate
from hermit.delivery.checkout import RulesFiles
from hermit.delivery.digest import Digest, Entry
from hermit.delivery.layout import Shown, set_out
from hermit.delivery.selection import Selection, check_paths, open_selections
from hermit.delivery.watchlist import revision_of
from hermit.delivery.work.prompts import folder_names, lies_outside, sets_a_task
from hermit.errors import InvalidRequest
from hermit.memories.reading.recall import check_query
from hermit.memories.vectors import vector_of
from hermit.projects import access
from hermit.wording.paths import named_paths


class _Limit(NamedTuple):
    memories: int
    tokens: int


MAX_EXCLUDED = 2000

_TASK = _Limit(7, 420)
_FOLLOW_UP = _Limit(2, 250)
_ERROR = _Limit(2, 250)
_PATHS = _Limit(15, 600)
_NAMED_PATH_MATCHES = 4


@dataclass(frozen=True)
class Delivery:
    project: str
    revision: str
    memories: Sequence[Shown]

    @property
    def text(self) -> str:
        return "\n".join(set_out(self.memories))


class Moment(NamedTuple):
    prompt: str = ""
    error: str = ""
    files: Sequence[str] = ()
    actions: Sequence[str] = ()
    opens_task: bool = True


@dataclass(frozen=True)
class Match:
    source: Selection
    candidate: Candidate
    why: str

    def entry(self, section: str) -> Entry:
        return Entry.of(self.candidate, section, self.why, self.source.byline(self.candidate.memory))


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
) -> Delivery:
    """`exclude` holds what the agent has, as `id` or `id:version`. `actions` holds the ids that are due."""
    if prompt is None and error is None and not paths and not actions:
        raise InvalidRequest("Give a `prompt`, an `error` or `paths`.")
    if len(exclude) + len(actions) > MAX_EXCLUDED:
        raise InvalidRequest(f"`exclude` holds up to {MAX_EXCLUDED:,} ids.")
    prompt, error = check_query(prompt or "", "prompt"), check_query(error or "", "error")
    files = check_paths(paths, "paths")
    had = dict(each.strip("[] ").lower().partition(":")[::2] for each in exclude)
    place = access.locate(call, project, team)
    # Before the projects are locked, as the model may have to load.
    vectors = {text: vector_of(call, text) for text in (prompt, error) if text}
    with open_selections(call, place, rules_files) as selections:
        shown = choose(selections, Moment(prompt, error, files, actions, opens_task), had, vectors)
    if selections:
        pay_for_read(call, place.project.membership if place.project else None)
    return Delivery(access.name_for_writes(call, place), revision_of(selections), shown)


def choose(
    selections: Sequence[Selection], now: Moment, had: Mapping[str, str], vectors: Mapping[str, bytes | None]
) -> list[Shown]:
    """`had` holds the version of each memory that the agent has, and `vectors` each text's vector."""
    digest, changed = Digest(0, is_ranked=True), _changed(selections, had)
    given = had.keys() - {match.candidate.memory.id for match in changed}
    # A lesson is wanted at its error, however long ago it was read.
    failed = _for_error(selections, now.error, vectors.get(now.error))
    _add(digest, _within(named_paths(now.error), failed), (), _ERROR)
    _add(digest, changed, (), _PATHS)
    due = _by_id(selections, now.actions, "Comes with this action")
    due = [match for match in due if match.source.stands(match.candidate)]
    # So is the first rule of an action: by then, the start of the session is far behind.
    _add(digest, due, given - {match.candidate.memory.id for match in due[:1]}, _PATHS)
    _add(digest, for_paths(selections, now.files), given, _PATHS)
    is_task = now.opens_task and sets_a_task(now.prompt)
    found = for_prompt(selections, now.prompt, vectors.get(now.prompt), now.files, is_generous=is_task)
    _add(digest, found, given, _TASK if is_task else _FOLLOW_UP)
    return digest.shown()


def _by_id(selections: Sequence[Selection], ids: Iterable[str], why: str) -> list[Match]:
    return [
        Match(source, candidate, why)
        for each in ids
        for source in selections
        if (candidate := source.offered(each))
    ]


def _changed(selections: Sequence[Selection], had: Mapping[str, str]) -> list[Match]:
    """Otherwise the agent would go on by the old wording."""
    stale = (
        memory_id
        for source in selections
        for memory_id, version in had.items()
        if version
        and (memory := source.view.get(memory_id))
        and memory.rewrites
        and str(memory.version) != version
    )
    return _by_id(selections, stale, "Changed since it was given")


def for_paths(selections: Sequence[Selection], paths: Sequence[str]) -> list[Match]:
    return [
        Match(source, each, f"{'Applies to' if each.memory.paths else 'A note on'} {path}")
        for source in selections
        for each, path in source.for_paths(paths)
    ]


def for_prompt(
    selections: Sequence[Selection],
    prompt: str,
    vector: bytes | None,
    files: Sequence[str],
    *,
    is_generous: bool,
) -> Iterator[Match]:
    """Rules for the paths that it names, what its words bear on, and rules for the folders that it names."""
    if not prompt:
        return
    from hermit.delivery.work.scoring import bearing_on_prompt

    named = named_paths(prompt)
    scoped = (match for match in for_paths(selections, named) if match.candidate.memory.paths)
    yield from islice(scoped, _NAMED_PATH_MATCHES)
    found = bearing_on_prompt(selections, prompt, vector, is_generous=is_generous)
    by_text = (Match(source, each, "Bears on the task") for source, each in found)
    in_folders = (
        Match(source, each, "Applies to a folder that the task names")
        for source in (selections if is_generous else ())
        for each in source.for_folders(folder_names(prompt))[:_NAMED_PATH_MATCHES]
    )
    yield from _within([*named, *files], chain(by_text, in_folders))


def _for_error(selections: Sequence[Selection], error: str, vector: bytes | None) -> Iterator[Match]:
    if error:
        from hermit.delivery.work.scoring import bearing_on_error

        found = bearing_on_error(selections, error, vector)
        yield from (Match(source, each, "Matches the error") for source, each in found)


def _within(paths: Sequence[str], matches: Iterable[Match]) -> Iterator[Match]:
    return (match for match in matches if not lies_outside(match.candidate.memory.paths, paths))


def _add(digest: Digest, matches: Iterable[Match], given: Collection[str], limit: _Limit) -> None:
    """The best match goes in whatever its length, or a long memory could never be delivered."""
    new = (match for match in matches if match.candidate.memory.id not in given)
    entries = [match.entry(match.source.heading) for match in islice(new, limit.memories)]
    if entries:
        digest.room = digest.used + max(limit.tokens, digest.cost(entries[0]))
        digest.put_all(entries)
        # So that a line which proves dearer than its estimate is not dropped.
        digest.room += limit.tokens
