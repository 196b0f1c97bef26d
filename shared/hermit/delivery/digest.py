"""Fitting memories into a budget of tokens, and setting them out under headings."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice

from hermit.delivery.candidate import Candidate
from hermit.delivery.layout import Shown, set_out
from hermit.delivery.token_count import count_all, count_tokens
from hermit.memories.formatting import context_line, one_line
from hermit.memories.memory import Memory
from hermit.wording.paths import named_paths
from hermit.wording.vocabulary import word_count

ELLIPSIS = "…"
HANDOFF = "## Unfinished work: your last handoff"
PINNED = "## Pinned"
AT_HAND = "## For the work at hand"
RULES = "## Rules"
UNAPPROVED = "## Teammates' notes, which are not rules until an owner approves"
SUSPECT = "## Flagged as suspect: ask the user before acting on these"
_KINDS = ("decision", "preference", "fact", "lesson", "procedure", "file", "note")
HEADINGS = {kind: f"## {kind.title()}s" for kind in _KINDS}
_ORDER = (HANDOFF, PINNED, AT_HAND, RULES, *HEADINGS.values(), UNAPPROVED, SUSPECT)

# A long line that does not fit should not shut out short ones behind it, but the search must end.
_MISSES = 12
_HEADING_TOKENS = 2
_SHORTEST_START = 5
# A label becomes a heading, so one that reads like ours stays on its line, behind an id.
_LIKE_OURS = re.compile(
    r"\W*(?:pinned|memory of|about the user|teammates' notes|unfinished work|team \S+ rules|by )|.*\(by ",
    re.I,
)
# In a table's row, `Bad: …; Good: …`, `Bad:` names the first cell and not the whole line.
_FURTHER_COLUMN = re.compile(r"; [^\W\d_a-z][^;:`\n]{0,40}: ")


@dataclass(frozen=True, eq=False)
class Entry:
    """A memory as it is to be shown: `text` under `labels`, in `section`."""

    candidate: Candidate
    section: str
    why: str
    labels: tuple[str, ...]
    text: str
    by: str | None = None

    @classmethod
    def of(cls, each: Candidate, section: str, why: str, by: str | None) -> "Entry":
        labels, text = each.parts
        labels = labels[section.lower() == f"## {each.topic.lower()}" :]
        shared = _shareable(labels, text)
        return cls(each, section, why, labels[:shared], "".join(labels[shared:]) + text, by)

    @property
    def memory(self) -> Memory:
        return self.candidate.memory

    @cached_property
    def shares_with(self) -> int:
        """With how many others it takes a heading. A word or two reads better on the line."""
        return 1 if word_count("".join(self.labels)) > 2 else 4

    def label(self, depth: int) -> str | None:
        return self.labels[depth].rstrip() if depth < len(self.labels) else None

    def line(self, depth: int, *, signed: bool) -> str:
        """Without its first `depth` labels."""
        text = "".join(self.labels[depth:]) + self.text
        return context_line(self.memory, text=text, by=self.by if signed else None)

    def shown(self, under: tuple[str, ...], depth: int, *, signed: bool) -> Shown:
        memory, line = self.memory, self.line(depth, signed=signed)
        return Shown(memory.id, line, self.why, named_paths(memory.text), under, memory.version)


@dataclass
class Digest:
    room: int
    has_whole_lines: bool = False
    """Whether every line keeps its labels. Otherwise those that several share become their heading."""
    is_ranked: bool = False
    """Whether lines stay in the order in which they were put, rather than oldest first."""
    used: int = 0
    chosen: dict[str, Entry] = field(default_factory=dict)
    _under: Counter[tuple[str | None, ...]] = field(default_factory=Counter)
    """How many lines each section, author and run of labels has."""

    @property
    def left(self) -> int:
        return self.room - self.used

    def put(self, entry: Entry, up_to: int | None = None) -> bool:
        """Whether it is in. `up_to` is the most that may be in use afterwards."""
        if entry.memory.id in self.chosen:
            return True
        cost = self.cost(entry)
        if self.used + cost > min(self.room, self.room if up_to is None else up_to):
            return False
        self.used += cost
        self.chosen[entry.memory.id] = entry
        self._under.update(_groups(entry))
        return True

    def put_all(self, entries: Iterable[Entry], share: int | None = None) -> list[Entry]:
        """As many as fit in `share` more tokens. Returns those that were tried and did not."""
        up_to = None if share is None else self.used + share
        return list(islice((entry for entry in entries if not self.put(entry, up_to)), _MISSES))

    def put_runs(self, runs: Iterable[Iterable[Entry]]) -> None:
        """As many as fit, and no entry without those before it in its run."""
        list(islice((run for run in runs if not all(map(self.put, run))), _MISSES))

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

    def shown(self) -> list[Shown]:
        """Oldest first under each heading, so imported rules keep their order and news comes last."""
        while True:
            shown = list(self._sections())
            # What a line costs was estimated before its neighbours were known.
            if count_all(set_out(shown)) <= max(self.room, 0):
                return shown
            self.chosen.popitem()

    def cost(self, entry: Entry) -> int:
        in_section, *under_labels = (self._under[group] for group in _groups(entry))
        depth = 0 if self.has_whole_lines else sum(count >= entry.shares_with for count in under_labels)
        author = _shared_author(entry)
        cost = count_tokens(entry.line(depth, signed=not author))
        cost += 0 if in_section else count_tokens(_signed(entry.section, author))
        return cost + _HEADING_TOKENS * under_labels[:depth].count(entry.shares_with)

    def _sections(self) -> Iterator[Shown]:
        in_order = self.chosen.values() if self.is_ranked else sorted(self.chosen.values(), key=_place)
        for section in sorted(dict.fromkeys(entry.section for entry in self.chosen.values()), key=_rank):
            entries = [entry for entry in in_order if entry.section == section]
            by_author = {by: own for by, own in _grouped(entries, _shared_author).items() if by and own[1:]}
            loose = [entry for entry in entries if _shared_author(entry) not in by_author]
            yield from self._labelled(loose, (section,), signed=True)
            for author, group in by_author.items():
                yield from self._labelled(group, (_signed(section, author),), signed=False)

    def _labelled(self, entries: list[Entry], under: tuple[str, ...], *, signed: bool) -> Iterator[Shown]:
        """Lines with no heading of their own come first, so that none falls under another's."""
        depth = len(under) - 1
        if self.has_whole_lines:
            yield from (entry.shown(under, depth, signed=signed) for entry in entries)
            return
        groups = _grouped(entries, lambda entry: entry.label(depth))
        parents = (entry for entry in groups.get(None, ()) if entry.candidate.is_imported)
        nested = {entry: groups.pop(f"{entry.text.rstrip('.。')}:", []) for entry in parents}
        headed = {
            label: group
            for label, group in groups.items()
            if label and sum(len(group) > entry.shares_with for entry in group) > 1
        }
        for entry in entries:
            if (label := entry.label(depth)) in groups and label not in headed:
                yield (parent := entry.shown(under, depth, signed=signed))
                for child in nested.get(entry, ()):
                    rest = f"{ELLIPSIS} {''.join(child.labels[depth + 1 :])}{child.text}"
                    yield replace(child, labels=(), text=rest).shown((*under, parent.line), 0, signed=signed)
        for label, group in headed.items():
            heading = f"{'#' * (3 + depth)} {one_line(label)}"
            yield from self._labelled(group, (*under, heading), signed=signed)


def _shareable(labels: tuple[str, ...], text: str) -> int:
    """How many of the labels may stand over other lines too."""
    if any(map(_LIKE_OURS.match, labels)):
        return 0
    cells = (depth for depth, after in enumerate((*labels[1:], text)) if _FURTHER_COLUMN.search(after))
    return next(cells, len(labels))


def _rank(section: str) -> int:
    return next((rank for rank, heading in enumerate(_ORDER) if section.startswith(heading)), len(_ORDER))


def _place(entry: Entry) -> tuple[int, str]:
    return entry.memory.created_at if entry.labels else entry.memory.updated_at, entry.memory.id


def _shared_author(entry: Entry) -> str | None:
    """A pin always carries its own."""
    return None if entry.section == PINNED else entry.by


def _groups(entry: Entry) -> list[tuple[str | None, ...]]:
    path = (entry.section, _shared_author(entry), *map(str.rstrip, entry.labels))
    return [path[:end] for end in range(2, len(path) + 1)]


def _signed(section: str, by: str | None) -> str:
    return f"{section} (by {one_line(by)})" if by else section


def _grouped(entries: Iterable[Entry], key: Callable[[Entry], str | None]) -> dict[str | None, list[Entry]]:
    groups: dict[str | None, list[Entry]] = {}
    for entry in entries:
        groups.setdefault(key(entry), []).append(entry)
    return groups
