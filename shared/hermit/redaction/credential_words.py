"""Finds the names and words that announce a secret, such as `DB_PASSWORD` or "API key"."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from hermit.redaction.vocabulary import (
    ACCOUNTS,
    ATTRIBUTES,
    CREDENTIAL_QUALIFIERS,
    FOREIGN_PASSWORDS,
    HARMLESS_QUALIFIERS,
    STAGES,
)


class Kind(Enum):
    PASSWORD = auto()  # chosen by a person, so it may be a plain word
    CREDENTIAL = auto()  # `api_key`, `client_secret`
    TOKEN = auto()  # a bare `token` or `secret`: often a credential, not always
    HINT = auto()  # `key`, `salt`: a credential only if the value is random
    PIN = auto()


class Label(NamedTuple):
    start: int
    end: int
    name: str
    qualifier: str  # the word before the keyword, lowered: "api" in `API_KEY` and in "API key"
    kind: Kind

    @property
    def is_variable(self) -> bool:
        return self.name.isupper()

    @property
    def is_flag(self) -> bool:
        return self.name.startswith("-")

    @property
    def is_english(self) -> bool:
        return _ENGLISH.search(self.name) is not None


def _table(*rows: tuple[Kind, str]) -> dict[str, Kind]:
    return {keyword: kind for kind, keywords in rows for keyword in keywords.split(", ")}


# These also end other words (`bypass`, `monkey`, `spin`), so they must start a part of the name
# or follow a known qualifier (`apikey`, `requirepass`).
_WHOLE_WORDS = _table(
    (Kind.PASSWORD, "pass, pwd, pw, p/w, psk"),
    (Kind.TOKEN, "credential, creds, bearer, authorization"),
    (Kind.HINT, "key, keypair, auth, pat, salt, pepper, cookie, sessionid, jsessionid, phpsessid"),
    (Kind.PIN, "pin"),
)
_KINDS = _WHOLE_WORDS | _table(
    (Kind.PASSWORD, "password, passwd, pasword, passwrd, passphrase, passcode, пароль"),
    (Kind.PASSWORD, ", ".join(sorted(FOREIGN_PASSWORDS))),
    (Kind.TOKEN, "secret, token, 密钥, 令牌, トークン, キー, токен"),
)
_RUN_ON = {"key": sorted(CREDENTIAL_QUALIFIERS), "pass": sorted(ACCOUNTS), "pwd": sorted(ACCOUNTS)}
# A plural usually heads a rule or a count, not a value.
_PLURALS = _table((Kind.TOKEN, "password, credential"), (Kind.HINT, "key, secret, token"))
_ANY = "|".join(sorted(_KINDS, key=len, reverse=True))
# In a long run of labels with no value among them, only the last few can announce one.
_KEYWORD = re.compile(rf"(?:{_ANY})(?![a-z]{{0,6}}(?:[\W_]{{1,4}}+(?>{_ANY})){{5}})")
_NAME_TAIL = re.compile(r"[A-Za-z0-9_]{0,40}+(?:-[A-Za-z]{1,20}+(?![0-9])){0,3}")
# Matched against reversed text: the start of the name, or else the word before it.
_NAME_HEAD = re.compile(r"(?=[ _.-]?(?P<qualifier>[a-z]+[A-Z]?|[A-Z]+)|)(?P<head>[A-Za-z0-9_.-]*)")
_ENGLISH = re.compile("pass(?!wort|wört|ord|e$)|pw|psk", re.I)
_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


def find_labels(text: str) -> Iterator[Label]:
    # "İ" is the one letter that grows when lowered, which would shift every later position.
    lowered = text.replace("İ", "i").lower()
    for found in _KEYWORD.finditer(lowered):
        if label := _label_around(text, found[0], *found.span()):
            yield label


def _label_around(text: str, keyword: str, start: int, end: int) -> Label | None:
    plural = text.startswith(("s", "S"), end) and _inside_word(text, end)
    if _inside_word(text, end + plural) or (plural and keyword not in _PLURALS):
        return None
    before = _NAME_HEAD.match(text[max(0, start - 40) : start][::-1])
    tail = _NAME_TAIL.match(text, end + plural)
    if not before or not tail:
        return None
    qualifier = (before["qualifier"] or "")[::-1].lower()
    if keyword in _WHOLE_WORDS and _inside_word(text, start):
        qualifier = next(filter(qualifier.endswith, _RUN_ON.get(keyword, ())), "")
        if not qualifier:
            return None
    kind = _qualified(keyword, qualifier, text[start:end].isupper())
    if kind and plural:
        kind = _PLURALS[keyword]
    if not kind or not (kind := _continued(kind, tail[0])):
        return None
    start -= len(before["head"])
    return Label(start, tail.end(), text[start : tail.end()], qualifier, kind)


def _qualified(keyword: str, qualifier: str, capitals: bool) -> Kind | None:
    """What the word in front makes of a keyword."""
    if keyword in ("key", "token") and qualifier in HARMLESS_QUALIFIERS:
        return None
    if keyword in ("key", "token", "secret") and qualifier in CREDENTIAL_QUALIFIERS:
        return Kind.CREDENTIAL
    if keyword == "pass" and qualifier in STAGES:
        return None
    if keyword == "pass" and not capitals and qualifier not in ACCOUNTS:
        return Kind.TOKEN
    return _KINDS[keyword]


def _continued(kind: Kind, tail: str) -> Kind | None:
    """What the rest of the name makes of it: `PASSWORD_PROD` may be a secret, `PASSWORD_FILE` is not."""
    parts = _PART.findall(tail)
    if not parts:
        return kind
    if kind is Kind.PIN or not ATTRIBUTES.isdisjoint(map(str.lower, parts)):
        return None
    return Kind.HINT if kind is Kind.HINT else Kind.TOKEN


def _inside_word(text: str, position: int) -> bool:
    """Whether a position lies between two letters of a word, and not at a camelCase hump."""
    letters = text[max(0, position - 1) : position + 1]
    if len(letters) < 2 or not (letters.isascii() and letters.isalpha()):
        return False
    return not (
        letters[1].isupper() and (letters[0].islower() or text[position + 1 : position + 2].islower())
    )
