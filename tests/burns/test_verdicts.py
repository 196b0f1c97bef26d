"""Which transactions count. Each one really executes; the few that are then edited say so."""

import pytest
from solders.instruction import AccountMeta, Instruction
from solders.keypair import Keypair
from solders.pubkey import Pubkey

from tests.support.burners import Burner
from tests.support.solana import Token, token_instruction
from tests.support.solana_json import TOKEN, TOKEN_2022

INCINERATOR = Pubkey.from_string("1nc1nerator11111111111111111111111111111111")
MEMO = Pubkey.from_string("MemoSq4gqABAXKb96qnH8TysNcWxMyWCqXgDLGmfcHr")


def assert_refused(burner, signature, reason):
    claim = burner.settle(signature)
    assert (claim["status"], claim["credits"]) == ("rejected", 0)
    assert reason in claim["reason"]
    assert burner.burned_credit() == 0


@pytest.mark.parametrize("chain", [(TOKEN, 6), (TOKEN_2022, 9)], indirect=True)
def test_both_kinds_of_burn_count_in_every_transaction_version(chain, burner):
    for version in ("legacy", 0, 1):
        for checked in (True, False):
            signature = chain.run([burner.burning(2, checked=checked)], burner.keypair, version=version)
            assert burner.settle(signature)["credits"] == 2, (version, checked)
    assert burner.burned_credit() == 12


def test_several_burns_are_added_up_and_then_rounded_down(chain, burner):
    burns = [burner.burning("0.006"), burner.burning("0.006", checked=False), burner.burning("1.007")]
    signature = chain.run([Instruction(MEMO, b"added by the wallet", []), *burns], burner.keypair)
    assert burner.settle(signature)["credits"] == 1.01


def test_a_burn_below_a_hundredth_is_refused(burner):
    assert_refused(burner, burner.burn("0.009999"), "less than 0.01")


@pytest.mark.parametrize("chain", [(TOKEN, 9)], indirect=True)
def test_an_amount_that_a_float_would_round_up_is_exact(hermit, chain):
    whale = Burner(hermit, chain, "whale", tokens=10**10)
    assert whale.settle(whale.burn("9999999999.999999999"))["credits"] == 9999999999.99


@pytest.mark.parametrize("parsed", [True, False])
def test_burns_in_a_batch_count_whether_or_not_the_node_parses_it(chain, burner, other, parsed):
    chain.parses_batches = parsed
    transfer = chain.token.transfer(burner.holding, other.holding, burner.wallet, 100)
    batch = chain.token.batch(burner.burning(3), transfer, burner.burning(4, checked=False))
    assert burner.settle(chain.run([batch], burner.keypair))["credits"] == 7


def test_a_burn_made_through_another_program_counts(chain, burner):
    # Edited: LiteSVM ships no program that burns on a wallet's behalf.
    signature = burner.burn(5)
    shown = chain.transactions[signature]
    message = shown["transaction"]["message"]
    shown["meta"]["innerInstructions"] = [{"index": 0, "instructions": message["instructions"]}]
    message["instructions"] = [{"programId": str(Keypair().pubkey()), "accounts": [], "data": "2"}]
    assert burner.settle(signature)["credits"] == 5


def test_two_wallets_in_one_transaction_are_each_credited_their_own(chain, burner, other):
    signature = chain.run([burner.burning(3), other.burning(4)], burner.keypair, other.keypair)
    assert (other.settle(signature)["credits"], burner.settle(signature)["credits"]) == (4, 3)


def test_a_spare_account_on_the_instruction_does_not_hide_the_burn(chain, burner):
    burn = burner.burning(2)
    padded = Instruction(burn.program_id, burn.data, [*burn.accounts, AccountMeta(MEMO, False, False)])
    assert burner.settle(chain.run([padded], burner.keypair))["credits"] == 2


def test_a_token_account_opened_and_closed_within_the_transaction_counts(chain, burner):
    token, fresh = chain.token, Keypair()
    instructions = [
        *token.open(fresh.pubkey(), burner.wallet),
        token.transfer(burner.holding, fresh.pubkey(), burner.wallet, 6),
        token.burn(fresh.pubkey(), burner.wallet, 6, checked=False),
        token.close(fresh.pubkey(), burner.wallet),
    ]
    assert burner.settle(chain.run(instructions, burner.keypair, chain.bank, fresh))["credits"] == 6


def test_a_failed_transaction_is_refused(chain, burner):
    assert_refused(
        burner, chain.run([burner.burning(1), burner.burning(5000)], burner.keypair, fails=True), "failed"
    )


def test_a_burn_of_another_mint_is_refused(chain, burner):
    copy = Token(chain)
    signature = chain.run([copy.burn(copy.give(burner.wallet, 9), burner.wallet, 9)], burner.keypair)
    assert_refused(burner, signature, "another token")


def test_a_look_alike_program_is_refused(chain, burner):
    # Edited: the same parsed instruction and label, under another program's id.
    signature = burner.burn(5)
    [instruction] = chain.transactions[signature]["transaction"]["message"]["instructions"]
    instruction |= {"programId": str(Keypair().pubkey()), "program": "spl-token"}
    assert_refused(burner, signature, "no burn by Solana's Token or Token-2022 program")


def test_a_transfer_to_the_incinerator_is_not_a_burn(chain, burner):
    transfer = chain.token.transfer(burner.holding, chain.give(INCINERATOR, 0), burner.wallet, 5)
    assert_refused(burner, chain.run([transfer], burner.keypair), "transfer, not a burn")


def test_paying_the_fee_for_another_wallets_burn_earns_nothing(chain, burner, other):
    assert_refused(
        burner, chain.run([other.burning(5)], burner.keypair, other.keypair), "not signed by this account's"
    )


def test_a_delegates_burn_counts_for_neither_wallet(chain, burner, other):
    chain.run([chain.token.approve(other.holding, burner.wallet, other.wallet, 5)], other.keypair)
    signature = chain.run([chain.token.burn(other.holding, burner.wallet, 5)], burner.keypair)
    assert_refused(burner, signature, "as a delegate")
    assert_refused(other, signature, "not signed by this account's")


def test_burning_the_incinerators_tokens_earns_nothing(chain, burner, other):
    ashes = chain.give(INCINERATOR, 10)
    assert_refused(
        burner, chain.run([chain.token.burn(ashes, burner.wallet, 5)], burner.keypair), "someone else's"
    )
    data = burner.burning(5).data
    unsigned = token_instruction(TOKEN, data, ashes, chain.token.mint, readonly=[burner.wallet])
    assert_refused(burner, chain.run([unsigned], other.keypair), "not signed")
