"""One project's part of a context. It ends with how much is missing, and on what topics."""

from collections import Counter
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from hermit.delivery.layout import Shown, set_out
from hermit.delivery.selection import Selection
from hermit.delivery.start.shares import Wanted, all_of, best_of
from hermit.delivery.token_count import count_all, count_tokens, fitting
from hermit.memories.formatting import one_line
from hermit.wording.talk import subject_words

_TOPICS_SHARE, _MOST_FOR_TOPICS = 30, 200
_SAMPLE = 120
_TOPIC_LENGTHS = range(2, 41)


class Part(NamedTuple):
    shown: Sequence[Shown] = ()
    closing: Sequence[str] = ()
    is_whole: bool = True
    """Whether all that applies is in it."""
    left_out: int = 0
    pins_left_out: int = 0

    @property
    def tokens(self) -> int:
        return count_all([*set_out(self.shown), *self.closing])


def part_of(own: Selection, room: int, wanted: Wanted) -> Part:
    available, pins = own.count_available(wanted.branch), set(own.pinned_ids())
    least = count_tokens(_closing_line(own, available, len(pins), room))
    for_topics = min(room // _TOPICS_SHARE, _MOST_FOR_TOPICS)
    everything = all_of(own, room, wanted)
    if everything and len(everything.chosen) < available:
        everything.room -= least
    is_whole = everything is not None and len(everything.chosen) == len(shown := everything.shown())
    if not is_whole:
        shown = best_of(own, room - least - for_topics, wanted).shown()
    ids, left = {each.id for each in shown}, min(room - count_all(set_out(shown)), least + for_topics)
    if (missing := (available - len(ids), len(pins - ids)))[0]:
        closing = _closing_line(own, *missing, left, _topics(own, ids))
        return Part(shown, fitting([closing], left), is_whole, *missing)
    nothing = "Nothing beyond the files that you have loaded." if own.count_loaded() else "No memories yet."
    return Part(shown, () if shown or own.is_aside else fitting([nothing], room), is_whole)


def _closing_line(own: Selection, count: int, pins: int, room: int, topics: Sequence[str] = ()) -> str:
    """The fullest form that fits."""
    pinned = f", {pins} pinned" if pins else ""
    what = f"not shown from {own.project.ref}" if own.is_aside else "more left out"
    line = f"({count} {what}{pinned}; find them with hermit_recall"
    lines = [f"({count} {what.removeprefix('more ')}{pinned})", f"{line})"]
    lines += (f"{line}. Topics: {', '.join(topics[:end])})" for end in range(1, min(len(topics), 40) + 1))
    return next((line for line in reversed(lines) if count_tokens(line) <= room), lines[0])


def _topics(own: Selection, ids: set[str]) -> list[str]:
    """Headings, scopes and words of saved notes, the least covered first, from a bounded sample."""
    missing, begun = Counter[str](), Counter[str]()
    for each in own.likely_rules:
        (begun if each.memory.id in ids else missing)[each.topic] += 1
    scoped = (each.memory for each in islice(own.with_globs(), _SAMPLE) if each.memory.id not in ids)
    missing.update(f"rules for {memory.paths[0]}" for memory in scoped if memory.paths)
    notes = (each.memory.text for each in islice(own.recent(), _SAMPLE) if each.memory.id not in ids)
    words = Counter(word for note in notes for word in subject_words(note)[:3] if len(word) > 4)
    # A word is a poorer topic than a heading, so it counts for less.
    missing.update({word: count // 3 for word, count in words.items()})
    ranked = sorted(+missing, key=lambda topic: -missing[topic] / (1 + begun[topic]))
    # With no aside, and nothing that could end our line early.
    tidy = (one_line(topic.partition(" (")[0].translate(dict.fromkeys(b"()`"))) for topic in ranked)
    return list(dict.fromkeys(topic for topic in tidy if len(topic) in _TOPIC_LENGTHS))
