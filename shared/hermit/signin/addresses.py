"""Solana addresses and signatures, read without the chain layer's libraries."""

from hermit import base58
from hermit.errors import InvalidRequest


def public_key_of(address: str) -> bytes:
    if key := _decode(address, 32):
        return key
    raise InvalidRequest("That is not a Solana address, which is 32 bytes in base58.")


def signature_bytes(signature: str) -> bytes:
    if raw := _decode(signature, 64):
        return raw
    raise InvalidRequest("That is not a wallet's signature, which is 64 bytes in base58.")


def _decode(text: str, size: int) -> bytes | None:
    """Only one text decodes to given bytes, so a wallet cannot be respelled to get a second account."""
    try:
        raw = base58.decode(text) if len(text) <= 2 * size else b""
    except ValueError:
        return None
    return raw if len(raw) == size else None
