"""Keys, connected apps, teams, credit and the account."""

import re

import pytest

from tests.support.oauth import App, fields_of, me, text_of

TEAM = "/app/teams/acme"


def action_in(page, pattern):
    return re.search(f'action="({pattern})"', page.text)[1]


def test_a_key_is_shown_once_keeps_its_limits_and_is_revoked(hermit, demo):
    demo.remember("api", "Use pnpm")
    demo.remember("other", "Use npm")
    page = demo.post("/app/keys", name="CI", scope="read", reach="some", project="api", days="30")
    key = re.search(r"hmt_key_\w+", page.text)[0]
    assert key not in demo.get("/app/keys").text
    assert re.search("CI read only Never used Added .* Expires .* Only api", text_of(page))
    api = hermit.http("/api/v1", {"Authorization": f"Bearer {key}"})
    assert [project["ref"] for project in api.get("/projects").json()["projects"]] == ["api"]
    revoke = action_in(page, r"/app/keys/\w+/revoke")
    demo.post(revoke)
    assert me(hermit, key).status_code == 200
    demo.confirm(revoke)
    assert me(hermit, key).status_code == 401


def test_a_key_limited_to_no_project_is_refused_with_the_form_kept(demo):
    demo.remember("api", "Use pnpm")
    page = demo.post("/app/keys", name="CI", scope="admin", reach="some", days="90")
    assert page.status_code == 400 and "hmt_key_" not in page.text
    assert all(kept in page.text for kept in ('value="CI"', 'value="admin" checked', 'value="90" selected'))


def test_a_lifetime_that_is_not_offered_does_not_make_a_key_that_never_expires(demo):
    page = demo.post("/app/keys", name="CI", scope="read", days="7")
    assert page.status_code == 400 and "hmt_key_" not in page.text


def test_someone_invited_is_told_why_to_sign_in(hermit, demo):
    page = hermit.http().get(demo.invite(demo.make_team()), follow_redirects=True)
    assert page.url.path == "/auth/sign-in" and "You are invited to a team" in page.text


def test_a_connected_app_is_listed_and_disconnected(hermit, demo):
    token = App.register(hermit, client_name="Editor").connect(demo.http)["access_token"]
    page = demo.get("/app/keys")
    assert "Editor" in page.text
    demo.confirm(action_in(page, r"/app/connected/\w+/revoke"))
    assert me(hermit, token).status_code == 401


def test_an_invited_member_joins_writes_on_the_owners_credit_and_is_removed(demo, guest):
    demo.post("/app/teams", name="Acme")
    link = re.search(r"/app/join/\w+", demo.post(f"{TEAM}/invites", uses="1").text)[0]
    assert "Join Acme" in guest.get(link).text and guest.get(TEAM).status_code == 404
    guest.post(link)
    project = "/app/project?project=acme/api&team=acme"
    guest.post(project, text="Use pnpm")
    assert (demo.user.credit(), guest.user.credit()) == (49.95, 50)
    assert "guest 0.05 credits 0 reads 1 write" in text_of(demo.get(f"{TEAM}/usage"))
    demo.confirm(f"{TEAM}/remove", member=guest.user.id)
    assert guest.get(project).status_code == guest.post(project, text="Still here").status_code == 404
    assert guest.memories("acme/api") is None


def test_a_revoked_invite_admits_nobody(demo, guest):
    link = demo.invite(demo.make_team())
    demo.confirm(f"{TEAM}/invites/revoke", invite=fields_of(demo.get(TEAM))["invite"])
    page = guest.post(link)
    assert page.status_code == 404 and "Ask an owner of the team for a new link" in page.text


def test_a_member_is_neither_offered_nor_allowed_what_owners_do(demo, guest):
    demo.make_team("Acme", guest)
    demo.remember("acme/api", "Use pnpm")
    settings = "/app/project/settings?project=acme/api&team=acme"
    offered = " ".join(
        text_of(guest.get(path)) for path in (TEAM, f"{TEAM}/settings", f"{TEAM}/usage", settings)
    )
    assert not re.search("Create link|Make owner|Delete team|Delete project|Set limit|Rename", offered)
    form = {"confirmed": "yes", "member": guest.user.id, "role": "owner", "uses": "1", "name": "Mine"}
    for verb in ("invites", "role", "rename", "limit", "delete"):
        assert guest.post(f"{TEAM}/{verb}", **form).status_code == 403, verb
    assert guest.confirm(settings.replace("settings", "delete"), phrase="acme/api").status_code == 403


def test_a_monthly_limit_stops_a_member_until_it_is_lifted(demo, guest):
    demo.make_team("Acme", guest)
    refused = demo.post(f"{TEAM}/limit", member=guest.user.id, limit="lots")
    assert refused.status_code == 400 and 'value="lots"' in refused.text
    for limit, status in (("0", 402), ("", 200)):
        demo.post(f"{TEAM}/limit", member=guest.user.id, limit=limit)
        assert guest.post("/app/project?project=api&team=acme", text="Use pnpm").status_code == status


def test_paying_is_handed_over_and_the_team_is_left_renamed_and_deleted(demo, guest):
    demo.make_team("Acme", guest)
    assert demo.confirm(f"{TEAM}/leave").status_code == 409
    demo.confirm(f"{TEAM}/role", member=guest.user.id, role="owner")
    assert "until guest accepts" in demo.post(f"{TEAM}/paying/offer", member=guest.user.id).text
    assert "Ask to take over" in demo.post(f"{TEAM}/paying/cancel").text
    demo.post(f"{TEAM}/paying/offer", member=guest.user.id)
    assert "asked to take over paying" in guest.get(TEAM).text
    guest.confirm(f"{TEAM}/paying/accept")
    assert "You are not in a team" in demo.confirm(f"{TEAM}/leave").text
    assert "Acme Labs" in guest.post(f"{TEAM}/rename", name="Acme Labs").text
    assert "Team deleted" in guest.confirm(f"{TEAM}/delete", phrase="acme").text
    assert guest.get(TEAM).status_code == 404


def test_credit_shows_the_balance_each_months_usage_and_the_ledger(hermit, demo):
    hermit.user("demo", credits=10)
    demo.remember("api", "Use pnpm")
    hermit.clock.advance(days=25)
    demo.user.api.get("/projects")
    page = text_of(demo.get("/app/credit"))
    assert "Balance59.99" in page and "Granted10.00" in page
    assert "January 2027: 0 reads and 1 write" in page and "February 2027: 1 read and 0 writes" in page
    assert "December 2026: 0 reads" in page and "Granted by the operator +10.00" in page


@pytest.mark.settings(github_client_id="id", github_client_secret="made-up")
def test_the_account_offers_the_identities_it_lacks(demo):
    page = demo.get("/app/account").text
    assert "only=github" in page and "only=wallet" in page


def test_deleting_the_account_takes_the_phrase_and_no_team_to_pay_for(hermit, demo):
    demo.make_team()
    assert demo.confirm("/app/account/delete", phrase="yes").status_code == 400
    assert "You pay for team acme" in demo.confirm("/app/account/delete", phrase="delete my account").text
    demo.confirm(f"{TEAM}/delete", phrase="acme")
    assert "Your account is deleted" in demo.confirm("/app/account/delete", phrase="delete my account").text
    assert me(hermit, demo.user.key).status_code == 401
    assert demo.get("/app").url.path == "/auth/sign-in"
