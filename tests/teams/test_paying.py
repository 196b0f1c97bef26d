from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.memories import error_of
from tests.support.teams import join, remove, roster, set_cap

RULES = "- Use pnpm for installs\n- Deploy on every push"


def write(user, number=0, project="acme/api"):
    return user.api.post(f"/projects/{project}/memories", json={"text": f"Fact number {number}"})


def test_the_payer_is_charged_for_team_projects_and_the_caller_for_the_rest(ada, bob):
    memory_id = write(bob).json()["memory"]["id"]
    bob.tool("hermit_update", id=memory_id, text="A corrected fact")
    bob.tool("hermit_import", project="acme/api", text=RULES)
    bob.api.post("/projects/acme/api/import", json={"text": RULES, "dryRun": True})
    bob.tool("hermit_context", project="acme/api")
    bob.tool("hermit_recall", project="acme/api", query="pnpm")
    bob.api.get(f"/memories/{memory_id}/history")
    bob.api.get("/projects/acme/api/export")
    bob.tool("hermit_forget", id=memory_id)
    assert (ada.credit(), bob.credit()) == (49.76, 50)
    assert roster(ada)["bob"]["usage"] == {"reads": 4, "writes": 4, "spent": 0.24, "monthlyCap": None}

    bob.tool("hermit_projects")
    assert "pnpm" in bob.tool("hermit_recall", query="pnpm").text
    write(bob, project="own")
    assert (ada.credit(), bob.credit()) == (49.76, 49.93)


def test_a_member_sees_only_their_own_usage(ada, bob):
    assert {name: bool(member["usage"]) for name, member in roster(bob).items()} == {
        "ada": False,
        "bob": True,
    }


@pytest.mark.settings(allowance=5)
def test_members_are_told_to_ask_the_owner_when_credit_runs_out(ada, bob):
    memory_id = write(bob).json()["memory"]["id"]
    for reply in (write(bob, 1), bob.api.get("/projects/acme/api/context")):
        assert error_of(reply) == (402, "team_out_of_credit")
    told = bob.tool("hermit_context", project="acme/api")
    assert told.is_error and "Ask the team's owner" in told.text
    assert bob.api.get("/projects/acme/api/export").status_code == 200
    assert bob.api.delete(f"/memories/{memory_id}").status_code == 204
    assert write(bob, project="own").status_code == 201


def test_a_cap_stops_one_member_until_it_is_lifted_or_the_month_ends(hermit, ada, bob):
    set_cap(ada, bob, 0.1)
    assert [write(bob, number).status_code for number in range(3)] == [201, 201, 402]
    assert "monthly limit of 0.10" in bob.tool("hermit_context", project="acme/api").text
    assert write(ada, 3).status_code == 201

    hermit.clock.advance(days=20)
    assert roster(ada)["bob"]["usage"] == {"reads": 0, "writes": 0, "spent": 0, "monthlyCap": 0.1}
    assert write(bob, 4).status_code == 201
    assert bob.tool("hermit_import", project="acme/api", text=RULES).is_error
    set_cap(ada, bob, None)
    assert not bob.tool("hermit_import", project="acme/api", text=RULES).is_error


def test_leaving_and_joining_again_keeps_the_cap_and_the_spending(ada, bob):
    set_cap(ada, bob, "0.05")
    write(bob)
    remove(bob, bob)
    join(ada, bob)
    assert error_of(write(bob, 1)) == (402, "team_out_of_credit")


def test_calls_made_at_once_do_not_pass_a_cap(hermit, ada, bob):
    set_cap(ada, bob, 0.15)
    with ThreadPoolExecutor(8) as pool:
        statuses = sorted(
            pool.map(lambda number: write(bob, project=f"acme/p{number}").status_code, range(8))
        )
    assert statuses == [201] * 3 + [402] * 5 and ada.credit() == 49.85
