from concurrent.futures import ThreadPoolExecutor

import pytest

from hermit.teams import invites, joining
from tests.support.memories import error_of
from tests.support.teams import accept, invite, remove, roster, set_role


def open_invites(owner):
    return owner.api.get("/teams/acme/invites").json()["invites"]


def test_a_link_shows_the_team_and_then_admits_one_person(hermit, ada, eve):
    made = invite(ada)
    assert made["url"] == f"{hermit.url}/app/join/{made['token']}"
    assert made["token"] not in str(hermit.items())
    preview = eve.api.post("/invites/preview", json={"token": made["token"]}).json()
    assert (preview["name"], preview["alreadyMember"], list(roster(ada))) == ("Acme", False, ["ada"])

    assert accept(eve, made["url"]).json() == {"team": {"slug": "acme", "name": "Acme", "role": "member"}}
    assert "used up" in accept(hermit.user("late", "admin"), made["token"]).text
    assert open_invites(ada) == []


def test_someone_already_in_the_team_keeps_their_role_and_uses_no_place(ada, eve):
    token = invite(ada, maxUses=2)["token"]
    assert accept(ada, token).json()["team"]["role"] == "owner"
    assert [accept(eve, token).status_code for _ in range(2)] == [200, 200]
    assert [(one["uses"], one["maxUses"]) for one in open_invites(ada)] == [(1, 2)]


def test_a_link_works_for_seven_days(hermit, ada, eve):
    token = invite(ada, maxUses=5)["token"]
    hermit.clock.advance(days=7, seconds=-1)
    assert accept(eve, token).status_code == 200
    hermit.clock.advance(seconds=1)
    assert "expired" in accept(hermit.user("late", "admin"), token).text


def test_people_who_race_take_exactly_the_places_there_are(hermit, ada):
    token = invite(ada, maxUses=3)["token"]
    people = [hermit.user(f"person{number}", "admin") for number in range(12)]
    with ThreadPoolExecutor(12) as pool:
        statuses = sorted(pool.map(lambda person: accept(person, token).status_code, people))
    assert statuses == [200] * 3 + [404] * 9 and len(roster(ada)) == 4


@pytest.mark.parametrize("meanwhile", ["last place taken", "revoked", "team deleted"])
def test_an_invite_that_closes_during_accepting_admits_nobody(hermit, ada, eve, meanwhile):
    made, rival = invite(ada), hermit.user("rival", "admin")
    close = {
        "last place taken": lambda: accept(rival, made["token"]),
        "revoked": lambda: ada.api.delete(f"/teams/acme/invites/{made['id']}"),
        "team deleted": lambda: ada.api.delete("/teams/acme"),
    }
    hermit.faults.before("TransactWriteItems", close[meanwhile])
    assert error_of(accept(eve, made["token"])) == (404, "not_found")
    assert eve.api.get("/teams").json() == {"teams": []}


def test_a_bad_invite_is_refused(ada, eve):
    for uses in (0, -1, 201, 1.5, "two", True):
        reply = ada.api.post("/teams/acme/invites", json={"maxUses": uses})
        assert reply.status_code == 400 and "`maxUses`" in reply.text, uses
    assert open_invites(ada) == []
    for token in ("", "nonsense", "hmt_inv_" + "a" * 43, ada.key, "x" * 5000):
        assert "unknown, revoked or expired" in accept(eve, token).text
    assert error_of(ada.api.delete("/teams/acme/invites/nonsense")) == (404, "not_found")


def test_an_old_link_does_not_undo_a_removal(ada, eve):
    token = invite(ada, maxUses=10)["token"]
    accept(eve, token)
    remove(eve, eve)
    assert accept(eve, token).status_code == 200
    remove(ada, eve)
    assert error_of(accept(eve, token)) == (403, "forbidden")
    assert accept(eve, invite(ada)["token"]).status_code == 200


@pytest.mark.parametrize("ending", ["removed", "demoted", "account deleted"])
def test_an_owners_links_end_with_their_ownership(hermit, ada, bob, eve, ending):
    set_role(ada, bob, "owner")
    kept, token = invite(ada), invite(bob)["token"]
    if ending == "account deleted":
        bob.api.delete("/me")
        hermit.deliver()
    elif ending == "removed":
        remove(ada, bob)
    else:
        set_role(ada, bob, "member")
    assert accept(eve, token).status_code == 404
    assert [one["id"] for one in open_invites(ada)] == [kept["id"]]


def test_members_and_open_invites_are_bounded(ada, bob, eve, monkeypatch):
    monkeypatch.setattr(joining, "MAX_MEMBERS", 2)
    monkeypatch.setattr(invites, "MAX_OPEN_INVITES", 1)
    token = invite(ada)["token"]
    assert error_of(ada.api.post("/teams/acme/invites")) == (409, "too_many_invites")
    assert error_of(accept(eve, token)) == (409, "team_full")
    remove(ada, bob)
    assert accept(eve, token).status_code == 200
