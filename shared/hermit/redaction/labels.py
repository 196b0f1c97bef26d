"""Finds the names and words that announce a secret, such as `DB_PASSWORD` or "API key"."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from hermit.redaction.vocabulary import ATTRIBUTES, CREDENTIAL_QUALIFIERS, HARMLESS_QUALIFIERS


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
    kind: Kind


_PASSWORDS = (
    "password passwd passphrase passcode passwort kennwort wachtwoord contraseña senha hasło пароль "
    "密码 密碼 パスワード 비밀번호"
).split() + ["mot de passe"]
# These also occur inside other words (`bypass`, `monkey`, `author`), so they must be a whole part of a name.
_WHOLE_WORDS = {
    **dict.fromkeys(("pass", "pwd", "pw", "psk", "requirepass", "storepass", "sshpass"), Kind.PASSWORD),
    **dict.fromkeys(
        ("apikey", "authtoken", "secretkey", "accesskey", "privatekey", "privkey"), Kind.CREDENTIAL
    ),
    **dict.fromkeys(("credentials", "credential", "creds", "bearer", "authorization"), Kind.TOKEN),
    **dict.fromkeys(("key", "keys", "keypair", "auth", "pat", "salt", "pepper", "cookie"), Kind.HINT),
    **dict.fromkeys(("sessionid", "jsessionid", "phpsessid"), Kind.HINT),
    "pin": Kind.PIN,
}
_KINDS = {
    **dict.fromkeys(_PASSWORDS, Kind.PASSWORD),
    **dict.fromkeys(("secret", "token", "密钥", "令牌", "トークン", "キー", "токен"), Kind.TOKEN),
    **_WHOLE_WORDS,
}
_KEYWORD = re.compile("|".join(sorted(_KINDS, key=len, reverse=True)))
_NAME_TAIL = re.compile(r"[A-Za-z0-9_]{0,40}(?:-[A-Za-z]{1,20}(?![A-Za-z0-9])){0,3}")
_NAME_HEAD_BACKWARDS = re.compile(r"[A-Za-z0-9_.-]{0,40}")
_WORD_BEFORE_BACKWARDS = re.compile(r" [A-Za-z]{1,14}")
_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


def find_labels(text: str) -> Iterator[Label]:
    # "İ" is the one letter that grows when lowered, which would shift every later position.
    lowered = text.replace("İ", "i").lower()
    for keyword in _KEYWORD.finditer(lowered):
        start, end = keyword.span()
        backwards = text[max(0, start - 40) : start][::-1]
        head = _match(_NAME_HEAD_BACKWARDS, backwards, 0)[::-1]
        tail = _match(_NAME_TAIL, text, end)
        before = head or _match(_WORD_BEFORE_BACKWARDS, backwards, 0)[::-1]
        if kind := _classify(before, text[start:end], tail):
            yield Label(start - len(head), end + len(tail), head + text[start:end] + tail, kind)


def _match(pattern: re.Pattern[str], text: str, position: int) -> str:
    found = pattern.match(text, position)
    return found[0] if found else ""


def _classify(before: str, keyword: str, tail: str) -> Kind | None:
    word = keyword.lower()
    kind = _KINDS.get(word)
    if kind is None or _runs_on(keyword, tail) or (word in _WHOLE_WORDS and _runs_on(before, keyword)):
        return None
    after = [part.lower() for part in _PART.findall(tail)]
    if any(part in ATTRIBUTES for part in after):
        return None
    qualifier = "".join(_PART.findall(before)[-1:]).lower()
    if word in ("key", "keys", "token"):
        if qualifier in HARMLESS_QUALIFIERS:
            return None
        if qualifier in CREDENTIAL_QUALIFIERS and word != "keys":
            kind = Kind.CREDENTIAL
    elif word == "secret" and qualifier in CREDENTIAL_QUALIFIERS:
        kind = Kind.CREDENTIAL
    elif word in ("pass", "pwd") and not keyword.isupper() and qualifier not in _ACCOUNTS:
        # Tests pass, compilers make passes and `pwd` is a command.
        kind = Kind.TOKEN if keyword != "Pwd" else kind
    if after and kind in (Kind.PASSWORD, Kind.CREDENTIAL):
        return Kind.TOKEN
    return None if after and kind is Kind.PIN else kind


_ACCOUNTS = frozenset(
    ("db", "database", "admin", "root", "user", "smtp", "mail", "ftp", "redis", "mysql", "wifi")
)


def _runs_on(left: str, right: str) -> bool:
    """Whether two pieces of a name meet inside a word, and not at a separator or a camelCase hump."""
    last, first = left[-1:], right[:1]
    if not (last.isalpha() and first.isalpha() and last.isascii() and first.isascii()):
        return False
    hump = first.isupper() and (last.islower() or right[1:2].islower())
    return not hump
