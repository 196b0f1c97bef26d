"""What goes into a context, in what order and with what share."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest

from hermit.delivery.candidate import Candidate
from hermit.delivery.digest import (
    AT_HAND,
    HANDOFF,
    HEADINGS,
    PINNED,
    RULES,
    SUSPECT,
    UNAPPROVED,
    Digest,
    Entry,
)
from hermit.delivery.selection import Selection
from hermit.delivery.start.order import by_worth
from hermit.delivery.work.relevant import Match, for_paths
from hermit.memories.formatting import one_line
from hermit.times import age

_PER_KIND_IN_DIGEST = 10
# Each is one part in so many of the room that is left.
_HANDOFF_SHARE = 2
_AT_HAND_SHARE = 2
_FIRST_OF_KIND_SHARE = 4
_NEWEST_SHARE = 8
_NEWEST_OF_THE_REST_SHARE = 3


@dataclass(frozen=True)
class Wanted:
    budget: str = "auto"
    rules_only: bool = False
    paths: Sequence[str] = ()
    branch: str | None = None
    task_matches: Callable[[], Sequence[Match]] = tuple
    """Called only if it can change the outcome, as it may have to load the model."""


def all_of(own: Selection, room: int, wanted: Wanted) -> Digest | None:
    """All that applies, if it fits. A full budget asks for what waits for a path or a task as well."""
    if wanted.budget == "digest" or wanted.rules_only:
        return None
    is_full = wanted.budget == "full"
    digest = Digest(room, has_whole_lines=is_full)
    entries = (_entry(own, each, "The whole project fits") for each in own.everything(as_asked=is_full))
    if not all(map(digest.put, chain(_handoff(own, wanted), entries))):
        return None
    has_more = len(digest.chosen) < own.count_available(wanted.branch)
    return digest if not has_more or all(map(digest.put, _at_hand(own, wanted))) else None


def best_of(own: Selection, room: int, wanted: Wanted) -> Digest:
    digest = Digest(room)
    for handoff in () if wanted.rules_only else _handoff(own, wanted):
        digest.put_start(handoff, room // _HANDOFF_SHARE)
    _pin(digest, (_entry(own, each) for each in own.pinned()), digest.left)
    digest.put_all(_at_hand(own, wanted), digest.left // _AT_HAND_SHARE)
    per_kind = _PER_KIND_IN_DIGEST if wanted.budget == "digest" else None
    if not wanted.rules_only:
        left = digest.left
        # Shortest first, so that one long note cannot take the other kinds' part.
        firsts = sorted(own.recent(per_kind=1), key=lambda each: len(each.memory.text))
        digest.put_all(_recent(own, firsts), left // _FIRST_OF_KIND_SHARE)
        digest.put_all(_recent(own, own.recent(per_kind)), left // _NEWEST_SHARE - (left - digest.left))
    rules = by_worth(own.likely_rules())
    digest.put_runs([_entry(own, each) for each in run] for run in rules)
    if wanted.rules_only:
        return digest
    if per_kind is None:
        digest.put_all(_recent(own, own.recent()), digest.left // _NEWEST_OF_THE_REST_SHARE)
        # Rules in a language or a style that `standing` cannot read are among these.
        others = (each for each in own.likely_rules() if each.topic and not each.points_back)
        digest.put_all(_entry(own, each, "From a rules file, with room left") for each in others)
    digest.put_all(_recent(own, own.recent(per_kind)))
    return digest


def best_of_profiles(profiles: Sequence[Selection], room: int, wanted: Wanted) -> Digest:
    """Pins first. Each profile has an equal part of the room, and then whatever the other has left."""
    digest = Digest(room)
    for parts in (len(profiles), 1):
        for profile in profiles:
            _pin(digest, _aside(profile, profile.pinned(), "Pinned"), room // parts, may_cut=parts == 1)
    for parts in (len(profiles), 1):
        share = digest.left // max(parts, 1)
        for profile in profiles:
            scoped = (match.entry(profile.heading) for match in for_paths([profile], wanted.paths))
            rules = chain.from_iterable(by_worth(profile.likely_rules()))
            general = chain(rules, () if wanted.rules_only else profile.newest())
            digest.put_all(chain(scoped, _aside(profile, general, f"From {profile.project.ref}")), share)
    return digest


def _pin(digest: Digest, pins: Iterable[Entry], share: int, *, may_cut: bool = True) -> None:
    """Those that are too long show their start, and leave as much again for what follows."""
    too_long = digest.put_all(pins, share)
    for place, pin in enumerate(too_long if may_cut else ()):
        digest.put_start(pin, digest.left // (len(too_long) - place + 1))


def _entry(own: Selection, each: Candidate, why: str = "") -> Entry:
    memory, by = each.memory, own.byline(each.memory)
    if own.distrusts(each):
        section = SUSPECT
    elif not own.stands(each):
        section = UNAPPROVED
    elif memory.pinned:
        section, why = PINNED, "Pinned"
    elif each.is_rule:
        section, why = RULES, each.cues.why
    elif each.topic:
        # With the rest of its file, whatever its kind.
        section, why = RULES, why or "A rule below rests on it"
    else:
        section, by = HEADINGS[memory.kind], None
    return Entry.of(each, section, why, by)


def _recent(own: Selection, found: Iterable[Candidate]) -> Iterator[Entry]:
    return (_entry(own, each, f"A recent {each.memory.kind}") for each in found)


def _aside(profile: Selection, found: Iterable[Candidate], why: str) -> Iterator[Entry]:
    """A team's profile holds its rules, so nothing that is unapproved goes under its heading."""
    standing = filter(profile.stands, found)
    return (Entry.of(each, profile.heading, why, profile.byline(each.memory)) for each in standing)


def _handoff(own: Selection, wanted: Wanted) -> Iterator[Entry]:
    if memory := own.view.own_handoff(wanted.branch):
        when = age(memory.updated_at, own.view.now)
        where = f" on {one_line(memory.branch)}" if memory.branch else ""
        yield Entry(Candidate(memory), f"{HANDOFF} ({when}{where})", f"Your handoff, {when}", (), memory.text)


def _at_hand(own: Selection, wanted: Wanted) -> Iterator[Entry]:
    """Files and task take turns, so that neither leaves the other no room."""
    turns = zip_longest(for_paths([own], wanted.paths), wanted.task_matches())
    matches = (match for matches in turns for match in matches if match)
    return (match.entry(AT_HAND if own.stands(match.candidate) else UNAPPROVED) for match in matches)
