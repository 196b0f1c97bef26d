"""Wallet secrets: Solana keys in base58 or array form, extended private keys and BIP-39 seed phrases."""

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from hermit import base58
from hermit.redaction.spans import Span, line_before

if TYPE_CHECKING:
    from mnemonic import Mnemonic

_LONG_BASE58 = re.compile(rf"(?<![A-Za-z0-9])[{base58.DIGITS}]{{85,112}}(?![A-Za-z0-9])")
_NUMBER_ARRAY = re.compile(r"\[\s{0,20}(?:[0-9]{1,3}\s{0,20},\s{0,20}){31,63}+[0-9]{1,3}[\s,]{0,20}\]")
_NUMBER = re.compile("[0-9]+")
_KEY_OR_SIGNATURE = re.compile(
    r"(?P<public>signature|signed|\bsig\b|\btxn?|transaction|pub(?:lic)?[ _-]?key|hash|digest)"
    r"|secret|private|keypair|key\b|id\.json"
)

_PHRASE_LENGTHS = (24, 21, 18, 15, 12)
# Words parted by spaces, commas, quotes, bullets or numbering. A full stop or a colon ends the run.
_WORD_RUN = re.compile(
    r"(?<![A-Za-z])[A-Za-z]{3,8}+(?:(?:[\s,;\"'`|*>-]|[0-9]{1,2}[.):]?){1,16}+[A-Za-z]{3,8}+(?![A-Za-z])){11,}"
)
_WORD = re.compile("[A-Za-z]+")
_PHRASE_LABEL = re.compile("seed|mnemonic|recovery|phrase|wallet|backup|words", re.IGNORECASE)


def find_wallet_keys(text: str) -> Iterator[Span]:
    yield from (found.span() for found in _LONG_BASE58.finditer(text) if _is_base58_key(text, found))
    yield from (found.span() for found in _NUMBER_ARRAY.finditer(text) if _is_array_key(text, found))


def _is_base58_key(text: str, found: re.Match[str]) -> bool:
    if len(found[0]) > 88:
        return found[0][1:4] == "prv"  # an extended private key: xprv, yprv, zprv
    return _called_a_key(text, found.start()) or _is_keypair(found[0])


def _is_array_key(text: str, found: re.Match[str]) -> bool:
    numbers = [int(number) for number in _NUMBER.findall(found[0])]
    if len(numbers) not in (32, 64) or max(numbers) > 255:
        return False
    return _called_a_key(text, found.start()) or (len(numbers) == 64 and _look_like_random_bytes(numbers))


def _called_a_key(text: str, position: int) -> bool:
    """Whether the words before a value speak of a key, and not of a signature."""
    words = list(_KEY_OR_SIGNATURE.finditer(line_before(text, position, 48).lower()))
    return bool(words) and not any(word["public"] for word in words)


def _look_like_random_bytes(numbers: list[int]) -> bool:
    ordered = sorted(numbers)
    return len(set(numbers)) > 40 and ordered[-1] > 200 and ordered not in (numbers, numbers[::-1])


def _is_keypair(encoded: str) -> bool:
    """A signature is 64 bytes too, but only a keypair ends with the public key of its first half."""
    # Imported here because almost no text gets this far, and every function loads this module.
    try:
        from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
    except ImportError:
        # The client commands are installed without it, and would rather lose a signature than keep a key.
        return True

    number = int.from_bytes(base58.decode(encoded))
    if number.bit_length() > 512:
        return False
    raw = number.to_bytes(64)
    return Ed25519PrivateKey.from_private_bytes(raw[:32]).public_key().public_bytes_raw() == raw[32:]


@cache
def _bip39() -> "Mnemonic":
    from mnemonic import Mnemonic  # Slow to load, and the prompt hook seldom needs it.

    return Mnemonic("english")


@cache
def _seed_words() -> frozenset[str]:
    return frozenset(_bip39().wordlist)


def find_seed_phrases(text: str) -> Iterator[Span]:
    for candidate in _WORD_RUN.finditer(text):
        listed = _seed_words()
        run: list[re.Match[str]] = []
        for word in (*_WORD.finditer(text, *candidate.span()), None):
            if word and word[0].lower() in listed:
                run.append(word)
                continue
            if len(run) >= 12 and (span := _phrase_in(text, run)):
                yield span
            run = []


def _phrase_in(text: str, run: list[re.Match[str]]) -> Span | None:
    """The phrase in a run of listed words, without neighbours that merely happen to be on the list."""
    words = [word[0].lower() for word in run]
    start, end = run[0].start(), run[-1].end()
    length = next(length for length in _PHRASE_LENGTHS if length <= len(words))
    spare = len(words) - length
    if spare <= 2:
        valid = [at for at in range(spare + 1) if _bip39().check(" ".join(words[at : at + length]))]
        if valid:
            return run[valid[0]].start(), run[valid[-1] + length - 1].end()
    # A phrase with a wrong word still gives the wallet away, but a list of animals or colours does not.
    only_words = len(text[start:end].split()) == len(words) and "," not in text[start:end]
    labelled = _PHRASE_LABEL.search(text, max(0, start - 60), start)
    return (start, end) if len(set(words)) >= 9 and (only_words or labelled) else None
