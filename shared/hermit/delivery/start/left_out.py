"""The last lines of a context: how much is missing, and on what topics, so that an agent knows to ask."""

from collections import Counter
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from hermit.delivery.layout import Shown
from hermit.delivery.selection import Selection
from hermit.delivery.token_count import count_tokens
from hermit.memories.formatting import one_line
from hermit.wording.talk import subject_words

_SAMPLE = 120
_TOPIC_LENGTHS = range(2, 41)


class LeftOut(NamedTuple):
    memories: int = 0
    pins: int = 0

    @property
    def of_them_pinned(self) -> str:
        return f", {self.pins} pinned" if self.pins else ""


def left_out(selections: Sequence[Selection], shown: Sequence[Shown], branch: str | None = None) -> LeftOut:
    pins = {memory_id for selection in selections for memory_id in selection.pinned_ids()}
    available = sum(selection.count_available(branch) for selection in selections)
    return LeftOut(available - len(shown), len(pins - {each.id for each in shown}))


def profiles_line(profiles: Sequence[Selection], missing: LeftOut) -> str:
    names = " and ".join(profile.project.ref for profile in profiles)
    return f"(Not shown from {names}: {missing.memories}{missing.of_them_pinned}; use hermit_recall)"


def closing_line(missing: LeftOut, room: int, topics: Sequence[str] = ()) -> str:
    """The fullest form that fits."""
    line = f"({missing.memories} more left out{missing.of_them_pinned}; find them with hermit_recall"
    if count_tokens(f"{line})") > room:
        return f"({missing.memories} left out{missing.of_them_pinned})"
    for place, topic in enumerate(topics):
        longer = f"{line}{', ' if place else '. Topics: '}{topic}"
        if count_tokens(f"{longer})") > room:
            break
        line = longer
    return f"{line})"


def topics_left_out(selection: Selection, shown: Sequence[Shown]) -> list[str]:
    """Headings, scopes and words of saved notes, the least covered first, from a bounded sample."""
    ids, missing, begun = {each.id for each in shown}, Counter[str](), Counter[str]()
    for each in selection.likely_rules():
        (begun if each.memory.id in ids else missing)[each.topic] += 1
    scoped = (each.memory for each in islice(selection.with_globs(), _SAMPLE) if each.memory.id not in ids)
    missing.update(f"rules for {memory.paths[0]}" for memory in scoped if memory.paths)
    notes = (each.memory.text for each in islice(selection.recent(), _SAMPLE) if each.memory.id not in ids)
    words = Counter(word for note in notes for word in subject_words(note)[:3] if len(word) > 4)
    # A word is a poorer topic than a heading, so it counts for less.
    missing.update({word: count // 3 for word, count in words.items()})
    topics = map(_tidy, sorted(+missing, key=lambda topic: -missing[topic] / (1 + begun[topic])))
    return list(dict.fromkeys(topic for topic in topics if len(topic) in _TOPIC_LENGTHS))


def _tidy(topic: str) -> str:
    """With no aside, and nothing that could end our line early."""
    return one_line(topic.partition(" (")[0].translate(dict.fromkeys(map(ord, "()`"))))
