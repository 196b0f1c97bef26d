"""Random histories of names, approvals, removals and disabling, against a model of who may read what.

Its twin, tests/credit/test_state_machine.py, does the same for credit. Every text holds a mark of its own,
so a leak is found by looking for marks in whatever any route answers.
"""

import random
import re
from dataclasses import dataclass, field
from itertools import count

import pytest

from hermit.admin.users import set_disabled
from tests.support import teams
from tests.support.app import Visitor
from tests.support.memories import path, post, save

REPOSITORY = "acme-inc/shop"
OWNERS = {"acme": "first", "labs": "second"}
NAMES = ("first", "second", "third")
STEPS = {
    "save_to_a_team": 7,
    "save_by_repository_name": 3,
    "save_privately": 2,
    "reword": 4,
    "bring_across": 2,
    "drop_private_copy": 2,
    "settle": 3,
    "claim_or_release": 3,
    "switch_approval": 1,
    "add_or_remove": 3,
    "disable_and_enable": 1,
}


@dataclass
class Entry:
    project: str
    current: str | None = None
    proposer: str | None = None
    proposed: str | None = None
    earlier: set = field(default_factory=set)

    def seen_by(self, name):
        return self.proposed if self.proposer == name else self.current

    def settle_on(self, mark):
        self.earlier.add(self.current)
        self.current = mark


@dataclass
class Team:
    slug: str
    members: set
    needs_approval: bool = True
    claims: bool = False
    entries: dict = field(default_factory=dict)


def marks_in(text):
    return set(re.findall(r"mark\d+x", text))


class History:
    def __init__(self, hermit, dice):
        self.hermit, self.dice, self.numbers = hermit, dice, count()
        self.instances = (hermit, hermit.instance())
        self.people = {name: Visitor(hermit, name) for name in NAMES}
        self.keys = {name: hermit.user(name) for name in NAMES}
        self.private = {name: {} for name in NAMES}
        self.teams = {slug: Team(slug, {owner}) for slug, owner in OWNERS.items()}
        for team in self.teams.values():
            teams.create_team(self.owner(team), team.slug)
            teams.switch(self.owner(team), team.slug, needsApproval=True).raise_for_status()
            self.add_or_remove("third", team)
        mark = self.new_mark()
        self.teams["acme"].entries[save(self.agent("first"), fact(mark), REPOSITORY)["id"]] = Entry(
            "acme/shop", mark
        )
        teams.move(self.owner(self.teams["acme"]), REPOSITORY).raise_for_status()
        self.teams["acme"].claims = True
        self.save_to_a_team("second", self.teams["labs"], "shop")
        self.add_or_remove("second", self.teams["acme"])

    def agent(self, name):
        """On either instance, so that both hold caches that others have filled or outdated."""
        return self.keys[name].on(self.dice.choice(self.instances))

    def owner(self, team):
        return self.people[OWNERS[team.slug]].user

    def new_mark(self):
        return f"mark{next(self.numbers)}x"

    def claimants(self, name):
        return [team for team in self.teams.values() if team.claims and name in team.members]

    def write(self, entry, name, team, mark):
        if team.needs_approval and name != OWNERS[team.slug]:
            entry.proposer, entry.proposed = name, mark
        else:
            entry.settle_on(mark)
            if entry.proposer == name:
                entry.proposer = entry.proposed = None
        return entry

    def save_to_a_team(self, name, team, project=None):
        project, mark = project or self.dice.choice(["shop", "shop", "@team"]), self.new_mark()
        body = {"text": fact(mark), "pinned": self.dice.random() < 0.3}
        if self.dice.random() < 0.3:
            body["paths"] = ["src/**"]
        reply = self.agent(name).api.post(path(project, f"/memories?team={team.slug}"), json=body)
        assert reply.status_code == (201 if name in team.members else 404)
        if reply.is_success:
            team.entries[reply.json()["memory"]["id"]] = self.write(
                Entry(f"{team.slug}/{project}"), name, team, mark
            )
        assert marks_in(reply.text) <= self.readable(name)  # The reply lists similar memories.

    def save_by_repository_name(self, name, _):
        reply = post(self.agent(name), fact(mark := self.new_mark()), REPOSITORY)
        match [] if self.private[name] else self.claimants(name):
            case [team]:
                assert reply.json()["error"]["project"] == f"{team.slug}/shop"
            case [_, _]:
                assert reply.status_code == 409
            case []:
                self.private[name][reply.raise_for_status().json()["memory"]["id"]] = mark

    def save_privately(self, name, _):
        mark = self.new_mark()
        self.private[name][save(self.agent(name), fact(mark), f"@me/{REPOSITORY}")["id"]] = mark

    def reword(self, name, team):
        memory_id, entry = self.dice.choice(list(team.entries.items()))
        reply = self.agent(name).api.patch(
            f"/memories/{memory_id}", json={"text": fact(mark := self.new_mark())}
        )
        if name not in team.members or not entry.seen_by(name):
            assert reply.status_code == 404
        elif team.needs_approval and name != OWNERS[team.slug] and entry.proposer not in (None, name):
            assert reply.status_code == 409
        else:
            assert reply.is_success, reply.text
            self.write(entry, name, team, mark)
        assert marks_in(reply.text) <= self.readable(name)

    def bring_across(self, name, team):
        self.save_privately(name, team)
        memory_id, mark = list(self.private[name].items())[-1]
        reply = teams.share(self.agent(name), REPOSITORY, [memory_id], to=f"{team.slug}/shop")
        assert reply.is_success == (name in team.members)
        if reply.is_success:
            team.entries[reply.json()["ids"][0]] = self.write(Entry(f"{team.slug}/shop"), name, team, mark)

    def drop_private_copy(self, name, _):
        assert self.agent(name).api.delete(path(f"@me/{REPOSITORY}")).is_success == bool(self.private[name])
        self.private[name] = {}

    def settle(self, _, team):
        waiting = [(memory_id, entry) for memory_id, entry in team.entries.items() if entry.proposer]
        for memory_id, entry in waiting[:2]:
            api, verdict = self.owner(team).api, self.dice.choice(["approve", "reject"])
            listed = [each["proposed"] for each in api.get(path(entry.project, "/waiting")).json()["waiting"]]
            [read] = [memory for memory in listed if memory["id"] == memory_id]
            api.post(path(entry.project, f"/{verdict}"), json={"memories": [read]}).raise_for_status()
            if verdict == "approve":
                entry.settle_on(entry.proposed)
            entry.proposer = entry.proposed = None

    def claim_or_release(self, _, team):
        change = teams.remove_name if team.claims else teams.add_name
        change(self.owner(team), f"{team.slug}/shop", REPOSITORY).raise_for_status()
        team.claims = not team.claims

    def switch_approval(self, _, team):
        team.needs_approval = not team.needs_approval
        teams.switch(self.owner(team), team.slug, needsApproval=team.needs_approval).raise_for_status()

    def add_or_remove(self, name, team):
        if name != OWNERS[team.slug]:
            change = teams.remove if name in team.members else teams.join
            change(self.owner(team), self.people[name].user, team.slug)
            team.members ^= {name}

    def disable_and_enable(self, name, _):
        set_disabled(self.hermit.runtime, name, True)
        replies, pages = self.everything_answered(name)
        assert {reply.status_code for reply in replies} == {401}
        assert all(page.url.path == "/auth/sign-in" for page in pages)
        set_disabled(self.hermit.runtime, name, False)

    def readable(self, name):
        entries = [
            entry for team in self.teams.values() if name in team.members for entry in team.entries.values()
        ]
        shared = [{entry.current, entry.seen_by(name), *entry.earlier} for entry in entries]
        return set(self.private[name].values()).union(*shared)

    def everything_answered(self, name):
        """What the person's agent is told by every route, and what the app shows them."""
        agent, project = (
            self.agent(name),
            self.dice.choice([REPOSITORY, "acme/shop", "acme/shop", "labs/shop"]),
        )
        entries = {each: entry for team in self.teams.values() for each, entry in team.entries.items()}
        ids = [*entries, *(each for copy in self.private.values() for each in copy)]
        ids = [
            self.dice.choice(ids),
            self.dice.choice([each for each in entries if entries[each].proposer] or ids),
        ]
        in_hand = {"paths": ["src/birds.py"]}
        reads = (
            "context?budget=full",
            "memories",
            "memories?q=heron",
            "export",
            "export?format=md",
            "activity",
            "waiting",
        )
        replies = [
            *(agent.api.get(path(project, f"/{read}")) for read in reads),
            agent.api.post(
                path(project, "/context"), json={"task": "heron", "alsoKnownAs": [REPOSITORY]} | in_hand
            ),
            agent.api.post(path(project, "/relevant"), json={"prompt": "Where does the heron nest?"}),
            agent.api.post(path(project, "/relevant"), json=in_hand),
            agent.api.get("/memories?q=heron&limit=200"),
            *(agent.api.get(f"/memories/{each}{ending}") for each in ids for ending in ("", "/history")),
            agent.rpc("tools/call", {"name": "hermit_recall", "arguments": {"query": ids[1]}}),
        ]
        pages = [f"/app/project/review?project={project}", f"/app/memories/{ids[1]}"]
        return replies, [self.people[name].get(page) for page in pages]

    def check_nothing_leaks(self, name):
        replies, pages = self.everything_answered(name)
        for reply in replies:
            assert reply.status_code < 500 and marks_in(reply.text) <= self.readable(name), reply.url
        owned = [team for team in self.teams.values() if OWNERS[team.slug] == name]
        to_approve = {entry.proposed for team in owned for entry in team.entries.values()}
        for page in pages:
            assert page.status_code < 500 and marks_in(page.text) <= self.readable(name) | to_approve, (
                page.url
            )

    def check_where_the_repository_name_leads(self, name):
        expected = set(self.private[name].values())
        if not expected and len(claimants := self.claimants(name)) == 1:
            entries = claimants[0].entries.values()
            expected = {entry.seen_by(name) for entry in entries if entry.project.endswith("/shop")} - {None}
        assert marks_in(self.agent(name).api.get(path(REPOSITORY, "/export")).text) == expected


def fact(mark):
    return f"The heron must always nest at {mark}"


@pytest.mark.settings(rate_limit=100_000)
@pytest.mark.parametrize("seed", range(2))
def test_nobody_reads_what_they_may_not_by_any_route(hermit, seed):
    dice = random.Random(seed)
    steps = [step for step, weight in STEPS.items() for _ in range(weight)]
    dice.shuffle(steps)
    history = History(hermit, dice)
    for step in steps:
        name, team = dice.choice([*NAMES, "third"]), history.teams[dice.choice(["acme", "acme", "labs"])]
        print(step, name, team.slug)  # pytest shows the history if it fails.
        getattr(history, step)(name, team)
        history.check_nothing_leaks(dice.choice(NAMES))
        history.check_where_the_repository_name_leads(name)
