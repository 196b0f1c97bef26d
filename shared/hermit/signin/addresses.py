"""Solana addresses and signatures, read without the chain layer's libraries."""

from hermit.errors import InvalidRequest

_BASE58 = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz"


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
    if len(text) > 2 * size or not set(text).issubset(_BASE58):
        return None
    number = 0
    for digit in text:
        number = number * 58 + _BASE58.index(digit)
    leading_zeros = len(text) - len(text.lstrip("1"))
    raw = bytes(leading_zeros) + number.to_bytes((number.bit_length() + 7) // 8)
    return raw if len(raw) == size else None
