"""A new user's first day, against `hermit serve`."""

import re
from pathlib import Path

import pytest

from tests.support.solana import Solana
from tests.support.wallet import Wallet

expect = pytest.importorskip("playwright.sync_api").expect

CHECKOUT = Path(__file__).resolve().parents[2]


def rules_file():
    """A public project's CLAUDE.md where the reference data is present, and otherwise our own notes."""
    public = CHECKOUT.parent / "shared/rules/dev/13-getzep-graphiti.CLAUDE.md.txt"
    return (public if public.is_file() else CHECKOUT / "docs/import.md").read_bytes()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).first.click()


def agree(page, name):
    page.get_by_role("dialog").get_by_role("button", name=name).click()


def import_all_but_two(page):
    """Returns the texts that were left out, and how many were saved."""
    follow(page, "Import a rules file")
    page.get_by_label("Name").fill("api")
    press(page, "Start from a file")
    page.wait_for_url("**/import?*")
    page.set_input_files(
        "[type=file]", {"name": "CLAUDE.md", "mimeType": "text/plain", "buffer": rules_file()}
    )
    lines = page.locator(".proposal:has([name=keep]:enabled)")
    expect(page.locator("#total")).to_be_visible()
    kept = lines.count() - 2
    left_out = [lines.nth(number).locator(".text").inner_text() for number in (1, 3)]
    for number in (1, 3):
        lines.nth(number).get_by_role("checkbox").uncheck()
    lines.first.get_by_role("combobox").select_option("lesson")
    expect(page.locator("#total")).to_have_text(f"{kept} memories for {kept * 0.05:.2f} credits")
    press(page, "Import")
    expect(page.get_by_role("status")).to_have_text(f"Imported {kept} memories.")
    expect(page.locator(".memory").first).to_contain_text("learned by import · CLAUDE.md")
    return left_out, kept


def edit_the_newest(page, text):
    follow(page, "Edit")
    page.get_by_label("Text", exact=True).fill(text)
    press(page, "Save changes")
    expect(page.get_by_role("button", name="Restore version 1")).to_be_visible()


def make_key(page):
    follow(page, "Keys")
    follow(page, "New key")
    page.get_by_label("Name").fill("laptop")
    press(page, "Create key")
    key = page.locator("#secret code").inner_text()
    page.reload()
    expect(page.locator("#secret")).to_have_count(0)
    return key


def share_with_a_new_team(page):
    follow(page, "Teams")
    page.get_by_label("Team name").fill("Acme")
    press(page, "Create team")
    press(page, "Create link")
    link = page.locator("#secret code").inner_text()
    for name in ("Projects", "api", "Settings"):
        follow(page, name)
    press(page, "Move")
    agree(page, "Move project")
    expect(page.get_by_role("heading", level=1)).to_have_text("acme/api")
    return link


def test_a_new_user_imports_edits_makes_a_key_runs_a_team_and_burns(served, new_page):
    with Solana() as chain:
        served.start(**chain.environment)
        page, wallet = new_page(), Wallet()
        chain.give(wallet.address, 100)
        wallet.install(page, on_transaction=lambda wire: chain.sign_and_send(wire, wallet.keypair))
        page.goto(served.url)
        follow(page, "Get started")
        page.get_by_role("button", name=wallet.name).click()

        left_out, kept = import_all_but_two(page)
        edit_the_newest(page, "Deploy on push to main")
        api = served.http("/api/v1", {"Authorization": f"Bearer {make_key(page)}"})
        saved = api.get("/projects/api/export").json()["memories"]
        assert (len(saved), saved[0]["kind"], saved[-1]["text"]) == (kept, "lesson", "Deploy on push to main")
        assert not {memory["text"] for memory in saved} & set(left_out)
        assert api.get("/me").json()["account"]["wallet"] == wallet.address

        guest = new_page()
        Wallet().install(guest)
        guest.goto(share_with_a_new_team(page))
        guest.get_by_role("button", name=wallet.name).click()
        press(guest, "Join team")
        follow(guest, "acme/api")
        expect(guest.get_by_text("Deploy on push to main")).to_be_visible()
        follow(page, "Acme")
        press(page, "Remove")
        agree(page, "Remove")
        expect(page.get_by_role("status")).to_contain_text("Removed from the team")
        assert guest.reload().status == 404

        follow(page, "Credit")
        page.get_by_label("Amount of $HRMT").fill("25")
        press(page, "Review burn")
        review = re.compile(rf"25\.00 \$HRMT.*{chain.token.mint}.*permanent", re.DOTALL)
        expect(page.get_by_role("dialog")).to_contain_text(review)
        assert chain.token.supply() == 100
        agree(page, f"Burn with {wallet.name}")
        expect(page.locator("#progress")).to_contain_text("Waiting for Solana")
        chain.finalize()
        expect(page.get_by_text("Your burn is credited")).to_be_visible(timeout=60_000)
        expect(page.locator("#balance")).to_have_text(f"{75 - 0.01 - (kept + 1) * 0.05:.2f}")
        expect(page.get_by_role("row", name="Burned $HRMT")).to_contain_text("+25.00")
        assert chain.token.supply() == 75
