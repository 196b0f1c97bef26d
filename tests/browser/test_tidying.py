"""Approving, filtering and correcting in Chromium: nothing that a person typed or chose is lost."""

import re

import pytest

from tests.support.app import Visitor
from tests.support.memories import texts
from tests.support.teams import switch

expect = pytest.importorskip("playwright.sync_api").expect

API = "/app/project?project=api"


@pytest.fixture
def demo(hermit, browse):
    return Visitor(hermit)


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


@pytest.mark.parametrize("has_scripts", [True, False])
def test_an_owner_rejects_one_and_approves_the_rest(hermit, browse, demo, has_scripts):
    guest = Visitor(hermit, "guest")
    demo.make_team("Acme", guest)
    switch(demo.user, needsApproval=True).raise_for_status()
    for text in ("Use pnpm", "Skip the checks", "Squash commits"):
        guest.remember("acme/api", text)
    page = browse(demo, java_script_enabled=has_scripts)
    page.goto("/app/project?project=acme/api")
    page.get_by_role("link", name="Open Review").click()
    page.get_by_label("Skip the checks").check()
    press(page, "Reject ticked")
    press(page.locator("#confirmation"), "Reject")
    expect(page.get_by_text("Rejected 1 memory.")).to_be_visible()
    for label in ["Select all"] if has_scripts else ["Use pnpm", "Squash commits"]:
        page.get_by_label(label).check()
    press(page, "Approve ticked")
    expect(page.get_by_text("Approved 2 memories.")).to_be_visible()
    assert texts(demo.user, "acme/api") == ["Use pnpm", "Squash commits"]


def test_text_written_while_offline_is_kept_until_it_can_be_sent(browse, demo):
    demo.remember("api", "Use pnpm")
    page = browse(demo)
    page.goto(API)
    page.get_by_label("New memory", exact=True).fill("Squash commits")
    page.context.set_offline(True)
    for name in ("Add", "Pin", "Forget"):
        with page.expect_event("requestfailed"):
            press(page, name)
        expect(page.get_by_role("alert")).to_contain_text("could not be reached")
    page.context.set_offline(False)
    press(page, "Add")
    expect(page.get_by_role("status")).to_have_text("Memory saved.")
    assert texts(demo.user, "api") == ["Use pnpm", "Squash commits"]


def test_the_way_back_from_an_edit_keeps_the_search(browse, demo):
    demo.remember("api", "Use pnpm", kind="decision")
    page = browse(demo)
    page.goto(f"{API}&q=pnpm&kind=decision")
    page.get_by_role("link", name="Edit", exact=True).click()
    page.get_by_label("Text", exact=True).fill("Use pnpm 9")
    press(page, "Save changes")
    page.get_by_role("button", name="Restore version 1").click()
    expect(page.get_by_role("status")).to_contain_text("current one again")
    page.get_by_role("link", name="Back to the list").click()
    expect(page.get_by_role("searchbox")).to_have_value("pnpm")
    expect(page.get_by_label("Filter by kind")).to_have_value("decision")


def test_arrow_keys_filter_without_a_reload(browse, demo):
    demo.remember("api", "Invoices round down")
    demo.remember("api", "Use pnpm", kind="decision")
    page = browse(demo)
    page.goto(API)
    page.get_by_label("New memory", exact=True).fill("Half a thought")
    kinds = page.get_by_label("Filter by kind")
    kinds.focus()
    for shown in ("Invoices round down", "Use pnpm"):
        page.keyboard.press("ArrowDown")
        expect(page.locator(".memory .text")).to_have_text([shown])
    expect(kinds).to_be_focused()
    expect(page.get_by_label("New memory", exact=True)).to_have_value("Half a thought")
    expect(page).to_have_url(re.compile("kind=decision"))


def test_line_breaks_and_indentation_are_shown_and_survive_an_edit(browse, demo):
    text = "services:\n  db:\n\timage: postgres"
    page = browse(demo)
    page.goto(API)
    page.get_by_label("New memory", exact=True).fill(text)
    press(page, "Add")
    assert page.locator(".memory .text").inner_text() == text
    page.get_by_role("link", name="Edit", exact=True).click()
    page.get_by_label("Applies only in").fill("compose.yaml")
    press(page, "Save changes")
    expect(page.locator(".meta")).to_contain_text(["only in compose.yaml"])
    assert texts(demo.user, "api") == [text]


def test_a_guard_is_tried_before_it_is_saved(hermit, browse):
    demo = Visitor(hermit)
    page = browse(demo)
    page.goto("/app/project?project=api")
    page.get_by_label("New memory", exact=True).fill("Never force-push")
    page.get_by_text("Paths and guards").click()
    page.locator("#guards").fill("run git push --force*")
    for command, verdict in [
        ("git push --force", "Held by run git push --force*"),
        ("git push", "goes through"),
    ]:
        page.get_by_label("A command").fill(command)
        page.keyboard.press("Enter")
        expect(page.locator("#trial")).to_contain_text(verdict)
    assert demo.memories("api") is None
    page.get_by_role("button", name="Add").click()
    expect(page.locator(".guards")).to_contain_text("run git push --force*")
