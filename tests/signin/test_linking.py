import re

import pytest

from hermit.errors import InvalidRequest
from hermit.signin.identities import link_identity
from tests.support.oauth import account_of, fields_of, signed_in, text_of
from tests.support.wallet import Wallet

pytestmark = pytest.mark.usefixtures("github")


def csrf_of(browser):
    return re.search(r'(?:name="csrf" value|data-csrf)="(\w+)"', browser.get("/auth/link").text)[1]


def linking_proof(browser, wallet, csrf):
    asked = browser.post("/auth/wallet/link/challenge", json={"address": wallet.address, "csrf": csrf})
    return wallet.proof(asked.json()["message"]) | {"csrf": csrf}


def link_wallet(browser, wallet):
    return browser.post("/auth/wallet/link/verify", json=linking_proof(browser, wallet, csrf_of(browser)))


def leave_to_link(browser):
    form = fields_of(browser.get("/auth/link", params={"next": "/app/account"}))
    return browser.post("/auth/github/link", data=form).headers["location"]


def test_a_linked_wallet_opens_the_github_account(hermit, github):
    wallet, first, second = Wallet(), hermit.http(), hermit.http()
    github.sign_in(first)
    assert link_wallet(first, wallet).status_code == 200
    wallet.sign_in(second)
    assert account_of(hermit, second) == account_of(hermit, first) | {"wallet": wallet.address}
    assert "nothing more to link" in first.get("/auth/link").text


def test_a_connected_github_opens_the_wallet_account(hermit, github):
    first, second = hermit.http(), hermit.http()
    account = Wallet().sign_in(first).json()["account"]
    assert first.get(github.callback(leave_to_link(first))).headers["location"] == "/app/account"
    assert github.authorizations[0]["prompt"] == "select_account"
    github.sign_in(second)
    assert account_of(hermit, second) == account | {"login": "github-user"}


def test_an_identity_that_has_an_account_is_refused(hermit, github):
    wallet, by_wallet, by_github = Wallet(), hermit.http(), hermit.http()
    wallet.sign_in(by_wallet)
    github.sign_in(by_github)
    page = by_wallet.get(github.callback(leave_to_link(by_wallet)))
    assert (page.status_code, "already has its own Hermit account" in text_of(page)) == (409, True)
    assert link_wallet(by_github, wallet).json()["error"]["code"] == "identity_taken"
    assert account_of(hermit, by_wallet)["login"] is account_of(hermit, by_github)["wallet"] is None


@pytest.mark.parametrize("rival", ["signs in", "is linked elsewhere", "another wallet is linked"])
def test_a_race_links_one_wallet_to_one_account(hermit, rival):
    wallet, other, user = Wallet(), Wallet(), signed_in(hermit)
    act = {
        "signs in": lambda: wallet.sign_in(hermit.http()),
        "is linked elsewhere": lambda: link_wallet(signed_in(hermit, "other"), wallet),
        "another wallet is linked": lambda: link_wallet(user, other),
    }[rival]

    def just_before_the_link(request):
        if request.operation == "TransactWriteItems" and "IDENTITY#" in request.text:
            hermit.faults.clear()
            assert act().status_code == 200

    hermit.faults.hook = just_before_the_link
    assert link_wallet(user, wallet).status_code == 409
    assert account_of(hermit, user)["wallet"] == (other.address if "another" in rival else None)
    assert wallet.sign_in(hermit.http()).json()["account"]["id"] != account_of(hermit, user)["id"]


def test_a_signature_serves_only_the_purpose_it_was_given_for(hermit):
    wallet, user, other = Wallet(), signed_in(hermit), signed_in(hermit, "other")
    for_user = linking_proof(user, wallet, csrf_of(user))
    for_signing_in = wallet.proof(wallet.challenge(user)) | {"csrf": csrf_of(user)}
    assert other.post("/auth/wallet/link/verify", json=for_user | {"csrf": csrf_of(other)}).status_code == 401
    assert hermit.http().post("/auth/wallet/verify", json=for_user).status_code == 401
    assert user.post("/auth/wallet/link/verify", json=for_signing_in).status_code == 401


def test_linking_needs_the_browsers_own_form(hermit):
    user = signed_in(hermit)
    proof = linking_proof(user, Wallet(), csrf_of(user))
    assert user.post("/auth/wallet/link/verify", json=proof | {"csrf": "wrong"}).status_code == 403
    assert (
        hermit.user("user", scope="admin").http().post("/auth/wallet/link/verify", json=proof).status_code
        == 401
    )
    assert user.post("/auth/github/link").status_code == 403


def test_changing_accounts_while_at_github_links_nothing(hermit, github):
    browser = signed_in(hermit)
    callback = github.callback(leave_to_link(browser))
    Wallet().sign_in(browser)
    assert "You changed accounts" in text_of(browser.get(callback))
    assert account_of(hermit, browser)["login"] is None


def test_an_operator_can_repeat_a_link_but_not_give_a_false_address(hermit):
    user, address = hermit.user("user"), Wallet().address
    for _ in range(2):
        link_identity(hermit.runtime, user.id, "wallet", address)
    assert user.api.get("/me").json()["account"]["wallet"] == address
    with pytest.raises(InvalidRequest, match="not a Solana address"):
        link_identity(hermit.runtime, user.id, "wallet", "user.sol")
