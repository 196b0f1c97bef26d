import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from solders.keypair import Keypair
from solders.signature import Signature

from hermit.burns.claims import MAX_PENDING
from hermit_local.queues import queue_event
from tests.support.burners import deliver_all, deliver_next
from tests.support.faults import ALWAYS, Fault
from tests.support.solana import Solana
from tests.support.users import User


def rpc_error(code):
    return httpx.Response(200, json={"jsonrpc": "2.0", "id": 1, "error": {"code": code, "message": "No."}})


def lose_messages(hermit):
    with hermit.stack.database.writing() as connection:
        connection.execute("DELETE FROM messages")


def test_twenty_claims_and_deliveries_at_once_credit_once(hermit, chain, burner):
    signature = burner.burn(7)
    chain.finalize()
    with ThreadPoolExecutor(20) as pool:
        assert {reply.status_code for reply in pool.map(burner.claim, [signature] * 20)} == {202}
        events = [queue_event([message]) for message in hermit.messages()]
        replies = list(pool.map(lambda event: hermit.invoke("burn_verifier", event), events))
    assert replies == [{"batchItemFailures": []}] * 20
    assert burner.settle(signature)["status"] == "credited"
    assert burner.burned_credit() == 7


def test_a_delivery_that_overtakes_another_credits_once(hermit, chain, burner):
    signature = burner.burn(7)
    chain.finalize()
    burner.claim(signature)
    event = queue_event(hermit.messages())
    overtaking = hermit.faults.before("TransactWriteItems", lambda: hermit.invoke("burn_verifier", event))
    hermit.deliver()
    assert overtaking.fired and burner.status(signature)["status"] == "credited"
    assert burner.burned_credit() == 7


def test_a_burn_is_not_credited_again_after_the_account_is_made_anew(hermit, burner):
    signature = burner.burn(7)
    burner.settle(signature)
    burner.user.api.delete("/me").raise_for_status()
    hermit.deliver()
    burner.sign_up()
    claim = burner.settle(signature)
    assert claim["status"] == "rejected" and "already been credited" in claim["reason"]
    assert burner.burned_credit() == 0


def test_a_burn_still_pending_when_the_account_is_deleted_goes_to_the_next(hermit, chain, burner):
    signature = burner.burn(7)
    burner.claim(signature)
    burner.user.api.delete("/me").raise_for_status()
    chain.finalize()
    hermit.deliver()
    burner.sign_up()
    assert burner.settle(signature)["credits"] == 7


def test_someone_elses_claim_neither_blocks_nor_reveals(burner, other):
    signature = burner.burn(7)
    before = other.settle(signature)
    assert before["status"] == "rejected"
    assert burner.user.api.get(f"/credit/burns/{signature}").status_code == 404
    assert burner.settle(signature)["credits"] == 7
    assert other.settle(signature)["reason"] == before["reason"]
    assert [claim["status"] for claim in burner.user.api.get("/credit/burns").json()["burns"]] == ["credited"]


def test_no_trouble_at_the_node_is_a_refusal(hermit, chain, burner):
    signature = burner.burn(7)
    chain.finalize()
    shown = chain.transactions[signature]
    chain.troubles += [
        httpx.Response(429, headers={"Retry-After": "40"}, text="Slow down"),
        httpx.Response(403, text="<html>"),
        httpx.Response(200, text="not JSON"),
        httpx.Response(200, json=[]),
        rpc_error(-32005),
        rpc_error(-32011),
        httpx.Response(200, json={"result": None}),
        httpx.Response(200, json={"result": shown | {"meta": None}}),
        httpx.Response(200, json={"result": shown | {"meta": {"err": None}}}),
    ]
    burner.claim(signature)
    waits = []
    while chain.troubles:
        waits.append(deliver_next(hermit))
        assert burner.status(signature)["status"] == "pending"
    deliver_next(hermit)
    assert burner.burned_credit() == 7
    assert waits[1] == 40 and waits[2:] == sorted(set(waits[2:]))


def test_checks_stop_at_the_deadline_and_claiming_again_restarts_them(hermit, chain, burner):
    signature = burner.burn(7)
    burner.claim(signature)
    while hermit.messages():
        deliver_next(hermit)
    claim = burner.status(signature)
    assert claim["status"] == "rejected" and "claim it again" in claim["reason"]
    assert burner.settle(signature).items() >= {"credits": 7, "reason": None}.items()


def test_a_claim_can_be_dismissed_unless_it_was_credited(hermit, burner, other):
    wrong, right = str(Signature.new_unique()), burner.burn(7)
    burner.claim(wrong)
    assert other.user.api.delete(f"/credit/burns/{wrong}").status_code == 404
    assert hermit.user("burner", "read").api.delete(f"/credit/burns/{wrong}").status_code == 403
    assert burner.user.api.delete(f"/credit/burns/{wrong}").status_code == 204
    burner.settle(right)
    assert burner.user.api.delete(f"/credit/burns/{right}").status_code == 409
    assert [claim["signature"] for claim in burner.user.api.get("/credit/burns").json()["burns"]] == [right]
    assert hermit.messages() == []


def test_overlapping_checks_stay_within_lambdas_limit_on_recursion(hermit, chain, burner, monkeypatch):
    """What an invocation sends is one deeper than the deepest message that it was given."""
    depths, invoke = {}, hermit.invoke

    def traced(function, event):
        depth = max(depths.get(record["messageId"], 1) for record in event["Records"]) + 1
        earlier = {message.id for message in hermit.messages()}
        reply = invoke(function, event)
        depths.update({message.id: depth for message in hermit.messages() if message.id not in earlier})
        return reply

    monkeypatch.setattr(hermit, "invoke", traced)
    burner.prepare(1)
    chain.troubles += [httpx.Response(502)] * 1000
    for _ in range(3):
        burner.claim(str(Signature.new_unique()))
        for _ in range(6):
            hermit.clock.advance(minutes=9)
            hermit.deliver()
    deliver_all(hermit)
    assert 10 < max(depths.values()) < 16


def test_a_node_that_stays_down_sends_the_claim_to_the_dead_letters(hermit, chain, burner):
    signature = burner.burn(7)
    chain.troubles += [httpx.Response(502)] * 100
    burner.claim(signature)
    while hermit.messages()[0].queue == "BurnQueue":
        deliver_next(hermit)
    [dead] = hermit.messages()
    assert dead.queue == "BurnDeadLetters" and burner.status(signature)["status"] == "pending"
    chain.troubles.clear()
    chain.finalize()
    hermit.invoke("burn_verifier", queue_event([dead]))
    assert burner.burned_credit() == 7


def test_claiming_again_leaves_one_chain_of_checks(hermit, burner):
    signature = burner.burn(7)
    for _ in range(5):
        burner.claim(signature)
    hermit.deliver()
    assert len(hermit.messages()) == 1


def test_a_message_that_is_lost_or_never_sent_loses_no_burn(hermit, burner):
    signature = burner.burn(7)
    hermit.faults.fail(Fault.DENIED, service="sqs")
    assert "claim it again" in burner.claim(signature).json()["error"]["message"]
    burner.claim(signature)
    lose_messages(hermit)
    assert burner.settle(signature)["credits"] == 7


def test_only_the_failed_message_comes_back(hermit, chain, burner, other):
    signatures = burner.burn(7), other.burn(8)
    chain.finalize()
    burner.claim(signatures[0])
    other.claim(signatures[1])
    hermit.faults.fail(Fault.ERROR, "TransactWriteItems", containing=signatures[0], times=ALWAYS)
    hermit.deliver()
    assert (burner.burned_credit(), other.burned_credit(), len(hermit.messages())) == (0, 8, 1)
    hermit.faults.clear()
    hermit.faults.fail(Fault.LOST_ANSWER, "TransactWriteItems")
    deliver_next(hermit)
    assert (burner.burned_credit(), hermit.messages()) == (7, [])


def test_a_bad_signature_is_refused_and_nothing_is_kept(hermit, burner):
    for text in ("", "abc", "0" * 88, "z" * 88, "é" * 44, str(burner.wallet), "5" * 100_000, 5, None):
        refusal = burner.claim(text)
        assert refusal.status_code == 400 and refusal.json()["error"]["field"] == "signature", text
    surrogate = burner.user.api.post("/credit/burns", content=rb'{"signature": "\ud800"}')
    assert surrogate.status_code == 400
    assert "private key" in burner.claim(str(Keypair())).json()["error"]["message"]
    assert burner.user.api.get("/credit/burns/abc").status_code == 400
    assert burner.user.api.get("/credit/burns").json() == {"burns": []} and hermit.messages() == []


def test_a_block_explorers_link_is_read_as_its_signature(burner):
    signature = burner.burn(1)
    assert (
        burner.claim(f" https://explorer.example/tx/{signature}?cluster=x\n").json()["signature"] == signature
    )


def test_an_account_has_a_bounded_number_of_claims_being_checked(hermit, burner):
    signatures = [str(Signature.new_unique()) for _ in range(MAX_PENDING + 1)]
    assert [burner.claim(signature).status_code for signature in signatures] == [202] * MAX_PENDING + [429]
    assert burner.claim(signatures[0]).status_code == 202
    hermit.clock.advance(hours=1)
    assert burner.claim(signatures[-1]).status_code == 202


@pytest.mark.settings(allowance=0)
def test_an_account_with_no_credit_can_claim(burner):
    assert burner.user.tool("hermit_projects").is_error
    burner.settle(burner.burn(1))
    assert not burner.user.tool("hermit_projects").is_error


def test_a_pending_claim_resumes_after_the_local_server_is_killed(served):
    keypair = Keypair()
    with Solana() as chain:
        holding = chain.give(keypair.pubkey(), 10)
        signature = chain.run([chain.token.burn(holding, keypair.pubkey(), 7)], keypair)
        served.start(**chain.environment)
        key = served.run("admin", "key", "burner", "--wallet", str(keypair.pubkey())).stdout.strip()
        api = User("burner", "", key, served).api
        assert api.post("/credit/burns", json={"signature": signature}).json()["status"] == "pending"
        served.kill()
        chain.finalize()
        served.start()
        deadline = time.monotonic() + 60
        while api.get(f"/credit/burns/{signature}").json()["status"] == "pending":
            assert time.monotonic() < deadline
            time.sleep(0.1)
        assert api.get("/me").json()["credit"]["burned"] == 7
