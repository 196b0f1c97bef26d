"""Whether two memories on one subject repeat each other, are rivals, or merely sit side by side."""

from collections.abc import Iterable
from typing import NamedTuple

from hermit.conflicts.assertions import Assertion, Word, topic
from hermit.search.jargon import do_one_job

# How close two memories must be, on the scale of a cosine, given what their wording shows.
_CLOSE_ALONE = 0.8
_CLOSE_IN_OTHER_WORDS = 0.62
_CLOSE_FOR_A_SWAP = 0.6
_CLOSE_FOR_OPPOSITES = 0.45
_CLOSE_FOR_TWO_VALUES = 0.3
# Shares of one assertion's words that the other has too.
_A_LITTLE, _SOME, _MOST = 0.25, 0.4, 0.6
# Closeness and that share together, where more of one makes up for less of the other.
_ALIKE_FOR_TWO_NUMBERS, _ALIKE_FOR_TWO_RULES = 0.75, 1.0
_MAX_SWAPPED = 3


class _Swap(NamedTuple):
    """The one place in which two assertions differ."""

    before: list[Word]
    was: list[Word]
    became: list[Word]
    after: list[Word]


def say_the_same(one: Assertion, other: Assertion) -> bool:
    """Word for word, headings aside. Any further word could be the one that turns the meaning round."""
    return one.wording == other.wording and one.negated == other.negated


def on_different_files(one: Assertion, other: Assertion) -> bool:
    if not one.file or not other.file:
        return False
    shorter, longer = sorted((one.file, other.file), key=len)
    return not f"/{longer}".endswith(f"/{shorter}")


def collide(old: Assertion, new: Assertion, closeness: float) -> bool:
    """Whether the new one likely repeats or contradicts the old one, although it tells of no change."""
    if on_different_files(old, new) or not old.words or not new.words:
        return False
    held, holds = _share(new.words, old), _share(old.words, new)
    same_subject = not _has_own_subject(new, old)
    own_words = [[word for word in a.words if word.term not in b.terms] for a, b in ((old, new), (new, old))]
    two_numbers = all(any(word.is_number for word in own) for own in own_words)
    two_values = two_numbers or all(any(word.is_name for word in own) for own in own_words)
    subject = [word for word in new.words if word.term in old.terms or topic([word])]
    changes_little = len(own_words[1]) <= _MAX_SWAPPED and holds >= _A_LITTLE
    is_revalued = same_subject and two_values and changes_little and _share(subject, old) >= _MOST
    alike = closeness + held if held >= _A_LITTLE and closeness >= _CLOSE_FOR_TWO_VALUES else 0
    return (
        (closeness >= _CLOSE_ALONE and held >= _SOME and (same_subject or not two_values))
        or (alike >= _ALIKE_FOR_TWO_RULES and new.prescribes)
        or (alike >= _ALIKE_FOR_TWO_NUMBERS and same_subject and two_numbers)
        or (closeness >= _CLOSE_IN_OTHER_WORDS and old.terms.isdisjoint(new.terms))
        or (closeness >= _CLOSE_FOR_OPPOSITES and _are_opposed(old, new, held))
        or (closeness >= _CLOSE_FOR_TWO_VALUES and is_revalued)
        or (held == 1 and holds >= _MOST)
        or _swaps_a_value(old, new, closeness)
    )


def plainly_contradict(one: Assertion, other: Assertion) -> bool:
    """One sentence twice: denied, turned round, or with another number or tool."""
    if {word.term for word in one.words} == {word.term for word in other.words}:
        is_reordered = one.words != other.words and sorted(one.wording) == sorted(other.wording)
        return bool(one.words) and (one.negated != other.negated or is_reordered)
    swap = _swap(one, other)
    if not swap or not swap.before or one.negated != other.negated:
        return False
    # Under one heading, the items of a list are alike by design.
    if one.heading == other.heading and (one.needs_heading or other.needs_heading):
        return False
    swapped = swap.was + swap.became
    is_prose = len(topic(swap.before)) > 1 and not swap.after
    two_names = all(word.is_name for word in swapped) and is_prose and not one.needs_heading
    return all(word.is_number for word in swapped) or two_names or _are_rival_tools(swap)


def _share(words: Iterable[Word], assertion: Assertion) -> float:
    terms = {word.term for word in words}
    return len(terms & assertion.terms) / max(len(terms), 1)


def _has_own_subject(assertion: Assertion, other: Assertion) -> bool:
    """Refresh tokens are not access tokens. But "Use Luxon for dates" opens with its value."""
    if assertion.label and other.label and assertion.label.isdisjoint(other.terms):
        return True
    first = assertion.words[0]
    return first.term not in other.terms and (not first.is_name or assertion.wording[:1] == [first.term])


def _are_opposed(old: Assertion, new: Assertion, held: float) -> bool:
    return (held >= _MOST and old.negated != new.negated) or _rejects(old, new) or _rejects(new, old)


def _rejects(assertion: Assertion, other: Assertion) -> bool:
    affirmed = {word.term for word in other.words}.difference(*other.rejected)
    return any(2 * len(terms & affirmed) > len(terms) for terms in assertion.rejected)


def _swaps_a_value(old: Assertion, new: Assertion, closeness: float) -> bool:
    if not (swap := _swap(old, new)):
        return False
    if _are_rival_tools(swap):
        return True
    if swap.before:
        return closeness >= _CLOSE_FOR_A_SWAP and not swap.after
    # One role has one holder ("Bo owns the billing service"), but two things can have one value.
    is_role = len(topic(swap.after)) == len(swap.after) > 2
    return is_role and len(topic(swap.was)) <= 1 and len(topic(swap.became)) <= 1


def _are_rival_tools(swap: _Swap) -> bool:
    was, became = ([word.term for word in words if not word.is_number] for words in (swap.was, swap.became))
    return len(was) == len(became) == 1 and do_one_job(was[0], became[0])


def _swap(old: Assertion, new: Assertion) -> _Swap | None:
    start = _alike(old.words, new.words)
    end = _alike(old.words[start:][::-1], new.words[start:][::-1])
    was, became = old.words[start : len(old.words) - end], new.words[start : len(new.words) - end]
    if 0 < len(was) <= _MAX_SWAPPED and 0 < len(became) <= _MAX_SWAPPED:
        return _Swap(new.words[:start], was, became, new.words[len(new.words) - end :])
    return None


def _alike(one: list[Word], other: list[Word]) -> int:
    """How many words the two begin with."""
    differing = (place for place, (a, b) in enumerate(zip(one, other, strict=False)) if a.term != b.term)
    return next(differing, min(len(one), len(other)))
