"""Fitting memories into a budget of tokens, and setting them out under headings."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, islice, zip_longest

from hermit.delivery.features import Card
from hermit.delivery.layout import Shown, set_out
from hermit.delivery.token_count import count_tokens
from hermit.memories.cache.project import CachedProject
from hermit.memories.formatting import one_line
from hermit.memories.memory import Memory
from hermit.wording.standing import ELLIPSIS

HANDOFF = "## Unfinished work: your last handoff"
PINNED = "## Pinned"
AT_HAND = "## For the work at hand"
RULES = "## Rules"
SUSPECT = "## Flagged as suspect: ask the user before acting on these"
HEADINGS = {
    "decision": "## Decisions",
    "preference": "## Preferences",
    "fact": "## Facts",
    "lesson": "## Lessons",
    "procedure": "## Procedures",
    "file": "## Files",
    "note": "## Notes",
}
_ORDER = {
    heading: place
    for place, heading in enumerate((HANDOFF, PINNED, AT_HAND, RULES, *HEADINGS.values(), SUSPECT))
}

# A long line that does not fit should not shut out short ones behind it, but the search must end.
_MISSES = 12
_HEADING_TOKENS = 2
_SHORTEST_START = 5
# A label becomes a heading, so one that reads like ours stays on its line, behind an id.
_LIKE_OURS = re.compile(
    r"\W*(?:pinned|memory of|about the user|unfinished work|team \S+ rules|by )|.*\(by ", re.I
)
# In a table's row, `Bad: …; Good: …`, `Bad:` names the first cell and not the whole line.
_FURTHER_COLUMN = re.compile(r"; [^\W\d_a-z][^;:`\n]{0,40}: ")


@dataclass(frozen=True)
class Entry:
    """A memory as it is to be shown: `text` under `labels`, in `section`."""

    card: Card
    section: str
    why: str
    labels: tuple[str, ...]
    text: str
    by: str | None = None

    @classmethod
    def of(cls, card: Card, section: str, why: str, by: str | None = None, *, brief: bool = False) -> "Entry":
        labels, text = card.parts[0], card.gist if brief else card.parts[1]
        shared = _shareable(labels, text)
        return cls(card, section, why, labels[:shared], "".join(labels[shared:]) + text, by)

    def line(self, depth: int = 0, *, signed: bool = True) -> tuple[str, int]:
        """Without its first `depth` labels, and with its count of tokens."""
        text = "".join(self.labels[depth:]) + self.text
        return self.card.line(text, self.by if signed else None)


def heading_by_kind(memory: Memory) -> str:
    return PINNED if memory.pinned else HEADINGS[memory.kind]


@dataclass
class Digest:
    room: int
    heading_of: Callable[[Memory], str] = heading_by_kind
    used: int = 0
    chosen: dict[str, Memory] = field(default_factory=dict)
    shares_from: int = 2
    """How many lines must have a label before it becomes their heading."""
    is_ranked: bool = False
    """Whether lines stay in the order in which they were put, rather than oldest first."""
    _entries: list[Entry] = field(default_factory=list)
    _under: Counter[tuple[str | None, ...]] = field(default_factory=Counter)
    """How many lines each section, author and run of labels has."""

    def add(self, memory: Memory) -> bool:
        return self.put(Entry.of(Card(memory), self.heading_of(memory), ""))

    def fill(self, memories: Iterable[Memory]) -> None:
        self.put_all(Entry.of(Card(memory), self.heading_of(memory), "") for memory in memories)

    def put(self, entry: Entry, up_to: int | None = None) -> bool:
        """Whether it is in. `up_to` is the most that may be in use afterwards."""
        memory = entry.card.memory
        if memory.id in self.chosen:
            return True
        cost = self.cost(entry)
        if self.used + cost > min(self.room, self.room if up_to is None else up_to):
            return False
        self.used += cost
        self.chosen[memory.id] = memory
        self._entries.append(entry)
        self._under.update(_groups(entry))
        return True

    def put_all(self, entries: Iterable[Entry], share: int | None = None) -> list[Entry]:
        """As many as fit in `share` more tokens. Returns those that were tried and did not."""
        up_to, missed = None if share is None else self.used + share, []
        for entry in entries:
            if not self.put(entry, up_to):
                missed.append(entry)
                if len(missed) == _MISSES:
                    break
        return missed

    def put_start(self, entry: Entry, share: int) -> bool:
        """All of it or else as much of its start as fits in `share` tokens."""
        up_to, text = self.used + share, "".join(entry.labels) + entry.text
        while not self.put(entry, up_to):
            text = text[: int(len(text) * min(0.95, max(share, 0) / self.cost(entry)))]
            text = text if text[-1:].isspace() or " " not in text[-20:] else text.rpartition(" ")[0]
            if count_tokens(text) < _SHORTEST_START:
                return False
            entry = replace(entry, labels=(), text=f"{text.rstrip()} {ELLIPSIS}")
        return True

    def lines(self) -> list[str]:
        return set_out(self.shown())

    def shown(self) -> list[Shown]:
        """Oldest first under each heading, so imported rules keep their order and news comes last."""
        while True:
            shown = list(self._sections())
            # What a line costs was estimated before its neighbours were known.
            if sum(map(count_tokens, set_out(shown))) <= max(self.room, 0):
                return shown
            del self.chosen[self._entries.pop().card.memory.id]

    def cost(self, entry: Entry) -> int:
        in_section, *under_labels = (self._under[group] + 1 for group in _groups(entry))
        depth = sum(count >= self.shares_from for count in under_labels)
        author = _shared_author(entry)
        _, cost = entry.line(depth, signed=not author)
        cost += count_tokens(_signed(entry.section, author)) if in_section == 1 else 0
        return cost + _HEADING_TOKENS * under_labels.count(self.shares_from)

    def _sections(self) -> Iterator[Shown]:
        sections = defaultdict[str, list[Entry]](list)
        for entry in self._entries:
            sections[entry.section].append(entry)
        for section in sorted(sections, key=lambda section: _ORDER.get(section, len(_ORDER))):
            entries = sections[section] if self.is_ranked else sorted(sections[section], key=_place)
            loose, by_author = _partition(entries, _shared_author, 2)
            yield from self._labelled(loose, (section,), signed=True)
            for author, group in by_author.items():
                yield from self._labelled(group, (_signed(section, author),), signed=False)

    def _labelled(self, entries: list[Entry], under: tuple[str, ...], *, signed: bool) -> Iterator[Shown]:
        """Lines with no heading of their own come first, so that none falls under another's."""
        depth = len(under) - 1
        loose, groups = _partition(entries, lambda entry: _label(entry, depth), self.shares_from)
        for entry in loose:
            memory, (line, _) = entry.card.memory, entry.line(depth, signed=signed)
            shortened = "".join(entry.labels) + entry.text != memory.text
            yield Shown(memory.id, line, entry.why, entry.card.mentions, under, memory.version, shortened)
        for label, group in groups.items():
            heading = f"{'#' * (3 + depth)} {one_line(label)}"
            yield from self._labelled(group, (*under, heading), signed=signed)


def _shareable(labels: tuple[str, ...], text: str) -> int:
    """How many of the labels may stand over other lines too."""
    if any(map(_LIKE_OURS.match, labels)):
        return 0
    cells = (depth for depth, after in enumerate((*labels[1:], text)) if _FURTHER_COLUMN.search(after))
    return next(cells, len(labels))


def _place(entry: Entry) -> tuple[int, str]:
    memory = entry.card.memory
    return memory.created_at if entry.labels else memory.updated_at, memory.id


def _label(entry: Entry, depth: int) -> str | None:
    return entry.labels[depth].rstrip() if depth < len(entry.labels) else None


def _shared_author(entry: Entry) -> str | None:
    """A pin always carries its own."""
    return None if entry.section == PINNED else entry.by


def _groups(entry: Entry) -> list[tuple[str | None, ...]]:
    path = (entry.section, _shared_author(entry), *map(str.rstrip, entry.labels))
    return [path[:end] for end in range(2, len(path) + 1)]


def _signed(section: str, by: str | None) -> str:
    return f"{section} (by {one_line(by)})" if by else section


def _partition(
    entries: list[Entry], key: Callable[[Entry], str | None], least: int
) -> tuple[list[Entry], dict[str, list[Entry]]]:
    """Those whose key too few share, and the rest by key."""
    counts = Counter(map(key, entries))
    loose, groups = list[Entry](), defaultdict[str, list[Entry]](list)
    for entry in entries:
        name = key(entry)
        (groups[name] if name and counts[name] >= least else loose).append(entry)
    return loose, groups


def whole(cached: CachedProject, room: int, now: int) -> Digest | None:
    """Every unscoped memory in force, if they fit. It applies no view, so a context uses `filling.all_of`."""
    digest = Digest(room)
    memories = chain(cached.latest_pinned(now), newest_of_each_kind(cached, now))
    return digest if all(map(digest.add, memories)) else None


def newest_of_each_kind(cached: CachedProject, now: int, at_most: int | None = None) -> Iterator[Memory]:
    """The kinds take turns, so that a flood of notes cannot crowd out the few decisions."""
    rounds = zip_longest(*(islice(cached.latest_of_kind(kind, now), at_most) for kind in HEADINGS))
    return (memory for memories in rounds for memory in memories if memory)
