import base64

import httpx
import pytest
from solders.keypair import Keypair
from solders.transaction import Transaction

from hermit.signin.browser import csrf_token
from tests.support.burners import Burner, deliver_all
from tests.support.solana import NotSent
from tests.support.solana_json import TOKEN, TOKEN_2022
from tests.support.wallet import Wallet


@pytest.mark.parametrize("chain", [(TOKEN, 6), (TOKEN_2022, 9)], indirect=True)
def test_a_prepared_burn_executes_and_becomes_credit_once_final(hermit, chain, burner):
    review = burner.prepare(12.34).json()
    wire = base64.b64decode(review["transaction"])
    assert (review["amount"], review["credits"], review["chain"]) == ("12.34", 12.34, "solana:mainnet")
    assert (review["mint"], review["wallet"]) == (str(chain.token.mint), str(burner.wallet))
    unsigned = Transaction.from_bytes(wire)
    assert len(unsigned.message.instructions) == 1 and not unsigned.is_signed()
    assert burner.burned_credit() == 0

    signature = str(chain.sign_and_send(wire, burner.keypair))
    claimed = burner.claim(signature)
    assert (claimed.status_code, claimed.json()["status"]) == (202, "pending")
    hermit.deliver()
    assert burner.status(signature)["status"] == "pending" and burner.burned_credit() == 0

    chain.finalize()
    hermit.clock.advance(seconds=5)
    hermit.deliver()
    assert (
        burner.status(signature).items() >= {"status": "credited", "credits": 12.34, "reason": None}.items()
    )
    assert burner.burned_credit() == 12.34 and float(chain.token.supply()) == 987.66
    deliver_all(hermit)
    [line] = [line for line in burner.user.api.get("/credit").json()["ledger"] if line["kind"] == "burn"]
    assert (line["credits"], line["signature"]) == (12.34, signature)


def test_a_burn_can_be_sent_at_once_and_not_after_its_blockhash_has_expired(chain, burner):
    burner.sign(burner.prepare(1))
    slow = burner.prepare(2)
    chain.pass_blocks(150)
    with pytest.raises(NotSent, match="Blockhash not found"):
        burner.sign(slow)
    assert chain.token.supply() == 999


def test_the_credit_page_burns_with_its_cookie_and_csrf_token(hermit, chain):
    wallet, browser = Wallet(), hermit.http()
    chain.give(wallet.address, 10)
    assert browser.post("/app/burns/prepare", json={"amount": "3"}).status_code == 401
    wallet.sign_in(browser)
    assert browser.post("/app/burns/prepare", json={"amount": "3"}).status_code == 403

    cookies = [f"{name}={value}" for name, value in browser.cookies.items()]
    browser.headers["X-CSRF-Token"] = csrf_token({"cookies": cookies})
    assert browser.post("/app/burns/prepare", json={}).json()["error"]["field"] == "amount"
    review = browser.post("/app/burns/prepare", json={"amount": "3"}).json()
    signature = str(chain.sign_and_send(base64.b64decode(review["transaction"]), wallet.keypair))
    chain.finalize()
    assert browser.post("/app/burns/claims", json={"signature": signature}).status_code == 202
    hermit.deliver()
    assert browser.get(f"/app/burns/claims/{signature}").json()["credits"] == 3


def test_a_bad_amount_is_refused_before_solana_is_asked(chain, burner):
    for amount in (0, -1, "0.001", 0.001, "1e3", "ten", "", "1,5", 1e30, "9" * 40, None, True, [1]):
        refusal = burner.prepare(amount)
        assert refusal.status_code == 400 and "amount" in refusal.json()["error"]["message"], amount
    assert chain.methods == []


def test_a_burn_draws_on_the_fullest_token_account_and_no_more(chain, burner):
    assert "at most 1,000.00 tokens." in burner.prepare("1000.01").json()["error"]["message"]
    fuller = chain.give(burner.wallet, 2000)
    assert burner.prepare(5).json()["tokenAccount"] == str(fuller)
    assert "several accounts" in burner.prepare(2500).json()["error"]["message"]


@pytest.mark.parametrize("chain", [(TOKEN, 0)], indirect=True)
def test_a_token_without_decimals_burns_only_whole(burner):
    assert "0 decimals" in burner.prepare("1.5").json()["error"]["message"]
    assert burner.prepare("2").json()["baseUnits"] == "2"


def test_burning_needs_a_wallet_a_writing_key_and_a_mint(hermit, chain, burner):
    def code(user):
        return user.api.post("/credit/burns/prepare", json={"amount": 1}).json()["error"]["code"]

    assert code(hermit.user("walletless")) == "no_wallet"
    assert code(hermit.user("burner", "read")) == "forbidden"
    hermit.configure(mint=str(Keypair().pubkey()))
    assert "HERMIT_MINT" in burner.prepare(1).json()["error"]["message"]
    hermit.configure(mint="")
    assert code(burner.user) == "burning_off"


def test_a_failing_node_never_gives_away_its_url(hermit, chain, caplog):
    caplog.set_level("INFO")
    provider_key = Keypair().pubkey()
    hermit.configure(solana_rpc_url=f"{chain.url}/?api-key={provider_key}")
    chain.troubles += [httpx.Response(403, text=f"{provider_key}"), httpx.Response(200, json={"result": {}})]
    burner = Burner(hermit, chain, "burner")
    for refusal in (burner.prepare(1), burner.prepare(1)):
        assert refusal.status_code == 503 and str(provider_key) not in refusal.text
    assert "solana node failed" in caplog.text
    assert str(provider_key) not in str([vars(record) for record in caplog.records])
