"""A teammate's whole path: one command, and one visit to the browser."""

import re

import pytest

from tests.browser.test_sign_in import continue_with_github, press
from tests.support.github import GitHub
from tests.support.memories import save, texts
from tests.support.served import Served
from tests.support.setting_up import Person, Terminal
from tests.support.teams import create_team, invite, roster

expect = pytest.importorskip("playwright.sync_api").expect

OURS, PRIVATE = "The sandbox rejects amounts under 50 cents", "My own sandbox is called marmalade"


@pytest.fixture
def owner(tmp_path):
    """On a server where sign-up is closed."""
    served = Served(tmp_path)
    with GitHub() as github:
        try:
            served.start(**github.environment, HERMIT_ALLOWED_USERS="7")
            create_team(user := served.user("owner", "admin"))
            save(user, OURS, "acme/api~code.example")
            yield user
        finally:
            served.close()


@pytest.mark.parametrize("over_ssh", [False, True])
def test_an_invite_link_is_all_that_a_teammate_needs(owner, page, tmp_path, over_ssh):
    teammate, link = Person(tmp_path / "teammate"), invite(owner)["url"]
    (teammate.repo / "CLAUDE.local.md").write_text(f"- {PRIVATE}\n")
    teammate.environment |= {"SSH_CONNECTION": "afar"} if over_ssh else {}
    with Terminal(teammate) as terminal:
        page.goto(terminal.start("setup", link, answers="y\n").page())
        expect(page.get_by_text("You are invited to a team")).to_be_visible()
        continue_with_github(page)
        expect(page.get_by_role("heading", level=1)).to_have_text(re.compile("Connect .+ to your memory"))
        expect(page.locator(".facts")).to_contain_text("Acme")
        press(page, "Allow")
        if over_ssh:
            terminal.type(page.locator("#code").inner_text() + "\n")
        else:
            expect(page.get_by_role("heading", level=1)).to_have_text("Go back to your terminal")
        terminal.expect("as github-user, in acme")
        terminal.type("y\n")
        said = terminal.end()
    assert OURS in said and PRIVATE in said and "hmt_key" not in said
    assert OURS in teammate.session() and len(roster(owner)) == 2 and texts(owner, "acme/api") == [OURS]
    assert "already connected" in teammate.run("setup", link)
    teammate.run("remember", "Refunds take a day")
    assert "Refunds take a day" in texts(owner, "acme/api")
    assert "needs an admin key" in teammate.run("team", "members", exits=1)

    if not over_ssh:
        with Terminal(teammate) as terminal:
            page.goto(terminal.start("team", "members").page())
            press(page, "Allow")
            assert "github-user" in terminal.end() and "owner" in terminal.start("team", "members").end()
