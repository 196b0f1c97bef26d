from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.memories import error_of
from tests.support.teams import join, remove, roster, set_cap

RULES = "- Use pnpm for installs\n- Deploy on every push"


def write(user, number=0, project="acme/api"):
    return user.api.post(f"/projects/{project}/memories", json={"text": f"Fact number {number}"})


def test_the_payer_is_charged_for_team_projects_and_the_caller_for_the_rest(owner, member):
    memory_id = write(member).json()["memory"]["id"]
    member.tool("hermit_update", id=memory_id, text="A corrected fact")
    member.tool("hermit_import", project="acme/api", text=RULES)
    member.api.post("/projects/acme/api/import", json={"text": RULES, "dryRun": True})
    member.tool("hermit_context", project="acme/api")
    member.tool("hermit_recall", project="acme/api", query="pnpm")
    member.api.get(f"/memories/{memory_id}/history")
    member.api.get("/projects/acme/api/export")
    member.tool("hermit_forget", id=memory_id)
    assert (owner.credit(), member.credit()) == (49.76, 50)
    assert roster(owner)["member"]["usage"] == {"reads": 4, "writes": 4, "spent": 0.24, "monthlyCap": None}

    member.tool("hermit_projects")
    assert "pnpm" in member.tool("hermit_recall", query="pnpm").text
    write(member, project="own")
    assert (owner.credit(), member.credit()) == (49.76, 49.93)


def test_a_member_sees_only_their_own_usage(owner, member):
    assert {name: bool(entry["usage"]) for name, entry in roster(member).items()} == {
        "owner": False,
        "member": True,
    }


@pytest.mark.settings(allowance=5)
def test_members_are_told_to_ask_the_owner_when_credit_runs_out(owner, member):
    memory_id = write(member).json()["memory"]["id"]
    for reply in (write(member, 1), member.api.get("/projects/acme/api/context")):
        assert error_of(reply) == (402, "team_out_of_credit")
    told = member.tool("hermit_context", project="acme/api")
    assert told.is_error and "Ask the team's owner" in told.text
    assert member.api.get("/projects/acme/api/export").status_code == 200
    assert member.api.delete(f"/memories/{memory_id}").status_code == 204
    assert write(member, project="own").status_code == 201


def test_a_cap_stops_one_member_until_it_is_lifted_or_the_month_ends(hermit, owner, member):
    set_cap(owner, member, 0.1)
    assert [write(member, number).status_code for number in range(3)] == [201, 201, 402]
    assert "monthly limit of 0.10" in member.tool("hermit_context", project="acme/api").text
    assert write(owner, 3).status_code == 201

    hermit.clock.advance(days=20)
    assert roster(owner)["member"]["usage"] == {"reads": 0, "writes": 0, "spent": 0, "monthlyCap": 0.1}
    assert write(member, 4).status_code == 201
    assert member.tool("hermit_import", project="acme/api", text=RULES).is_error
    set_cap(owner, member, None)
    assert not member.tool("hermit_import", project="acme/api", text=RULES).is_error


def test_leaving_and_joining_again_keeps_the_cap_and_the_spending(owner, member):
    set_cap(owner, member, "0.05")
    write(member)
    remove(member, member)
    join(owner, member)
    assert error_of(write(member, 1)) == (402, "team_out_of_credit")


def test_calls_made_at_once_do_not_pass_a_cap(hermit, owner, member):
    set_cap(owner, member, 0.15)
    with ThreadPoolExecutor(8) as pool:
        statuses = sorted(
            pool.map(lambda number: write(member, project=f"acme/p{number}").status_code, range(8))
        )
    assert statuses == [201] * 3 + [402] * 5 and owner.credit() == 49.85
