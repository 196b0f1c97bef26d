"""Ending browsers, unlinking, and what the page says before an account is deleted."""

import re

import pytest

from hermit.signin.browser import csrf_token
from hermit.signin.identities import link_identity
from tests.support.app import Visitor
from tests.support.oauth import account_of, is_signed_in, signed_in, text_of
from tests.support.wallet import Wallet

IPHONE = (
    "Mozilla/5.0 (iPhone; CPU iPhone OS 18_0 like Mac OS X) AppleWebKit/605.1.15 Version/18.0 Safari/604.1"
)


def unlink(browser, provider):
    csrf = csrf_token({"cookies": [f"{name}={value}" for name, value in browser.cookies.items()]})
    return browser.post(f"/app/account/unlink/{provider}", data={"csrf": csrf, "confirmed": "yes"})


@pytest.fixture
def both(hermit, github):
    """A browser of an account with GitHub and a wallet, and that wallet."""
    browser, wallet = hermit.http(), Wallet()
    github.sign_in(browser)
    link_identity(hermit.runtime, account_of(hermit, browser)["id"], "wallet", wallet.address)
    return browser, wallet


def test_another_browser_is_listed_and_only_its_owner_can_end_it(hermit):
    demo, wallet, phone = Visitor(hermit), Wallet(), hermit.http(headers={"User-Agent": IPHONE})
    link_identity(hermit.runtime, demo.user.id, "wallet", wallet.address)
    wallet.sign_in(phone)
    page = demo.get("/app/account")
    assert "Safari on iPhone" in text_of(page) and "this one" in text_of(page)
    [ending] = re.findall(r"/app/account/browsers/\w+/end", page.text)
    assert Visitor(hermit, "stranger").post(ending).status_code == 404 and is_signed_in(phone)
    assert "Safari on iPhone" not in text_of(demo.post(ending))
    assert not is_signed_in(phone) and is_signed_in(demo.http)


def test_signing_out_everywhere_ends_every_browser_and_no_key(hermit):
    demo, second, stranger = Visitor(hermit), signed_in(hermit, "demo"), signed_in(hermit, "stranger")
    copy = hermit.http()
    copy.cookies.update(demo.http.cookies)
    assert "Sign in to Hermit" in text_of(demo.confirm("/app/account/sign-out-everywhere"))
    assert [is_signed_in(one) for one in (demo.http, copy, second, stranger)] == [False, False, False, True]
    assert demo.user.api.get("/me").status_code == 200


def test_an_unlinked_identity_opens_the_account_no_more_and_the_last_stays(hermit, github, both):
    (browser, wallet), other = both, hermit.http()
    github.sign_in(other)
    account = account_of(hermit, browser)
    assert unlink(browser, "github").status_code == 303 and not is_signed_in(other)
    assert account_of(hermit, browser) == account | {"login": account_of(hermit, browser)["login"]}
    assert "github-user" not in text_of(browser.get("/app/account"))
    github.sign_in(other)
    assert account_of(hermit, other)["id"] != account["id"]
    assert "Unlink" not in text_of(browser.get("/app/account"))
    assert "only way to sign in" in text_of(unlink(browser, "wallet"))
    assert unlink(browser, "operator").status_code == unlink(browser, "github").status_code == 404
    assert wallet.sign_in(hermit.http()).json()["account"]["id"] == account["id"]


def test_a_way_in_that_this_hermit_would_refuse_does_not_count(hermit, github, both):
    browser, _ = both
    hermit.configure(allowed_users=frozenset({str(github.user["id"])}))
    assert unlink(browser, "github").status_code == 409
    hermit.configure(allowed_users=frozenset(), github_client_id="")
    assert unlink(browser, "wallet").status_code == 409


def test_two_unlinks_at_once_leave_one_way_in(hermit, both):
    browser, _ = both
    hermit.faults.before(
        "TransactWriteItems", lambda: unlink(browser, "github"), containing="IDENTITY#wallet"
    )
    assert unlink(browser, "wallet").status_code == 409


def test_unlinking_does_not_renew_an_identitys_free_credit(hermit):
    demo, wallet, browser = Visitor(hermit), Wallet(), hermit.http()
    link_identity(hermit.runtime, demo.user.id, "wallet", wallet.address)
    demo.remember("api", "Use pnpm")
    demo.confirm("/app/account/unlink/wallet")
    assert wallet.sign_in(browser).json()["account"]["id"] != demo.user.id
    assert "Balance49.95" in text_of(browser.get("/app/credit"))


def test_deleting_offers_an_export_and_states_the_credit_lost(hermit):
    hermit.user("demo", credits=1000)
    demo = Visitor(hermit)
    demo.remember("api", "Use pnpm")
    question = demo.post("/app/account/delete")
    assert 'href="/app/account/export"' in question.text
    assert "You lose 1,049.95 credits, of which 1,000.00 were granted" in text_of(question)
    assert "covers 999 memories" in text_of(question)


@pytest.mark.settings(metering=False, mint="1" * 32, solana_rpc_url="http://127.0.0.1:9")
def test_without_metering_these_pages_say_nothing_of_credit(hermit):
    demo = Visitor(hermit)
    demo.remember("api", "Use pnpm")
    pages = [demo.get(f"/app/{name}") for name in ("credit", "account", "keys")]
    for page in (*pages, demo.post("/app/account/delete")):
        content = re.sub(r"<[^>]+>", "", page.text.partition("<main")[2])
        assert not re.search("credit|burn|balance", content, re.IGNORECASE), page.url
    assert "1 write" in text_of(pages[0])
    assert demo.user.api.post("/credit/burns/prepare", json={"amount": 1}).status_code == 404
