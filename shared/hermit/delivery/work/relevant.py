"""What an agent is handed while it works: with a prompt, on touching a file, or after a failed command."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from hermit.accounts.calls import Call
from hermit.credit.charging import pay_for_read
from hermit.delivery.checkout import RulesFiles
from hermit.delivery.digest import Digest, Entry
from hermit.delivery.features import Card
from hermit.delivery.layout import Shown, set_out
from hermit.delivery.selection import Selection, check_paths, open_selections
from hermit.delivery.watchlist import revision_of
from hermit.delivery.work.prompts import folder_names, intent
from hermit.errors import InvalidRequest
from hermit.memories.reading.recall import check_query
from hermit.memories.vectors import vector_of
from hermit.projects import access
from hermit.wording.paths import named_paths


class _Limit(NamedTuple):
    memories: int
    tokens: int


MAX_EXCLUDED = 2000

_PROMPT = _Limit(8, 340)
_ERROR = _Limit(2, 250)
_PATHS = _Limit(15, 600)
_NAMED_PATH_MATCHES = 4
_LINES_TO_SHARE_A_HEADING = 3


@dataclass(frozen=True)
class Delivery:
    project: str
    revision: str
    memories: Sequence[Shown]

    @property
    def text(self) -> str:
        return "\n".join(set_out(self.memories))


@dataclass(frozen=True)
class Match:
    source: Selection
    card: Card
    why: str

    def entry(self, section: str) -> Entry:
        return Entry.of(self.card, section, self.why, self.source.byline(self.card.memory))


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
    prompt_vector, error_vector = (vector_of(call, text) if text else None for text in (prompt, error))
    with open_selections(call, place, rules_files) as selections:
        digest = Digest(0, shares_from=_LINES_TO_SHARE_A_HEADING, is_ranked=True)
        changed = _changed(selections, had)
        given = had.keys() - {match.card.memory.id for match in changed}
        # A lesson is wanted at its error, however long ago it was read.
        _add(digest, for_error(selections, error, error_vector), (), _ERROR)
        _add(digest, changed, (), _PATHS)
        _add(digest, _by_id(selections, actions, "Comes with this action"), given, _PATHS)
        _add(digest, for_paths(selections, files), given, _PATHS)
        _add(digest, for_prompt(selections, prompt, prompt_vector, given), given, _PROMPT)
        shown = digest.shown()
    if selections:
        pay_for_read(call, place.project.membership if place.project else None)
    return Delivery(access.name_for_writes(call, place), revision_of(selections), shown)


def _by_id(selections: Sequence[Selection], ids: Iterable[str], why: str) -> list[Match]:
    return [
        Match(source, card, why) for each in ids for source in selections if (card := source.offered(each))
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
        Match(source, card, f"{'Applies to' if card.memory.paths else 'A note on'} {path}")
        for source in selections
        for card, path in source.for_paths(paths)
    ]


def for_prompt(
    selections: Sequence[Selection],
    prompt: str,
    vector: bytes | None,
    given: Collection[str] = (),
    *,
    asked: bool = False,
) -> list[Match]:
    """What was `given` still sets the bar: with the right rule in hand, a far weaker one is noise."""
    if not prompt:
        return []
    from hermit.delivery.work.relevance import bearing_on_prompt

    named = (match for match in for_paths(selections, named_paths(prompt)) if match.card.memory.paths)
    scoped = [match for match in named if match.card.memory.id not in given]
    found = bearing_on_prompt(selections, prompt, vector, asked=asked)
    folders = folder_names(prompt) if asked or intent(prompt) in ("work", "statement") else []
    in_folders = [
        Match(source, card, "Applies to a folder that the task names")
        for source in selections
        for card in source.for_folders(folders)
        if card.memory.id not in given
    ]
    by_text = [Match(source, card, "Bears on the task") for source, card in found]
    return [
        *scoped[:_NAMED_PATH_MATCHES],
        *by_text,
        *in_folders[:_NAMED_PATH_MATCHES],
        *scoped[_NAMED_PATH_MATCHES:],
    ]


def for_error(selections: Sequence[Selection], error: str, vector: bytes | None) -> list[Match]:
    if not error:
        return []
    from hermit.delivery.work.relevance import bearing_on_error

    return [
        Match(source, card, "Matches the error")
        for source, card in bearing_on_error(selections, error, vector)
    ]


def _add(digest: Digest, matches: Sequence[Match], given: Collection[str], limit: _Limit) -> None:
    """The best match goes in whatever its length, or a long memory could never be delivered."""
    new = {match.card.memory.id: match for match in matches if match.card.memory.id not in given}
    entries = [match.entry(match.source.heading) for match in new.values()]
    if entries:
        digest.room = digest.used + max(limit.tokens, digest.cost(entries[0]))
        digest.put_all(entries[: limit.memories])
        # So that a line which proves dearer than its estimate is not dropped.
        digest.room += limit.tokens
