"""A Solana node on loopback. LiteSVM runs the real token programs; this adds JSON-RPC and finality.

with Solana() as chain:
    hermit.configure(**chain.settings)     # or served.start(**chain.environment)
    chain.give(wallet.address, 100)        # 100 tokens, and SOL for fees
    signature = chain.sign_and_send(wire_bytes, wallet.keypair)
    chain.finalize()                       # or Solana(finalizes=True), to finalize each at once

As on a real node, finality trails by 32 blocks, commitment defaults to `finalized`, a sent transaction is
rehearsed at that commitment first, and a blockhash lasts 150 blocks (chain.pass_blocks(n)).

In a browser: wallet.install(page, on_transaction=lambda wire: chain.sign_and_send(wire, wallet.keypair))
"""

import json
import threading
from decimal import Decimal
from itertools import takewhile

import httpx
from solders.hash import Hash
from solders.instruction import AccountMeta, Instruction
from solders.keypair import Keypair
from solders.litesvm import LiteSVM
from solders.message import Message, MessageV0, MessageV1, TransactionConfig
from solders.pubkey import Pubkey
from solders.system_program import create_account
from solders.transaction import VersionedTransaction
from solders.transaction_metadata import FailedTransactionMetadata

from tests.support.loopback import Loopback
from tests.support.solana_json import TOKEN, render_transaction, token_holding

MAINNET_GENESIS = "5eykt4UsFv8P8NJdTREpY1vzqKqZKvdpKuc147dw2N9d"
_SOL = 10**9
_BLOCKS_TO_FINALITY = 32
_BLOCKHASH_LIFE = 150


class NotSent(Exception):
    """The node's rehearsal failed, so the transaction never reached the chain."""


def token_instruction(program, data, *writable, signer=None, readonly=()):
    accounts = [AccountMeta(key, False, True) for key in writable]
    accounts += [AccountMeta(key, False, False) for key in readonly]
    return Instruction(
        program, bytes(data), accounts + ([AccountMeta(signer, True, False)] if signer else [])
    )


class Token:
    """A mint, and the instructions that act on it. Amounts are in tokens."""

    def __init__(self, chain, program=TOKEN, decimals=6):
        self.chain, self.program, self.decimals = chain, program, decimals
        mint, bank = Keypair(), chain.bank
        self.mint = mint.pubkey()
        initialize = token_instruction(program, [20, decimals, *bytes(bank.pubkey()), 0], self.mint)
        chain.run([self._allocate(self.mint, 82), initialize], bank, mint)

    def give(self, owner, tokens):
        """Returns a new token account that holds them."""
        owner, account, bank = Pubkey.from_string(str(owner)), Keypair(), self.chain.bank
        self.chain.svm.airdrop(owner, _SOL)
        data = [7, *self._units(tokens)]
        minting = token_instruction(self.program, data, self.mint, account.pubkey(), signer=bank.pubkey())
        self.chain.run([*self.open(account.pubkey(), owner), minting], bank, account)
        return account.pubkey()

    def open(self, account, owner):
        initialize = token_instruction(self.program, [18, *bytes(owner)], account, readonly=[self.mint])
        return [self._allocate(account, 165), initialize]

    def burn(self, account, authority, tokens, *, checked=True):
        data = [15, *self._units(tokens), self.decimals] if checked else [8, *self._units(tokens)]
        return token_instruction(self.program, data, account, self.mint, signer=authority)

    def transfer(self, source, destination, authority, tokens):
        data = [3, *self._units(tokens)]
        return token_instruction(self.program, data, source, destination, signer=authority)

    def approve(self, account, delegate, owner, tokens):
        data = [4, *self._units(tokens)]
        return token_instruction(self.program, data, account, readonly=[delegate], signer=owner)

    def close(self, account, owner):
        return token_instruction(self.program, [9], account, owner, signer=owner)

    def batch(self, *parts):
        data = b"".join(bytes([len(part.accounts), len(part.data)]) + part.data for part in parts)
        return Instruction(self.program, b"\xff" + data, [meta for part in parts for meta in part.accounts])

    def supply(self):
        units = int.from_bytes(self.chain.svm.get_account(self.mint).data[36:44], "little")
        return Decimal(units) / 10**self.decimals

    def _units(self, tokens):
        return int(Decimal(str(tokens)) * 10**self.decimals).to_bytes(8, "little")

    def _allocate(self, address, space):
        lamports = self.chain.svm.minimum_balance_for_rent_exemption(space)
        funder = self.chain.bank.pubkey()
        return create_account(
            {
                "from_pubkey": funder,
                "to_pubkey": address,
                "lamports": lamports,
                "space": space,
                "owner": self.program,
            }
        )


class Solana(Loopback):
    def __init__(self, program=TOKEN, decimals=6, *, finalizes=False):
        self.svm, self.bank, self.finalizes = LiteSVM().with_blockhash_check(False), Keypair(), finalizes
        self.svm.airdrop(self.bank.pubkey(), 1000 * _SOL)
        # By signature, as getTransaction shows them.
        self.transactions = {}
        # Older nodes leave the batch instruction unparsed.
        self.parses_batches = True
        # httpx.Responses to give in place of the next answers.
        self.troubles = []
        self.methods = []
        # A node behind a load balancer may not have seen this many of the newest transactions.
        self.lag = 0
        self._height = 1000
        self._blockhashes = {}
        self._final = set()
        self._lock = threading.RLock()
        self.token = Token(self, program, decimals)

    @property
    def settings(self):
        return {"mint": str(self.token.mint), "solana_rpc_url": self.url}

    @property
    def environment(self):
        return {f"HERMIT_{name.upper()}": value for name, value in self.settings.items()}

    def give(self, owner, tokens):
        return self.token.give(owner, tokens)

    def run(self, instructions, *signers, version="legacy", fails=False):
        """Executes a transaction that the first signer pays for. Returns its signature, as text."""
        with self._lock:
            payer, blockhash = signers[0].pubkey(), Hash.new_unique()
            if version == "legacy":
                message = Message.new_with_blockhash(instructions, payer, blockhash)
            elif version == 0:
                message = MessageV0.try_compile(payer, instructions, [], blockhash)
            else:
                limits = TransactionConfig(compute_unit_limit=200_000, loaded_accounts_data_size_limit=2**24)
                message = MessageV1.try_compile(payer, instructions, blockhash, limits)
            return str(self._execute(VersionedTransaction(message, signers), version, fails))

    def sign_and_send(self, wire, keypair, preflight="finalized"):
        """What a wallet does with an unsigned transaction. Returns a Signature: str() or bytes() it."""
        message = VersionedTransaction.from_bytes(wire).message
        transaction, born = (
            VersionedTransaction(message, [keypair]),
            self._blockhashes[message.recent_blockhash],
        )
        if not self._height - _BLOCKHASH_LIFE <= born <= self._height_at(preflight):
            raise NotSent("Transaction simulation failed: Blockhash not found")
        if isinstance(rehearsal := self.svm.simulate_transaction(transaction), FailedTransactionMetadata):
            raise NotSent(f"Transaction simulation failed: {rehearsal.err()}")
        return self._execute(transaction, "legacy", fails=False)

    def pass_blocks(self, count):
        self._height += count

    def finalize(self):
        self._final.update(self.transactions)

    def answer(self, request):
        call = json.loads(request.content)
        with self._lock:
            self.methods.append(call["method"])
            if self.troubles:
                return self.troubles.pop(0)
            body = getattr(self, f"_{call['method']}")(*call.get("params", []))
        return httpx.Response(200, json={"jsonrpc": "2.0", "id": call["id"]} | body)

    def _execute(self, transaction, version, fails):
        with self._lock:
            before = self._balances(transaction)
            outcome = self.svm.send_transaction(transaction)
            assert isinstance(outcome, FailedTransactionMetadata) == fails, outcome
            meta = {"preTokenBalances": before, "postTokenBalances": self._balances(transaction)}
            signature = transaction.signatures[0]
            rendered = render_transaction(transaction, version, outcome, meta, self.parses_batches)
            self._height += 1
            self.transactions[str(signature)] = rendered | {"slot": self._height}
            if self.finalizes:
                self.finalize()
            return signature

    def _balances(self, transaction):
        held = (token_holding(self.svm, key) for key in transaction.message.account_keys)
        return [
            {"accountIndex": index, "uiTokenAmount": one.pop("tokenAmount")} | one
            for index, one in enumerate(held)
            if one
        ]

    def _height_at(self, commitment):
        return self._height - (_BLOCKS_TO_FINALITY if commitment == "finalized" else 0)

    def _visible(self, options):
        """Transactions by signature, oldest first."""
        only_final = options.get("commitment", "finalized") == "finalized"
        known = [one for one in self.transactions.items() if one[0] in self._final or not only_final]
        return dict(known[: max(len(known) - self.lag, 0)])

    def _getSignaturesForAddress(self, address, options=None):
        options, entries = options or {}, []
        if options.get("commitment") == "processed" or not 1 <= options.get("limit", 1000) <= 1000:
            return {"error": {"code": -32602, "message": "Invalid params"}}
        visible = list(self._visible(options).items())
        if before := options.get("before"):
            visible = list(takewhile(lambda one: one[0] != before, visible))
        # An `until` that the node does not know is ignored, with no error.
        for signature, found in takewhile(lambda one: one[0] != options.get("until"), reversed(visible)):
            if any(key["pubkey"] == address for key in found["transaction"]["message"]["accountKeys"]):
                facts = {"slot": found["slot"], "err": found["meta"]["err"], "memo": None, "blockTime": None}
                entries.append({"signature": signature} | facts)
        return {"result": entries[: options.get("limit", 1000)]}

    def _getTransaction(self, signature, options):
        assert options["encoding"] == "jsonParsed"
        if (found := self._visible(options).get(signature)) is None:
            return {"result": None}
        if found["version"] != "legacy" and found["version"] > options.get(
            "maxSupportedTransactionVersion", -1
        ):
            return {"error": {"code": -32015, "message": "Transaction version is not supported"}}
        return {"result": found}

    def _getAccountInfo(self, address, _options):
        account = self.svm.get_account(Pubkey.from_string(address))
        if account is None:
            return {"result": {"value": None}}
        data = {"parsed": {"type": "mint", "info": {"decimals": account.data[44]}}}
        return {"result": {"value": {"owner": str(account.owner), "data": data}}}

    def _getTokenAccountsByOwner(self, owner, wanted, _options):
        found = []
        for address, _ in self.svm.get_program_accounts(self.token.program):
            info = token_holding(self.svm, address)
            if info and (info["owner"], info["mint"]) == (owner, wanted["mint"]):
                parsed = {"type": "account", "info": info | {"state": "initialized"}}
                found.append({"pubkey": str(address), "account": {"data": {"parsed": parsed}}})
        return {"result": {"value": found}}

    def _getLatestBlockhash(self, options=None):
        blockhash, born = Hash.new_unique(), self._height_at((options or {}).get("commitment", "finalized"))
        self._blockhashes[blockhash] = born
        value = {"blockhash": str(blockhash), "lastValidBlockHeight": born + _BLOCKHASH_LIFE}
        return {"result": {"value": value}}

    def _getGenesisHash(self):
        return {"result": MAINNET_GENESIS}
