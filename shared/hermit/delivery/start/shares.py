"""What one project puts into a context, in what order and with what share."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, zip_longest
from typing import NamedTuple

from hermit.delivery.candidate import Candidate
from hermit.delivery.digest import AT_HAND, HANDOFF, Digest, Entry
from hermit.delivery.selection import Selection
from hermit.delivery.start.order import by_worth
from hermit.memories.formatting import one_line
from hermit.times import age

_PER_KIND_IN_DIGEST = 10
# Each is one part in so many of the room that is left.
_HANDOFF_SHARE = 2
_AT_HAND_SHARE = 2
_FIRST_OF_KIND_SHARE = 4
_NEWEST_SHARE = 8
_NEWEST_OF_THE_REST_SHARE = 3


class Wanted(NamedTuple):
    budget: str = "auto"
    rules_only: bool = False
    paths: Sequence[str] = ()
    branch: str | None = None
    for_task: Callable[[], Iterable[Entry]] = tuple
    """Called only if it can change the outcome, as it may have to load the model."""


def all_of(own: Selection, room: int, wanted: Wanted) -> Digest | None:
    """All that applies, if it fits. A full budget asks for what waits for a path or a task as well."""
    if wanted.budget == "digest" or wanted.rules_only:
        return None
    is_full = wanted.budget == "full"
    digest = Digest(room, has_whole_lines=is_full)
    entries = (own.at_start(each, "The whole project fits") for each in own.everything(as_asked=is_full))
    if not all(map(digest.put, chain(_handoff(own, wanted), entries))):
        return None
    has_more = len(digest.chosen) < own.count_available(wanted.branch)
    return digest if not has_more or all(map(digest.put, _at_hand(own, wanted))) else None


def best_of(own: Selection, room: int, wanted: Wanted) -> Digest:
    digest, per_kind = Digest(room), _PER_KIND_IN_DIGEST if wanted.budget == "digest" else None
    for handoff in () if wanted.rules_only else _handoff(own, wanted):
        digest.put_start(handoff, room // _HANDOFF_SHARE)
    too_long = digest.put_all(map(own.at_start, own.pinned()))
    # These show their start, and leave as much again for what follows.
    for place, pin in enumerate(too_long):
        digest.put_start(pin, digest.left // (len(too_long) - place + 1))
    digest.put_all(_at_hand(own, wanted), digest.left // _AT_HAND_SHARE)

    def put_recent(found: Iterable[Candidate], share: int | None = None) -> None:
        if not wanted.rules_only:
            digest.put_all((own.at_start(each, f"A recent {each.memory.kind}") for each in found), share)

    left = digest.left
    # Shortest first, so that one long note cannot take the other kinds' part.
    put_recent(sorted(own.recent(1), key=lambda each: each.tokens), left // _FIRST_OF_KIND_SHARE)
    put_recent(own.recent(per_kind), left // _NEWEST_SHARE - (left - digest.left))
    digest.put_runs(map(own.at_start, run) for run in by_worth(own.likely_rules))
    if wanted.budget != "digest" and not wanted.rules_only:
        put_recent(own.recent(), digest.left // _NEWEST_OF_THE_REST_SHARE)
        # Rules in a language or a style that `standing` cannot read are among these. Those that it can
        # read have had their turn, and one that came now might come without the rule that it qualifies.
        others = (each for each in own.likely_rules if each.topic and not (each.is_rule or each.points_back))
        digest.put_all(own.at_start(each, "From a rules file, with room left") for each in others)
    put_recent(own.recent(per_kind))
    return digest


def _handoff(own: Selection, wanted: Wanted) -> Iterator[Entry]:
    if memory := own.handoff(wanted.branch):
        when = age(memory.updated_at, own.view.now)
        where = f" on {one_line(memory.branch)}" if memory.branch else ""
        yield Entry(Candidate(memory), f"{HANDOFF} ({when}{where})", f"Your handoff, {when}", (), memory.text)


def _at_hand(own: Selection, wanted: Wanted) -> Iterator[Entry]:
    """Files and task take turns, so that neither leaves the other no room."""
    turns = chain.from_iterable(zip_longest(own.for_paths(wanted.paths), wanted.for_task()))
    return (own.at_start(entry.candidate, entry.why, AT_HAND) for entry in turns if entry)
