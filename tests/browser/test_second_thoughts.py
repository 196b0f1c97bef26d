"""Clicks that come at a bad moment."""

import pytest

from tests.support.app import Visitor

expect = pytest.importorskip("playwright.sync_api").expect


@pytest.fixture
def demo(hermit, browse):
    return Visitor(hermit)


@pytest.fixture
def page(browse, demo):
    demo.remember("api", "Use pnpm")
    return browse(demo)


@pytest.fixture
def exports(page):
    """The account page, and its requests for an export, which wait for the test's answer."""
    held = []
    page.route("**/app/account/export", lambda route: held.append(route))
    page.goto("/app/account")
    return held


def ask_to_delete(page):
    page.get_by_role("button", name="Delete account").click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_role("textbox").fill("delete my account")
    return dialog


def test_an_account_is_not_deleted_while_its_export_runs_and_a_failure_is_said(page, demo, exports):
    dialog = ask_to_delete(page)
    with page.expect_request("**/app/account/export"):
        dialog.get_by_role("link", name="export everything").click()
    expect(dialog.get_by_role("status")).to_have_text("Preparing your export…")
    expect(dialog.get_by_role("button")).to_be_disabled()
    dialog.get_by_role("textbox").press("Enter")
    exports.pop().abort()
    expect(dialog.get_by_role("status")).to_contain_text("you keep no copy")
    expect(dialog.get_by_role("button")).to_have_text("Delete without an export")
    assert demo.memories("api")
    page.unroute("**/app/account/export")
    with page.expect_download():
        dialog.get_by_role("link", name="export everything").click()
    expect(dialog.get_by_role("status")).to_contain_text("Exported as")
    dialog.get_by_role("button", name="Delete account").click()
    expect(page.get_by_role("heading")).to_contain_text("deleted")


def test_an_export_begun_before_the_question_holds_the_deletion_too(page, demo, exports):
    page.get_by_role("link", name="Export everything").click()
    dialog = ask_to_delete(page)
    dialog.get_by_role("button").click()
    expect(dialog.get_by_role("status")).to_contain_text("still being prepared")
    assert demo.memories("api")
    exports.pop().abort()


def test_a_double_click_on_restore_restores_once(page, demo):
    memory = demo.memories("api")[0]["id"]
    demo.user.api.patch(f"/memories/{memory}", json={"text": "Use bun"})
    page.goto(f"/app/memories/{memory}")
    page.get_by_role("button", name="Restore version 1").click()
    expect(page.locator(".toast")).to_be_visible()
    page.wait_for_load_state()
    page.get_by_role("button", name="Restore version 2").hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    assert page.locator("form[aria-busy], dialog").count() == 0
    page.get_by_role("button", name="Restore version 2").click()
    expect(page.get_by_role("dialog")).to_contain_text("You have just restored")
    assert [(each["text"], each["version"]) for each in demo.memories("api")] == [("Use pnpm", 3)]
