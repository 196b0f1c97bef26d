"""Claiming a burn by its transaction's signature."""

import re
import secrets

from solders.keypair import Keypair
from solders.signature import Signature

from hermit.accounts.calls import Call
from hermit.burns.burner import burning_wallet
from hermit.burns.checks import Check
from hermit.burns.claims import Claim
from hermit.errors import InvalidRequest, NotFound, RateLimited
from hermit.storage import keys
from hermit.storage.actions import ConditionCheck, Put
from hermit.times import DAY, HOUR, SECOND, ttl

CHECKED_FOR = HOUR
MAX_PENDING = 20
_UNCREDITED_CLAIM_LIFE = 30 * DAY


def claim_burn(call: Call, text: str) -> Claim:
    """Claiming again is always safe, and starts the checks afresh unless the burn was credited."""
    wallet, signature = burning_wallet(call), _parse_signature(text)
    key, ticket = keys.claim(call.account.id, signature), secrets.token_hex(8)

    def attempt() -> Claim:
        earlier = call.reads.get(key)
        if earlier and earlier["status"] == "credited":
            return Claim.from_item(earlier)
        _check_room(call, signature)
        claim = {
            "signature": signature,
            "wallet": wallet,
            "status": "pending",
            "claimedAt": call.now,
            "deadline": call.now + CHECKED_FOR,
            "ticket": ticket,
            "ttl": ttl(call.now + _UNCREDITED_CLAIM_LIFE),
        }
        uncredited = "attribute_not_exists(PK) OR #status <> :credited"
        stored = Put(key, claim, uncredited, {"credited": "credited"})
        call.commit([stored, ConditionCheck(keys.account(call.account.id))])
        return Claim.from_item(claim)

    claim = call.retrying(attempt)
    if claim.status == "pending":
        Check(call.account.id, signature, ticket).send(call.runtime)
    return claim


def find_claim(call: Call, text: str) -> Claim:
    item = call.reads.get(keys.claim(call.account.id, _parse_signature(text)))
    if item is None:
        raise NotFound("This account has not claimed that signature.")
    return Claim.from_item(item)


def _parse_signature(text: str) -> str:
    link = re.fullmatch(r"https://[^/]+/tx/(\w+)/?(?:\?.*)?", text.strip())  # From a block explorer.
    try:
        signature = Signature.from_string(link[1] if link else text.strip())
    except ValueError:
        raise InvalidRequest(
            "`signature` is not a Solana transaction signature, which is about 88 base58 characters."
        ) from None
    if _is_private_key(bytes(signature)):
        raise InvalidRequest(
            "That is a wallet's private key, not a transaction signature. It was not stored. "
            "Never paste it anywhere."
        )
    return str(signature)


def _is_private_key(raw: bytes) -> bool:
    """An exported key looks just like a signature, but its second half is the public key of its first."""
    return bytes(Keypair.from_seed(raw[:32]).pubkey()) == raw[32:]


def _check_room(call: Call, signature: str) -> None:
    """Each pending claim costs the operator requests to the node."""
    deadlines = [
        claim["deadline"]
        for claim in call.runtime.table.query(call.account.owner, keys.CLAIMS)
        if claim["status"] == "pending" and claim["deadline"] > call.now and claim["signature"] != signature
    ]
    if len(deadlines) >= MAX_PENDING:
        raise RateLimited(
            f"{MAX_PENDING} of your claims are being checked. Claim this one later; a burn never expires.",
            (min(deadlines) - call.now) // SECOND + 1,
        )
