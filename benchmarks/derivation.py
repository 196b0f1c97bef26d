"""What imported prose alone holds, in process: `python -m benchmarks.derivation [FOLDER] [--held-out] [-v]`.

Scores the replay's written and real calls, and the written calls of `derivation_labels.json`. FOLDER has the
labelled rules files that the shared folder lacks. `-v` prints misses, but never those of the held-out half.
"""

import json
import sys
from collections import defaultdict
from pathlib import Path

from benchmarks.replay import score as replay
from hermit.guards.deriving import derive
from hermit.guards.matching import Line
from hermit.guards.watching import Watch
from hermit.guards.writers import Change, changes_by
from hermit.rules_files.reading import read_rules

LABELS = Path(__file__).with_name("derivation_labels.json")
RULES_FILES = replay.DATA.parents[1] / "rules/dev"


def watch_of(text):
    rules = [
        {"text": rule.text, "paths": rule.paths, "guards": derive(rule.text)}
        for rule in read_rules(text, "AGENTS.md", commands=True).rules
    ]
    return Watch([rule | {"expiresAt": None, "guardsDerived": True} for rule in rules])


def holding(watch, call):
    """The rules that would hold a call, which is in the shape of a `written` label."""
    line = Line(call.get("command", ""))
    changes = list(changes_by(line.commands))
    if "path" in call:
        changes.append(Change(call["path"], call["new_text"], call.get("old_text", "")))
    return [each.rule["text"] for each in (*watch.on_line(line, ""), *watch.on_changes(changes))]


def written(watch, case):
    for call in case.get("written", []):
        rules = holding(watch, call)
        if "anchors" in call:
            is_held = any(replay.holds(rule, anchor) for rule in rules for anchor in call["anchors"])
            yield "written breaks held", is_held, call
        else:
            yield "near misses passed", not rules, (call, rules)


def real(watch, case):
    """Every match counts, though the hook would hold only the first in each conversation."""
    excused = {call for label in case.get("breaks", []) + case.get("traps", []) for call in label["calls"]}
    excused.update(case.get("maybe", []))
    for block in (block for records in case["sessions"] for each in records for block in replay.blocks(each)):
        if block["type"] == "tool_use" and block["name"] in replay.ACTS and block["id"] not in excused:
            given = block["input"]
            path = given.get("file_path", "").removeprefix(f"{replay.ROOT}/")
            new, old = given.get("new_string", given.get("content", "")), given.get("old_string", "")
            call = {"path": path, "new_text": new, "old_text": old} if path else given
            rules = [] if path.startswith("/") else holding(watch, call)
            yield "real calls passed", not rules, (path or given, rules)


def results(folders, halves):
    for case in replay.shared_cases():
        watch = watch_of(case["rules"])
        yield from (("replay", *each) for each in (*written(watch, case), *real(watch, case)))
    for case in json.loads(LABELS.read_text(encoding="utf-8")):
        files = [file for folder in folders if (file := folder / case["file"]).exists()]
        if not files:
            print(f"Left out, as it is missing: {case['file']}", file=sys.stderr)
        elif case["half"] in halves:
            watch = watch_of(files[0].read_text(encoding="utf-8"))
            yield from ((case["half"], *each) for each in written(watch, case))


def main(arguments):
    folders = [RULES_FILES, *(Path(word) for word in arguments if not word.startswith("-"))]
    halves = ["tuning", "held out"] if "--held-out" in arguments else ["tuning"]
    figures = defaultdict(list)
    for part, figure, is_right, tried in results(folders, halves):
        figures[part, figure].append(is_right)
        if "-v" in arguments and not is_right and part != "held out":
            print(f"miss, {figure}: {tried!r:.300}", file=sys.stderr)
    for (part, figure), found in sorted(figures.items()):
        print(f"{part:10}{figure:22}{sum(found) / len(found):6.3f}  {sum(found)} of {len(found)}")


if __name__ == "__main__":
    main(sys.argv[1:])
