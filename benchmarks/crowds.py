"""Crowds in one team, in simulated time: `python -m benchmarks.crowds`.

Every member has an instance of their own and goes through the real handlers. tests/support/simulation.py says
what is modelled. It fails if any call gets a 503, or if credit and the members' usage are not exact.
"""

import argparse
import random
import statistics
from collections import Counter
from dataclasses import dataclass

from hermit.amounts import READ, WRITE, parse_credits
from hermit.storage import keys
from tests.support.hermit import Hermit
from tests.support.memories import exported, save
from tests.support.simulation import simulating
from tests.support.teams import create_team, join


@dataclass(frozen=True)
class Crowd:
    name: str
    readers: int = 0
    writers: int = 0
    calls: int = 5
    every_seconds: float = 0
    """With none, everyone starts at the same moment, and calls again as soon as they are answered."""
    projects: int = 1
    credits: str = "1000"


CROWDS = (
    Crowd("100 readers", readers=100),
    Crowd("40 writers", writers=40),
    Crowd("40 writers in 8 projects", writers=40, projects=8),
    Crowd("100 readers, 16 writers", readers=100, writers=16),
    Crowd("100 readers, credit for 200", readers=100, credits="2.05"),
    Crowd("500 reading every 10 s", readers=500, every_seconds=10),
)


def run(crowd: Crowd) -> list[str]:
    hermit = Hermit(allowance=parse_credits(crowd.credits))
    payer = hermit.user("payer", "admin")
    create_team(payer)
    for number in range(crowd.projects):
        save(payer, "Use pnpm", f"acme/p{number}")
    members = [hermit.user(f"member-{number}", "admin") for number in range(crowd.readers + crowd.writers)]
    for member in members:
        join(payer, member)
    statuses, waits = Counter(), []

    with simulating(hermit) as simulation:
        time = simulation.time

        def work(number: int) -> None:
            call, project = simulation.caller(members[number]), f"/projects/acme/p{number % crowd.projects}"
            time.sleep(random.uniform(0, crowd.every_seconds))
            for turn in range(crowd.calls):
                start = time.now
                if number < crowd.writers:
                    statuses[call("POST", f"{project}/memories", {"text": f"Fact {number}.{turn}"})] += 1
                else:
                    statuses[call("GET", f"{project}/context")] += 1
                waits.append(time.now - start)
                time.sleep(max(crowd.every_seconds - (time.now - start), 0))

        time.map(work, range(len(members)))

    answers = ", ".join(f"{times} x {status}" for status, times in sorted(statuses.items()))
    timing = f"{statistics.median(waits) * 1000:8.0f}{max(waits) * 1000:9.0f}"
    print(f"{crowd.name:30}{timing}{simulation.conflicts:11}  {answers}", flush=True)
    problems = _problems(hermit, payer, crowd, statuses)
    hermit.stack.close()
    return [f"{crowd.name}: {problem}" for problem in problems]


def _problems(hermit: Hermit, payer, crowd: Crowd, statuses: Counter) -> list[str]:
    saved = statuses[201] + crowd.projects
    spent, table = statuses[200] * READ + saved * WRITE, hermit.runtime.table
    balance = table.get(keys.credit(payer.id))["balance"]
    usage = sum(member.get("spent", 0) for member in table.query(keys.team_owner("acme"), keys.MEMBERS))
    stored = sum(len(exported(payer, f"acme/p{number}")) for number in range(crowd.projects))
    checks = {
        "some calls failed": statuses.keys() <= {200, 201, 402},
        "the balance is not exact": 0 <= balance == parse_credits(crowd.credits) - spent,
        "calls were refused with credit left": not (statuses[402] and balance),
        "the members' usage is not exact": usage == spent,
        "what is stored is not what was acknowledged": stored == saved,
    }
    return [problem for problem, holds in checks.items() if not holds]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="?", default="", help="part of a crowd's name")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    random.seed(arguments.seed)
    print(f"{'Simulated ms':30}{'p50':>8}{'longest':>9}{'conflicts':>11}  answers")
    problems = [problem for crowd in CROWDS if arguments.only in crowd.name for problem in run(crowd)]
    raise SystemExit("\n".join(problems) if problems else print("No 503. Credit and usage are exact."))


if __name__ == "__main__":
    main()
