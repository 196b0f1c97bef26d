"""Reads the value after a label and judges how much it looks like a secret."""

import re
from enum import IntEnum
from typing import NamedTuple

from hermit.redaction.spans import REDACTED
from hermit.redaction.vocabulary import DESCRIPTIONS, FUNCTION_WORDS, LITERALS, STAND_INS


class Look(IntEnum):
    HARMLESS = 0  # a reference, placeholder, path or setting
    WORDS = 1  # `swordfish`
    MIXED = 2  # `madeUp123`
    GENERATED = 3  # long and random


class Value(NamedTuple):
    start: int
    end: int
    text: str
    quoted: bool
    look: Look


# Only this much of a value is judged, so that labels packed inside one long word cost a bounded time.
_JUDGED = 120

_QUOTED = re.compile(
    r"""\\"((?:[^"\\\n]|\\[^"\n]){0,4096}+)\\"|"{3}([^"\n]{1,4096}+)"{3}|"((?:[^"\\\n]|\\.){0,4096}+)"|"""
    r"""'([^'\n]{0,4096}+)'|`{1,3}([^`\n]{1,4096}+)`|\*\*([^*\s]{1,200}+)\*\*|[“‘«„「]([^”’»“「」\n]{1,200}+)[”’»“」]"""
)
# An unquoted value stops at a space, a closing quote or tag, the next `name=` of a list, or CJK text.
_BARE_CHARACTER = (
    r"""(?:[^\s"'`<&;,\\”’\u3000-\uffef]|["'`](?=\w)|<(?!/|br\b)|\\(?!["']|n[A-Z_]{3})"""
    r"""|[&;,](?![A-Za-z][A-Za-z_-]{1,30}=|["']))"""
)
_BARE = re.compile(rf"[\"'`]?({_BARE_CHARACTER}{{1,{_JUDGED}}}+)")
_BARE_REST = re.compile(rf"{_BARE_CHARACTER}*+")
_CLOSERS = {")": "(", "]": "[", "}": "{", ">": "<"}
_DOCUMENT_SUFFIX = re.compile(r"\.(?:md|mdc|markdown|txt|jsonl?|cursorrules)$")

_NAME = r"(?:[a-z_]{2,}+(?:[A-Z][a-z]++)*+|(?:[A-Z][a-z]{2,}+)++|[A-Z][A-Z_]++)(?:32|64|256)?+"
_TYPE = r"(?:[a-z0-9_]+\.)*[A-Z][A-Za-z0-9]{2,30}(?:PrivateKey|PublicKey|Bytes|Types?)\b"
# Seen from their first characters, because these may hold spaces and quotes.
_STARTS_A_REFERENCE = re.compile(
    "|".join(
        (
            re.escape(REDACTED),
            r"\$\{[{ ]*[A-Za-z_][\w.]*+[ :}?-]|\$\([a-zA-Z_./]{2,}+[ )<]",  # shell
            r"\{\{[ .\w]|[#%]?\{[a-zA-Z_.]*\}|<%=|%\([a-z_]+\)|![A-Z][a-z]+\w* ",  # templates
            r"!(?:secret|vault|env\w*|include) ",  # YAML tags
            r"<[A-Za-z][a-zA-Z_-]*+[ >]|\[[A-Za-z_]+[ \]]",  # placeholders
            r"[a-z][a-z0-9+]{1,15}://|arn:aws",  # addresses
            r"(?:[A-Z]?[a-z]{2,}+[:=]){2}[A-Za-z{<]",  # namespaced names, such as a cache's keys
            r"ENC\[|\$(?:2[aby]|argon2i?d?|[156])\$|sha(?:1|256|384|512)[:-]",  # encrypted or hashed
            r"""[(\[{]{1,2}[bf]?["']|[(\[{][a-z_]{4,}+[ ,.:!\[]""",  # collections and expressions
            r"[a-z_]{2,}+[0-9]{0,3}\.[a-z_][a-z0-9_]{2,}+\(|" + _TYPE,
            rf"(?:[a-z]\.)?{_NAME}(?:(?:\??\.|::|->){_NAME})*+!?"  # calls, subscripts and generics
            rf"""(?:[(\[](?:[bfr]?["')\]]|{_NAME}(?:[.,=(\[]|[)\]]+(?!\w))|[0-9:-]+[)\]]|\s|$)|<[A-Za-z]+>)""",
        )
    )
)
_REFERENCE = re.compile(
    r"\\?\$(?:env:)?(?:[A-Z_][A-Z0-9_]*|[a-z_]+(?:[A-Z][a-z]+)*|[0-9])(?:[/:][\w$./:-]*)?"  # variables
    r"|%\w+%|<[\w -]+>|\{\w+\}"
    r"|_?(?:[a-z]+_)+(?:password|passwd|pass|pwd?|secret|token|key)"  # a variable that holds one
    r"|_?[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)*_[A-Z]{2,}(?:_V?[0-9])?"  # constants
    r"|--?[a-z][a-z-]*|-(?:[A-Z][a-z]+)+|--[a-z]+(?:-[a-z0-9]+)+"  # flags
    rf"|\$?{_NAME}(?:(?:\??\.|::|->)(?:{_NAME}|[A-Z0-9]+_[A-Z0-9_]+))+!?"  # attributes
    r"|(?:~|\.\.?|)(?:/[a-z._][a-z0-9._-]*)+/?|(?:~|\.\.?|/[A-Z]?[a-z]{2,})/[\w./-]*|[A-Z]:\\.*"  # paths
    r"|[a-z.][a-z0-9_.-]*(?:/[a-z][a-z0-9_.-]*)+/?|\.env[\w.]*"
    r"|[\w./-]+\.(?:pem|key|crt|p12|pfx|jks|pub|env|ya?ml|toml|ini|conf|py|[jt]sx?|go|rs|rb|sh)(?::[0-9]+)?"
    r"|[\w.+-]+@[a-z0-9-]+\.[a-z.]{2,}|(?:[a-z0-9-]+\.)+(?:com|org|net|io|dev|internal|local)"  # addresses
    r"|unix:/[\w./-]+|(?:[a-z][a-z0-9.-]*|[0-9]{1,3}(?:\.[0-9]{1,3}){3}):[0-9]{2,5}"  # sockets
    r"|[\W_]*|[\w-]{0,16}(?:\.{3}|…|\*{3,}|•{3,}|[xX]{4,})[\w*.-]{0,4}|[xX-]+|%[sdv]"  # masks
    r"|(?i:<?(?:your|insert|enter|replace|paste)[_ -].*|(?:\w{1,8}[_-]){0,3}your[a-z_-]*|.*[_ -]here)"
)
_TECHNICAL_TERM = re.compile(
    r"(?:(?:sha|md|aes|rsa|hs|rs|es|ps|ed|x|p|secp|utf|argon|pbkdf|oauth|bip|erc|rfc|iso|tls|ipv|uuidv?"
    r"|u?int|[uif]|s|ec|k|fido|pkcs|blake|chacha|gpt|cl|hmac-sha|scram-sha|id_ed)[-#]?"
    r"[0-9]{1,5}(?:id|[lb]e|[a-z]|[kr]1)?|base(?:32|58|62|64)(?:url)?|python3[0-9]{0,2}|node[0-9]{2}|auth0"
    r"|1password|2fa|[~^<>=v]*[0-9]+(?:\.[0-9x]+)+|v[0-9]+|#[0-9]+"
    r"|[~<>$]?[0-9][0-9,._]{0,8}[+-]?(?:[smhdkxb%+]|[kmg]i?b|ms|min|hr|sec|px|bit|byte|char|digit|day|hour|"
    r"word"
    r"|minute|character)s?|[0-9]{4}-[0-9]{2}-[0-9]{2}[\w:.]*|"
    r"[0-9]{1,3}(?:[-–,:/][0-9]{1,3})*)(?:[-_/][a-z]+)*",
    re.IGNORECASE,
)
_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+")
_ONLY_WORDS = re.compile(r"[^\W\d]+(?:[ ,/'’.-]+[^\W\d]+)*[!?]?")
_HEX = re.compile(r"(?:0x)?[0-9a-fA-F-]{16,}")
_UNPRONOUNCEABLE = re.compile(
    r"[b-df-hj-np-tv-xz]{6}|[b-df-hj-np-tv-xz]{4}.*[b-df-hj-np-tv-xz]{5}|q[^ul_ -].*[jqz]"
)
_PREDICATE_ENDING = re.compile(
    r"(?:'s|..ed|..ly|...ing|[ai]ble|...less|ful|ous|..ive|tion|...(?:al|ic|ent|ary|ory|ile)|proof)$"
)


def read_value(text: str, position: int) -> Value | None:
    """The quoted or bare value that starts at `position`."""
    if _STARTS_A_REFERENCE.match(text, position, position + _JUDGED):
        return None
    if (quoted := _QUOTED.match(text, position)) and quoted.lastindex:
        start, end = quoted.span(quoted.lastindex)
        return Value(start, end, text[start:end], True, judge(text[start:end]))
    bare = _BARE.match(text, position)
    if not bare:
        return None
    start = bare.start(1)
    value = without_punctuation(bare[1])
    look = judge(value)
    # In a file's name the extension is not part of the secret, and plain words before it are just a name.
    if suffix := _DOCUMENT_SUFFIX.search(value):
        value = value[: suffix.start()]
        look = judge(value) if judge(value) > Look.WORDS else Look.HARMLESS
    return Value(start, start + len(value), value, False, look)


def full_span(text: str, value: Value) -> tuple[int, int]:
    """The span of an accepted value, with any part beyond what was read to judge it."""
    if value.quoted or len(value.text) < _JUDGED - 10:
        return value.start, value.end
    rest = _BARE_REST.match(text, value.start)
    return value.start, value.start + len(without_punctuation(rest[0] if rest else value.text))


def without_punctuation(value: str) -> str:
    """Leave the sentence's own full stop, bracket or emphasis outside the value."""
    if value.endswith("...") and len(value) < 20:
        return value
    for _ in range(4):
        last = value[-1:]
        if last.isalnum():
            break
        if value.endswith("**") and not value.endswith("***"):
            value = value[:-2]
        elif last and (last in ".,;:" or (last in _CLOSERS and _CLOSERS[last] not in value)):
            value = value[:-1]
    return value


def judge(value: str) -> Look:
    value = value[:_JUDGED]
    lowered = value.lower()
    if len(value) < 3 or lowered in LITERALS or lowered in STAND_INS or REDACTED in value or "://" in value:
        return Look.HARMLESS
    if _STARTS_A_REFERENCE.match(value) or _REFERENCE.fullmatch(value) or _TECHNICAL_TERM.fullmatch(value):
        return Look.HARMLESS
    pieces = _PIECE.findall(value)
    only_words = _ONLY_WORDS.fullmatch(value)
    if only_words and pieces and all(piece.lower() in STAND_INS for piece in pieces):
        return Look.HARMLESS
    if " " in value:
        return Look.WORDS
    if looks_generated(value):
        return Look.GENERATED
    jumbled = len(value) >= 8 and value.isalpha() and len(pieces) * 2.6 > len(value)
    return Look.WORDS if only_words and not jumbled else Look.MIXED


def looks_generated(value: str) -> bool:
    """Random text changes between cases and digits far more often than names do, or cannot be pronounced."""
    if len(value) < 16:
        return False
    if _HEX.fullmatch(value):
        return True
    pieces = _PIECE.findall(value[:_JUDGED])
    letters = sum(map(len, pieces))
    if (
        letters >= 10
        and letters < 3 * len(pieces)
        and len(pieces) > 2 * (value.count("-") + value.count("_"))
    ):
        return True
    return any(_UNPRONOUNCEABLE.search(piece.lower()) for piece in pieces if len(piece) >= 6)


def is_description(word: str) -> bool:
    """Whether a word after "the password is" describes the password instead of giving it."""
    parts = word.lower().rstrip("!?").replace("/", "-").split("-")
    if len(parts) > 2:
        return any(part in FUNCTION_WORDS for part in parts)
    return any(
        part in FUNCTION_WORDS or part in DESCRIPTIONS or _PREDICATE_ENDING.search(part) for part in parts
    )
