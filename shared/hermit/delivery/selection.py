"""Which of a project's memories one agent may be handed, and in what order. It reads; it never formats."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain, islice, zip_longest

from hermit.accounts.calls import Call
from hermit.credit.charging import check_can_read
from hermit.delivery.checkout import RulesFiles
from hermit.delivery.digest import HEADINGS, newest_of_each_kind
from hermit.delivery.features import NOTES_ON_FILES, Card
from hermit.delivery.indexes import PathIndex, RuleIndex
from hermit.errors import InvalidRequest
from hermit.globs import first_matches, split_paths
from hermit.memories.cache.instance import open_all_cached
from hermit.memories.changes import check_unicode
from hermit.memories.memory import Memory
from hermit.memories.reading.view import View, view_of
from hermit.projects import access
from hermit.projects.access import ResolvedName
from hermit.projects.names import PROFILE
from hermit.projects.project import Project

MAX_PATHS = 200

_MAX_PATH_LENGTH = 1000
_CANDIDATES = 300
_SAVED_ALIKE = 100
_EARLY_IN_FILE = 0.8
_FIRST_UNDER_HEADING = 0.4
_IN_A_RULES_FILE = 0.5
_ID_TOKENS = 9
_LENGTH_PENALTY = 0.55
_SAME_TOPIC_PENALTY = 0.08
_REPEAT_PENALTY = 2.0
_REPEAT_SHARE = 0.7
_LOOK_BACK = 80


class Selection:
    """One project, for one call."""

    def __init__(self, project: Project, view: View, login: str, files: RulesFiles) -> None:
        self.project, self.view, self._login = project, view, login
        self._index = view.cached.follower(RuleIndex)
        self._candidates: dict[bool, list[Card]] = {}
        self._files = RulesFiles(
            set(filter(self.has_files_like, files.loaded)),
            {name: file for name, file in files.changed.items() if self.has_files_like(name)},
        )

    def has_files_like(self, source: str) -> bool:
        """A repository's CLAUDE.md is not the user's own, nor the team's."""
        return source.startswith("~") or not (self.project.is_profile or self.project.is_team_profile)

    @property
    def heading(self) -> str:
        if self.project.is_team_profile:
            return f"## Team {self.project.team}'s rules ({self.project.ref})"
        return (
            f"## About the user ({PROFILE})"
            if self.project.is_profile
            else f"## Memory of {self.project.ref}"
        )

    def card(self, memory: Memory | None) -> Card | None:
        """None for what the agent has already, and for handoffs, which only open a context."""
        if memory is None or memory.handoff or self._files.leaves_out(memory.source, memory.text):
            return None
        return self._index.card(memory)

    def offered(self, memory_id: str) -> Card | None:
        """The memory, if it may be handed over unasked."""
        card = self.card(self.view.in_force(memory_id))
        return None if card is None or self.distrusts(card) else card

    def distrusts(self, card: Card) -> bool:
        """Text that looks hostile passes only if the reader pinned it, and nobody has changed it since."""
        memory = card.memory
        return card.is_suspect and not (
            memory.pinned_by == self._login == (memory.editor or memory.author_login)
        )

    def byline(self, memory: Memory) -> str | None:
        """Everyone else who had a hand in a team's memory."""
        if self.project.membership is None:
            return None
        is_own = memory.author_id == self.view.viewer
        named = (self._login, memory.author_login)
        pinner, editor = memory.pinned_by, memory.editor if memory.rewrites else None
        others = [f"pinned by {pinner}"] if pinner and pinner not in named else []
        if editor and editor not in (*named, pinner):
            others.insert(0, f"edited by {editor}")
        return (
            " · ".join(["you" if is_own else memory.author_login, *others]) if others or not is_own else None
        )

    def everything(self, *, as_asked: bool) -> Iterator[Card]:
        """Unless it was asked for, without what is scoped, or looks hostile and is somebody else's."""
        unscoped = chain(self.view.latest_pinned(), newest_of_each_kind(self.view.cached, self.view.now))
        for memory in self.view.newest_first() if as_asked else unscoped:
            card = self.card(self.view.in_force(memory.id))
            if card and (
                as_asked or not (card.memory.paths or (self.distrusts(card) and self.byline(card.memory)))
            ):
                yield card

    def pinned(self) -> Iterator[Card]:
        return self._general(memory.id for memory in self.view.latest_pinned())

    def newest(self, per_kind: int | None = None) -> Iterator[Card]:
        return self._general(
            memory.id for memory in newest_of_each_kind(self.view.cached, self.view.now, per_kind)
        )

    def recent(self, per_kind: int | None = None) -> Iterator[Card]:
        """The newest, but for the sections of rules files, whose last are no newer than their first."""
        rounds = zip_longest(
            *(islice(self._general(self._index.latest_loose(kind)), per_kind) for kind in HEADINGS)
        )
        return (card for cards in rounds for card in cards if card)

    def rules(self) -> Iterator[Card]:
        """Standing rules, most worth their tokens first. Each lowers the worth of others like it."""
        waiting = [
            (-worth, card.memory.created_at, card.memory.id, worth, card) for card, worth in self._worths()
        ]
        heapq.heapify(waiting)
        given: list[Card] = []
        topics = Counter[str]()
        while waiting:
            _, created_at, memory_id, worth, card = heapq.heappop(waiting)
            repeats = any(_repeats(card, other) for other in given[-_LOOK_BACK:])
            now = worth - _SAME_TOPIC_PENALTY * topics[card.topic] - _REPEAT_PENALTY * repeats
            if waiting and now < -waiting[0][0]:
                heapq.heappush(waiting, (-now, created_at, memory_id, worth, card))
            else:
                given.append(card)
                topics[card.topic] += 1
                yield card

    def candidates(self, *, imported: bool) -> list[Card]:
        """Those that may be standing rules, the weightiest first."""
        if imported not in self._candidates:
            # A flood of saves in one wording must not hide the rules in another.
            ids = self._index.likeliest_rules(imported=imported, per_level=None if imported else _SAVED_ALIKE)
            cards = map(self.card, map(self.view.in_force, ids))
            likeliest = islice((card for card in cards if card and not card.memory.paths), _CANDIDATES)
            self._candidates[imported] = sorted(likeliest, key=_priority)
        return self._candidates[imported]

    def with_globs(self) -> Iterator[Card]:
        """Scoped memories, then the latest notes on files."""
        notes = (islice(self.view.latest_of_kind(kind), _CANDIDATES) for kind in NOTES_ON_FILES)
        cards = (self.offered(memory.id) for memory in chain(self.view.latest_scoped(), *notes))
        return (card for card in cards if card and card.globs)

    def with_actions(self) -> Iterator[tuple[Card, tuple[str, ...]]]:
        """Rules that come when the agent does something, each with the guard-like forms that say what."""
        yield from ()

    def for_paths(self, paths: Sequence[str]) -> list[tuple[Card, str]]:
        """Scoped memories and notes on these files, narrowest first, each with the path that it matched."""
        near = self.view.cached.follower(PathIndex).near(paths)
        cards = list(filter(None, map(self.card, map(self.view.in_force, near))))
        first = first_matches((card.globs for card in cards), paths)
        depths = [{name: depth for depth, name in enumerate(path.split("/"), 1)} for path in paths]
        found = [
            (max(_narrowness(glob, depths[index]) for glob in card.globs), card, paths[index])
            for card in cards
            if (index := first.get(card.globs)) is not None
        ]
        ranked = sorted(
            found, key=lambda match: (not match[1].memory.pinned, -match[0], *_priority(match[1]))
        )
        return [(card, path) for _, card, path in ranked if not self.distrusts(card)]

    def for_folders(self, names: Iterable[str]) -> list[Card]:
        """Memories scoped to a folder of one of these names."""
        cards = map(self.offered, self.view.cached.follower(PathIndex).under(names))
        return sorted((card for card in cards if card and card.memory.paths), key=_priority)

    def count_loaded(self) -> int:
        ids = chain.from_iterable(map(self._index.from_source, {*self._files.loaded, *self._files.changed}))
        return sum(self.card(memory) is None for memory in filter(None, map(self.view.in_force, ids)))

    def count_available(self) -> int:
        """Those in force, less what the agent has loaded and other people's handoffs."""
        others = sum(memory.author_id != self.view.viewer for memory in self.view.latest_handoffs())
        return self.view.count_in_force() - self.count_loaded() - others

    def _general(self, ids: Iterable[str]) -> Iterator[Card]:
        return (card for card in map(self.offered, ids) if card and not card.memory.paths)

    def _worths(self) -> Iterator[tuple[Card, float]]:
        """People put what matters most early in a file, and first under a heading."""
        files = defaultdict[str | None, list[Card]](list)
        for card in sorted(self.candidates(imported=True), key=lambda card: card.memory.created_at):
            files[card.memory.source].append(card)
        for cards in files.values():
            for place, card in enumerate(cards):
                opens = bool(card.topic) and (not place or cards[place - 1].topic != card.topic)
                bonus = _EARLY_IN_FILE * (0.5 - place / len(cards)) + _FIRST_UNDER_HEADING * opens
                if card.is_rule:
                    yield card, _worth(card) + bonus + _IN_A_RULES_FILE
        yield from ((card, _worth(card)) for card in self.candidates(imported=False) if card.is_rule)


@contextmanager
def open_selections(
    call: Call, place: ResolvedName, files: RulesFiles | None = None, *, is_free: bool = False
) -> Iterator[list[Selection]]:
    """The project if it exists, then its private parts, its team's profile and the reader's own."""
    membership = (place.project or place).membership
    team_profile = membership and access.team_profile(call, membership)
    profile = access.resolve_in(call, None, PROFILE).project
    found = (place.project, *access.private_parts(call, place), team_profile, profile)
    projects = list({project.id: project for project in found if project}.values())
    if place.project and not is_free:
        check_can_read(call, membership)
    with open_all_cached(call.runtime, projects) as all_cached:
        yield [
            Selection(project, view_of(call, cached), call.account.display_name, files or RulesFiles())
            for project, cached in zip(projects, all_cached, strict=True)
        ]


def check_paths(written: str | Sequence[str], field: str) -> list[str]:
    paths = split_paths(written)
    if len(paths) > MAX_PATHS or any(len(path) > _MAX_PATH_LENGTH for path in paths):
        raise InvalidRequest(
            f"Give up to {MAX_PATHS} paths of {_MAX_PATH_LENGTH:,} characters each.", field=field
        )
    check_unicode("".join(paths), field)
    return paths


def _worth(card: Card) -> float:
    return card.standing.weight - _LENGTH_PENALTY * math.log(card.tokens + _ID_TOKENS)


def _priority(card: Card) -> tuple[float, int, str]:
    return -card.standing.weight, card.memory.created_at, card.memory.id


def _repeats(card: Card, other: Card) -> bool:
    if card.commands and card.commands <= other.commands:
        return True
    return len(card.words & other.words) > _REPEAT_SHARE * len(card.words)


def _narrowness(glob: str, depths: Mapping[str, int]) -> int:
    """How deep in the path the glob's last plain name lies."""
    return max(depths.get(name, 0) for name in glob.split("/"))
