"""Burns that nobody claims."""

import httpx

from hermit.burns import finding
from hermit.signin.identities import link_identity
from hermit_local.queues import queue_event
from tests.support.app import Visitor
from tests.support.burners import Burner, deliver_all, deliver_next
from tests.support.faults import Fault
from tests.support.wallet import Wallet


def find(hermit, burner):
    burner.chain.finalize()
    assert burner.user.api.post("/credit/burns/find").status_code == 204
    deliver_all(hermit)


def trade(chain, burner, other, times):
    for _ in range(times):
        chain.run([chain.token.transfer(other.holding, burner.holding, other.wallet, 1)], other.keypair)


def test_a_prepared_burn_is_credited_though_its_page_was_lost(hermit, chain, burner):
    first = burner.sign(burner.prepare(1))
    burner.claim(first)
    second = burner.sign(burner.prepare(100))
    deliver_next(hermit)
    assert burner.burned_credit() == 0
    chain.finalize()
    deliver_all(hermit)
    assert burner.burned_credit() == 101 and burner.status(second)["credits"] == 100
    assert burner.settle(second)["status"] == "credited" and burner.burned_credit() == 101


def test_a_burn_that_empties_an_account_which_is_then_closed_is_found(hermit, chain, burner):
    burner.sign(burner.prepare(1000))
    chain.run([chain.token.close(burner.holding, burner.wallet)], burner.keypair)
    chain.finalize()
    deliver_all(hermit)
    assert burner.burned_credit() == 1000


def test_burns_made_elsewhere_are_found_and_nothing_else_is_listed(hermit, chain, burner, other):
    second_account = chain.give(burner.wallet, 5)
    chain.run([chain.token.burn(second_account, burner.wallet, 5)], burner.keypair)
    chain.run([burner.burning(5000)], burner.keypair, fails=True)
    burner.burn(2), other.burn(9)
    trade(chain, burner, other, 1)
    find(hermit, burner)
    assert sorted(claim["credits"] for claim in burner.user.api.get("/credit/burns").json()["burns"]) == [
        2,
        5,
    ]
    assert (burner.burned_credit(), other.burned_credit()) == (7, 0)


def test_a_claim_that_overtakes_the_search_credits_once(hermit, chain, burner):
    signature = burner.sign(burner.prepare(7))
    looks = queue_event(hermit.messages())
    chain.finalize()
    overtaking = hermit.faults.before("TransactWriteItems", lambda: burner.settle(signature))
    hermit.invoke("burn_verifier", looks)
    assert overtaking.fired and burner.status(signature)["status"] == "credited"
    assert burner.burned_credit() == 7


def test_the_wallets_next_account_does_not_find_a_credited_burn_again(hermit, burner):
    burner.settle(burner.burn(7))
    burner.user.api.delete("/me").raise_for_status()
    hermit.deliver()
    burner.sign_up()
    burner.burn(1)
    find(hermit, burner)
    assert burner.burned_credit() == 1


def test_a_look_is_bounded_and_no_transaction_is_fetched_twice(hermit, chain, burner, other):
    burner.burn(3)
    trade(chain, burner, other, 45)
    chain.finalize()
    for _ in range(5):
        burner.user.api.post("/credit/burns/find")
    assert hermit.deliver() == 1 and len(chain.methods) == 2 + finding.EXAMINED_AT_ONCE
    deliver_all(hermit)
    assert burner.burned_credit() == 3 and chain.methods.count("getTransaction") == 47
    chain.methods.clear()
    find(hermit, burner)
    assert "getTransaction" not in chain.methods and 0 < len(chain.methods) <= 8


def test_preparing_again_leaves_one_chain_of_looks(hermit, chain, burner):
    for _ in range(5):
        burner.prepare(1)
    chain.methods.clear()
    deliver_all(hermit)
    assert chain.methods.count("getSignaturesForAddress") <= 7


def test_a_node_that_fails_or_lags_only_delays_the_credit(hermit, chain, burner):
    burner.sign(burner.prepare(4))
    chain.finalize()
    chain.lag = 1
    deliver_next(hermit)
    chain.lag = 0
    chain.troubles += [httpx.Response(200, json={"result": None}), *[httpx.Response(429)] * 7]
    deliver_all(hermit)
    assert burner.burned_credit() == 4


def test_a_transaction_that_is_listed_before_it_can_be_fetched_is_fetched_later(
    hermit, chain, burner, monkeypatch
):
    burner.sign(burner.prepare(4))
    chain.finalize()
    with monkeypatch.context() as patch:
        patch.setattr(chain, "_getTransaction", lambda *_: {"result": None})
        deliver_next(hermit)
    deliver_all(hermit)
    assert burner.burned_credit() == 4


def test_after_a_long_outage_the_operator_is_told_and_the_next_search_finds_it(hermit, chain, burner):
    burner.sign(burner.prepare(4))
    chain.troubles += [httpx.Response(502)] * 100
    deliver_all(hermit)
    assert [message.queue for message in hermit.messages()] == ["BurnDeadLetters"]
    chain.troubles.clear()
    chain.finalize()
    burner.user.api.post("/credit/burns/find")
    hermit.deliver()
    assert burner.burned_credit() == 4


def test_no_transaction_is_handed_over_that_will_not_be_looked_for(hermit, burner):
    hermit.faults.fail(Fault.DENIED, service="sqs")
    refusal = burner.prepare(1)
    assert refusal.status_code == 503 and "transaction" not in refusal.json()


def test_a_search_that_cannot_be_queued_does_not_end_the_one_before(hermit, chain, burner):
    burner.sign(burner.prepare(4))
    hermit.faults.fail(Fault.DENIED, service="sqs")
    assert burner.prepare(1).status_code == 503
    chain.finalize()
    deliver_all(hermit)
    assert burner.burned_credit() == 4


def test_a_search_that_could_not_be_queued_can_be_asked_for_again_at_once(hermit, burner):
    burner.burn(4)
    hermit.faults.fail(Fault.DENIED, service="sqs")
    assert burner.user.api.post("/credit/burns/find").status_code == 503
    find(hermit, burner)
    assert burner.burned_credit() == 4


def test_a_transaction_of_a_future_version_hides_no_burn_before_it(hermit, chain, burner, other):
    burner.sign(burner.prepare(4))
    trade(chain, burner, other, 1)
    next(reversed(chain.transactions.values()))["version"] = 9
    chain.finalize()
    deliver_all(hermit)
    assert burner.burned_credit() == 4


def test_a_closed_account_is_still_searched_after_a_burn_from_another_is_prepared(hermit, chain, burner):
    burner.sign(burner.prepare(1000))
    chain.run([chain.token.close(burner.holding, burner.wallet)], burner.keypair)
    chain.give(burner.wallet, 5)
    chain.finalize()
    burner.sign(burner.prepare(5))
    chain.finalize()
    deliver_all(hermit)
    assert burner.burned_credit() == 1005


def test_a_look_that_arrives_before_its_search_is_stored_still_finds_the_burn(hermit, burner):
    burner.burn(4)
    burner.chain.finalize()
    early = hermit.faults.before("TransactWriteItems", lambda: deliver_next(hermit))
    find(hermit, burner)
    assert early.fired and burner.burned_credit() == 4


def test_unlinking_the_wallet_warns_and_its_search_still_finishes(hermit, chain, burner):
    burner.sign(burner.prepare(7))
    visitor = Visitor(hermit, burner.name)
    assert "will still credit what it finds" in visitor.post("/app/account/unlink/wallet").text
    visitor.confirm("/app/account/unlink/wallet")
    link_identity(hermit.runtime, burner.user.id, "wallet", Wallet().address)
    find(hermit, burner)
    assert burner.burned_credit() == 7


def test_a_search_ends_once_the_wallet_is_another_accounts(hermit, chain, burner):
    burner.prepare(7)
    Visitor(hermit, burner.name).confirm("/app/account/unlink/wallet")
    heir = Burner(hermit, chain, "heir", keypair=burner.keypair)
    signature = heir.burn(5)
    chain.finalize()
    deliver_all(hermit)
    assert burner.burned_credit() == 0 and heir.settle(signature)["credits"] == 5
