"""The app in Chromium: what only a browser can show."""

import json
import re
from pathlib import Path

import pytest

from hermit.signin.identities import link_identity
from tests.support.app import Visitor, furnish, restore_many
from tests.support.solana import Solana
from tests.support.wallet import Wallet

expect = pytest.importorskip("playwright.sync_api").expect

AXE = Path(__file__).resolve().parents[2] / ".cache/axe/node_modules/axe-core/axe.min.js"
MARKUP = "\"'><img class=injected src=x></textarea>"
PUBLIC = ("/", "/docs", "/privacy", "/status", "/token", "/no-such-page")
DESKTOP, PHONE = {"width": 1280, "height": 800}, {"width": 360, "height": 740}


@pytest.fixture
def chain(hermit):
    with Solana(finalizes=True) as solana:
        hermit.configure(**solana.settings)
        yield solana


def give_wallet(hermit, chain, visitor, page):
    wallet = Wallet()
    link_identity(hermit.runtime, visitor.user.id, "wallet", wallet.address)
    chain.give(wallet.address, 100)
    wallet.install(page, on_transaction=lambda wire: chain.sign_and_send(wire, wallet.keypair))
    return wallet


def review_burn(page, amount):
    page.get_by_label("Amount of $HRMT").fill(amount)
    page.get_by_role("button", name="Review burn").click()


def tour(page, pages, text):
    """Stops on every page, and then on the states that have no address."""
    for path in (*PUBLIC, *pages.values()):
        page.goto(path)
        yield path
    page.goto(pages["import"])
    content = f"## Testing\n- Run the unit tests before pushing\n- Keep `{text}` as it is"
    content += "\n\n```py\na = 1\nb = 2\n```"
    page.set_input_files("[type=file]", {"name": text, "mimeType": "text/plain", "buffer": content.encode()})
    page.locator("summary").last.click()
    yield "preview"
    for stop, name, data in (("folder", "CLAUDE.md", b"- Be kind"), ("encoding", text, b"- Don\x92t push")):
        page.goto(pages["import"])
        page.set_input_files("[type=file]", {"name": name, "mimeType": "text/plain", "buffer": data})
        page.locator("#choose").wait_for(state="detached")
        page.wait_for_load_state()
        yield stop
    page.goto(pages["context"])
    page.get_by_label("Prompt").fill(f"Fix the rounding of invoices {text}")
    page.get_by_role("button", name="Try it").click()
    expect(page.locator("#handed")).to_contain_text("rounds money")
    yield "tried"
    for name, button in (("memories", "Forget"), ("keys", "Disconnect"), ("team-settings", "Delete team")):
        page.goto(pages[name])
        page.get_by_role("button", name=button).first.click()
        expect(page.get_by_role("dialog")).to_be_visible()
        yield button
    page.goto(pages["new-project"])
    page.get_by_label("Name").fill(text + "?")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("A project name")
    expect(page.get_by_label("Name")).to_have_value(text + "?")
    yield "refusal"
    page.goto(pages["credit"])
    review_burn(page, "1")
    expect(page.get_by_role("dialog")).to_be_visible()
    yield "burn"


@pytest.mark.skipif(not AXE.is_file(), reason="`make test-browser` installs axe-core.")
@pytest.mark.parametrize(("scheme", "viewport"), [("light", DESKTOP), ("dark", PHONE)], ids=["light", "dark"])
def test_axe_finds_no_violation(hermit, chain, browse, scheme, viewport):
    demo, pages = furnish(hermit)
    page = browse(demo, color_scheme=scheme, viewport=viewport)
    give_wallet(hermit, chain, demo, page)
    page.add_init_script(path=AXE)
    found = [
        (stop, violation["id"], violation["impact"], violation["nodes"][0]["html"])
        for stop in tour(page, pages, "CLAUDE.md")
        for violation in page.evaluate("axe.run({ resultTypes: ['violations'] })")["violations"]
    ]
    assert found == []


def test_markup_stays_text_and_long_words_fit_a_phone(hermit, chain, browse):
    demo, pages = furnish(hermit, suffix=MARKUP)
    demo.remember("storefront", "w" * 2000, model="m" * 100)
    demo.remember("n" * 100, "Use pnpm")
    page = browse(demo, viewport=PHONE)
    give_wallet(hermit, chain, demo, page)
    showing = set()
    for stop in tour(page, pages | {"long": "/app/project?project=" + "n" * 100}, MARKUP.replace("/", "")):
        assert page.locator(".injected").count() == 0, stop
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], stop
        if "<img class=injected" in page.locator("body").inner_text():
            showing.add(stop)
    expected = [
        "projects",
        "memories",
        "memory",
        "context",
        "review",
        "team-review",
        "activity",
        "share",
        "keys",
        "team",
        "join",
    ]
    assert showing >= {"preview", "tried", "Forget", *(pages[name] for name in expected)}


def test_a_first_visit_fetches_few_files(hermit, chain, browse):
    demo, pages = furnish(hermit)
    page, fetched = browse(demo), []
    give_wallet(hermit, chain, demo, page)
    page.route("**/static/**", lambda route: (fetched.append(route.request.url), route.fallback()))
    counts = {}
    for name, path in ({"landing": "/", "docs": "/docs"} | pages).items():
        fetched.clear()
        page.goto(path)
        counts[name] = len(fetched)
    with_a_script = ("memories", "empty-project", "memory", "import", "settings", "restore", "account")
    more = {name: count for name, count in counts.items() if count != 2}
    assert more == dict.fromkeys(with_a_script, 4) | {"credit": 5}


@pytest.mark.settings(metering=False, allowance=0)
def test_without_metering_no_script_names_a_price(hermit, browse):
    page = browse(Visitor(hermit))
    page.goto("/app/project/import?project=api")
    page.get_by_label("Or paste its text").fill("- Use pnpm\n- Deploy on push")
    page.get_by_role("button", name="Preview").click()
    page.get_by_label("Use pnpm").uncheck()
    expect(page.locator("#total")).to_have_text("1 memory")
    page.goto("/app/restore")
    export = json.dumps({"format": "hermit-export-1", "project": "api", "memories": [{"text": "Use pnpm"}]})
    page.set_input_files(
        "[type=file]", {"name": "a.json", "mimeType": "text/plain", "buffer": export.encode()}
    )
    page.get_by_role("button", name="Preview").click()
    expect(page.locator("#total")).to_have_text("1 memory")
    page.get_by_role("button", name="Restore").click()
    expect(page.locator("#progress")).to_have_text("Restored 1 memory.")


def test_a_script_shows_a_refusal_in_a_persons_words(hermit, chain, browse):
    demo = Visitor(hermit)
    page = browse(demo)
    give_wallet(hermit, chain, demo, page)
    page.goto("/app/credit")
    review_burn(page, "1,5")
    expect(page.locator("#progress")).to_have_text(re.compile("^Give an amount of 0.01 or more"))
    review_burn(page, ".5")
    expect(page.get_by_role("dialog")).to_contain_text("0.50 $HRMT")


def test_a_memory_is_added_pinned_found_and_forgotten_by_keyboard(hermit, browse):
    demo = Visitor(hermit)
    page = browse(demo)
    page.goto("/app/project?project=api")
    page.keyboard.type("Use pnpm")
    page.keyboard.press("Control+Enter")
    page.get_by_role("button", name="Pin", exact=True).press("Enter")
    expect(page.get_by_role("button", name="Unpin")).to_be_focused()
    assert demo.memories("api")[0]["pinned"]
    page.keyboard.type("/pnpm\n")
    page.wait_for_url("**q=pnpm**")
    forget = page.get_by_role("button", name="Forget")
    forget.press("Enter")
    expect(page.get_by_role("link", name="Cancel")).to_be_focused()
    page.keyboard.press("Escape")
    expect(forget).to_be_focused()
    page.keyboard.press("Enter")
    page.get_by_role("dialog").get_by_role("button", name="Forget").press("Enter")
    expect(page.get_by_role("heading", name="No memories yet")).to_be_visible()


def test_pinning_in_the_edit_form_is_free_and_leaves_the_text_alone(hermit, browse):
    demo = Visitor(hermit)
    memory, page = demo.remember("api", "One\rtwo\nthree"), browse(demo)
    [before], credit = demo.memories("api"), demo.user.credit()
    page.goto(f"/app/memories/{memory}")
    page.get_by_label("Pinned").check()
    page.get_by_role("button", name="Save changes").click()
    expect(page.get_by_role("status")).to_have_text("Changes saved.")
    assert demo.user.credit() == credit
    assert demo.memories("api") == [before | {"pinned": True, "version": 2, "changedBy": "demo"}]


def test_a_page_of_text_pasted_into_search_still_searches(hermit, browse):
    demo = Visitor(hermit)
    demo.remember("api", "Use pnpm")
    page = browse(demo)
    page.goto("/app/project?project=api")
    page.get_by_role("searchbox").fill("pnpm " * 600)
    page.keyboard.press("Enter")
    page.wait_for_url("**q=pnpm**")
    expect(page.get_by_text("Use pnpm")).to_be_visible()


def test_a_dropped_file_is_previewed(hermit, browse):
    page = browse(Visitor(hermit))
    page.goto("/app/project/import?project=api")
    carrying = """() => {
        const transfer = new DataTransfer();
        transfer.items.add(new File(["- Use pnpm\\n- Deploy on push"], ".cursorrules"));
        return transfer;
    }"""
    page.dispatch_event(".drop", "drop", {"dataTransfer": page.evaluate_handle(carrying)})
    expect(page.get_by_role("heading", name="2 memories in .cursorrules")).to_be_visible()
    page.get_by_label("Select all").uncheck()
    expect(page.get_by_role("button", name="Import")).to_be_disabled()


def test_importing_exporting_and_deleting_work_without_javascript(hermit, browse):
    demo = Visitor(hermit)
    page = browse(demo, java_script_enabled=False)
    page.goto("/app/project/import?project=api")
    page.get_by_label("Or paste its text").fill("- Use pnpm\n- Deploy on push")
    for name in ("Preview", "Import"):
        page.get_by_role("button", name=name, exact=True).click()
    page.get_by_role("link", name="Settings").click()
    assert "- Deploy on push" in download(page, "Markdown").read_text()
    page.get_by_role("button", name="Delete project").click()
    page.get_by_label("to confirm").fill("api")
    page.get_by_role("button", name="Delete project").click()
    expect(page.get_by_role("status")).to_have_text("Project deleted.")
    assert demo.memories("api") is None


def download(page, name):
    with page.expect_download() as started:
        page.get_by_role("link", name=name, exact=True).click()
    return started.value.path()


def test_an_export_larger_than_one_reply_is_assembled_and_restored(hermit, browse):
    demo, guest = Visitor(hermit), Visitor(hermit, "guest")
    # Each character is six bytes in a reply, which makes these 6.4 MB.
    texts = [f"規則 {number} " + "記憶は残る。" * 330 for number in range(540)]
    restore_many(demo, "big", texts)
    demo.remember("acme/api", "Private", pinned=True)
    assert demo.get("/app/project/export?project=big").status_code == 413
    page = browse(demo)
    page.goto("/app/project/settings?project=big")
    assert sorted(
        one["text"] for one in json.loads(download(page, "JSON").read_text())["memories"]
    ) == sorted(texts)
    assert download(page, "Markdown").read_text().count("- 規則") == len(texts)
    page.goto("/app/account")
    everything = download(page, "Export everything")

    guest.make_team("Acme")
    page = browse(guest)
    page.goto("/app/restore")
    page.get_by_label("JSON export").set_input_files(everything)
    page.get_by_role("button", name="Preview").click()
    expect(page.locator("#total")).to_have_text("541 memories for 27.05 credits")
    page.get_by_role("button", name="Restore").click()
    expect(page.locator("#progress")).to_have_text("Restored 541 memories.", timeout=90_000)
    counts = {one["ref"]: one["memories"] for one in guest.user.api.get("/projects").json()["projects"]}
    assert counts == {"@me/acme/api+private": 1, "big": 540}


def test_a_burn_that_is_refused_or_cancelled_destroys_nothing(hermit, chain, browse):
    demo = Visitor(hermit)
    page = browse(demo)
    wallet = give_wallet(hermit, chain, demo, page)
    Wallet("Other Wallet").install(page)
    page.goto("/app/credit")
    review_burn(page, "101")
    expect(page.locator("#progress")).to_contain_text("at most 100.00 tokens")
    review_burn(page, "5")
    page.get_by_role("button", name="Burn with Other Wallet").click()
    expect(page.locator("#signing")).to_contain_text(f"Switch it to {wallet.address}")
    wallet.refuses = True
    page.get_by_role("button", name="Burn with Test Wallet").click()
    expect(page.locator("#signing")).to_contain_text("You cancelled")
    assert chain.token.supply() == 100


def test_the_status_page_asks_each_service(hermit, browse):
    page = browse(Visitor(hermit))
    page.goto("/status")
    expect(page.get_by_text("Working", exact=True)).to_have_count(5)
    page.route("**/mcp", lambda route: route.fulfill(status=502))
    page.reload()
    expect(page.get_by_role("status")).to_have_text("Part of Hermit is not answering.")
