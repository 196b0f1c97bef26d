"""Solana addresses and signatures, read without the chain layer's libraries."""

from hermit import base58
from hermit.errors import InvalidRequest


def public_key_of(address: str) -> bytes:
    if key := base58.decode_exactly(address, 32):
        return key
    raise InvalidRequest("That is not a Solana address, which is 32 bytes in base58.")


def signature_bytes(signature: str) -> bytes:
    if raw := base58.decode_exactly(signature, 64):
        return raw
    raise InvalidRequest("That is not a wallet's signature, which is 64 bytes in base58.")
