"""Secrets that Hermit hands out: `hmt_<use>_<random>`, stored only as hashes."""

import hashlib
import secrets
import string

_ALPHABET = string.ascii_letters + string.digits
_LENGTH = 43  # 256 bits


def new_token(use: str) -> str:
    return f"hmt_{use}_" + "".join(secrets.choice(_ALPHABET) for _ in range(_LENGTH))


def has_use(token: str, *uses: str) -> bool:
    """The hash covers the prefix, so a token cannot be passed off as one of another use."""
    return token.startswith(tuple(f"hmt_{use}_" for use in uses))


def hash_token(token: str) -> str:
    # No salt or stretching: the token is too random to guess, and has to be found by its hash.
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
