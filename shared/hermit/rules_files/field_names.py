"""What the keys of JSON- and YAML-shaped files say, and which values are only machinery."""

import re

_SAYS_NOTHING = re.compile(
    r"rules?|items?|descriptions?|messages?|text|content|values?|list|entries|conditions|actions|instructions"
)
_SWITCH = re.compile(r"enabled?|active|always_?apply", re.I)
_PATTERN = re.compile(r"(?:\w+_)?(?:patterns?|regexp?|match)", re.I)
_REGEX_SYNTAX = re.compile(r"\\[\w.(\[]|\.[*+]|\[\^|\(\?|^\^|\$$")
NAMING_KEYS = ("name", "title")


def is_telling(key: str) -> bool:
    return bool(key) and _SAYS_NOTHING.fullmatch(key.lower()) is None


def machinery(key: str, value: str) -> str | None:
    """Why this setting is no memory, if it is none."""
    if _SWITCH.fullmatch(key) and value.lower() == "true":
        return "switch"
    if _PATTERN.fullmatch(key) and _REGEX_SYNTAX.search(value):
        return "regular expression"
    return None


def unquoted(value: str) -> str:
    value = value.strip()
    inner, quote = value.removesuffix(",")[1:-1], value[:1]
    is_quoted = quote in ("'", '"') and len(value) > 2 and value.removesuffix(",").endswith(quote)
    if is_quoted and quote not in inner.replace("\\" + quote, ""):
        return inner.replace("\\" + quote, quote)
    return value
