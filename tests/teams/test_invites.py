from concurrent.futures import ThreadPoolExecutor

import pytest

from hermit.teams import invites
from tests.support.memories import error_of
from tests.support.teams import accept, invite, remove, roster, set_role


def open_invites(owner):
    return owner.api.get("/teams/acme/invites").json()["invites"]


def test_a_link_shows_the_team_and_then_admits_one_person(hermit, owner, outsider):
    made = invite(owner)
    assert made["url"] == f"{hermit.url}/app/join/{made['token']}"
    assert made["token"] not in str(hermit.items())
    preview = outsider.api.post("/invites/preview", json={"token": made["token"]}).json()
    assert (preview["name"], preview["alreadyMember"], list(roster(owner))) == ("Acme", False, ["owner"])

    assert accept(outsider, made["url"]).json() == {
        "team": {"slug": "acme", "name": "Acme", "role": "member"}
    }
    assert "used up" in accept(hermit.user("late", "admin"), made["token"]).text
    assert open_invites(owner) == []


def test_someone_already_in_the_team_keeps_their_role_and_uses_no_place(owner, outsider):
    token = invite(owner, maxUses=2)["token"]
    assert accept(owner, token).json()["team"]["role"] == "owner"
    assert [accept(outsider, token).status_code for _ in range(2)] == [200, 200]
    assert [(one["uses"], one["maxUses"]) for one in open_invites(owner)] == [(1, 2)]


def test_a_link_works_for_seven_days(hermit, owner, outsider):
    token = invite(owner, maxUses=5)["token"]
    hermit.clock.advance(days=7, seconds=-1)
    assert accept(outsider, token).status_code == 200
    hermit.clock.advance(seconds=1)
    assert "expired" in accept(hermit.user("late", "admin"), token).text


def test_people_who_race_take_exactly_the_places_there_are(hermit, owner):
    token = invite(owner, maxUses=3)["token"]
    people = [hermit.user(f"person{number}", "admin") for number in range(12)]
    with ThreadPoolExecutor(12) as pool:
        statuses = sorted(pool.map(lambda person: accept(person, token).status_code, people))
    assert statuses == [200] * 3 + [404] * 9 and len(roster(owner)) == 4


@pytest.mark.parametrize("meanwhile", ["last place taken", "revoked", "team deleted"])
def test_an_invite_that_closes_during_accepting_admits_nobody(hermit, owner, outsider, meanwhile):
    made, rival = invite(owner), hermit.user("rival", "admin")
    close = {
        "last place taken": lambda: accept(rival, made["token"]),
        "revoked": lambda: owner.api.delete(f"/teams/acme/invites/{made['id']}"),
        "team deleted": lambda: owner.api.delete("/teams/acme"),
    }
    hermit.faults.before("TransactWriteItems", close[meanwhile])
    assert error_of(accept(outsider, made["token"])) == (404, "not_found")
    assert outsider.api.get("/teams").json() == {"teams": []}


def test_a_bad_invite_is_refused(owner, outsider):
    for uses in (0, -1, 1001, 1.5, "two", True):
        reply = owner.api.post("/teams/acme/invites", json={"maxUses": uses})
        assert reply.status_code == 400 and "maxUses" in reply.text, uses
    assert open_invites(owner) == []
    for token in ("", "nonsense", "hmt_inv_" + "a" * 43, owner.key, "x" * 5000):
        assert "unknown, revoked or expired" in accept(outsider, token).text
    assert error_of(owner.api.delete("/teams/acme/invites/nonsense")) == (404, "not_found")


def test_an_old_link_does_not_undo_a_removal(owner, outsider):
    token = invite(owner, maxUses=10)["token"]
    accept(outsider, token)
    remove(outsider, outsider)
    assert accept(outsider, token).status_code == 200
    remove(owner, outsider)
    assert error_of(accept(outsider, token)) == (403, "forbidden")
    assert accept(outsider, invite(owner)["token"]).status_code == 200


@pytest.mark.parametrize("ending", ["removed", "demoted", "account deleted"])
def test_an_owners_links_end_with_their_ownership(hermit, owner, member, outsider, ending):
    set_role(owner, member, "owner")
    kept, token = invite(owner), invite(member)["token"]
    if ending == "account deleted":
        member.api.delete("/me")
        hermit.deliver()
    elif ending == "removed":
        remove(owner, member)
    else:
        set_role(owner, member, "member")
    assert accept(outsider, token).status_code == 404
    assert [one["id"] for one in open_invites(owner)] == [kept["id"]]


def test_members_and_open_invites_are_bounded(owner, member, outsider, monkeypatch):
    monkeypatch.setattr(invites, "MAX_MEMBERS", 2)
    monkeypatch.setattr(invites, "MAX_OPEN_INVITES", 1)
    token = invite(owner)["token"]
    assert error_of(owner.api.post("/teams/acme/invites")) == (409, "too_many_invites")
    assert error_of(accept(outsider, token)) == (409, "team_full")
    remove(owner, member)
    assert accept(outsider, token).status_code == 200
