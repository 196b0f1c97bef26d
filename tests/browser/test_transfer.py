"""Syncing a file and restoring an export, in a browser."""

import json

import pytest

from tests.support.app import Visitor

expect = pytest.importorskip("playwright.sync_api").expect


@pytest.fixture
def visit(hermit, page):
    with hermit.listen() as url:
        demo = Visitor(hermit)
        page.context.add_cookies([{"name": n, "value": v, "url": url} for n, v in demo.http.cookies.items()])
        yield lambda path: page.goto(url + path)


def upload(name, text, encoding="utf-8"):
    return {"name": name, "mimeType": "text/plain", "buffer": text.encode(encoding)}


def test_an_edit_with_nothing_new_can_be_applied(page, visit):
    for first, total in [("Deploy", "2 memories for 0.10"), ("Never deploy", "and 1 change for 0.05")]:
        visit("/app/project/import?project=api")
        page.locator("[type=file]").set_input_files(upload("AGENTS.md", f"- {first} on Fridays\n- Use pnpm"))
        expect(page.locator("#total")).to_contain_text(total)
        page.get_by_role("button", name="Import", exact=True).click()
        expect(page.get_by_text(f"{first} on Fridays", exact=True)).to_be_visible()


@pytest.mark.settings(allowance=100)
def test_a_restore_warns_of_its_cost_and_shows_nothing_stale(page, visit):
    def preview(count):
        memories = [{"text": f"Rule {number}"} for number in range(count)]
        export = json.dumps({"format": "hermit-export-1", "project": "api", "memories": memories})
        page.get_by_label("JSON export").set_input_files(upload("api.json", export, "utf-16"))
        expect(page.locator("#plan")).to_be_hidden()
        page.get_by_role("button", name="Preview").click()

    visit("/app/restore")
    preview(30)
    expect(page.locator("#shortfall")).to_contain_text("cost 1.50 credits, and you have 0.99")
    expect(page.get_by_role("button", name="Restore")).to_be_disabled()
    preview(2)
    expect(page.locator("#plan")).to_be_visible()
    page.get_by_label("Restore into").fill("web")
    expect(page.locator("#plan")).to_be_hidden()
    page.get_by_role("button", name="Preview").click()
    page.get_by_role("button", name="Restore").click()
    expect(page.locator("#progress")).to_have_text("Restored 2 memories.")
    expect(page.locator(".who")).to_contain_text("0.87 credits")


A = "- Use pnpm for installs\n- Run the unit tests before pushing\n- Keep commits small\n"


def synced(demo):
    """The id of the second memory of a file that is kept in sync."""
    body = {"text": A, "filename": "AGENTS.md", "sync": True}
    return demo.user.api.post("/projects/api/import", json=body).json()["ids"][1]


@pytest.mark.parametrize("method", ["PATCH", "DELETE"], ids=["corrected", "forgotten"])
def test_the_total_follows_the_choice_in_a_clash(hermit, browse, method):
    page = browse(demo := Visitor(hermit))
    change = {"text": "Run the unit tests before merging"} if method == "PATCH" else None
    demo.user.api.request(method, f"/memories/{synced(demo)}", json=change).raise_for_status()
    page.goto("/app/project/import?project=api")
    page.locator("[type=file]").set_input_files(
        upload("AGENTS.md", A.replace("tests", "tests and the linter"))
    )
    expect(page.locator("#total")).to_have_text("0 memories for 0.00 credits")
    for box in page.locator("[name=keep]").all():
        box.check()
    page.get_by_label("Take the file's words").check()
    expect(page.locator("#total")).to_have_text("0 memories and 1 change for 0.05 credits")
    credit = demo.user.credit()
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.locator(".memory").get_by_text("tests and the linter")).to_be_visible()
    assert demo.user.credit() == pytest.approx(credit - 0.05)


@pytest.mark.parametrize("is_resumed", [False, True])
def test_what_was_forgotten_stays_so_through_an_export_and_a_restore(hermit, browse, is_resumed):
    demo, guest = Visitor(hermit), Visitor(hermit, "guest")
    demo.user.api.delete(f"/memories/{synced(demo)}").raise_for_status()
    demo.remember(f"{demo.make_team()}/@team", "Squash commits")
    if is_resumed:  # Every memory of this project is there, and only its record is missing.
        export = demo.user.api.get("/projects/api/export").json() | {"sync": None}
        guest.user.api.post("/projects/api/restore", json=export).raise_for_status()
    page = browse(guest)
    page.goto("/app/restore")
    page.get_by_label("JSON export").set_input_files(upload("all.json", demo.get("/app/account/export").text))
    page.get_by_role("button", name="Preview").click()
    expect(page.locator("#plan")).to_contain_text("its profile is a project of your own")
    page.get_by_role("button", name="Restore").click()
    expect(page.locator("#progress")).to_have_text(
        "Restored 1 memory." if is_resumed else "Restored 3 memories."
    )
    preview = guest.post("/app/project/import?project=api", {"file": ("AGENTS.md", A)})
    assert "forgotten before" in preview.text


@pytest.mark.settings(allowance=0)
def test_at_zero_credit_a_restore_says_what_it_needs(page, visit):
    memories = [{"text": f"Rule {number}"} for number in range(20)]
    export = json.dumps({"format": "hermit-export-1", "project": "api", "memories": memories})
    visit("/app/restore")
    page.get_by_label("JSON export").set_input_files(upload("api.json", export))
    page.get_by_role("button", name="Preview").click()
    expect(page.locator("#plan")).to_contain_text("1.00")
