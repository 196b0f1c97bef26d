"""Passwords known by their looks and by a word for a credential close by, however the sentence goes.

The value and the word each have a weight from 1 to 3, and together they must reach 4: `Tr0ub4dor!x`
needs only "admin" beside it, while `hunter22` needs "password". Standing after an account's name adds 1.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator

from hermit.redaction.spans import Span, line_before
from hermit.redaction.values import Look, judge, without_punctuation
from hermit.redaction.vocabulary import ATTRIBUTES, FOREIGN_PASSWORDS, NAME_ENDINGS

_ENOUGH = 4
_REACH = 70

_CUES = re.compile(
    rf"(?P<password>pass?(?:wo?r?d|phrase|code)|{'|'.join(sorted(FOREIGN_PASSWORDS))}|securestring"
    r"|(?<![a-z])(?:(?:bind|root)?pwd?|p/w|psk|(?:store|key|ssh|pg)pass)(?![a-z]))"
    r"|(?P<credential>credential|secret|api[ _-]?key|basicauth|zugangsdaten|identifiants|credencia|(?:de|"
    r"en)crypt(?:ed)?\b"
    r"|(?<![a-z])(?:creds?|log(?:ged|ging)?[ -]?(?:in(?:to)?|on)|sign(?:ed)?[ -]?in|unlocks?|"
    r"auth(?:enticate)?"
    r"|(?:access|license|signing|master|wpa2?) (?:key|code|token)|clave)(?![a-z])|логин|登录|ログイン|로그인)"
    r"|(?P<account>connect|sql|dsn|\.pfx|\.p12|ldap|openssl|keystore|bcrypt|\.[a-z]{2,3}:(?![0-9/])|user|admin|usuario|"
    r"benutzer|utilisateur|账号|用户|(?<!\S)-[puw]|@[a-z]{2,30}\.[a-z]{2}|rotated"
    r"|(?<![a-z])(?:pass|key|token|root|sudo|account|db|database|ssh|s?ftp|smtp|imap|rdp|vpn|wi-?fi|"
    r"p(?=:))(?![a-z]))"
)
_WEIGHTS = {"password": 3, "credential": 2, "account": 1}

# Printable ASCII between spaces, quotes or text in another script.
_WORD = re.compile(r"(?<![!#-&(-_a-~])[!#-&(-_a-~]{6,200}+(?![!#-&(-_a-~])")
_HAS_MORE_THAN_LETTERS = re.compile(r"[0-9]|[!#$%&*?@^+~].*[a-zA-Z]|[a-z][@$0][a-z]")
_PART = re.compile(r"[^=:,;()|<>\[\]{}]{6,}")
_ACCOUNT = re.compile(r"[A-Za-z][\w.-]*(?:@[a-z0-9.-]+)?[/%]|-p")
_HOST = re.compile(r"@[a-z][a-z0-9.-]{2,}$")
_SYMBOL = re.compile(r"[!#$%&*?@^~]")
_CODE = re.compile(
    r"[a-z][\w./-]*@[~^]?v?[0-9]{1,2}(?:\.[\w-]+)*|[\w-]*[0-9](?:\.[0-9]+)+"  # versions
    r"|[a-z][\w.-]+@[a-z-]*[0-9]*(?:[.-][a-z0-9]+)+|[a-z][a-z._-]+@[a-z][a-z-]*[0-9]*"  # addresses
    r"|[\w/-]*[A-Z]{2}#[0-9]+|[\w-]+/[\w.-]+#[0-9]+|[@#][a-z][\w/.@-]*|#[0-9a-fA-F]+"  # tickets, tags
    r"|(?:[A-Z][a-z]+)+[#@][a-z_]{4,}(?:[A-Z][a-z]+)*[0-9?!]?|\w+![A-Z]{1,2}[0-9]+"  # methods, cells
    r"|/.*|\*.*/.*|.*(?:\\|\+\+|\*[./]|[./]\*|%[0-9A-F]{2}.*%[0-9A-F]{2}|-[a-zA-Z]0-9).*"  # paths, patterns
    r"|(?i:(?:ctrl|cmd|alt|shift|meta)\+.*|\$[0-9.]+[a-z]{0,3})"  # shortcuts, prices
    r"|(?i:[0-9]{0,2}(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)-?[0-9]{2,4})"  # dates
)
# Names with a number in them. What is left without them is what a person chose.
_TERM = re.compile(
    r"(?i:sha-?(?:224|256|384|512|[123])|ec2|latin-?1|chacha20|poly1305|aws4|md5|aes[_-]?(?:128|192|256)|"
    r"base(?:32|58|64)|"
    r"o?auth[02]|argon2|pbkdf2|"
    r"x\.?509|25519|utf-?(?:8|16)|i18n|l10n|a11y|k8s|e2e|[a-z]4j2?|neo4j|ipv[46]|wpa[23]|x86(?:_64)?|"
    r"(?:microsoft|office)365|"
    r"1password|route53|(?:win|u?int|float|arm|amd|aarch)(?:32|64)|(?:iso|rfc|cve|pkcs|sp|soc|saml|fido|"
    r"web|http|"
    r"python|node|java|ubuntu|windows|macos|ios|iphone|sqlite?|postgres(?:ql)?)-?[0-9][0-9.]*)"
    r"|(?<![A-Z])(?:S3|2FA|[HRE]S256|B2[BC])(?![0-9a-z])|(?:V|(?<![a-zA-Z])v)[0-9]{1,2}(?![0-9a-z])"
)
_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+")
_LEET = re.compile(r"[A-Za-z][013457]{1,2}[a-z]|[a-z][@$][a-z]")
_CAPITAL_INSIDE = re.compile(r"[-_][A-Z][a-z]{3,}[0-9]$")
_NUMBERED_NAME = re.compile(
    rf"[A-Za-z]*(?:Error|Exception)[0-9]{{1,5}}|[A-Za-z]{{3,}}(?:{'|'.join(sorted(NAME_ENDINGS)).title()})[0-9]"
)
_HEX = re.compile(r"(?:0x)?[0-9a-fA-F-]+")
# A checksum, a UUID, an address on a chain, or an id that says what it is of: `cus_…`, `vol-…`.
_IDENTIFIER = re.compile(
    r"[a-z]{1,8}[_-][A-Za-z0-9]{14,}|[1-9A-HJ-NP-Za-km-z]{43,}|0x.*|.{8}-.{4}-.{22}|.{40}|.{64}"
)
_NAMED = re.compile(
    r"(?:\b(?:as|user|named|called|host|version|model|branch|ticket|commit|sha|hash|tx)|"
    r"(?:\bid|_id|(?-i:[a-z]Id)|name)(?: is)?)\W{1,6}$",
    re.I,
)
_PLACED = re.compile(
    r"\b(?:on|in|for|of|at|from|by|via|under|uses|see|the|class"
    r"|über|von|durch|dans|sur|par|por|en|в|через)\W{1,3}$",
    re.I,
)
_WITH = re.compile(r"\b(?:use|using|with|and|or|needs|requires|mit|avec|con)\W{1,3}$", re.I)
_ENDS_CLAUSE = re.compile(
    r"""["'`*)]*(?:\s*$|[\r\n,;]|\.(?!\w)|[^\0-\x7f]| [^\0-\x7f]| (?:on|for|after|and|now|since|until)\b)"""
)
# How an account is written down: `ops / …`, `admin:…`, `("ops", "…")`.
_AFTER_ACCOUNT = re.compile(
    r"""(?:[\w`*"'] / [`*"']{0,2}|\b(?:admin|root)(?:[/:]| \| )| -P | /p:|[a-z]%|\w["'], ?["'])$"""
)
_ABOUT_IT = re.compile(r"[ _-]([a-z]+)(?: is| are|:) \W?")
_SENTENCE_END = re.compile(r"\n|[a-z)]\. [A-Z]|。")


def find_near_credentials(text: str) -> Iterator[Span]:
    if not (candidates := list(_candidates(text))):
        return
    # "İ" is the one letter that grows when lowered, which would shift every later position.
    cues = list(_CUES.finditer(text.replace("İ", "i").lower()))
    starts = [cue.start() for cue in cues]
    for start, end in candidates:
        first, last = bisect_left(starts, start - _REACH), bisect_left(starts, end + _REACH)
        before = line_before(text, start, 20)
        is_pair = " / " in before[-5:]
        if (first == last and not is_pair) or not (weight := password_weight(text[start:end])):
            continue
        needed = _ENOUGH - weight - bool(_AFTER_ACCOUNT.search(before))
        close = (cue for cue in cues[first:last] if not start <= cue.start() < end)
        if (needed <= 0 and is_pair) or (
            _stands_as_one(text, before, start, end, weight)
            and any(_announces(text, cue, start, end, weight, needed) for cue in close)
        ):
            yield start, end


def _candidates(text: str) -> Iterator[Span]:
    for word in _WORD.finditer(text):
        if not _HAS_MORE_THAN_LETTERS.search(word[0]) or "://" in word[0]:
            continue
        for part in _PART.finditer(text, *word.span()):
            value = part[0].removeprefix("**").lstrip("\\") if part[0].count("**") != 1 else part[0]
            start, value = part.end() - len(value), without_punctuation(value.rstrip("\\"))
            if (account := _ACCOUNT.match(value)) and not password_weight(account[0][:-1]) > 1:
                start, value = start + account.end(), value[account.end() :]
                value = bare if password_weight(bare := _HOST.sub("", value)) else value
            yield start, start + len(value)


def password_weight(value: str) -> int:
    """3 for what is seldom anything but a password, 1 for a word with a number, 0 for a name or for code."""
    if not 6 <= len(value) <= 64 or not _HAS_MORE_THAN_LETTERS.search(value) or _CODE.fullmatch(value):
        return 0
    look, pieces = judge(value), _PIECE.findall(chosen := _TERM.sub("", value))
    words = [piece for piece in pieces if piece.isalpha()]
    numbers = [piece for piece in pieces if piece.isdigit()]
    if look < Look.MIXED or sum(map(len, words)) < 3:
        return 0
    if _SYMBOL.search(chosen.rstrip("?")):
        return 3 if numbers else 2 if _LEET.search(chosen) else 0
    if not numbers or "/" in value or (words[-1].lower() in NAME_ENDINGS and pieces[-1] == words[-1]):
        return 0
    if _NUMBERED_NAME.fullmatch(value):
        return 0
    if look is Look.GENERATED or len(value) > 30:
        return 0 if "." in value or value.count("_") > 2 or _IDENTIFIER.fullmatch(value) else 2
    if _HEX.fullmatch(value) or value.isupper() or not value[0].isalnum():
        return 0
    separators = sum(map(value.count, "-_."))
    if (
        not value.islower()
        and separators <= 1
        and len(value) >= 8
        and (len(numbers) > 1 or _LEET.search(chosen))
    ):
        return 3
    if separators:
        is_counted = len(numbers) <= (1 if value.islower() else 2) and (
            sum(map(len, numbers)) > 1 or _CAPITAL_INSIDE.search(value)
        )
        are_words = is_counted and min(map(len, words)) > 1 and max(map(len, words)) > 3 and "." not in value
        return 0 if not are_words or value[0].isdigit() else 1 if value.islower() else 2
    return 2 if len(numbers) > 1 or len(numbers[0]) > 2 else 1


def _stands_as_one(text: str, before: str, start: int, end: int, weight: int) -> bool:
    """False where the sentence makes it a name: "log in as user123", "the password on server01"."""
    if weight == 3 and _SYMBOL.search(text, start, end):
        return True
    if _NAMED.search(before) or (weight < 3 and _PLACED.search(before)):
        return False
    return weight > 1 or (not _WITH.search(before) and _ENDS_CLAUSE.match(text, end) is not None)


def _announces(text: str, cue: re.Match[str], start: int, end: int, weight: int, needed: int) -> bool:
    said, follows = _WEIGHTS[cue.lastgroup or ""], cue.end() <= start
    if said < needed or (weight == 1 and not follows):
        return False
    # "The password policy is …" is about passwords, and gives none.
    about = _ABOUT_IT.fullmatch(text, cue.end(), start) if follows and weight < 3 else None
    if about and about[1] in ATTRIBUTES and about[1] not in ("changed", "reset"):
        return False
    # What is plainly a password may also stand in the next sentence, or on the next line.
    return said + weight == 6 or not _SENTENCE_END.search(
        text[cue.end() : start] if follows else text[end : cue.start()]
    )
