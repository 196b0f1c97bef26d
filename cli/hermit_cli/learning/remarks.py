"""Remarks that a person could save as they stand, and which of them say the same."""

import re
from collections.abc import Iterable, Iterator
from typing import TypedDict

from hermit_cli.learning.keeping import redacted
from hermit_cli.learning.lasting import THRESHOLD, WEIGHTS, cues_in, subject_of

_LONGEST = 220
_SAME_SUBJECT = 0.3
_MOST_COMPARED = 50
# An agent has the conversation to go by, and a list has not. So a remark must state a rule.
_FOR_GOOD = {"a ban", "always", "from now on", "remember", "a practice"}
_FIRM = {"make sure", "our way", "your means", "a reproach"}
_ABOUT_WORK = {"the workflow", "a command", "a manner", "a way to do it"}
_NO_RULE = {"a question", "a story", "musing"}
_OF_THE_MOMENT = {"this once", "an inquiry", "source code", "trouble", "the product"}
_LEAD_IN = (
    r"(?i)^.*\b(?:claude|agents|gemini)\.md (?:that|to say|with the rule:?) "
    r"|^(?:\W*\b(?:ok|okay|yes|yeah|yep|no|hmm+|and|but|also|so|actually|just|please)\b)+[\s,.!-]*"
)
# Such a sentence says nothing without the conversation around it.
_POINTS_ELSEWHERE = (
    r"(?i)(?<!told you )\b(?:this|that|it|these|those|them)(?: (?:to|in|into|is|never|should)\b|\W*$)|:$"
    r"|\b(?:claude|agents|gemini)\.md"
)


class Remark(TypedDict):
    text: str
    score: float
    states_a_rule: bool


def remarks_in(prompt: str) -> Iterator[Remark]:
    # The whole prompt is redacted, as a secret's label may stand in another sentence.
    if next(_remarks(prompt), None):
        yield from _remarks(redacted(prompt, 20_000))


def grouped(remarks: Iterable[tuple[int, Remark]]) -> list[list[tuple[int, Remark]]]:
    """Each comes with its conversation's number. A group's first is its clearest."""
    groups: list[list[tuple[int, Remark]]] = []
    with_word: dict[str, list[tuple[set[str], int]]] = {}
    for each in sorted(remarks, key=lambda each: (each[1]["states_a_rule"], each[1]["score"]), reverse=True):
        subject = subject_of(each[1]["text"])
        others = (other for word in sorted(subject) for other in with_word.get(word, ())[:_MOST_COMPARED])
        for known, place in others:
            if len(subject & known) >= max(2, _SAME_SUBJECT * len(subject | known)):
                groups[place].append(each)
                break
        else:
            for word in subject:
                with_word.setdefault(word, []).append((subject, len(groups)))
            groups.append([each])
    return groups


def _remarks(prompt: str) -> Iterator[Remark]:
    for sentence, cues in cues_in(prompt):
        score = sum(WEIGHTS[cue] for cue in cues - {"a rules file"})
        if score < THRESHOLD or "a document" in cues:
            continue
        text = re.sub(_LEAD_IN, "", sentence)
        if len(text) <= _LONGEST and len(subject_of(text)) > 1 and not re.search(_POINTS_ELSEWHERE, text):
            is_firm = cues & _FIRM and cues & _ABOUT_WORK and not cues & _OF_THE_MOMENT
            is_rule = bool(cues & _FOR_GOOD or is_firm) and not (cues & _NO_RULE or "?" in text)
            yield Remark(text=text[:1].upper() + text[1:], score=round(score, 1), states_a_rule=is_rule)
