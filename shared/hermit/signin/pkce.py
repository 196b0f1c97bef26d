"""Proof Key for Code Exchange (RFC 7636), in its S256 form only."""

import hashlib
import hmac
import re

from hermit.signin.sealing import base64url


def challenge_of(verifier: str) -> str:
    return base64url(hashlib.sha256(verifier.encode()).digest())


def is_challenge(text: str) -> bool:
    return bool(re.fullmatch(r"[A-Za-z0-9_-]{43}", text))


def answers(challenge: str, verifier: str) -> bool:
    well_formed = re.fullmatch(r"[A-Za-z0-9._~-]{43,128}", verifier)
    return bool(well_formed) and hmac.compare_digest(challenge_of(verifier), challenge)
