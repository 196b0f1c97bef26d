"""Sign-In With Solana: the message that a wallet is asked to sign, and the check of what comes back."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from urllib.parse import urlsplit

from nacl.exceptions import BadSignatureError
from nacl.signing import VerifyKey

from hermit import base58
from hermit.errors import Unauthorized
from hermit.runtime import Runtime
from hermit.signin.addresses import public_key_of, signature_bytes
from hermit.signin.offchain import NO_APPLICATION, signable_forms
from hermit.signin.sealing import is_stamped, stamp
from hermit.storage import keys
from hermit.storage.actions import ABSENT, Put
from hermit.storage.table import ConditionFailed
from hermit.times import HOUR, MINUTE, SECOND, from_datetime, rfc3339, ttl

# Phantom refuses a message that is any older.
LIFETIME = 10 * MINUTE

_OPENING = " wants you to sign in with your Solana account:"
_ISSUE = re.compile(r"^Nonce: ([0-9a-f]{56})\nIssued At: (2\d{3}-[0-9T:-]{14}Z)$", re.MULTILINE | re.ASCII)


@dataclass(frozen=True)
class Challenge:
    origin: str
    address: str
    statement: str
    issued_at: int
    nonce: str = ""

    @property
    def domain(self) -> str:
        return urlsplit(self.origin).netloc

    @property
    def fields(self) -> dict[str, str]:
        """The input of `solana:signIn`, from which a wallet composes the same message itself."""
        return {
            "domain": self.domain,
            "address": self.address,
            "statement": self.statement,
            "uri": self.origin,
            "version": "1",
            "nonce": self.nonce,
            "issuedAt": rfc3339(self.issued_at),
            "expirationTime": rfc3339(self.issued_at + LIFETIME),
        }

    @property
    def message(self) -> str:
        layout = (
            "{domain}" + _OPENING + "\n{address}\n\n{statement}\n\nURI: {uri}\nVersion: {version}\n"
            "Nonce: {nonce}\nIssued At: {issuedAt}\nExpiration Time: {expirationTime}"
        )
        return layout.format_map(self.fields)


def issue_challenge(runtime: Runtime, address: str, linking_to: str | None = None) -> Challenge:
    """Nothing is stored: the nonce is Hermit's stamp on the rest of the message."""
    public_key_of(address)
    now = runtime.clock()
    blank = _blank(runtime, address, linking_to, now - now % SECOND)
    return replace(blank, nonce=stamp(runtime, blank.message))


def check_proof(
    runtime: Runtime,
    address: str,
    message: str,
    signature: str,
    linking_to: str | None = None,
    application: str | None = None,
) -> Challenge:
    """The challenge that the wallet answered. `use_up` must follow before anything rests on it.

    `application` is the application domain, in base58, if the wallet put one in an off-chain header.
    """
    key, signed = public_key_of(address), signature_bytes(signature)
    challenge = _recognise(runtime, address, message, linking_to)
    if runtime.clock() >= challenge.issued_at + LIFETIME:
        raise Unauthorized("This sign-in message has expired. Start again.", code="message_expired")
    domain = base58.decode_exactly(application or "", 32) or NO_APPLICATION
    for form in signable_forms(message.encode(), key, domain):
        with suppress(BadSignatureError):
            VerifyKey(key).verify(form, signed)
            return challenge
    raise Unauthorized("This wallet did not sign this message.", code="bad_signature")


def use_up(runtime: Runtime, challenge: Challenge) -> None:
    # Kept well past the message's life, in case instances' clocks differ.
    used = Put(keys.used_nonce(challenge.nonce), {"ttl": ttl(challenge.issued_at + HOUR)}, ABSENT)
    try:
        runtime.table.commit([used])
    except ConditionFailed:
        raise Unauthorized("This message was already used. Start again.", code="message_used") from None


def _blank(runtime: Runtime, address: str, linking_to: str | None, issued_at: int) -> Challenge:
    # The purpose is part of the message, so a signature given for one is useless for the other.
    purpose = f"Link this wallet to Hermit account {linking_to}." if linking_to else "Sign in to Hermit."
    statement = f"{purpose} This is not a transaction and costs nothing."
    return Challenge(runtime.settings.url, address, statement, issued_at)


def _recognise(runtime: Runtime, address: str, message: str, linking_to: str | None) -> Challenge:
    domain, opening, _ = message.partition(_OPENING)
    if opening and domain != (own := urlsplit(runtime.settings.url).netloc):
        raise Unauthorized(f"This message is for another domain than {own}.", code="wrong_domain")
    if (issue := _ISSUE.search(message)) and (issued_at := _moment(issue[2])):
        blank = _blank(runtime, address, linking_to, issued_at)
        challenge = replace(blank, nonce=issue[1])
        if challenge.message == message and is_stamped(runtime, blank.message, challenge.nonce):
            return challenge
    raise Unauthorized(
        "Hermit did not ask this wallet to sign this message. Start again.", code="unknown_message"
    )


def _moment(text: str) -> int | None:
    try:
        return from_datetime(datetime.fromisoformat(text))
    except ValueError:
        return None
