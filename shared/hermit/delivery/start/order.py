"""The order in which standing rules go into a context: most worth their tokens first, and none half said."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from hermit.delivery.candidate import Candidate

# On the scale of `standing.WEIGHTS`. People put what matters early in a file, and early under a heading.
_LATE_IN_FILE = -0.55
_LATE_IN_SECTION = -0.2
_MAIN_RULE = 0.45
# Most sessions test and lint, and a file's first command for each is the usual one.
_FIRST_CHECK = 0.6
_SAVED = -0.6
# Twice the tokens must be about 1.6 times as likely to be needed.
_LENGTH = -0.65
_ID_TOKENS = 9
_REPEAT_SHARE = 0.7
_LOOK_BACK = 80


class _Rule(NamedTuple):
    worth: float
    lines: tuple[Candidate, ...]
    """Itself, after those without which it would mislead."""


def by_worth(candidates: Iterable[Candidate]) -> Iterator[tuple[Candidate, ...]]:
    """Each after the lines that it rests on. One that repeats an earlier one waits until the end."""
    files = defaultdict[str | None, list[Candidate]](list)
    rules = []
    for each in sorted(candidates, key=lambda each: each.memory.created_at):
        if each.is_imported:
            files[each.memory.source].append(each)
        else:
            rules.append(_Rule(_worth(each) + _SAVED, (each,)))
    rules += [rule for file in files.values() for rule in _in_file(file)]
    given: list[Candidate] = []
    repeats = []
    for _, lines in sorted((rule for rule in rules if rule.lines[-1].is_rule), key=lambda rule: -rule.worth):
        if any(_repeats(lines[-1], other) for other in given[-_LOOK_BACK:]):
            repeats.append(lines)
        else:
            given += lines
            yield lines
    yield from repeats


def _in_file(file: Sequence[Candidate]) -> Iterator[_Rule]:
    sections = defaultdict[str, list[tuple[Candidate, ...]]](list)
    mains, checks = dict[str, tuple[Candidate, ...]](), set[str]()
    for place, each in enumerate(file):
        section = sections[each.topic]
        bonus = _LATE_IN_FILE * place / len(file) + _LATE_IN_SECTION * math.log1p(len(section))
        lines = (*_rests_on(each, section[-_LOOK_BACK:]), each)
        section.append(lines)
        bonus += _FIRST_CHECK * (not each.checks <= checks)
        checks |= each.checks
        if each.is_rule and each.topic:
            main = mains.setdefault(each.topic, lines)
            bonus += _MAIN_RULE * (main is lines)
            lines = (*main, *lines)
        yield _Rule(_worth(each) + bonus, lines)


def _rests_on(detail: Candidate, before: Sequence[tuple[Candidate, ...]]) -> tuple[Candidate, ...]:
    """The rule that it is nested under, or the line to which it points back."""
    nests = detail.memory.text.startswith
    parents = (lines for lines in reversed(before) if nests(f"{lines[-1].memory.text.rstrip('.。')}:"))
    return next(parents, before[-1] if before and detail.points_back else ())


def _worth(rule: Candidate) -> float:
    return rule.cues.weight + _LENGTH * math.log(rule.tokens + _ID_TOKENS)


def _repeats(rule: Candidate, other: Candidate) -> bool:
    has_its_words = len(rule.words & other.words) > _REPEAT_SHARE * len(rule.words)
    return rule.commands <= other.commands if rule.commands else has_its_words
