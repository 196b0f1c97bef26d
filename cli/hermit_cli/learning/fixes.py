"""A failure, and what then fixed it. Pure: a hook and `hermit learn` each feed it one conversation's calls.

Two things count as a fix. One is a second try, asked for in another way, which passes. The other is a few
steps after which the failed command passes. Once source has been edited, nothing counts: the edit is the
likelier cause, and it stays in the checkout anyway. benchmarks/learning.py fits the public constants.
"""

import re
from collections.abc import Callable, Iterable
from typing import TypedDict

from hermit_cli.learning.lines import Line, read
from hermit_cli.learning.signs import causes, exact_sign, lines_of, loose_sign, reports_failure, sign

PATIENCE = 10
"""How many commands a failure waits for its fix."""
ALIKE = 0.5
"""The share of their words that makes one line a second try of another."""
ALIKE_IN_ONE_JOB = 0.3
"""The same, where both have one subcommand or the error names the word that went."""
SHARED_SIGNS = 0.5
"""The share of the shorter failure's signs that another must have, to be the same."""
_REPORT_LINES = 8
_MOST_WAITING = 4
_MOST_STEPS = 3
_MOST_ANSWERS = 2

# Getting round a check is not a fix to pass on.
_BYPASS = (
    r"--(?:no-verify|force|admin|insecure)\b|\bpush\b.* -f\b|\|\| *true\b|\b(?:HUSKY|SKIP)="
    r"|\bstash\b.*(?:test|lint)"
)
_LACKS = (
    r"(?im)(?:command|:) not found$|not found: |not installed|(?:find|locate|resolve) (?:module|package|exec)"
    r"|no module named"
)
_INSTALLS = (
    r"\b(?:(?:npm|pnpm|yarn|bun|poetry|bundle|composer|mise|make) (?:install|ci)|uv sync)"
    r"(?: -\S+)* *(?:[|&;]|2>|$)"
)
_BOOKKEEPING = {("git", "add"), ("git", "commit"), ("git", "push")}
_SETTINGS = r"(?:^|/)\.(?:env[\w.]*|\w+rc)$|\.(?:toml|ini|cfg|conf)$"


class Failure(TypedDict):
    command: str
    exact: list[int]
    loose: list[int]
    named: list[str]
    """The command's words that the cause mentions."""
    lacks: bool
    """Whether a program or a package was not found."""
    is_report: bool
    """Whether a check ran and reported on the code."""


class Fix(TypedDict):
    failure: Failure
    steps: list[str]
    """The last is the command that passed."""
    change: list[int]
    """Signs of what was done differently, by which it is known again among other arguments."""
    worked: int
    at: float
    """When it last worked, in seconds since 1970."""


class Waiting(TypedDict):
    failure: Failure
    steps: list[str]
    age: int
    offered: list[list[int]]
    """The change of each fix that it was answered with."""
    tried: list[int]
    """The change of a second try that passed. A rerun may yet show that it was only a step."""


def failure_of(command: str, output: str, clean: Callable[[str], str] = str) -> Failure | None:
    """None if it could not be told from another. What the signs are made of goes through `clean` first."""
    line, lines = read(command), lines_of(output)
    told = clean("\n".join(causes(lines))).splitlines()
    is_report = line.is_check and len(lines) > _REPORT_LINES
    if not told and (is_report or line.only_looks):
        return None
    mentioned = set(re.findall(r"[^\s'\"`:,=]+", " ".join(told)))
    # One missing file says nothing of the next.
    has_kind = not (line.only_looks and "no such file" in " ".join(told).lower())
    return Failure(
        command=command,
        exact=sorted(set(map(exact_sign, told)))
        or [sign([line.core, exact_sign(clean(" ".join(lines[:1])))])],
        loose=sorted(set(map(loose_sign, told))) if has_kind else [],
        named=sorted(word for word in line.words if word.partition("=")[0] in mentioned),
        lacks=bool(re.search(_LACKS, "\n".join(told))),
        is_report=is_report,
    )


def likeness(one: Failure, other: Failure) -> float:
    """Over 1 for the same cause, up to 1 for a cause of the same kind, and 0 for another."""
    if share := _shared(one["exact"], other["exact"]):
        return 1 + share
    return _shared(one["loose"], other["loose"])


class Learner:
    """Changes both lists in place: the repository's fixes, oldest first, and one conversation's failures."""

    def __init__(self, fixes: list[Fix], waiting: list[Waiting], now: float = 0) -> None:
        self.fixes, self.waiting, self.now = fixes, waiting, now

    def edited(self, paths: Iterable[str]) -> None:
        for path in paths:
            if not re.search(_SETTINGS, path):
                self.waiting.clear()
            for each in self.waiting:
                each["steps"] = [*each["steps"], f"(edit {path})"][-PATIENCE:]

    def passed(self, command: str, output: str) -> list[Fix]:
        """Returns the fixes that have now worked, for the first time or again."""
        waiting, line, worked = self._aged(), read(command), []
        # A job in the background has no status yet.
        if re.search(r"(?<!&)& *$", command) or "running in background" in output[:100]:
            return []
        # In a pipeline or a list, only the output shows how the earlier commands went.
        output = output if re.search(r"[|;\n]", command) else ""
        if (line.is_check and line.is_filtered) or reports_failure(output):
            return []
        shown = set(map(exact_sign, causes(lines_of(output))))
        for each in waiting:
            failure, before = each["failure"], read(each["failure"]["command"])
            is_bypass = re.search(_BYPASS, command) and not re.search(_BYPASS, before.text)
            if is_bypass or shown.intersection(failure["exact"]):
                continue
            if line.core == before.core and not each["steps"] and line.words == before.words:
                self.waiting.remove(each)
            elif line.core == before.core:
                worked.append(self._note(each, each["steps"], line))
            elif not each["tried"] and _drops_what_was_blamed(line, before, failure):
                worked.append(self._note(each, [], line))
            elif not each["tried"] and _is_second_try(line, before, failure):
                worked.append(fix := self._note(each, each["steps"], line))
                self.waiting.append(each | {"tried": fix["change"], "steps": [*each["steps"], command]})
            elif not line.only_looks and not line.heads <= _BOOKKEEPING:
                each["steps"].append(command)
        return worked

    def failed(self, failure: Failure) -> list[Fix]:
        """Returns the fixes to offer for it, best first."""
        line = read(failure["command"])
        for each in self._aged():
            is_new = likeness(failure, each["failure"]) <= 1
            # A check that now runs, and finds fault with the code, has got past its old failure.
            has_got_past = is_new and failure["is_report"]
            if not has_got_past:
                self._drop_tried(each, line)
            if line.core == read(each["failure"]["command"]).core:
                if has_got_past and each["steps"]:
                    self._note(each, each["steps"], line)
                else:
                    self.waiting.remove(each)
        self._drop(
            lambda fix: (
                likeness(fix["failure"], failure) > 1
                and [read(step).core for step in fix["steps"]] == [line.core]
            )
        )
        ranked = sorted(
            (round(score, 1), fix["worked"], place)
            for place, fix in enumerate(self.fixes)
            if (score := _bearing(fix, failure))
        )
        offered = [self.fixes[place] for *_, place in reversed(ranked[-_MOST_ANSWERS:])]
        changes = [fix["change"] for fix in offered]
        self.waiting.append(Waiting(failure=failure, steps=[], age=0, offered=changes, tried=[]))
        del self.waiting[:-_MOST_WAITING]
        return offered

    def _aged(self) -> list[Waiting]:
        for each in self.waiting:
            each["age"] += 1
        self.waiting[:] = [each for each in self.waiting if each["age"] <= PATIENCE]
        return list(self.waiting)

    def _drop_tried(self, waiting: Waiting, line: Line) -> None:
        """The line that failed is an offered fix, or one of its steps, or the rerun after them."""
        before = read(waiting["failure"]["command"])
        done = _done(waiting["steps"], before, line) if _reruns(line, before) else set()
        itself = {*map(sign, line.core), _difference(before, line)}.difference(map(sign, before.core))
        self._drop(
            lambda fix: (
                fix["change"] in waiting["offered"]
                and _bearing(fix, waiting["failure"]) > 0
                and (done.issuperset(fix["change"]) or not itself.isdisjoint(fix["change"]))
            )
        )

    def _drop(self, is_spent: Callable[[Fix], bool]) -> None:
        self.fixes[:] = [fix for fix in self.fixes if not is_spent(fix)]

    def _note(self, waiting: Waiting, steps: list[str], line: Line) -> Fix:
        self.waiting.remove(waiting)
        self._drop(lambda fix: fix["change"] == waiting["tried"] and fix["worked"] == 1)
        # Another check that was run meanwhile changed nothing.
        acting = [step for step in steps if not read(step).is_check or "fix" in step]
        steps = list(dict.fromkeys(acting or steps))[-_MOST_STEPS:]
        before = read(waiting["failure"]["command"])
        change = sorted(_done(steps, before, line)) or [_difference(before, line)]
        fix = Fix(failure=waiting["failure"], steps=[*steps, line.text], change=change, worked=1, at=self.now)
        return _add(self.fixes, fix)


def _add(fixes: list[Fix], fix: Fix) -> Fix:
    """It takes the place of the same fix for the same failure, and adds that one's count to its own."""
    for known in fixes:
        if known["change"] == fix["change"] and likeness(known["failure"], fix["failure"]):
            fix["worked"] += known["worked"]
            fixes.remove(known)
            break
    fixes.append(fix)
    return fix


def _reruns(line: Line, before: Line) -> bool:
    return all(part in line.core for part in before.core)


def _done(steps: list[str], before: Line, line: Line) -> set[int]:
    """A sign of each command that ran beside the failed one, whether on a line of its own or with `&&`."""
    lines = [*map(read, steps), *[line] * _reruns(line, before)]
    return {sign(part) for each in lines for part in each.core if part not in before.core}


def _bearing(fix: Fix, failure: Failure) -> float:
    """Installing all of a project's dependencies brings any that is missing, not only the one that was."""
    is_general = failure["lacks"] and fix["failure"]["lacks"] and re.search(_INSTALLS, fix["steps"][0])
    return max(likeness(fix["failure"], failure), 1 if is_general else 0)


def _drops_what_was_blamed(line: Line, before: Line, failure: Failure) -> bool:
    blamed = set(failure["named"]) - line.words
    if not blamed or not line.programs & before.programs or line.only_looks > before.only_looks:
        return False
    is_same_job = line.heads & before.heads or line.words <= before.words or blamed & line.programs
    return bool(is_same_job) or _share(line, before) >= ALIKE_IN_ONE_JOB


def _is_second_try(line: Line, before: Line, failure: Failure) -> bool:
    if line.only_looks > before.only_looks:
        return False
    gone, added = before.words - line.words, line.words - before.words
    if not line.programs & before.programs:
        if before.programs.intersection(failure["named"]) and before.is_check and line.is_check:
            return not failure["is_report"]
        # Such as `pnpm test` or `bun run test` for `npm test`.
        return len(gone) == 1 and gone <= before.programs and before.has_arguments and len(added) <= 2
    # That other tests pass, or fewer, says nothing of those that failed.
    if failure["is_report"] and (
        gone or (line.setting == before.setting and not any("=" in w for w in added))
    ):
        return False
    has_head = bool(line.heads & before.heads)
    if has_head and not gone:
        return True
    # With only the program in common, it is another job, as `npm run build` is after `npm run test`.
    is_same_job = (line.pieces & before.pieces).difference(*before.heads)
    return bool(is_same_job) and _share(line, before) >= (ALIKE_IN_ONE_JOB if has_head else ALIKE)


def _share(line: Line, before: Line) -> float:
    return len(line.pieces & before.pieces) / max(len(line.pieces | before.pieces), 1)


def _difference(before: Line, line: Line) -> int:
    return sign([sorted(before.pieces - line.pieces), sorted(line.pieces - before.pieces)])


def _shared(one: list[int], other: list[int]) -> float:
    both = len(set(one) & set(other))
    return both / len({*one, *other}) if both and both >= SHARED_SIGNS * min(len(one), len(other)) else 0
