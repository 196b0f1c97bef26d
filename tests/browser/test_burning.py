"""The Credit page in Chromium, with a wallet and a Solana node."""

import pytest
from solders.signature import Signature

from hermit.signin.identities import link_identity
from tests.support.app import Visitor
from tests.support.burners import deliver_all, deliver_next
from tests.support.solana import Solana
from tests.support.wallet import Wallet

expect = pytest.importorskip("playwright.sync_api").expect

HOLD_THE_PROMPT = (
    "() => { window.walletPrompt = () => new Promise((resolve) => { window.approve = resolve; }); }"
)


@pytest.fixture
def chain(hermit):
    with Solana(finalizes=True) as solana:
        hermit.configure(**solana.settings)
        yield solana


@pytest.fixture
def wallet():
    return Wallet()


@pytest.fixture
def page(hermit, chain, wallet, new_page):
    with hermit.listen() as url:
        demo, page = Visitor(hermit), new_page(base_url=url)
        page.context.add_cookies([{"name": n, "value": v, "url": url} for n, v in demo.http.cookies.items()])
        link_identity(hermit.runtime, demo.user.id, "wallet", wallet.address)
        chain.give(wallet.address, 2000)
        wallet.install(page, on_transaction=lambda wire: chain.sign_and_send(wire, wallet.keypair))
        page.goto("/app/credit")
        yield page


def burn(page, amount):
    page.get_by_label("Amount of $HRMT").fill(amount)
    page.get_by_role("button", name="Review burn").click()
    page.get_by_role("button", name="Burn with Test Wallet").click()


def claim(page, signature):
    page.get_by_label("Claim a past burn").fill(signature)
    page.get_by_role("button", name="Claim", exact=True).click()


def test_the_first_credit_does_not_disturb_the_prompt_for_a_second_burn(hermit, page):
    burn(page, ".5")
    expect(page.locator("#claims")).to_contain_text("pending")
    page.evaluate(HOLD_THE_PROMPT)
    burn(page, "1,000")
    page.wait_for_function("() => window.approve !== undefined")
    hermit.deliver()
    expect(page.locator("#progress")).to_have_text("Your burn is credited: 0.50 credits.")
    page.evaluate("() => window.approve()")
    expect(page.locator("#progress")).to_contain_text("Waiting for Solana")
    hermit.deliver()
    expect(page.locator("#balance")).to_have_text("1,050.50")
    expect(page.locator(".sidebar")).to_contain_text("1,050.50 credits")
    expect(page.locator("#claims")).to_be_hidden()


def test_a_burn_whose_claim_never_arrives_is_found(hermit, page):
    page.route(
        "**/burns/claims", lambda route: route.abort() if route.request.post_data else route.fallback()
    )
    burn(page, "5")
    expect(page.locator("#progress")).to_contain_text("Your burn was sent, and is not lost")
    signature = page.get_by_label("Claim a past burn").input_value()
    deliver_all(hermit)
    expect(page.locator("#balance")).to_have_text("55.00")
    page.unroute("**/burns/claims")
    for text, answer in (("nonsense", "not a Solana transaction"), (signature, "already been credited")):
        claim(page, text)
        expect(page.locator("#progress")).to_contain_text(answer)


def test_a_wrong_signature_leaves_the_form_alive_and_ends(hermit, chain, wallet, page):
    holding = chain.give(wallet.address, 7)
    claim(page, wrong := str(Signature.new_unique()))
    expect(page.locator("#claims")).to_contain_text(wrong)
    claim(page, right := chain.run([chain.token.burn(holding, wallet.keypair.pubkey(), 7)], wallet.keypair))
    expect(page.locator("#claims")).to_contain_text(right)
    deliver_next(hermit)
    expect(page.locator("#progress")).to_contain_text("7.00 credits. Another claim is still waiting")
    deliver_all(hermit)
    expect(page.locator("#claims")).to_contain_text("rejected")
    page.get_by_role("button", name="Dismiss").click()
    expect(page.locator("#claims")).to_be_hidden()


def test_the_wallets_own_reason_is_shown(chain, wallet, page):
    wallet.fails_with = "Transaction rejected: insufficient SOL"
    burn(page, "5")
    expect(page.locator("#signing")).to_have_text(wallet.fails_with)
    wallet.fails_with = None
    page.evaluate(HOLD_THE_PROMPT)
    page.get_by_role("button", name="Burn with Test Wallet").click()
    page.wait_for_function("() => window.approve !== undefined")
    chain.pass_blocks(150)
    page.evaluate("() => window.approve()")
    expect(page.locator("#signing")).to_contain_text("expired before it was sent")
    assert chain.token.supply() == 2000


@pytest.mark.parametrize(
    ("refuses", "outcome", "supply"),
    [(True, "You cancelled in Test Wallet", 2000), (False, "Waiting for Solana", 1995)],
    ids=["rejected", "approved"],
)
def test_cancelling_during_the_prompt_points_to_the_wallet(chain, wallet, page, refuses, outcome, supply):
    page.evaluate(HOLD_THE_PROMPT)
    burn(page, "5")
    page.wait_for_function("() => window.approve !== undefined")
    page.get_by_role("button", name="Cancel").click()
    expect(page.locator("#progress")).to_contain_text("To stop the burn, reject it there")
    wallet.refuses = refuses
    page.evaluate("() => window.approve()")
    expect(page.locator("#progress")).to_contain_text(outcome)
    assert chain.token.supply() == supply
