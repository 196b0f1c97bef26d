"""The headers that a hardware wallet puts before a message, so that it can never pass for a transaction.

Solana's off-chain message format has had three layouts, and Ledger's app has shipped each of them.
"""

from collections.abc import Iterator

NO_APPLICATION = bytes(32)

_OPENING = b"\xffsolana offchain"
# Restricted ASCII and limited UTF-8. Wallets differ on which of them a line break belongs to.
_FORMATS = (b"\x00", b"\x01")


def signable_forms(message: bytes, signer: bytes, application: bytes = NO_APPLICATION) -> Iterator[bytes]:
    """Each is built here from the message, so a signature over any of them is a signature of it."""
    yield message
    length, signers = len(message).to_bytes(2, "little"), b"\x01" + signer
    for text_format in _FORMATS:
        yield _OPENING + b"\x00" + text_format + length + message
        yield _OPENING + b"\x00" + application + text_format + signers + length + message
    yield _OPENING + b"\x01" + signers + message
