"""Which of a file's new rules is the edit of which that has gone. Pure."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

_ALIKE_ANYWHERE = 0.6
_ALIKE_IN_PLACE = 0.3
_MOST_COMPARISONS = 100_000
_MOST_IN_ONE_PLACE = 8
_END = 3
# Scripts without spaces are compared character by character.
_WORD = re.compile(r"[\u0e00-\u0e7f\u3040-\u9fff]|[^\W_\u0e00-\u0e7f\u3040-\u9fff]+")
_FILLER = frozenset("a an and are be for in is it of on or the to with".split())  # noqa: SIM905
# Too many rules start with these for a shared one to tell anything.
_OPENERS = frozenset("all always avoid do don keep must never no not prefer run t use we you".split())  # noqa: SIM905

Pairs = dict[int, int]


@dataclass(frozen=True)
class Version:
    """One rule, before or after."""

    whole: str
    body: str
    text: str = ""
    """Without its headings. Empty if it was forgotten."""
    headed: str = ""
    """With them."""
    by_place: bool = False
    """Its words are lost, or are a person's, so its place and its ends may be all there is to go by."""
    ends: str = ""

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(_WORD.findall(self.text.casefold())) - _FILLER


def ends_of(text: str, hash_of: Callable[[str], str]) -> str:
    words = [word for word in _WORD.findall(text.casefold()) if word not in _FILLER | _OPENERS] or [text]
    return hash_of(words[0])[:_END] + hash_of(words[-1])[:_END]


def pair_edits(before: Sequence[Version], after: Sequence[Version], new: Collection[int]) -> Pairs:
    """Places in `before` to places in `after`. Only those in `new` can be edits."""
    places = {version.whole: place for place, version in enumerate(after)}
    kept = {place: places[old.whole] for place, old in enumerate(before) if old.whole in places}
    pairs: Pairs = {}

    def gaps() -> Iterable[tuple[list[int], list[int]]]:
        return _gaps(len(before), len(after), kept | pairs, new)

    def everything() -> tuple[list[int], list[int]]:
        parts = list(gaps())
        return sorted(n for gone, _ in parts for n in gone), sorted(n for _, fresh in parts for n in fresh)

    pairs |= pair_anywhere(before, after, *everything())
    for gone, fresh in gaps():
        pairs |= most_alike(before, after, gone, fresh, _ALIKE_IN_PLACE)
    for gone, fresh in gaps():
        pairs |= _sharing_an_end(before, after, [old for old in gone if before[old].by_place], fresh)
    for gone, fresh in gaps():
        # Of a rule that was last seen without its ends, nothing but the place is known.
        blind = [old for old in gone if before[old].by_place and len(before[old].ends) < 2 * _END]
        pairs |= dict(zip(blind, fresh if len(fresh) <= 2 else (), strict=False))
    return pairs


def pair_anywhere(
    before: Sequence[Version], after: Sequence[Version], gone: Sequence[int], fresh: Sequence[int]
) -> Pairs:
    """Those that differ only in their headings, and then those that share most of their words."""
    pairs = _same_bodies(before, after, gone, fresh)
    taken = set(pairs.values())
    rest = [old for old in gone if old not in pairs], [now for now in fresh if now not in taken]
    return pairs | most_alike(before, after, *rest)


def most_alike(
    before: Sequence[Version],
    after: Sequence[Version],
    gone: Sequence[int],
    fresh: Sequence[int],
    least: float = _ALIKE_ANYWHERE,
) -> Pairs:
    """The likest first, and of equals the nearest. In a huge rewrite, only neighbours are compared."""
    reach, scored = _MOST_COMPARISONS // max(2 * len(gone), 1), []
    for rank, old in enumerate(gone):
        middle = rank * len(fresh) // len(gone)
        for now in fresh[max(middle - reach, 0) : middle + reach + 1]:
            if (score := _likeness(before[old], after[now])) >= least:
                scored.append((-score, abs(old - now), old, now))
    pairs: Pairs = {}
    taken = set()
    for *_, old, now in sorted(scored):
        if old not in pairs and now not in taken:
            pairs[old] = now
            taken.add(now)
    return pairs


def _likeness(old: Version, now: Version) -> float:
    if not old.words or not now.words:
        return 0
    shared = 2 * len(old.words & now.words) / (len(old.words) + len(now.words))
    # A rule that gains its reason or its command may triple in length.
    # The words before a command count as one of its headings.
    is_extended = len(old.words) > 2 and any(
        was and is_now.startswith(was.rstrip(".:"))
        for was, is_now in ((old.text, now.text), (old.headed, now.headed))
    )
    return max(shared, _ALIKE_ANYWHERE) if is_extended else shared


def _same_bodies(
    before: Sequence[Version], after: Sequence[Version], gone: Sequence[int], fresh: Sequence[int]
) -> Pairs:
    waiting = defaultdict(list)
    for now in reversed(fresh):
        waiting[after[now].body].append(now)
    return {old: waiting[before[old].body].pop() for old in gone if waiting[before[old].body]}


def _sharing_an_end(
    before: Sequence[Version], after: Sequence[Version], gone: list[int], fresh: list[int]
) -> Pairs:
    """The hashes are so short that they count only among a few rules in one place."""
    pairs: Pairs = {}
    for old in gone if len(fresh) <= _MOST_IN_ONE_PLACE else ():
        first, last = before[old].ends[:_END], before[old].ends[_END:]
        alike = [now for now in fresh if first == after[now].ends[:_END] or last == after[now].ends[_END:]]
        if len(alike) == 1 and alike[0] not in pairs.values():
            pairs[old] = alike[0]
    return pairs


def _gaps(before: int, after: int, settled: Pairs, new: Collection[int]) -> list[tuple[list[int], list[int]]]:
    """What is unsettled on each side, grouped by the settled rule above it."""
    gaps: dict[int, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    above = -1
    for old in range(before):
        if old in settled:
            above = settled[old]
        else:
            gaps[above][0].append(old)
    above, anchors = -1, set(settled.values())
    for now in range(after):
        if now in anchors:
            above = now
        elif now in new:
            gaps[above][1].append(now)
    return list(gaps.values())
