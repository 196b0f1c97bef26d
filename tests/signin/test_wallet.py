import re

import pytest

from tests.support.oauth import account_of, is_signed_in
from tests.support.wallet import Wallet


def refusal(http, proof, **options):
    response = http.post("/auth/wallet/verify", json=proof, **options)
    assert not is_signed_in(http)
    return response.status_code, response.json()["error"]["code"]


@pytest.mark.settings(url="https://hermit.example:8443")
def test_the_message_follows_sign_in_with_solana(hermit):
    wallet = Wallet()
    assert re.fullmatch(
        f"hermit.example:8443 wants you to sign in with your Solana account:\n{wallet.address}\n\n[ -~]+\n\n"
        "URI: https://hermit.example:8443\nVersion: 1\nNonce: [A-Za-z0-9]{8,}\n"
        "Issued At: 2027-01-15T12:00:00Z\nExpiration Time: 2027-01-15T12:10:00Z",
        wallet.challenge(hermit.http()),
    )


def test_a_wallet_opens_the_same_account_every_time_on_any_instance(hermit):
    wallet, first, second = Wallet(), hermit.http(), hermit.instance().http()
    made = wallet.sign_in(first).json()["account"]
    second.post("/auth/wallet/verify", json=wallet.proof(wallet.challenge(first)))
    assert made == account_of(hermit, first) == account_of(hermit, second)
    assert made["wallet"] == wallet.address


def test_a_message_is_good_once_even_in_a_race(hermit):
    wallet, winner = Wallet(), hermit.http()
    proof = wallet.proof(wallet.challenge(winner))
    refusal(winner, proof | {"signature": "1" * 64})
    hermit.faults.before("TransactWriteItems", lambda: winner.post("/auth/wallet/verify", json=proof))
    assert refusal(hermit.http(), proof) == refusal(hermit.http(), proof) == (401, "message_used")
    assert is_signed_in(winner)


def test_a_message_expires(hermit):
    wallet, http = Wallet(), hermit.http()
    proof = wallet.proof(wallet.challenge(http))
    hermit.clock.advance(minutes=10)
    assert refusal(http, proof) == (401, "message_expired")


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ("^127.0.0.1:4376", "other.example", "wrong_domain"),
        ("URI: .*", "URI: https://other.example", "unknown_message"),
        ("Nonce: .*", "Nonce: " + "a" * 56, "unknown_message"),
        ("Nonce: .*", "Nonce: abcdefgh", "unknown_message"),
        ("2027", "2028", "unknown_message"),
        ("-01-15", "-13-45", "unknown_message"),
        ("Sign in to Hermit", "Sign in to Hermes", "unknown_message"),
        (r"\Z", "\nResources:", "unknown_message"),
    ],
)
def test_a_changed_message_is_refused_though_the_wallet_signed_it(hermit, old, new, code):
    wallet, http = Wallet(), hermit.http()
    assert refusal(http, wallet.proof(re.sub(old, new, wallet.challenge(http)))) == (401, code)


def test_one_wallet_cannot_answer_for_another(hermit):
    owner, other, http = Wallet(), Wallet(), hermit.http()
    proof = other.proof(owner.challenge(http))
    assert refusal(http, proof) == (401, "unknown_message")
    assert refusal(http, proof | {"address": owner.address}) == (401, "bad_signature")


def test_another_site_cannot_sign_the_browser_in(hermit):
    wallet, http = Wallet(), hermit.http()
    proof = wallet.proof(wallet.challenge(http))
    assert refusal(http, proof, headers={"Origin": "https://other.example"}) == (403, "forbidden")


def test_malformed_input_is_named(hermit):
    wallet, http = Wallet(), hermit.http()
    proof = wallet.proof(wallet.challenge(http))
    for field, value, named in [
        ("address", "0x" + "a" * 40, "not a Solana address"),
        ("address", "1" + wallet.address, "not a Solana address"),
        ("address", 5, "`address`"),
        ("signature", wallet.address, "not a wallet's signature"),
        ("message", None, "`message`"),
    ]:
        response = http.post("/auth/wallet/verify", json=proof | {field: value})
        assert (response.status_code, named in response.json()["error"]["message"]) == (400, True)
    for body in ("", "[]", '{"address": "\\ud800"}'):
        assert http.post("/auth/wallet/challenge", content=body).status_code == 400


@pytest.mark.parametrize("header", ["legacy", 0, 1])
def test_a_hardware_wallet_signs_the_message_behind_its_header(hermit, header):
    wallet, http = Wallet(), hermit.http()
    wallet.header = header
    message = wallet.challenge(http)
    assert refusal(http, wallet.proof(f"Pay me.\n{message}") | {"message": message}) == (401, "bad_signature")
    assert wallet.sign_in(http).json()["account"]["wallet"] == wallet.address
