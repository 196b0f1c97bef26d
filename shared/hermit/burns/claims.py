"""An account's claims to burns. Each account has its own, so one can neither block nor reveal another's."""

import json
import re
import secrets
from dataclasses import asdict, dataclass
from typing import Any, Literal

from botocore.exceptions import BotoCoreError, ClientError
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from hermit import base58
from hermit.accounts.calls import Call
from hermit.burns import rows
from hermit.errors import Conflict, InvalidRequest, NotFound, RateLimited, Unavailable
from hermit.runtime import Runtime
from hermit.storage import keys
from hermit.storage.items import Item
from hermit.times import HOUR, SECOND

CHECKED_FOR = HOUR
MAX_PENDING = 20


Status = Literal["pending", "credited", "rejected"]


@dataclass(frozen=True)
class Claim:
    """`amount` is the credit given, in hundredths. A pending claim gets a `reason` when checks stop."""

    signature: str
    status: Status
    amount: int
    reason: str | None
    claimed_at: int

    @classmethod
    def from_item(cls, item: Item) -> "Claim":
        return cls(
            item["signature"], item["status"], item.get("amount", 0), item.get("reason"), item["claimedAt"]
        )

    @property
    def is_being_checked(self) -> bool:
        return self.status == "pending" and not self.reason


def list_claims(call: Call) -> list[Claim]:
    """Newest first."""
    claims = map(Claim.from_item, call.runtime.table.query(call.account.owner, keys.CLAIMS))
    return sorted(claims, key=lambda claim: claim.claimed_at, reverse=True)


def burning_wallet(call: Call) -> str:
    if not call.runtime.settings.burning_is_on:
        raise NotFound("Burning is off on this server. Ask its operator for credit.", code="burning_off")
    call.require("write")
    if call.account.wallet is None:
        raise Conflict(
            f"This account has no Solana wallet. Link one at {call.runtime.settings.url}/app/account",
            code="no_wallet",
        )
    return call.account.wallet


@dataclass(frozen=True)
class Check:
    """Claiming again draws a new `ticket`, which ends the chain of checks that holds the old one."""

    account: str
    signature: str
    ticket: str
    attempt: int = 0

    def send(self, runtime: Runtime, delay_seconds: int = 0) -> None:
        send_later(
            runtime,
            self,
            delay_seconds,
            "The claim could not be queued. Your burn is not lost: claim it again.",
        )


def send_later(runtime: Runtime, message: Any, delay_seconds: int, on_failure: str) -> None:
    try:
        runtime.client("sqs").send_message(
            QueueUrl=runtime.settings.burn_queue,
            MessageBody=json.dumps(asdict(message)),
            DelaySeconds=delay_seconds,
        )
    except (BotoCoreError, ClientError) as error:
        raise Unavailable(on_failure) from error


def claim_burn(call: Call, text: str) -> Claim:
    """Claiming again is always safe, and starts the checks afresh unless the burn was credited."""
    wallet, signature = burning_wallet(call), _parse_signature(text)
    key, ticket = keys.claim(call.account.id, signature), secrets.token_hex(8)

    def attempt() -> Claim:
        earlier = call.reads.get(key)
        if earlier and earlier["status"] == "credited":
            return Claim.from_item(earlier)
        _check_room(call, signature)
        deadline = call.now + CHECKED_FOR
        call.commit(rows.open_claim(call.account.id, signature, wallet, ticket, call.now, deadline))
        return Claim(signature, "pending", 0, None, call.now)

    claim = call.retrying(attempt)
    if claim.status == "pending":
        Check(call.account.id, signature, ticket).send(call.runtime)
    return claim


def find_claim(call: Call, text: str) -> Claim:
    item = call.reads.get(keys.claim(call.account.id, _parse_signature(text)))
    if item is None:
        raise NotFound("This account has not claimed that signature.")
    return Claim.from_item(item)


def dismiss_claim(call: Call, text: str) -> None:
    """Ends its checks. A real burn can still be claimed again, or be found."""
    call.require("write")

    def attempt() -> None:
        claim = find_claim(call, text)
        if claim.status == "credited":
            raise Conflict("This burn has been credited, so its claim stays on record.")
        call.commit([rows.drop_claim(call.account.id, claim.signature)])

    call.retrying(attempt)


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


def _parse_signature(text: str) -> str:
    link = re.fullmatch(r"https://[^/]+/tx/(\w+)/?(?:\?.*)?", text.strip())  # From a block explorer.
    signature = link[1] if link else text.strip()
    if not (raw := base58.decode_exactly(signature, 64)):
        raise InvalidRequest(
            "That is not a Solana transaction signature, which is about 88 base58 characters.",
            field="signature",
        )
    if _is_private_key(raw):
        raise InvalidRequest(
            "That is a wallet's private key, not a transaction signature. It was not stored. "
            "Never paste it anywhere."
        )
    return signature


def _is_private_key(raw: bytes) -> bool:
    """An exported key looks just like a signature, but its second half is the public key of its first."""
    return Ed25519PrivateKey.from_private_bytes(raw[:32]).public_key().public_bytes_raw() == raw[32:]
