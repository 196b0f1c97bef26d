import secrets

import pytest

from hermit.api_keys import issue_key
from hermit.teams import managing
from tests.support.memories import error_of
from tests.support.teams import create_team, invite, join, offer_paying, remove, roster, set_role
from tests.support.users import User


def teams_of(user):
    return user.api.get("/teams").json()["teams"]


def owners_routes(member_id, invite_id):
    return [
        ("PATCH", "/teams/acme", {"name": "Other"}),
        ("PUT", f"/teams/acme/members/{member_id}/role", {"role": "owner"}),
        ("PUT", f"/teams/acme/members/{member_id}/cap", {"monthlyCap": 1}),
        ("DELETE", f"/teams/acme/members/{member_id}", None),
        ("POST", "/teams/acme/invites", {}),
        ("GET", "/teams/acme/invites", None),
        ("DELETE", f"/teams/acme/invites/{invite_id}", None),
        ("POST", "/teams/acme/payer/offer", {"accountId": member_id}),
        ("DELETE", "/teams/acme/payer/offer", None),
        ("POST", "/teams/acme/payer/accept", {}),
        ("DELETE", "/teams/acme", None),
    ]


def test_creating_a_team_is_free_and_makes_you_its_paying_owner(outsider):
    made = outsider.api.post("/teams", json={"name": "  Café  Labs, Inc. "})
    team = {"slug": "cafe-labs-inc", "name": "Café Labs, Inc.", "role": "owner"}
    assert (made.status_code, made.json()) == (201, {"team": team})
    assert outsider.api.get("/teams/cafe-labs-inc").json()["payer"] == outsider.id
    assert outsider.credit() == 50
    assert teams_of(outsider) == [team]
    assert outsider.credit() == 49.99


def test_a_name_in_another_script_gets_a_slug_or_takes_the_one_given(outsider):
    assert create_team(outsider, "開発チーム 2").startswith("team-")
    assert create_team(outsider, "Bjørn's Łódź") == "bjorns-lodz"
    assert outsider.api.post("/teams", json={"name": "開発", "slug": "Dev"}).json()["team"]["slug"] == "dev"


def test_a_bad_name_or_slug_is_refused_and_changes_nothing(hermit, outsider):
    token = "ghp_" + secrets.token_hex(18)
    bodies = [{"name": name} for name in ("", "  ", "!!!", "x" * 61, "a\x00b", "\u200b", token, 5, None)]
    bodies += [{"name": "Fine", "slug": slug} for slug in ("a/b", "@me", "-a", "é", "a" * 41)]
    for body in bodies:
        reply = outsider.api.post("/teams", json=body)
        assert error_of(reply) == (400, "invalid_request"), body
        assert ("slug" if "slug" in body else "name") in reply.text and token not in reply.text
    assert not [item for item in hermit.items() if item["PK"].startswith("TEAM#")]


def test_a_secret_in_a_name_is_redacted(outsider):
    team = outsider.api.post("/teams", json={"name": f"Ops ghp_{secrets.token_hex(18)}"}).json()["team"]
    assert (team["slug"], team["name"]) == ("ops", "Ops [redacted]")


def test_a_slug_is_never_reused(hermit, owner, outsider):
    assert error_of(outsider.api.post("/teams", json={"name": "ACME"})) == (409, "team_exists")
    owner.api.delete("/teams/acme")
    hermit.deliver()
    assert error_of(owner.api.post("/teams", json={"name": "Acme"})) == (409, "team_exists")


def test_renaming_keeps_the_slug(owner, member):
    owner.api.patch("/teams/acme", json={"name": "Acme Ltd"}).raise_for_status()
    assert teams_of(member) == [{"slug": "acme", "name": "Acme Ltd", "role": "member"}]


def test_only_an_owner_with_an_unlimited_admin_key_manages(hermit, owner, member, outsider):
    limited = issue_key(
        hermit.runtime, owner.id, "limited", "admin", project_ids=frozenset({"0" * 16})
    ).secret
    callers = [
        (member, 403),
        (outsider, 404),
        (hermit.user("owner"), 403),
        (User("owner", owner.id, limited, hermit), 403),
    ]
    colleague = join(owner, hermit.user("colleague", "admin"))
    for method, path, body in owners_routes(colleague.id, invite(owner)["id"]):
        for caller, status in callers:
            assert caller.api.request(method, path, json=body).status_code == status, (method, path)
    for agent, _ in callers[2:]:
        assert agent.api.post("/teams", json={"name": "New"}).status_code == 403
        assert agent.api.post("/invites/accept", json={"token": "x"}).status_code == 403
    assert teams_of(callers[3][0]) == []
    assert outsider.api.get("/teams/acme").json() == outsider.api.get("/teams/nowhere").json()


def test_unknown_members_and_bad_values_are_named(owner, member, outsider):
    assert error_of(remove(owner, outsider)) == (404, "not_found")
    assert error_of(owner.api.delete(f"/teams/acme/members/{'f' * 3000}")) == (404, "not_found")
    assert "`role`" in set_role(owner, member, "boss").text
    for cap in (-1, "lots", 0.001, True):
        assert (
            "`monthlyCap`"
            in owner.api.put(f"/teams/acme/members/{member.id}/cap", json={"monthlyCap": cap}).text
        )


def test_a_member_can_leave(owner, member):
    assert remove(member, member).status_code == 204
    assert teams_of(member) == [] and list(roster(owner)) == ["owner"]


def test_the_payer_stays_an_owner_until_another_accepts_to_pay(owner, member):
    assert offer_paying(owner, member).status_code == 409
    set_role(owner, member, "owner")
    assert member.api.post("/teams/acme/payer/accept").status_code == 409
    assert offer_paying(member, owner).status_code == 403
    assert offer_paying(owner, member).status_code == 204
    for reply in (
        remove(owner, owner),
        remove(member, owner),
        set_role(member, owner, "member"),
        owner.api.delete("/me"),
    ):
        assert error_of(reply) == (409, "team_payer")
    owner.tool("hermit_remember", project="acme/api", text="Paid by the first payer")

    assert member.api.post("/teams/acme/payer/accept").status_code == 204
    owner.tool("hermit_import", project="acme/api", text="- Use pnpm for installs\n- Deploy on every push")
    assert (owner.credit(), member.credit()) == (49.95, 49.9)
    assert remove(owner, owner).status_code == 204


@pytest.mark.parametrize("ending", ["declined", "demoted"])
def test_an_offer_to_pay_can_end(owner, member, ending):
    set_role(owner, member, "owner")
    offer_paying(owner, member)
    if ending == "declined":
        member.api.delete("/teams/acme/payer/offer")
    else:
        set_role(owner, member, "member")
        set_role(owner, member, "owner")
    assert member.api.post("/teams/acme/payer/accept").status_code == 409


def test_of_two_owners_who_remove_each_other_one_stays(hermit, owner, member, outsider):
    set_role(owner, member, "owner")
    join(owner, outsider, role="owner")
    hermit.faults.before("TransactWriteItems", lambda: remove(outsider, member).raise_for_status())
    assert remove(member, outsider).status_code == 404
    assert list(roster(owner)) == ["owner", "outsider"]


def test_an_owner_who_starts_paying_just_before_their_removal_stays(hermit, owner, member):
    set_role(owner, member, "owner")
    offer_paying(owner, member)
    hermit.faults.before("TransactWriteItems", lambda: member.api.post("/teams/acme/payer/accept"))
    assert error_of(remove(owner, member)) == (409, "team_payer")


def test_an_account_is_in_a_bounded_number_of_teams(owner, monkeypatch):
    monkeypatch.setattr(managing, "MAX_TEAMS", 2)
    create_team(owner, "Second")
    assert error_of(owner.api.post("/teams", json={"name": "Third"})) == (409, "too_many_teams")
    owner.api.delete("/teams/second")
    assert create_team(owner, "Third") == "third"


def test_a_deleted_team_leaves_nothing_but_its_slug(hermit, owner, member):
    member.tool("hermit_remember", project="acme/api", text="Deploy on Fridays")
    invite(owner)
    assert owner.api.delete("/teams/acme").status_code == 204
    assert teams_of(member) == []
    hermit.deliver()
    hermit.clock.advance(days=8)
    hermit.remove_expired()
    # An account keeps the slug, to say that the team's project names are now private ones.
    items = [{name: item[name] for name in item.keys() - {"leftTeams"}} for item in hermit.items()]
    left = [item for item in items if "acme" in str(item) or item["PK"].startswith(("PROJECT", "ID#"))]
    assert left == [{"PK": "TEAM#acme", "SK": "PROFILE", "slug": "acme", "v": 3}]
