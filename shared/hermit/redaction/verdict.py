"""Decides whether a labelled value is a secret.

The plainer the value, the more the label and the link between them have to say: a random string near
"token" is enough, but a dictionary word needs `DB_PASSWORD=` or "the password is".
"""

import re
from enum import Enum, auto
from typing import NamedTuple

from hermit.redaction.credential_words import Kind, Label
from hermit.redaction.nearby import password_weight
from hermit.redaction.spans import line_before
from hermit.redaction.values import Look, Value, is_description
from hermit.redaction.vocabulary import ACCOUNTS, FUNCTION_WORDS, PASSWORD_TALK


class Link(Enum):
    FIELD = auto()  # <password>…</password>, or a `value:` under a `name:`
    EQUALS = auto()
    COLON = auto()
    VERB = auto()  # the password is …
    ASIDE = auto()  # password for staging: …, or a table cell
    BESIDE = auto()  # only a space
    BELOW = auto()  # alone on the next line


class Pair(NamedTuple):
    text: str
    label: Label
    link: Link
    value: Value

    @property
    def assigned(self) -> bool:
        return self.link in (Link.FIELD, Link.EQUALS, Link.COLON)

    @property
    def between(self) -> str:
        return self.text[self.label.end : self.value.start]

    def followed_by(self, pattern: re.Pattern[str]) -> bool:
        return bool(pattern.match(self.text, self.value.end))


_ENDS_ITEM = re.compile(r"""[^\S\n]{0,40}(?:$|[\r\n`|}"',;)]|# |\.(?:\s|$)|\*\*)""")
_ENDS_CLAUSE = re.compile(r" (?:(?:for|on|and|in|until|but|if|so|now|[-–—]) |\()")
_ENDS_LINE = re.compile(r"""[`*"']{0,3}[^\S\n]{0,40}(?:$|[\r\n])""")
_SUPPOSITION = re.compile(r"\b(?i:if|when|whether|unless|an?|each|every|no)(?: \w+){0,2} $")
_ACCOUNT_FIELD = re.compile(r"(?i)(?<![a-z])(?:user(?:name)?|login|account|e-?mail|host)\W{0,2}[:=]")
_TEST = re.compile(r"^(?i:tests?|should)[A-Z_/]|[_./](?:test|spec)s?\b|^\d+/\d+$|^\d{1,3}%?$")
_PIN = re.compile("[0-9]{4,8}")

_PUBLISHED = re.compile(r"pk_(?:live|test)_|AAAA[BCE][23]|ssh-|SHA256:")
_BASE58 = "[1-9A-HJ-NP-Za-km-z]"
_ADDRESS = re.compile(rf"0x[0-9a-fA-F]{{40}}|{_BASE58}{{43,44}}")
_SIGNATURE = re.compile(rf"{_BASE58}{{86,88}}")
_CHAIN_TALK = re.compile(r"(?i:mint|spl\b|solana|usd[ct]|wallet|burn|address|chain|devnet|mainnet|contract)")
_HASH_OR_UUID = re.compile(r"[0-9a-fA-F]{7,12}|[0-9a-fA-F]{40}|[0-9a-f]{64}|[0-9a-fA-F]{8}-[0-9a-fA-F-]{27}")
_HASH_TALK = re.compile(r"\b(?i:commit|sha|revision|checksum|digest|fingerprint|hash|tx|transaction)\b")
# `tls-cert-v2`, `PROJ-142`, `login()`, `type=text`
_NAME = re.compile(
    r"[a-z]+[0-9]?(?:[-_.:/](?:[a-z]+[0-9]?|[0-9]{1,4}|[0-9]x[sl]))+|[A-Z]+-[0-9]+|.*\(\)|[\w.-]+=.+"
)


def is_secret(pair: Pair) -> bool:
    if pair.label.kind is Kind.PIN:
        return (pair.assigned or pair.link is Link.VERB) and bool(_PIN.fullmatch(pair.value.text))
    if pair.link is Link.BELOW and not pair.followed_by(_ENDS_LINE):
        return False
    if _is_test_verdict(pair):
        return False
    if pair.value.look is Look.WORDS:
        return _words_are_secret(pair)
    if _is_identifier(pair) or _is_on_chain(pair):
        return False
    return pair.value.look is Look.GENERATED or _mixed_is_secret(pair)


def is_passphrase(phrase: str) -> bool:
    """Whether several plain words after a password's label fail to read as a sentence."""
    words = phrase.split()
    if any(word in FUNCTION_WORDS or word in PASSWORD_TALK for word in words):
        return False
    return sum(map(is_description, words)) <= 1 and not words[0].endswith(("ed", "ly", "s"))


def _is_test_verdict(pair: Pair) -> bool:
    """`PASS: test_login`. Beside an account, or before what looks chosen, `PASS` is a password's label."""
    label, value = pair.label, pair.value
    if (
        label.name.lstrip("-") != "PASS"
        or pair.link in (Link.EQUALS, Link.FIELD)
        or label.qualifier in ACCOUNTS
    ):
        return False
    if _ACCOUNT_FIELD.search(pair.text, max(0, label.start - 80), label.start):
        return False
    is_name = _NAME.fullmatch(value.text) and not value.text[-1].isdigit()
    return value.look is Look.WORDS or bool(is_name or _TEST.search(value.text))


def _is_identifier(pair: Pair) -> bool:
    """A commit id, checksum or UUID that only happens to stand near the label."""
    label, value = pair.label, pair.value
    if _PUBLISHED.match(value.text):
        return True
    if not _HASH_OR_UUID.fullmatch(value.text) or value.text.isdigit():
        return False
    if not pair.assigned and _HASH_TALK.search(line_before(pair.text, value.start, 60)):
        return True
    loose = pair.link in (Link.BESIDE, Link.BELOW) and not label.is_flag
    if label.kind is Kind.HINT:
        whose = label.name.lower().endswith("key") and label.qualifier not in ("", "the", "a")
        return loose or not (whose or len(value.text) == 64)
    return loose and label.kind is Kind.TOKEN and (len(value.text) <= 12 or label.name.lower() == "pass")


def _is_on_chain(pair: Pair) -> bool:
    """A coin is a token too, and a wallet's address is its key."""
    label, value = pair.label, pair.value
    if label.kind in (Kind.PASSWORD, Kind.CREDENTIAL) or "secret" in label.name.lower():
        return False
    if not _ADDRESS.fullmatch(value.text):
        return not pair.assigned and bool(_SIGNATURE.fullmatch(value.text))
    if value.text.startswith("0x") or (label.name.lower() in ("token", "tokens", "key", "keys")):
        return True
    return bool(_CHAIN_TALK.search(pair.text, max(0, label.start - 60), value.start))


def _mixed_is_secret(pair: Pair) -> bool:
    label, value = pair.label, pair.value.text
    has_digit = any(map(str.isdigit, value))
    if label.kind is Kind.PASSWORD:
        if pair.assigned or pair.link is Link.VERB or label.is_flag:
            return len(value) >= 4
        if _NAME.fullmatch(value):
            return value.islower() and value[-2:].isdigit()
        return len(value) >= (6 if has_digit or pair.value.quoted else 8)
    if label.kind is Kind.HINT:
        setting = pair.link is Link.EQUALS and label.is_variable
        return setting and len(value) >= 8 and not value.isdigit() and not _NAME.fullmatch(value)
    if label.is_flag or (pair.assigned and (label.kind is Kind.CREDENTIAL or label.is_variable)):
        return len(value) >= (8 if value.isdigit() else 5)
    if value.isdigit():
        return len(value) >= 10 and (pair.assigned or label.kind is Kind.CREDENTIAL)
    if pair.link is Link.VERB and label.kind is Kind.CREDENTIAL:
        return has_digit and len(value) >= 6
    if label.name.lower() == "pass" and not pair.assigned:
        return password_weight(value) > (0 if pair.link is Link.VERB and value[-2:].isdigit() else 1)
    stated = pair.assigned or pair.link is Link.VERB
    return has_digit and len(value) >= (6 if stated else 8) and not _NAME.fullmatch(value)


def _words_are_secret(pair: Pair) -> bool:
    words = pair.value.text.split()
    if not words or pair.label.kind is Kind.HINT or (len(words) > 1 and words[0].lower() in FUNCTION_WORDS):
        return False
    if pair.link in (Link.EQUALS, Link.FIELD):
        return _words_are_assigned(pair)
    if pair.label.kind is Kind.PASSWORD:
        return _words_are_a_password(pair)
    if pair.link is not Link.COLON or pair.label.kind is not Kind.CREDENTIAL or len(words) > 1:
        return False
    if pair.value.quoted:
        return pair.text[pair.value.end] != "`"
    return (pair.label.is_variable or pair.value.text.count("-") >= 3) and _stands_alone(pair)


def _words_are_assigned(pair: Pair) -> bool:
    literal = pair.value.quoted or pair.link is Link.FIELD
    complete = pair.between == "=" or _stands_alone(pair)
    if pair.label.is_variable or pair.label.is_flag:
        return literal or complete
    if pair.label.kind is not Kind.PASSWORD:
        return literal and pair.label.kind is Kind.CREDENTIAL
    # Code hands a variable on in the same shape: `connect(password=given)`.
    handed_on = pair.text.startswith((",", ")"), pair.value.end) or "pass" in pair.value.text.lower()
    return literal or (complete and not handed_on)


def _words_are_a_password(pair: Pair) -> bool:
    label, value = pair.label, pair.value
    before = line_before(pair.text, label.start, 40)
    if value.quoted:
        stated = pair.link in (Link.COLON, Link.VERB) or label.is_flag or label.name == "PASSWORD"
        named = pair.text[value.end] == "`" and ("_" in value.text or is_description(value.text))
        return (stated or pair.between in (' to "', " to '")) and not named and not _is_message(value.text)
    # Only in English is there a list of what people say about a password.
    if not label.is_english or is_description(value.text) or value.text.lower() in PASSWORD_TALK:
        return False
    if pair.link is Link.BESIDE:
        return before == "ENV " or (label.is_flag and not value.text.isupper())
    if pair.link is Link.VERB and not _SUPPOSITION.search(before):
        return pair.followed_by(_ENDS_ITEM) or pair.followed_by(_ENDS_CLAUSE)
    return pair.link is Link.COLON and pair.followed_by(_ENDS_ITEM)


def _is_message(quoted: str) -> bool:
    """A form's caption or error, as in `"password": "Password is too short"`."""
    words = quoted.lower().split()
    return len(words) > 1 and any(word in PASSWORD_TALK for word in words)


def _stands_alone(pair: Pair) -> bool:
    return pair.followed_by(_ENDS_ITEM) and not is_description(pair.value.text)
