"""Solana's spelling of bytes. solders decodes only keys and signatures, not an instruction's data."""

DIGITS = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz"


def decode(text: str) -> bytes:
    """Raises ValueError for a character outside the alphabet."""
    number = 0
    for character in text:
        number = number * 58 + DIGITS.index(character)
    zeros = len(text) - len(text.lstrip("1"))
    return bytes(zeros) + number.to_bytes((number.bit_length() + 7) // 8)


def decode_exactly(text: str, size: int) -> bytes | None:
    """Only one text decodes to given bytes, so a wallet cannot be respelled to get a second account."""
    try:
        raw = decode(text) if len(text) <= 2 * size else b""
    except ValueError:
        return None
    return raw if len(raw) == size else None
