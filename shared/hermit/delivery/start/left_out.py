"""The last line of a digest: how much is missing, and on what topics, so that an agent knows what to ask."""

from collections import Counter
from collections.abc import Collection
from itertools import chain, islice

from hermit.delivery.selection import Selection
from hermit.delivery.token_count import count_tokens
from hermit.memories.formatting import one_line
from hermit.wording.standing import ELLIPSIS

_SAMPLE = 120
_MOST_TOPICS = 40
_LONGEST_TOPIC = 40


def closing_line(count: int, room: int, topics: Collection[str] = (), *, shortened: bool = False) -> str:
    """The fullest form that fits."""
    start = f"({count} more left out; find them with hermit_recall"
    if count_tokens(start + ")") > room:
        return f"({count} left out)"
    line = start
    for addition in (
        *([f". {ELLIPSIS} marks a line cut short"] if shortened else []),
        *(f"{', ' if place else '. Topics: '}{topic}" for place, topic in enumerate(topics)),
    ):
        if count_tokens(f"{line}{addition})") > room:
            break
        line += addition
    return line + ")"


def topics_left_out(selection: Selection, shown: Collection[str]) -> list[str]:
    """Headings, scopes and words of saved notes, the least covered first, from a bounded sample."""
    sizes, begun = Counter[str](), Counter[str]()
    for card in selection.candidates(imported=True):
        if card.topic and not card.is_suspect:
            (begun if card.memory.id in shown else sizes)[card.topic] += 1
    scoped = (selection.offered(memory.id) for memory in islice(selection.view.latest_scoped(), _SAMPLE))
    sizes.update(
        f"rules for {card.memory.paths[0]}"
        for card in scoped
        if card and card.memory.paths and card.memory.id not in shown
    )
    notes = (
        card for card in islice(selection.newest(), _SAMPLE) if card.memory.id not in shown and not card.topic
    )
    subjects = Counter(chain.from_iterable(card.subjects for card in notes))
    # A word is a poorer topic than a heading, so it counts for less.
    ranked = [(size / (1 + begun[topic]), topic) for topic, size in sizes.items()] + [
        (size / 3, word) for word, size in subjects.items() if size > 1
    ]
    topics = (_tidy(topic) for _, topic in sorted(ranked, key=lambda pair: -pair[0])[:_MOST_TOPICS])
    return list(dict.fromkeys(topic for topic in topics if 0 < len(topic) <= _LONGEST_TOPIC))


def _tidy(topic: str) -> str:
    """With no aside, and nothing that could end our line early."""
    return one_line(topic.partition(" (")[0].translate(dict.fromkeys(map(ord, "()`"))))
