"""Random histories of calls, burns, months, team changes and faults, against a model in plain Python."""

import inspect
import random
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count

import pytest

from hermit.times import start_of_next_month, to_datetime
from tests.support import teams
from tests.support.burners import Burner
from tests.support.faults import ALWAYS, Fault
from tests.support.solana import Solana

ALLOWANCE, READ, WRITE = 30, 1, 5
NAMES = ("first", "second", "third")

# A history is these steps, each twice this many times, in a shuffled order.
STEPS = {
    "remember_or_import": 11,
    "read": 5,
    "recall_everywhere": 2,
    "burn": 2,
    "claim_an_old_burn": 1,
    "grant": 1,
    "start_next_month": 2,
    "add_or_remove": 4,
    "cap": 2,
    "hand_over_paying": 2,
    "move_notes_into_a_new_team": 1,
    "delete_account_and_return": 2,
    "do_chores": 1,
}
# A fault that passes, or storage turning everything away from some request on.
FAULTS = [(Fault.CONFLICT, 2), (Fault.LOST_ANSWER, 2), (Fault.ERROR, 2), (Fault.THROTTLE, ALWAYS)]


def draw_arguments(dice):
    kind, times = dice.choice(FAULTS)
    return {
        "name": dice.choice(NAMES),
        "in_team": dice.random() < 0.6,
        "lines": dice.choice([1, 1, 2, 4]),
        "amount": dice.randint(1, 40),
        "cap": dice.choice([None, dice.randint(0, 20)]),
        "resets": dice.randint(0, 2),
        "which": dice.randint(0, 99),
        "fault": dice.choice([None, (kind, dice.randint(1, 6), times)]),
    }


@dataclass
class Account:
    free: int = ALLOWANCE
    burned: int = 0
    project: str = "notes"
    texts: set = field(default_factory=set)

    def spend(self, cost):
        from_free = min(cost, self.free)
        self.free, self.burned = self.free - from_free, self.burned - (cost - from_free)


@dataclass
class Team:
    slug: str
    payer: str
    members: set
    texts: set = field(default_factory=set)
    caps: dict = field(default_factory=dict)
    spent: dict = field(default_factory=lambda: dict.fromkeys(NAMES, 0))


class History:
    def __init__(self, hermit, chain):
        self.hermit, self.chain = hermit, chain
        self.instances = (self.hermit, self.hermit.instance())
        self.burners = {name: Burner(self.hermit, self.chain, name) for name in NAMES}
        self.accounts = {name: Account() for name in NAMES}
        self.numbers, self.burns = count(), []
        self.found_team("first")
        self.add_or_remove("second")

    def user(self, name):
        """On each instance by turns, so that both hold caches that the other has outdated."""
        return self.burners[name].user.on(self.instances[next(self.numbers) % 2])

    def found_team(self, name):
        self.team = Team(teams.create_team(self.user(name), f"Team {next(self.numbers)}"), name, {name})

    @contextmanager
    def injecting(self, fault):
        if fault:
            self.hermit.faults.fail(fault[0], after=fault[1], times=fault[2])
        yield
        self.hermit.faults.clear()

    def place(self, name, in_team):
        """The project's URL, with a gap for the route; its texts; and the account that pays."""
        if in_team:
            team = self.team
            return f"/projects/notes/{{}}?limit=200&team={team.slug}", team.texts, self.accounts[team.payer]
        account = self.accounts[name]
        return f"/projects/{account.project}/{{}}?limit=200", account.texts, account

    def expect(self, reply, name, in_team, cost, fault):
        """Checks the reply's status against the model, and says whether the call went through."""
        if reply.status_code == 503 and fault and fault[2] is ALWAYS:
            return False
        payer, team = self.place(name, in_team)[2], self.team
        over_cap = in_team and team.spent[name] + cost > team.caps.get(name, ALWAYS)
        if in_team and name not in team.members:
            assert reply.status_code == 404
        elif over_cap or payer.free + payer.burned < cost:
            assert reply.json()["error"]["code"] == ("team_out_of_credit" if in_team else "out_of_credit")
        else:
            assert reply.is_success, reply.text
        return reply.is_success

    def pay(self, name, in_team, cost):
        self.place(name, in_team)[2].spend(cost)
        self.team.spent[name] += cost if in_team else 0

    def remember_or_import(self, name, in_team, lines, fault):
        url, texts, _ = self.place(name, in_team)
        new = [f"Heron number {next(self.numbers)} is a fact" for _ in range(lines)]
        route, text = ("memories", new[0]) if lines == 1 else ("import", "- " + "\n- ".join(new))
        with self.injecting(fault):
            reply = self.user(name).api.post(url.format(route), json={"text": text})
        if self.expect(reply, name, in_team, lines * WRITE, fault):
            self.pay(name, in_team, lines * WRITE)
            texts.update(new)

    def read(self, name, in_team):
        url, texts, _ = self.place(name, in_team)
        reply = self.user(name).api.get(url.format("memories"))
        if not texts:
            assert reply.status_code == 404
        elif self.expect(reply, name, in_team, READ, None):
            self.pay(name, in_team, READ)
            assert texts_in(reply) == texts

    def recall_everywhere(self, name):
        reply = self.user(name).api.get("/memories", params={"q": "heron", "limit": 200})
        if self.expect(reply, name, False, READ, None):
            self.pay(name, False, READ)
            shared = self.team.texts if name in self.team.members else set()
            assert texts_in(reply) == self.accounts[name].texts | shared

    def burn(self, name, amount, fault):
        burner = self.burners[name]
        self.burns.append(signature := burner.burn(amount / 100))
        self.chain.finalize()
        self.hermit.deliver()
        burner.claim(signature)
        with self.injecting(fault):
            self.hermit.deliver()
        assert burner.settle(signature)["status"] == "credited"
        self.accounts[name].burned += amount

    def claim_an_old_burn(self, name, which):
        if self.burns:
            assert self.burners[name].settle(self.burns[which % len(self.burns)])["status"] != "pending"

    def grant(self, name, amount):
        self.hermit.user(name, credits=amount / 100)
        self.accounts[name].burned += amount

    def start_next_month(self, resets):
        self.hermit.clock.set(to_datetime(start_of_next_month(self.hermit.clock())))
        for _ in range(resets):
            self.hermit.run_schedule("monthly_reset")
        for account in self.accounts.values():
            account.free = ALLOWANCE
        self.team.spent = dict.fromkeys(NAMES, 0)

    def add_or_remove(self, name, fault=None):
        team, payer, user = self.team, self.user(self.team.payer), self.user(name)
        token = None if name in team.members else teams.invite(payer, team.slug)["token"]
        with self.injecting(fault):
            reply = teams.accept(user, token) if token else teams.remove(payer, user, team.slug)
        assert reply.status_code in (503, 409 if name == team.payer else 200 if token else 204)
        if reply.is_success:
            team.members ^= {name}
        if reply.is_success and token:
            # Whether an old cap returns depends on how long they were away, so it is set afresh.
            self.cap(name, None)

    def cap(self, name, cap):
        team = self.team
        reply = teams.set_cap(self.user(team.payer), self.user(name), cap and cap / 100, team.slug)
        assert reply.is_success == (name in team.members)
        if reply.is_success:
            team.caps[name] = ALWAYS if cap is None else cap

    def hand_over_paying(self, name):
        team, payer, user = self.team, self.user(self.team.payer), self.user(name)
        teams.set_role(payer, user, "owner", team.slug)
        teams.offer_paying(payer, user, team.slug)
        assert user.api.post(f"/teams/{team.slug}/payer/accept").is_success == (name in team.members)
        if name in team.members:
            team.payer = name

    def move_notes_into_a_new_team(self, name):
        self.user(self.team.payer).api.delete(f"/teams/{self.team.slug}").raise_for_status()
        self.found_team(name)
        account, user = self.accounts[name], self.user(name)
        if account.texts:
            move = {"team": self.team.slug, "name": "notes"}
            user.api.post(f"/projects/{account.project}/move", json=move).raise_for_status()
            # The old name goes on pointing to the moved project.
            account.project = f"notes{next(self.numbers)}"
            self.team.texts, account.texts = account.texts, set()

    def delete_account_and_return(self, name):
        assert self.user(name).api.delete("/me").status_code == (409 if name == self.team.payer else 204)
        if name != self.team.payer:
            self.burners[name].sign_up()
            for signature in self.burns:
                assert self.burners[name].settle(signature)["status"] == "rejected"
            self.accounts[name] = Account(free=self.accounts[name].free)
            self.team.members.discard(name)
            self.team.spent[name] = 0

    def do_chores(self):
        self.hermit.remove_expired()
        self.hermit.run_schedule("maintenance")

    def check_credit_is_grants_plus_burns_minus_spending(self):
        items = self.hermit.items()
        for name, account in self.accounts.items():
            user = self.user(name)
            shown = user.api.get("/me").json()["credit"]
            assert (shown["free"], shown["burned"]) == (account.free / 100, account.burned / 100)
            own = {item["SK"]: item for item in items if item["PK"] == f"ACCOUNT#{user.id}"}
            lines = sum(item["amount"] for key, item in own.items() if key.startswith("LEDGER#"))
            stored = own["CREDIT"]
            assert stored["balance"] == lines - stored["reads"] * READ - stored["writes"] * WRITE >= 0

    def check_only_members_read_the_team(self):
        for name in NAMES:
            reply = self.user(name).api.get(f"/projects/{self.team.slug}/notes/export")
            assert texts_in(reply) == (self.team.texts if name in self.team.members else set())


def texts_in(reply):
    return {memory["text"] for memory in reply.json().get("memories", ())}


@pytest.mark.parametrize("seed", range(3))
def test_credit_adds_up_and_nobody_reads_what_they_may_not(hermit, seed):
    dice = random.Random(seed)
    names = [name for name, weight in STEPS.items() for _ in range(weight)] * 2
    dice.shuffle(names)
    with Solana() as chain:
        hermit.configure(allowance=ALLOWANCE, **chain.settings)
        history = History(hermit, chain)
        for name in names:
            step, drawn = getattr(history, name), draw_arguments(dice)
            arguments = {wanted: drawn[wanted] for wanted in inspect.signature(step).parameters}
            print(name, arguments)  # pytest shows the history if it fails.
            step(**arguments)
            history.check_credit_is_grants_plus_burns_minus_spending()
            history.check_only_members_read_the_team()
