"""Fits what Hermit learns to the replay's sessions, in process: `python -m benchmarks.learning [PART...]`.

`lasting` and `traps` fit on all repositories but one, score that one, and add up the turns. `lasting` then
prints the weights for hermit_cli/learning/lasting.py. The cues' words and the rules for a fix were written
with these sessions in view, so only the weights and constants are held out. `lessons` prints the start of
`hermit learn` for each repository.
"""

import sys
from collections import Counter
from itertools import product
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmarks.replay.score import ACTS, NOT_RUN, NOT_TYPED, ROOT, blocks, ids_in, shared_cases, until_after
from hermit_cli.learning import fixes, lasting
from hermit_cli.learning.lessons import findings_in, lessons_in
from hermit_cli.session.calls import tool_call
from hermit_cli.session.events import Event
from hermit_cli.session.typed import typed

# What each weight is drawn towards, as some cues hardly occur in 70 remarks.
PLAIN = ("a rules file", "remember", "from now on", "always", "a practice")
AGAINST = ("a few words", "long", "a document", "source code", "trouble", "the product", "an inquiry")
AGAINST += ("musing", "this once", "a question", "a story")
PULL = 3
# Of ordinary prompts. The limit is 0.10, and people differ.
FLAGGED = 0.085
GRID = {
    "PATIENCE": (5, 10, 20),
    "ALIKE": (0.5, 0.7),
    "ALIKE_IN_ONE_JOB": (0.3, 0.5),
    "SHARED_SIGNS": (0.5, 0.7),
}


def events_in(records):
    """As the replay hands them to the hook. `name` is the id of the prompt or the call."""
    calls = {}
    for record in records:
        if record.get("isSidechain") or record.get("isMeta") or record.get("isCompactSummary"):
            continue
        event = Event("prompt", record["uuid"], "", Path(ROOT), {"at": record["timestamp"]})
        text = "\n".join(block["text"] for block in blocks(record) if block["type"] == "text")
        if record["type"] == "user" and text.strip() and not text.lstrip().startswith(NOT_TYPED):
            yield event._replace(prompt=typed(text))
        for block in blocks(record):
            if block["type"] == "tool_use" and block["name"] in ACTS:
                kind = "shell" if block["name"] == "Bash" else "edit"
                calls[block["id"]] = tool_call(block["name"], kind, block["input"])
            elif block["type"] == "tool_result" and (call := calls.get(block["tool_use_id"])):
                was_run = call.command and not any(sign in block["content"] for sign in NOT_RUN)
                outcome = "succeeded" if not block["is_error"] else "failed" if was_run else "stopped"
                event = event._replace(kind="after", name=block["tool_use_id"], call=call)
                yield event._replace(outcome=outcome, output=block["content"])


def fit_lasting(cases):
    rows = []
    for case in (case for case in cases if case.get("lasting")):
        groups, maybe = {label["id"]: label["group"] for label in case["lasting"]}, set(case["maybe"])
        for records in case["sessions"]:
            is_replayed = bool(ids_in(records) & groups.keys())
            rows += [
                (case["repo"], groups.get(event.name, ""), is_replayed, lasting.cues_in(event.prompt))
                for event in events_in(records)
                if event.kind == "prompt" and (event.name in groups or event.name not in maybe)
            ]
    repos, groups, replayed = (np.array([row[n] for row in rows]) for n in range(3))
    names = sorted({name for row in rows for _, cues in row[3] for name in cues})
    silent = [("", set(AGAINST))]
    sentences = [
        np.array([[name in cues for name in names] for _, cues in row[3] or silent], float) for row in rows
    ]
    labels, sizes = groups != "", Counter(groups)
    prior = np.array([2.5 if name in PLAIN else -0.8 if name in AGAINST else 1 for name in names] + [0])

    def best(weights):
        return np.array([each[(each @ weights).argmax()] for each in sentences])

    def fit(used):
        """Logistic regression on each prompt's best sentence. A remark's repeats count for less."""
        share = np.array([sizes[group] ** -0.5 for group in groups]) * (labels & used)
        share = (share / share.sum() + 3 * (~labels & used) / (~labels & used).sum()) * labels[used].sum()
        weights, pull = prior - 3 * np.eye(len(prior))[-1], np.diag([PULL] * len(names) + [0])
        for _ in range(20):
            cues = np.c_[best(weights[:-1]), np.ones(len(rows))]
            chance = 1 / (1 + np.exp(-cues @ weights))
            slope = cues.T @ (share * (chance - labels)) + pull @ (weights - prior)
            weights -= np.linalg.solve((cues.T * share * chance * (1 - chance)) @ cues + pull, slope)
        weights = weights[:-1].round(1)
        scores = (best(weights) @ weights).round(1)
        threshold = min(t for t in set(scores) if (scores[used & ~labels] >= t).mean() <= FLAGGED)
        return weights, threshold, scores >= threshold

    def show(title, flagged):
        alone = [1 - flagged[~labels & among].mean() for among in (replayed, True)]
        print(
            f"{title}: {flagged[labels].sum()} of {labels.sum()} noticed ({flagged[labels].mean():.2f}).",
            end=" ",
        )
        print("Left alone: {:.2f} in replayed sessions, {:.2f} in all".format(*alone))

    show("Each repository left out", sum(fit(repos != repo)[2] & (repos == repo) for repo in set(repos)) > 0)
    weights, threshold, flagged = fit(np.ones(len(rows), bool))
    show("Fitted on all", flagged)
    print(f"WEIGHTS = {dict(zip(names, weights.tolist(), strict=True))}\nTHRESHOLD = {threshold - 0.05:.2f}")


def answers(case, sessions):
    """The counts of repeats answered, repeats, other failures left alone, and other failures."""
    trap_of = {call: trap for trap in case["traps"] for call in trap["calls"]}
    known, met, counts = [], set(), np.zeros(4, int)
    for events in sessions:
        learner, seen = fixes.Learner(known, []), set()
        for event in events:
            if event.outcome == "succeeded":
                learner.edited(edit.path for edit in event.call.edits)
                if event.call.command and learner.waiting:
                    learner.passed(event.call.command, event.output)
            elif event.outcome == "failed":
                failure = fixes.failure_of(event.call.command, event.output)
                said = "\n".join(
                    step for fix in (learner.failed(failure) if failure else ()) for step in fix["steps"]
                )
                if trap := trap_of.get(event.name):
                    if trap["slug"] in met - seen:
                        counts[:2] += bool(said) and (trap["fix"] or "") in said, 1
                    seen.add(trap["slug"])
                elif event.name not in case["maybe"]:
                    counts[2:] += not said, 1
        met |= seen
    return counts


def fit_traps(cases):
    def replayed(case):
        calls = {call for trap in case["traps"] for call in trap["calls"]}
        wanted = ((records, ids_in(records) & calls) for records in case["sessions"])
        return [list(events_in(until_after(records, here, 30))) for records, here in wanted if here]

    def show(title, counts):
        print("{}: {} of {} repeats answered, {} of {} other failures left alone".format(title, *counts))

    def merit(counts):
        return counts[2] >= 0.93 * counts[3], counts[0], counts[2]

    prepared, results = [(case, replayed(case)) for case in cases if case.get("traps")], []
    for values in product(*GRID.values()):
        with patch.multiple(fixes, **dict(zip(GRID, values, strict=True))):
            results.append(np.array([answers(*each) for each in prepared]))
    left_out = [max(results, key=lambda each: merit(each.sum(0) - each[n]))[n] for n in range(len(prepared))]
    for (case, _), counts in zip(prepared, left_out, strict=True):
        show(f"  {case['repo']}", counts)
    show("Each repository left out", sum(left_out))
    show("As released", sum(answers(*each) for each in prepared))


def show_lessons(cases):
    for case in (case for case in cases if case["sessions"]):
        lessons = lessons_in([findings_in(events_in(records), [ROOT]) for records in case["sessions"]])
        print(f"\n{case['repo']}: {len(lessons)}")
        for number, lesson in enumerate(lessons[:30], 1):
            print(f"{number:2} ({lesson.sessions}) {lesson.text}")


if __name__ == "__main__":
    parts = {"lasting": fit_lasting, "traps": fit_traps, "lessons": show_lessons}
    loaded = shared_cases()
    for part in sys.argv[1:] or parts:
        parts[part](loaded)
