"""What past conversations could teach: found in each, and then gathered across them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple, TypedDict

from hermit_cli.learning.fixes import Fix, Learner, failure_of
from hermit_cli.learning.keeping import ROOT, portable, redacted, relative, shortened
from hermit_cli.learning.lasting import subject_of
from hermit_cli.learning.lines import read
from hermit_cli.learning.remarks import Remark, grouped, remarks_in
from hermit_cli.learning.signs import causes, ends_of, lines_of, loose_sign
from hermit_cli.machine.kept import digest
from hermit_cli.session.events import Event

_MOST_OF_ONE_CONVERSATION = 30
_LONGEST_COMMAND = 10_000
_SHOWN = 110
_FEW_WORDS = 3
# A request that states no rule is a habit if made in so many sessions, or in two with this score.
_HABIT = 3
_PLAIN = 2


class Mended(TypedDict):
    text: str
    cause: str
    change: str
    """Both are digests."""
    is_one_step: bool


class Findings(TypedDict):
    """Of one conversation, each after the host's time for it. All text is redacted."""

    remarks: list[tuple[str, Remark]]
    fixes: list[tuple[str, Mended]]


class Lesson(NamedTuple):
    type: Literal["remark", "fix"]
    text: str
    sessions: int
    last: str
    """The host's time of its latest occurrence, or empty."""
    keys: list[str]
    """A digest of each occurrence, so that a decision outlasts new ones."""
    merit: float


def findings_in(events: Iterable[Event], roots: Sequence[str]) -> Findings:
    """`roots` are the repository's worktrees."""
    remarks: list[tuple[str, Remark]] = []
    learner, root = Learner([], []), ""
    outputs: dict[str, tuple[str, str]] = {}
    for event in events:
        root = root or max(filter(event.folder.is_relative_to, roots), key=len, default=str(event.folder))
        at, call = event.given["at"], event.call
        if event.prompt:
            remarks += ((at, remark) for remark in remarks_in(event.prompt))
        elif call.edits and event.outcome == "succeeded":
            learner.edited(portable(edit.path, root) for edit in call.edits)
        elif call.command and event.outcome != "stopped" and (learner.waiting or event.outcome == "failed"):
            command = portable(call.command[:_LONGEST_COMMAND], root)
            output = portable(ends_of(event.output), root)
            if event.outcome == "succeeded":
                learner.passed(command, output)
            elif failure := failure_of(command, output):
                learner.failed(failure)
                outputs[str(failure)] = at, output
            del learner.fixes[:-_MOST_OF_ONE_CONVERSATION]
            if len(outputs) > 4 * _MOST_OF_ONE_CONVERSATION:
                needed = [
                    *(fix["failure"] for fix in learner.fixes),
                    *(each["failure"] for each in learner.waiting),
                ]
                outputs = {key: outputs[key] for key in map(str, needed)}
    remarks.sort(key=lambda each: -each[1]["score"])
    fixes = []
    for fix in learner.fixes:
        at, output = outputs[str(fix["failure"])]
        if mended := _mended(fix, output):
            fixes.append((at, mended))
    return Findings(remarks=remarks[:_MOST_OF_ONE_CONVERSATION], fixes=fixes)


def lessons_in(conversations: Sequence[Findings]) -> list[Lesson]:
    """Best first."""
    lessons = [*_of_remarks(conversations), *_of_fixes(conversations)]
    return sorted(lessons, key=lambda lesson: (lesson.merit, lesson.last), reverse=True)


def _of_remarks(conversations: Sequence[Findings]) -> Iterator[Lesson]:
    # A resumed conversation repeats the first, at the same times.
    said = {
        (at or number, remark["text"]): (number, at, remark)
        for number, each in enumerate(conversations)
        for at, remark in each["remarks"]
    }
    once = list(said.values())
    for group in grouped((place, remark) for place, (_, _, remark) in enumerate(once)):
        members, best = [once[place] for place, _ in group], group[0][1]
        sessions = len({number for number, _, _ in members})
        if best["states_a_rule"] or sessions >= _HABIT or (sessions > 1 and best["score"] >= _PLAIN):
            keys = [digest(" ".join(sorted(subject_of(remark["text"])))) for _, _, remark in members]
            merit = _weight(sessions) + best["score"] / 4 - 2 * (not best["states_a_rule"])
            yield Lesson("remark", best["text"], sessions, max(at for _, at, _ in members), keys, merit)


def _of_fixes(conversations: Sequence[Findings]) -> Iterator[Lesson]:
    met = {
        (at or number, each["text"]): (number, at, each)
        for number, found in enumerate(conversations)
        for at, each in found["fixes"]
    }
    groups: list[list[tuple[int, str, Mended]]] = []
    with_key: dict[str, list[tuple[int, str, Mended]]] = {}
    for member in met.values():
        keys = _keys_of(member[2])
        if not (group := next(filter(None, map(with_key.get, keys)), [])):
            groups.append(group)
        group.append(member)
        for key in keys:
            with_key.setdefault(key, group)
    for group in groups:
        changes = Counter(each["change"] for _, _, each in group)
        texts = Counter(each["text"] for _, _, each in group)
        best = max(
            (each for _, _, each in group),
            key=lambda each: (changes[each["change"]], texts[each["text"]], -len(each["text"])),
        )
        sessions = len({number for number, _, _ in group})
        keys = [key for _, _, each in group for key in _keys_of(each)]
        # A step that let the very same command pass is surer than another way of asking.
        merit = _weight(sessions) + (0.9 if best["is_one_step"] else 0.6)
        yield Lesson("fix", best["text"], sessions, max(at for _, at, _ in group), keys, merit)


def _keys_of(mended: Mended) -> list[str]:
    """Two are one lesson if they have the same fix, or one kind of cause and one kind of fix."""
    return [mended["change"], mended["cause"]]


def _mended(fix: Fix, output: str) -> Mended | None:
    """None unless it can be said in full, and briefly."""
    failed, last = read(fix["failure"]["command"]), read(fix["steps"][-1])
    told = causes(lines_of(output))
    # Looking in the wrong place is no lesson.
    is_idle = failed.only_looks and not re.search(r"option|flag|argument", " ".join(told))
    if not told or is_idle or "||" in last.text:
        return None
    # Running less of a line mends nothing.
    if len(last.core) < len(failed.core) and all(part in failed.core for part in last.core):
        return None
    told = redacted("\n".join(told)).splitlines()
    cause = next((line for line in told if re.search(r"(?i)(?:error|fatal):", line)), told[0])
    failed, last = read(redacted(failed.text, _LONGEST_COMMAND)), read(redacted(last.text, _LONGEST_COMMAND))
    steps = [redacted(step) for step in fix["steps"][:-1]]
    is_rerun = bool(steps) and last.core == failed.core
    remedy = [_code(step) for step in (steps if is_rerun else [*steps, last.text])]
    gone, added = sorted(failed.words - last.words), sorted(last.words - failed.words)
    if all(remedy):
        advice = f"run {', then '.join(remedy)}{' first' * is_rerun}"
    elif not steps and 0 < len(gone) <= _FEW_WORDS >= len(added) and _code(" ".join(gone + added)):
        without = _code(" ".join(gone))
        advice = f"use {_code(' '.join(added))} in place of {without}" if added else f"leave out {without}"
    else:
        return None
    name = _code(failed.text) or _code(" ".join(min(failed.heads, default=("it",))))
    return Mended(
        text=f"If {name} fails with {_code(shortened(relative(cause), _SHOWN))}, {advice}.",
        cause=digest(f"{loose_sign(cause)} {sorted(read([*steps, last.text][0]).heads)}"),
        change=digest(advice),
        is_one_step=len(steps) == 1,
    )


def _code(command: str) -> str:
    """Empty if it is too long."""
    command = command.replace(f"cd {ROOT} ", 'cd "$(git rev-parse --show-toplevel)" ')
    command = shortened(relative(re.sub(r" 2>&1(?: \| (?:head|tail) -[n\d ]+$)?", "", command)), _SHOWN + 1)
    return f"`{command.replace('`', chr(39))}`" if len(command) <= _SHOWN and "⏎" not in command else ""


def _weight(sessions: int) -> float:
    """Twice says much more than once, and twenty times little more than ten."""
    return 3 * (1 - 1 / sessions)
