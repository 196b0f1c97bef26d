import pytest

from hermit.signin.identities import link_identity
from tests.support.faults import ALWAYS, Fault
from tests.support.memories import error_of
from tests.support.oauth import App, is_signed_in, me, signed_in
from tests.support.teams import offer_paying, roster, set_role
from tests.support.wallet import Wallet


def traces_of(hermit, user):
    return [item for item in hermit.items() if user.id in str(item) and "ttl" not in item]


def projects_stored(hermit):
    return {item["PK"] for item in hermit.items() if item["PK"].startswith(("PROJECT#", "ID#"))}


def test_every_way_in_closes_at_once_and_the_chore_leaves_nothing(hermit, outsider):
    for project in ("api", "web", "@me"):
        outsider.tool("hermit_remember", project=project, text="Deploy on Fridays")
    browser = signed_in(hermit, "outsider")
    token = App.register(hermit).connect(browser)["access_token"]
    assert error_of(hermit.user("outsider", "write").api.delete("/me")) == (403, "forbidden")

    assert outsider.api.delete("/me").status_code == 204
    assert outsider.api.get("/me").status_code == me(hermit, token).status_code == 401
    assert not is_signed_in(browser)
    assert not [item for item in traces_of(hermit, outsider) if "dataKey" in item]
    hermit.deliver()
    assert traces_of(hermit, outsider) == [] and projects_stored(hermit) == set()
    assert "'outsider'" not in str(hermit.items())


def test_its_identities_open_a_new_empty_account(hermit):
    wallet = Wallet()
    first = hermit.user("outsider", "admin")
    link_identity(hermit.runtime, first.id, "wallet", wallet.address)
    first.tool("hermit_remember", project="api", text="Deploy on Fridays")
    first.api.delete("/me")
    assert wallet.sign_in(hermit.http()).is_success
    second = hermit.user("outsider")
    second.tool("hermit_remember", project="api", text="A new start")
    hermit.deliver()
    context = second.tool("hermit_context", project="api").text
    assert second.id != first.id and "A new start" in context and "Fridays" not in context


def test_making_it_anew_gives_no_second_allowance_that_month(hermit, outsider):
    outsider.tool("hermit_remember", project="api", text="Deploy on Fridays")
    for _ in range(2):
        outsider.api.delete("/me").raise_for_status()
        outsider = hermit.user("outsider", "admin")
        assert outsider.credit() == 49.95
    outsider.api.delete("/me")
    hermit.clock.advance(days=20)
    assert hermit.user("outsider").credit() == 50


def test_a_member_goes_and_what_they_wrote_stays(hermit, owner, member):
    member.tool("hermit_remember", project="acme/api", text="Deploy on Fridays")
    member.api.delete("/me").raise_for_status()
    assert list(roster(owner)) == ["owner"]
    hermit.deliver()
    assert not [item for item in hermit.items() if item["SK"] == f"MEMBER#{member.id}"]
    assert "Fridays" in owner.tool("hermit_context", project="acme/api").text


def test_a_payer_goes_only_after_their_team(hermit, owner):
    assert "You pay for team acme" in owner.api.delete("/me").text
    owner.api.delete("/teams/acme")
    assert owner.api.delete("/me").status_code == 204
    hermit.deliver()
    assert traces_of(hermit, owner) == []


@pytest.mark.parametrize("first", ["accepting", "deleting"])
def test_no_race_leaves_a_team_with_a_deleted_payer(hermit, owner, member, first):
    set_role(owner, member, "owner")
    offer_paying(owner, member)
    steps = [lambda: member.api.post("/teams/acme/payer/accept"), lambda: member.api.delete("/me")]
    winner, loser = steps if first == "accepting" else reversed(steps)
    hermit.faults.before("TransactWriteItems", lambda: winner().raise_for_status())
    assert loser().status_code == (409 if first == "accepting" else 401)
    assert not owner.tool("hermit_remember", project="acme/api", text="Someone still pays").is_error


def test_a_project_made_during_the_deletion_goes_too(hermit, outsider):
    outsider.tool("hermit_remember", project="api", text="Deploy on Fridays")
    hermit.faults.before(
        "TransactWriteItems", lambda: outsider.tool("hermit_remember", project="new", text="Late")
    )
    assert outsider.api.delete("/me").status_code == 204
    hermit.deliver()
    assert projects_stored(hermit) == set()


@pytest.mark.parametrize("requests_before_the_crash", [3, 7, 11, 14])
def test_a_purge_that_is_cut_short_is_finished_by_the_hourly_run(hermit, member, requests_before_the_crash):
    member.api.post("/projects/api/memories", json={"text": "Deploy on Fridays"})
    hermit.deliver()
    member.api.delete("/me")
    crash = hermit.faults.fail(Fault.ERROR, after=requests_before_the_crash, times=ALWAYS)
    hermit.deliver()
    hermit.faults.clear()
    hermit.run_schedule("maintenance")
    assert crash.fired and traces_of(hermit, member) == [] and projects_stored(hermit) == set()
