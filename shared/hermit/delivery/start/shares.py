"""What goes into a context, in what order and with what share. docs/delivery.md gives the reasoning."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest

from hermit.delivery.digest import AT_HAND, HANDOFF, HEADINGS, PINNED, RULES, SUSPECT, Digest, Entry
from hermit.delivery.features import Card, is_imported
from hermit.delivery.selection import Selection
from hermit.delivery.work.relevant import Match, for_paths
from hermit.times import age

_PER_KIND_IN_DIGEST = 10
# Each is one part in so many of the room that is left.
_HANDOFF_SHARE = 2
_AT_HAND_SHARE = 2
_FIRST_OF_KIND_SHARE = 4
_NEWEST_SHARE = 8
_NEWEST_OF_THE_REST_SHARE = 3
# With room to spare, a line reads best with its heading on it.
_LINES_TO_SHARE_A_HEADING = 5


@dataclass(frozen=True)
class Wanted:
    budget: str = "auto"
    rules_only: bool = False
    paths: Sequence[str] = ()
    task_matches: Callable[[], Sequence[Match]] = tuple
    """Called only if it can change the outcome, as it may have to load the model."""


def all_of(own: Selection, room: int, wanted: Wanted) -> Digest | None:
    """All that applies, if it fits. A full budget asks for every scope as well."""
    if wanted.budget == "digest" or wanted.rules_only:
        return None
    is_full = wanted.budget == "full"
    # No heading can have as many lines as there are tokens.
    digest = Digest(room, shares_from=room if is_full else _LINES_TO_SHARE_A_HEADING)
    entries = (_entry(own, card, "The whole project fits") for card in own.everything(as_asked=is_full))
    if not all(map(digest.put, chain(_handoff(own), entries))):
        return None
    has_more = not is_full and any(own.view.latest_scoped())
    return digest if not has_more or all(map(digest.put, _at_hand(own, wanted))) else None


def best_of(own: Selection, room: int, wanted: Wanted) -> Digest:
    digest = Digest(room)
    for handoff in () if wanted.rules_only else _handoff(own):
        digest.put_start(handoff, room // _HANDOFF_SHARE)
    _pin(digest, (_entry(own, card) for card in own.pinned()), room - digest.used)
    digest.put_all(_at_hand(own, wanted), (room - digest.used) // _AT_HAND_SHARE)
    rules = (_entry(own, card, brief=True) for card in own.rules())
    if wanted.rules_only:
        digest.put_all(rules)
        return digest

    per_kind = _PER_KIND_IN_DIGEST if wanted.budget == "digest" else None
    left, before = room - digest.used, digest.used
    # Shortest first, so that one long note cannot take the other kinds' part.
    firsts = sorted(own.recent(per_kind=1), key=lambda card: len(card.memory.text))
    digest.put_all(_recent(own, firsts), left // _FIRST_OF_KIND_SHARE)
    digest.put_all(_recent(own, own.recent(per_kind)), left // _NEWEST_SHARE - (digest.used - before))
    digest.put_all(rules)
    if per_kind is None:
        # Rules in a language or a style that `standing` cannot read are among these.
        digest.put_all(_recent(own, own.recent()), (room - digest.used) // _NEWEST_OF_THE_REST_SHARE)
        others = (card for card in own.candidates(imported=True) if card.topic and not card.is_suspect)
        digest.put_all(_entry(own, card, "From a rules file, with room left", brief=True) for card in others)
    digest.put_all(_recent(own, own.recent(per_kind)))
    digest.put_all(_recent(own, own.newest(per_kind)))
    return digest


def best_of_profiles(profiles: Sequence[Selection], room: int, wanted: Wanted) -> Digest:
    """Each has an equal part of the room, and then whatever the other has left."""
    digest = Digest(room, shares_from=_LINES_TO_SHARE_A_HEADING)
    for share in (room // len(profiles), room) if len(profiles) > 1 else (room,):
        for profile in profiles:
            end = min(digest.used + share, room)
            _pin(digest, _aside(profile, profile.pinned(), "Pinned"), end - digest.used)
            scoped = (match.entry(profile.heading) for match in for_paths([profile], wanted.paths))
            newest = () if wanted.rules_only else profile.newest()
            general = _aside(profile, chain(profile.rules(), newest), f"From {profile.project.ref}")
            digest.put_all(chain(scoped, general), end - digest.used)
    return digest


def _pin(digest: Digest, pins: Iterable[Entry], share: int) -> None:
    """Those that are too long show their start, and leave as much again for what follows."""
    end = digest.used + share
    too_long = digest.put_all(pins, share)
    for place, pin in enumerate(too_long):
        digest.put_start(pin, (end - digest.used) // (len(too_long) - place + 1))


def _entry(own: Selection, card: Card, why: str = "", *, brief: bool = False) -> Entry:
    memory, by = card.memory, own.byline(card.memory)
    if own.distrusts(card):
        section = SUSPECT
    elif memory.pinned:
        section, why = PINNED, "Pinned"
    elif card.is_rule:
        section, why = RULES, card.standing.why
    elif card.topic:
        # With the rest of its file, whatever its kind.
        section = RULES
    else:
        section, by = HEADINGS[memory.kind], None
    return Entry.of(card, section, why, by, brief=brief)


def _recent(own: Selection, cards: Iterable[Card]) -> Iterator[Entry]:
    return (
        _entry(own, card, f"A recent {card.memory.kind}", brief=is_imported(card.memory)) for card in cards
    )


def _aside(profile: Selection, cards: Iterable[Card], why: str) -> Iterator[Entry]:
    return (Entry.of(card, profile.heading, why, profile.byline(card.memory)) for card in cards)


def _handoff(own: Selection) -> Iterator[Entry]:
    if memory := own.view.own_handoff():
        yield Entry(
            Card(memory), HANDOFF, f"Your handoff, {age(memory.updated_at, own.view.now)}", (), memory.text
        )


def _at_hand(own: Selection, wanted: Wanted) -> Iterator[Entry]:
    """Files and task take turns, so that neither leaves the other no room."""
    turns = zip_longest(for_paths([own], wanted.paths), wanted.task_matches())
    return (match.entry(AT_HAND) for matches in turns for match in matches if match)
