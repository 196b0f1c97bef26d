"""Delivery's figures with no server or hook, for trying designs: `python -m benchmarks.delivery [--fit]`.

With `--fit`, each repository is left out in turn. The weights of standing rules and the two bars for prompts
are fitted on the others, and the figures are those of the one left out.
"""

import hashlib
import sys
from collections import Counter, defaultdict
from functools import cache
from itertools import product
from statistics import mean
from types import SimpleNamespace

import numpy as np

from benchmarks.agent_work import score as agent_work
from benchmarks.replay import score as replay
from hermit.delivery import standing
from hermit.delivery.candidate import Candidate
from hermit.delivery.checkout import RulesFiles
from hermit.delivery.layout import set_out
from hermit.delivery.selection import Selection
from hermit.delivery.start import order
from hermit.delivery.start.context import DEFAULT_TOKENS, compose
from hermit.delivery.start.shares import Wanted
from hermit.delivery.watchlist import scopes_of
from hermit.delivery.work import scoring
from hermit.delivery.work.relevant import Moment, choose
from hermit.globs import applies
from hermit.guards.matching import holds_command, holds_edit
from hermit.memories.cache.project import CachedProject
from hermit.memories.memory import IMPORT_MODEL, Memory
from hermit.memories.reading.view import View
from hermit.rules_files.reading import read_rules
from hermit.search.embedding import Embedder
from hermit.search.model import default_folder
from hermit_cli.session.searches import search_for_error, search_for_prompt

BARS = list(product((0.32, 0.4, 0.48), (0.76, 0.86, 0.96)))
PROJECT = SimpleNamespace(
    id="p", ref="bench/app", team=None, membership=None, head=SimpleNamespace(revision=1)
)
PROJECT.is_profile = PROJECT.is_team_profile = False
EMBEDDER = Embedder(default_folder())
vector_of = cache(lambda text: EMBEDDER.embed([text])[0])
holds_command = cache(holds_command)


def memory(text, kind, at, **more):
    name = hashlib.sha256(text.encode()).hexdigest()[:8]
    return Memory(name, text, kind, "a", "a", at, at, vector=vector_of(text), **more)


def imported(case):
    rules = {rule.text: rule for rule in read_rules(case["rules"], "AGENTS.md", commands=True).rules}
    return [
        memory(rule.text, rule.kind, at, paths=rule.paths, model=IMPORT_MODEL, source="AGENTS.md")
        for at, rule in enumerate(rules.values())
    ]


class Conversation:
    """What the hook does, in brief."""

    def __init__(self, selection, context):
        self.selection, self.text = selection, context.text
        self.had, self.passed, self.searches = {each.id: "" for each in context.memories}, set(), 0
        self.actions = [(each.memory.id, when) for each, when in selection.with_actions()]
        self.scopes = scopes_of([selection])

    def ask(self, moment):
        vectors = {text: vector_of(text) for text in (moment.prompt, moment.error) if text}
        shown = choose([self.selection], moment, self.had, vectors) if any(moment[:4]) else []
        self.had |= {each.id: "" for each in shown}
        self.text += "\n".join(["", *set_out(shown)])
        return [each.id for each in shown]

    def prompt(self, typed):
        opens = not self.searches
        search = search_for_prompt(typed, opens_task=opens)
        self.searches += bool(search)
        return self.ask(Moment(prompt=search, opens_task=opens))

    def fail(self, command, output):
        error = search_for_error(command, output)
        is_new = error not in self.passed
        self.passed.add(error)
        return self.ask(Moment(error=error * is_new))

    def call(self, tool, given):
        file = given.get("file_path", "").removeprefix(f"{replay.ROOT}/")

        def has_come(form):
            if tool == "Bash":
                return form.split()[1] in given["command"] and holds_command(form, given["command"])
            return tool != "Read" and holds_edit(form, (), file)

        due = [key for key, when in self.actions if key not in self.passed and any(map(has_come, when))]
        self.passed.update(due)
        waits = file and any(each.id not in self.had and applies(each.paths, file) for each in self.scopes)
        return self.ask(Moment(files=[file] if waits else [], actions=due))


def opened(memories):
    cached = CachedProject()
    cached.apply(1, memories)
    selection = Selection(PROJECT, View(cached, "a", 10**6), "a", RulesFiles(), False)
    title = [f"# Memory of {PROJECT.ref}"]
    return selection, compose([selection], PROJECT.ref, title, DEFAULT_TOKENS, Wanted())


def written_work(case):
    kinds = ("fact", "lesson", "decision", "file", "preference")
    saves = [memory(text, kinds[at % 5], 1000 + at) for at, text in enumerate(case["later"])]
    first, (selection, later) = opened(case["memories"])[1], opened(case["memories"] + saves)
    for anchors in case["core"]:
        yield "core at start", agent_work.holds(first.text, anchors)
        yield "core after 50 saves", agent_work.holds(later.text, anchors)
    for task in case["tasks"]:
        (conversation := Conversation(selection, later)).prompt(task["text"])
        for anchors in task["needs"]:
            yield "task has its rule", agent_work.holds(conversation.text, anchors)
    for text in case["chatter"]:
        yield "chatter adds nothing", not Conversation(selection, later).prompt(text)


def turns(conversation, records):
    """Each prompt's id, with what was added until the next."""
    prompt, added, calls = None, [], {}
    for record in records:
        if record.get("isSidechain") or record.get("isMeta") or record.get("isCompactSummary"):
            continue
        typed = "\n".join(block["text"] for block in replay.blocks(record) if block["type"] == "text")
        if record["type"] == "user" and typed.strip() and not typed.lstrip().startswith(replay.NOT_TYPED):
            yield prompt, added
            prompt, added = record["uuid"], conversation.prompt(typed)
        for block in replay.blocks(record):
            if block["type"] == "tool_use" and block["name"] in (*replay.ACTS, "Read"):
                calls[block["id"]] = block["input"].get("command")
                added += conversation.call(block["name"], block["input"])
            elif block.get("is_error") and calls.get(block["tool_use_id"]):
                is_run = not any(sign in block["content"] for sign in replay.NOT_RUN)
                added += conversation.fail(calls[block["tool_use_id"]], block["content"]) if is_run else []
    yield prompt, added


def real_sessions(case):
    labels, start = {label["id"]: label for label in case["relevance"]}, opened(case["memories"])
    texts = {each.id: each.text for each in case["memories"]}
    for records in case["sessions"]:
        conversation = Conversation(*start)
        for prompt, added in turns(conversation, records):
            if label := labels.get(prompt):
                useful = {line for first, last in label["useful"] for line in range(first, last + 1)}
                yield "memories a turn", len(added)
                for key in added:
                    yield "useful", bool(lines_of(texts[key], case["rules"]) & useful)
                for need in label["needs"]:
                    yield "turn has its rule", replay.holds(conversation.text, need["anchor"])


lines_of = cache(replay.lines_of)


def load():
    cases = [
        case | {"set": name}
        for name in ("usual", "harder")
        for case in agent_work.shared_cases(name == "harder")
    ]
    for case in cases:
        others = (other["additions"] for other in cases if other is not case and other["set"] == "usual")
        notes = [text for texts in zip(*others, strict=False) for text in texts]
        case["later"] = (case["additions"] + notes)[: agent_work.LATER_SAVES]
    for case in replay.shared_cases():
        if ids := {label["id"] for label in case.get("relevance", [])}:
            sessions = [records for records in case["sessions"] if replay.ids_in(records) & ids]
            cases.append(case | {"set": "replay", "sessions": sessions})
    return [case | {"memories": imported(case)} for case in cases]


def measure(case):
    found = real_sessions(case) if case["set"] == "replay" else written_work(case)
    return [((case["set"], figure), value) for figure, value in found]


def means(results):
    values = defaultdict(list)
    for figure, value in (pair for result in results for pair in result):
        values[figure].append(value)
    return {figure: mean(map(float, found)) for figure, found in values.items()}


def evidence(case):
    """Each memory's cues and place, and how much the labels want it. A core rule counts 1, each need 0.4."""
    rows, before, ruled, checks = [], Counter(), set(), set()
    for place, each in enumerate(map(Candidate, case["memories"])):
        is_main = each.is_rule and each.topic not in ruled
        length = np.log(each.tokens + order._ID_TOKENS)
        position = place / len(case["memories"]), np.log1p(before[each.topic])
        rows.append([*each.cues, *position, is_main, not each.checks <= checks, length])
        checks |= each.checks
        before[each.topic] += 1
        ruled.update([each.topic] * each.is_rule)
    needs = Counter(tuple(need) for task in case.get("tasks", []) for need in task["needs"])
    needs.update((need["anchor"],) for label in case.get("relevance", []) for need in label["needs"])
    wanted = np.zeros(len(rows))
    worths = [(anchors, 1) for anchors in case.get("core", [])]
    for anchors, worth in worths + [(anchors, 0.4 * count) for anchors, count in needs.items()]:
        has = np.array([agent_work.holds(each.text, anchors) for each in case["memories"]])
        wanted += worth * has / max(has.sum(), 1)
    return np.array(rows, float), wanted


def fitted(files, ridge=3):
    """A conditional logit, by Newton's method: within its file, which memory is the wanted one?"""
    weights = np.zeros(files[0][0].shape[1])
    for _ in range(6):
        slope, curve = -ridge * weights, ridge * np.eye(len(weights))
        for rows, wanted in files:
            odds = np.exp(rows @ weights)
            shares = odds / odds.sum()
            usual = shares @ rows
            slope += wanted @ rows - wanted.sum() * usual
            curve += wanted.sum() * ((rows.T * shares) @ rows - np.outer(usual, usual))
        weights += np.linalg.solve(curve, slope)
    return weights.round(2).tolist()


def merit(figures):
    """The most rules delivered, among the bars that are quiet enough."""
    is_quiet = figures["replay", "memories a turn"] <= 1.5 and figures["replay", "useful"] >= 0.45
    return is_quiet, figures["replay", "turn has its rule"] + figures["usual", "task has its rule"]


def left_out_in_turn(cases):
    files, by_bars = [evidence(case) for case in cases], {}
    print("Fitted on all: the cues, then places, main rule, first check, length:", fitted(files))
    for scoring._LIKELY, scoring._SURE in BARS:
        by_bars[scoring._LIKELY, scoring._SURE] = [measure(case) for case in cases]
    for place, case in enumerate(cases):
        merits = {bars: merit(means(all[:place] + all[place + 1 :])) for bars, all in by_bars.items()}
        scoring._LIKELY, scoring._SURE = max(merits, key=merits.get)
        *cues, order._LATE_IN_FILE, order._LATE_IN_SECTION, order._MAIN_RULE, order._FIRST_CHECK, length = (
            fitted(files[:place] + files[place + 1 :])
        )
        # A rule is worth its odds for each token.
        standing.WEIGHTS, order._LENGTH = standing.Cues(*cues), length - 1
        yield measure(case)


if __name__ == "__main__":
    results = left_out_in_turn(load()) if "--fit" in sys.argv else map(measure, load())
    for (name, figure), value in means(results).items():
        print(f"{name:8}{figure:24}{value:6.2f}")
