"""What the app says about teams before, and instead of, a surprise."""

import re

import pytest

from tests.support import teams
from tests.support.app import Visitor
from tests.support.memories import post, texts
from tests.support.oauth import text_of

TEAM = "/app/teams/acme"


@pytest.fixture
def guest(hermit):
    return Visitor(hermit, "guest")


@pytest.fixture
def demo(hermit, guest):
    """Owns and pays for acme, of which the guest is a member."""
    visitor = Visitor(hermit)
    visitor.make_team("Acme", guest)
    return visitor


def test_the_switches_are_off_until_an_owner_sets_them(demo, guest):
    def switches():
        return guest.user.api.get("/teams/acme").json()["settings"]

    assert switches() == {"onlyOwnersPin": False, "needsApproval": False}
    assert guest.post(f"{TEAM}/switches", pins="on").status_code == 403
    assert teams.switch(guest.user, needsApproval=True).status_code == 403
    assert [teams.switch(demo.user, **body).status_code for body in ({}, {"needsApproval": "no"})] == [
        400
    ] * 2

    assert re.search(r'name="pins" checked', demo.post(f"{TEAM}/switches", pins="on").text)
    assert post(guest.user, "Just push", "acme/api", pinned=True).status_code == 403
    assert teams.switch(demo.user, needsApproval=True).json() == {
        "onlyOwnersPin": True,
        "needsApproval": True,
    }
    demo.post(f"{TEAM}/switches")
    assert switches() == {"onlyOwnersPin": False, "needsApproval": False}


@pytest.mark.parametrize("ending", ["removed", "deleted", "purged", "back again"])
def test_the_month_counts_what_someone_who_has_gone_spent(hermit, demo, guest, ending):
    for number, visitor in enumerate([demo, guest, guest]):
        visitor.remember("acme/api", f"Fact {number}")
    if ending in ("deleted", "purged"):
        guest.user.api.delete("/me").raise_for_status()
    else:
        teams.remove(demo.user, guest.user).raise_for_status()
    if ending == "purged":
        hermit.deliver()
    if ending == "back again":
        teams.join(demo.user, guest.user)

    assert "Spent this month0.15" in text_of(demo.get(f"{TEAM}/usage"))
    assert demo.user.api.get("/teams/acme").json()["usage"]["spent"] == 0.15
    hermit.clock.advance(days=31)
    assert demo.user.api.get("/teams/acme").json()["usage"]["spent"] == 0


@pytest.mark.settings(allowance=104)
def test_the_payer_alone_is_warned_of_low_credit_and_of_a_limit_reached(demo, guest):
    assert "You pay for" not in text_of(demo.get("/app"))
    teams.set_cap(demo.user, guest.user, 0.05)
    guest.remember("acme/api", "A fact")
    for address in ("/app", "/app/teams", TEAM):
        page = text_of(demo.get(address))
        assert "You pay for Acme, and have 0.99 credits left" in page
        assert "1 person has reached their monthly limit in Acme" in page
        assert not re.search("You pay for|monthly limit", text_of(guest.get(address)))
    refused = guest.post("/app/project?project=acme/api", text="Another")
    assert refused.status_code == 402 and "Open Credit" not in refused.text


def test_only_the_payer_loosens_an_owners_limit(hermit, demo, guest):
    member = teams.join(demo.user, hermit.user("member", "admin"))
    teams.set_role(demo.user, guest.user, "owner")
    for user in (guest.user, member):
        teams.set_cap(demo.user, user, 2).raise_for_status()
    assert [teams.set_cap(guest.user, guest.user, cap).status_code for cap in (None, 3, 1)] == [403, 403, 204]
    assert teams.set_cap(guest.user, member, None).is_success
    assert teams.set_cap(demo.user, guest.user, None).is_success


def test_a_change_of_role_is_confirmed_and_says_what_ends_with_it(demo, guest):
    def role():
        return teams.roster(demo.user)["guest"]["role"]

    promotion = {"member": guest.user.id, "role": "owner"}
    assert "Make guest an owner?" in text_of(demo.post(f"{TEAM}/role", **promotion)) and role() == "member"
    demo.confirm(f"{TEAM}/role", **promotion)
    guest.invite("acme")
    for route in ("role", "remove"):
        asked = demo.post(f"{TEAM}/{route}", member=guest.user.id, role="member")
        assert "1 open invite link will stop working" in text_of(asked) and role() == "owner"


def test_a_request_to_pay_is_shown_on_projects(demo, guest):
    teams.set_role(demo.user, guest.user, "owner")
    teams.offer_paying(demo.user, guest.user).raise_for_status()
    assert "asked to take over paying for Acme" in text_of(guest.get("/app"))
    assert "asked to take over" not in text_of(demo.get("/app"))


def test_a_dead_invite_says_so_before_anyone_signs_in(hermit, demo):
    link, late = demo.invite("acme"), Visitor(hermit, "late")
    assert hermit.http().get(link).status_code == 303
    late.post(link)
    assert "has been used up" in text_of(hermit.http().get(link))
    assert "You are in Acme" in text_of(late.get(link))
    hermit.clock.advance(days=8)
    assert "has expired" in text_of(hermit.http().get(link))


def test_joining_warns_of_personal_projects_that_are_named_like_the_teams(hermit, demo):
    late, link = Visitor(hermit, "late"), demo.invite("acme")
    late.remember("acme/cli", "Mine")
    assert "named like this team's: acme/cli" in text_of(late.get(link))
    joined = text_of(late.post(link))
    assert "@me/acme/cli is your private copy" in joined and "can use its projects now" not in joined

    page = "/app/project/share?project=@me/acme/cli"
    assert "Bring memories to acme/cli" in text_of(late.get(page))
    assert "not in a team of that name" in text_of(late.get(f"{page}&to=rival/cli"))
    assert "at least one memory" in text_of(late.post(f"{page}&to=acme/cli"))
    renamed = late.post("/app/project/rename?project=@me/acme/cli", name="cli-private")
    assert "now leads your agents to the team's project" in text_of(renamed)
    late.remember("acme/cli", "The team's")
    assert texts(demo.user, "acme/cli") == ["The team's"]


def test_the_move_dialog_gives_the_new_name_and_repository_names_are_managed_there(demo, guest):
    demo.remember("acme-inc/shop", "A fact")
    moving = {"team": "acme", "as": "store"}
    assert "as acme/store?" in text_of(demo.post("/app/project/move?project=acme-inc/shop", **moving))
    demo.confirm("/app/project/move?project=acme-inc/shop", **moving)
    address = "/app/project/{}?project=acme/store"
    demo.post(address.format("repositories/add"), repository="git@git.example:forks/shop.git")
    demo.confirm(address.format("repositories/remove"), doomed="acme-inc/shop")
    seen = text_of(guest.get(address.format("settings")))
    assert "forks/shop" in seen and "acme-inc/shop" not in seen and "Add name" not in seen


def test_a_new_project_cannot_silently_be_an_old_one(demo):
    demo.remember("shop", "A fact")
    demo.post("/app/project/rename?project=shop", name="store")
    assert "shop is the old name of store" in text_of(demo.post("/app/new", name="shop"))
    teams.move(demo.user, "store").raise_for_status()
    assert "use @me/store" in text_of(demo.post("/app/new", name="store"))
    assert "private to you" in text_of(demo.post("/app/new", name="@me/store"))


def test_the_teams_profile_is_one_click_from_the_team(demo, guest):
    link = re.search(r'href="([^"]+)"[^>]*>.{0,600}?Team profile', guest.get(TEAM).text)[1].replace(
        "&amp;", "&"
    )
    assert "the team's profile" in text_of(guest.get(link))
    guest.post(link, text="Every change needs a review")
    assert texts(demo.user, "acme/@team") == ["Every change needs a review"]
    assert "Rename" not in text_of(demo.get(link.replace("/project?", "/project/settings?")))


@pytest.mark.settings(metering=False, allowance=0)
def test_with_metering_off_the_team_pages_say_nothing_of_credit(hermit, demo, guest):
    guest.remember("acme/api", "A fact")
    guest.remember("@me/acme/api", "Mine")
    pages = [
        "/app/teams",
        TEAM,
        f"{TEAM}/usage",
        f"{TEAM}/settings",
        "/app/project/share?project=@me/acme/api",
    ]
    shown = [visitor.get(page) for visitor in (demo, guest) for page in pages]
    for page in [*shown, Visitor(hermit, "late").get(demo.invite("acme"))]:
        assert not re.findall(r"(?i).{0,20}(?:credit|\bpa(?:y|id)|spent)", page.text.partition("<main")[2])
    assert "Writes this month1" in text_of(demo.get(f"{TEAM}/usage"))


@pytest.mark.settings(metering=False)
def test_with_metering_off_refusals_speak_of_the_main_owner(hermit, owner, member):
    second, third = (teams.join(owner, hermit.user(name, "admin"), role="owner") for name in ("b", "c"))
    teams.offer_paying(owner, second).raise_for_status()
    teams.set_cap(owner, third, 1).raise_for_status()
    for refused in (
        teams.offer_paying(second, third),
        teams.offer_paying(owner, owner),
        teams.offer_paying(owner, member),
        third.api.post("/teams/acme/payer/accept"),
        third.api.delete("/teams/acme/payer/offer"),
        teams.set_cap(third, third, None),
        teams.set_role(second, owner, "member"),
        teams.remove(owner, owner),
    ):
        message = refused.json()["error"]["message"]
        assert "main owner" in message and "pay" not in message


def test_a_member_is_offered_only_the_controls_that_the_switches_leave(demo, guest):
    pinned = post(demo.user, "Deploy with care", "acme/api", pinned=True).json()["memory"]["id"]
    plain = post(demo.user, "Deploy on Mondays", "acme/api").json()["memory"]["id"]
    lists = ("/app/project?project=acme/api", "/app?q=deploy")

    def offered(visitor, address):
        page = visitor.get(address).text
        actions = set(re.findall(r'action="/app/memories/(\w+(?:/\w+)?)', page))
        return actions | ({"tick"} if 'type="checkbox" name="pinned"' in page else set())

    everything = {f"{each}/{action}" for each in (pinned, plain) for action in ("pin", "forget")}
    pins = {f"{pinned}/pin", f"{plain}/pin"}
    assert [offered(guest, each) for each in lists] == [pins | {"tick"}, pins]

    teams.switch(demo.user, onlyOwnersPin=True)
    assert [offered(demo, each) for each in lists] == [everything | {"tick"}, everything]
    assert [offered(guest, each) for each in lists] == [set()] * 2
    assert offered(guest, f"/app/memories/{plain}") == {plain}
    assert offered(guest, f"/app/memories/{pinned}") == set()
    assert "Deploy with care" in text_of(guest.get(f"/app/memories/{pinned}"))
    assert offered(guest, "/app/project?project=acme/new") == set()

    teams.switch(demo.user, needsApproval=True)
    assert offered(guest, f"/app/memories/{plain}") == {plain}
