"""One unsigned burn, for the wallet to review and sign."""

import base64
from dataclasses import dataclass

from solders.hash import Hash
from solders.instruction import AccountMeta, Instruction
from solders.message import Message
from solders.pubkey import Pubkey
from solders.transaction import Transaction

from hermit.accounts.calls import Call
from hermit.amounts import PER_CREDIT, format_credits, parse_credits
from hermit.burns.claims import burning_wallet
from hermit.burns.instructions import BURN_CHECKED, TOKEN_PROGRAMS
from hermit.burns.node import FINALIZED, PARSED, Node, failure
from hermit.burns.watching import watch_prepared
from hermit.errors import InvalidRequest, Unavailable

# A wallet is told the cluster by name; the node knows it by its first block.
_CHAINS = {
    "5eykt4UsFv8P8NJdTREpY1vzqKqZKvdpKuc147dw2N9d": "solana:mainnet",
    "EtWTRABZaYq6iMfeYKouRu166VU2xqa1wcaWoxPkrZBG": "solana:devnet",
    "4uhcVJyU9pJkvQyS88uRDiswHXSCkY3zQawwpjk2NsNY": "solana:testnet",
}


@dataclass(frozen=True)
class PreparedBurn:
    """`amount` is hundredths of a token and so of credit. `transaction` is the wire form, in base64."""

    amount: int
    base_units: int
    decimals: int
    mint: str
    wallet: str
    token_account: str
    program: str
    chain: str
    last_valid_block_height: int
    transaction: str


def prepare_burn(call: Call, tokens: str) -> PreparedBurn:
    wallet, amount, settings = burning_wallet(call), _parse_amount(tokens), call.runtime.settings
    try:
        burn = _prepare(Node(settings.solana_rpc_url), settings.mint, wallet, amount)
    except (LookupError, TypeError, ValueError):
        raise failure("prepare", "unreadable answer") from None
    # Before the transaction is handed over, so that none can be signed that Hermit is not looking for.
    watch_prepared(call, burn.token_account)
    return burn


def _parse_amount(tokens: str) -> int:
    try:
        if amount := parse_credits(tokens):
            return amount
    except ValueError:
        pass
    raise InvalidRequest(
        "Give an amount of 0.01 or more with at most two decimals after a point, such as 0.25 or 1,000.",
        field="amount",
    )


def _prepare(node: Node, mint: str, wallet: str, amount: int) -> PreparedBurn:
    program, decimals = _read_mint(node, mint)
    base_units, remainder = divmod(amount * 10**decimals, PER_CREDIT)
    if remainder:
        raise InvalidRequest(f"This token has {decimals} decimals, so it cannot be burned in that amount.")
    source = _source_account(node, mint, wallet, base_units, decimals)
    chain = _CHAINS.get(node.ask("getGenesisHash"), "solana:localnet")
    # Asked last, as it is good for less than a minute.
    latest = node.ask("getLatestBlockhash", FINALIZED)["value"]
    burn = Instruction(
        Pubkey.from_string(program),
        bytes([BURN_CHECKED]) + base_units.to_bytes(8, "little") + bytes([decimals]),
        [
            AccountMeta(Pubkey.from_string(source), is_signer=False, is_writable=True),
            AccountMeta(Pubkey.from_string(mint), is_signer=False, is_writable=True),
            AccountMeta(Pubkey.from_string(wallet), is_signer=True, is_writable=False),
        ],
    )
    blockhash = Hash.from_string(latest["blockhash"])
    # A legacy message, which every wallet can sign.
    message = Message.new_with_blockhash([burn], Pubkey.from_string(wallet), blockhash)
    return PreparedBurn(
        amount=amount,
        base_units=base_units,
        decimals=decimals,
        mint=mint,
        wallet=wallet,
        token_account=source,
        program=program,
        chain=chain,
        last_valid_block_height=latest["lastValidBlockHeight"],
        transaction=base64.b64encode(bytes(Transaction.new_unsigned(message))).decode(),
    )


def _read_mint(node: Node, mint: str) -> tuple[str, int]:
    match node.ask("getAccountInfo", mint, PARSED)["value"]:
        case {"owner": program, "data": {"parsed": {"type": "mint", "info": info}}} if (
            program in TOKEN_PROGRAMS
        ):
            return program, info["decimals"]
    raise Unavailable(
        "This server's HERMIT_MINT is not a token mint on its Solana cluster. Tell its operator."
    )


def _source_account(node: Node, mint: str, wallet: str, base_units: int, decimals: int) -> str:
    """A wallet may hold the token in several accounts. One burn draws on one, so this is the fullest."""
    held = node.token_accounts(wallet, mint)
    most = max(held.values(), default=0)
    if most < base_units:
        limit = format_credits(most * PER_CREDIT // 10**decimals)
        split = " at once, as its tokens are in several accounts" if most < sum(held.values()) else ""
        raise InvalidRequest(f"Your wallet can burn at most {limit} tokens{split}.", code="not_enough_tokens")
    return max(held, key=held.__getitem__)
