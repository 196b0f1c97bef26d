"""Two people with clones of one repository, in a team with an unrelated slug, end up with one memory."""

import re

import pytest

from hermit.admin.operator import make_signin_link
from tests.browser.test_app_journey import agree, follow, press
from tests.support.memories import context, post, save, texts

expect = pytest.importorskip("playwright.sync_api").expect

REPOSITORY = "acme-inc/shop"
RULE, LESSON, PRIVATE = (
    "Deploy on push to main",
    "The sandbox rejects amounts under 50 cents",
    "Ask about a raise",
)


def signed_in(hermit, page, name):
    page.goto(make_signin_link(hermit.runtime, name))
    expect(page.get_by_role("heading", level=1)).to_have_text("Projects")
    return page


def test_two_private_copies_become_one_team_memory(hermit, new_page):
    owner, member = hermit.user("owner"), hermit.user("member")
    save(owner, RULE, REPOSITORY)
    for text in (LESSON, RULE, PRIVATE):
        save(member, text, REPOSITORY)
    with hermit.listen():
        page = signed_in(hermit, new_page(), "owner")
        follow(page, "Teams")
        page.get_by_label("Team name").fill("Platform")
        press(page, "Create team")
        press(page, "Create link")
        link = page.locator("#secret code").inner_text()
        for name in ("Projects", REPOSITORY, "Settings"):
            follow(page, name)
        press(page, "Move")
        expect(page.get_by_role("dialog")).to_contain_text("as platform/shop?")
        agree(page, "Move project")
        follow(page, "Settings")
        expect(page.locator("#repository-1")).to_have_text(REPOSITORY)

        page = signed_in(hermit, new_page(), "member")
        page.goto(link)
        press(page, "Join team")
        expect(page.get_by_text("is your private copy")).to_contain_text("platform/shop")
        page.goto(re.search(r"http\S+/share\S+", context(member, REPOSITORY)["text"])[0])
        expect(page.get_by_role("button", name="Bring across")).to_be_disabled()
        expect(page.get_by_label(RULE)).to_be_disabled()
        page.get_by_label("Select all").check()
        page.get_by_label(PRIVATE).uncheck()
        expect(page.locator("#total")).to_have_text("1 memory chosen")
        press(page, "Bring across")
        expect(page.get_by_text("Brought 1 memory across.")).to_be_visible()
        press(page, "Rename")
        expect(page.get_by_text("now leads your agents to the team's project")).to_be_visible()

    for user in (owner, member):
        assert texts(user, REPOSITORY) == [RULE, LESSON]
        assert post(user, "New", REPOSITORY).json()["error"]["project"] == "platform/shop"
    assert PRIVATE in texts(member, "shop-private")
