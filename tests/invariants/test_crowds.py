"""A small crowd against real conflicts. benchmarks/crowds.py has the large ones."""

import random

from tests.support.memories import save, texts
from tests.support.simulation import simulating
from tests.support.teams import create_team, join


def test_readers_and_writers_who_conflict_are_all_served_and_charged_exactly(hermit):
    random.seed(1)
    payer = hermit.user("payer", "admin")
    create_team(payer)
    save(payer, "Use pnpm", "acme/api")
    member = join(payer, hermit.user("member", "admin"))

    with simulating(hermit) as simulation:

        def work(number):
            call, memories = simulation.caller(member), "/projects/acme/api/memories"
            return call("POST", memories, {"text": f"Fact {number}"}), call("GET", memories)

        assert simulation.time.map(work, range(10)) == [(201, 200)] * 10

    assert simulation.conflicts > 10
    assert (len(texts(payer, "acme/api")), payer.credit()) == (11, 49.35)
