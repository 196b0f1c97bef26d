"""Secrets known by what introduces them: `NAME=value`, JSON, YAML, flags, Markdown and sentences."""

import re
from collections.abc import Iterator

from hermit.redaction.labels import Kind, Label, find_labels
from hermit.redaction.spans import Span, line_before
from hermit.redaction.values import Look, Value, full_span, is_description, read_value
from hermit.redaction.vocabulary import FUNCTION_WORDS

_SPACE = r"[^\S\n]{0,40}+"
_LABEL_END = r"""(?:\\?["'`”]|\*{1,2}|\]|\)){0,3}+(?: \([^()\n]{1,40}\)\*{0,2})?+"""
_ABOUT = r"(?: (?:for|of|on|to|in|at|from|used|we|I)(?: [^\s:=]{0,40}[^\s:=.,;]){1,7}?)"
_VERB = (
    r"(?:(?:is|was|are|be|remains|stays|becomes|equals|ist|lautet|es|est|é)"
    r"(?: (?:now|still|currently|just|always|simply|actually|set to|changed to|reset to)){0,2}"
    r"|(?:(?:has|have) been |got )?(?:set|changed|reset|rotated|updated|defaults) to)"
)
_NEXT_LINE = r"(?:\r?\n[^\S\n]{0,40}+){1,2}(?:```[a-z]{0,10}\r?\n|[-*>] )?"
# What may stand between a label and its value, from the most telling to the least.
_LINKS = tuple(
    (name, re.compile(_LABEL_END + pattern))
    for name, pattern in (
        ("field", r""",?\s{1,40}+["']?[vV]alue["']?[:=] ?|>(?=[^<\n]{1,200}</)"""),
        ("default", r":-(?=[^\s}]{1,200}\})"),
        (
            "equals",
            rf"(?:: ?&?[A-Za-z]{{3,10}}(?= =))?{_SPACE}(?::=|\?=|=>|=(?!=)){_SPACE}(?:[brf@](?=[\"']))?",
        ),
        ("below", rf"{_SPACE}(?:[:：]\*{{0,2}}{_SPACE}(?:[|>][-+]?)?)?{_NEXT_LINE}"),
        ("colon", rf"{_SPACE}[:：](?:\*{{1,2}}(?= )|[`_]{{1,2}}(?= ))?{_SPACE}"),
        ("verb", rf"(?:{_ABOUT}? {_VERB}:?|'s)\s{{1,4}}| ?(?:是|为|は|는)[:：]? ?"),
        ("aside", rf"{_ABOUT}\*{{0,2}}(?::\*{{0,2}}| =| ->| →) | to |{_SPACE}(?:[|→–—]|->|-(?= )){_SPACE}"),
        ("aside", r"""(?<=["']), ?(?=["'])|\((?=["'])"""),
        ("beside", r"[^\S\n]{1,40}+\(?"),
    )
)
_SCHEME = re.compile(r"(?i:bearer|basic|token|bot|apikey|key) ")
_USER = re.compile(r"[\w.@-]{2,40}(?: / |[:/])(?!/)")
_ENDS_ITEM = re.compile(r"[^\S\n]{0,40}(?:$|[\r\n`|}]|[\"']|# |\.(?:\s|$)|[,;)])")
_ENDS_CLAUSE = re.compile(r" (?:for|on|and|in|until|but|if|so|now|\(|[-–—] )(?![a-z])")
_ENDS_LINE = re.compile(r"[`*\"']{0,3}[^\S\n]{0,40}(?:$|[\r\n])")
_SUPPOSITION = re.compile(
    r"\b(?:if|when|whether|unless|that|an?|each|every|no)(?: \w+){0,2} $", re.IGNORECASE
)
_PHRASE = re.compile(r"[a-z]{2,15}(?: [a-z]{2,15}){3,9}(?=$|[\r\n]|[.,;](?:\s|$))")
_ADDRESS = re.compile(r"0x[0-9a-fA-F]{40}|[1-9A-HJ-NP-Za-km-z]{43,44}")
_CHAIN_TALK = re.compile(r"(?i:mint|spl\b|solana|usd[ct]|wallet|burn|address|chain|devnet|mainnet|contract)")
_PUBLIC_ID = re.compile(r"(?:pk_(?:live|test)_|AAAA[BCE][23]|ssh-|SHA256:).*")
_VALUE_FIRST = re.compile(r"(\S{6,120}) (?:is|as) (?:the|my|our|your|its)(?: [\w-]{1,20}){0,3} $")
_PIN = re.compile("[0-9]{4,8}")


def find_labelled(text: str) -> Iterator[Span]:
    done = 0
    for label in find_labels(text):
        if label.end > done and (span := _after(text, label) or _before(text, label)):
            done = max(done, span[1])
            yield span


def _after(text: str, label: Label) -> Span | None:
    for link, pattern in _LINKS:
        if not (linked := pattern.match(text, label.end)):
            continue
        position = linked.end()
        if (
            label.kind is Kind.PASSWORD
            and link in ("verb", "colon")
            and (phrase := _passphrase(text, position))
        ):
            return phrase
        value = read_value(text, _skip_preamble(text, label, position))
        if value and value.look and _is_secret(text, label, link, value):
            return full_span(text, value)
        if link in ("equals", "colon", "below"):
            break
    return None


def _skip_preamble(text: str, label: Label, position: int) -> int:
    """Step over the `Bearer ` or `admin:` in front of a value."""
    if scheme := _SCHEME.match(text, position + text.startswith(('"', "'", "`"), position)):
        return scheme.end()
    if label.name.lower() in ("credentials", "creds") and (user := _USER.match(text, position)):
        return user.end()
    return position


def _before(text: str, label: Label) -> Span | None:
    """The value in "use … as the password"."""
    if label.kind in (Kind.HINT, Kind.PIN) or not _ENDS_ITEM.match(text, label.end):
        if label.kind is not Kind.PASSWORD or not _ENDS_CLAUSE.match(text, label.end):
            return None
    before = line_before(text, label.start, 160)
    if " is " not in before[-60:] and " as " not in before[-60:]:
        return None
    found = _VALUE_FIRST.search(before)
    value = read_value(text, label.start - len(before) + found.start()) if found else None
    return full_span(text, value) if value and _is_secret(text, label, "beside", value) else None


def _passphrase(text: str, position: int) -> Span | None:
    """Four or more plain words that do not read as a sentence."""
    phrase = _PHRASE.match(text, position)
    if not phrase:
        return None
    words = phrase[0].split()
    prose = any(word in FUNCTION_WORDS for word in words) or sum(map(is_description, words)) > 1
    return None if prose or words[0].endswith(("ed", "ly", "s")) else phrase.span()


def _is_secret(text: str, label: Label, link: str, value: Value) -> bool:
    if label.kind is Kind.PIN:
        return link in ("equals", "colon", "verb") and bool(_PIN.fullmatch(value.text))
    if link == "below" and not _ENDS_LINE.match(text, value.end):
        return False
    if value.look is Look.GENERATED:
        return not _is_public(text, label, link, value)
    if value.look is Look.MIXED:
        return _mixed_is_secret(label, link, value)
    return value.look is Look.WORDS and _words_are_secret(text, label, link, value)


def _is_public(text: str, label: Label, link: str, value: Value) -> bool:
    if _PUBLIC_ID.match(value.text):
        return True
    if label.kind in (Kind.PASSWORD, Kind.CREDENTIAL):
        return False
    # A coin is a token too, and a wallet's address is its key.
    if _ADDRESS.fullmatch(value.text) and "secret" not in label.name.lower():
        nearby = text[max(0, label.start - 60) : value.end + 60]
        return (
            value.text.startswith("0x") or label.name in ("token", "key") or bool(_CHAIN_TALK.search(nearby))
        )
    return label.kind is Kind.HINT and link in ("beside", "below") and len(set(value.text)) <= 17


def _mixed_is_secret(label: Label, link: str, value: Value) -> bool:
    size = len(value.text)
    has_digit = any(map(str.isdigit, value.text))
    assigned = link in ("equals", "colon", "field", "default")
    if label.kind is Kind.PASSWORD:
        if assigned or link == "verb" or _is_flag(label):
            return size >= 4
        return size >= 6 and (has_digit or value.quoted or size >= 8) and not _is_name(value.text)
    if value.text.isdigit():
        return size >= 10 and label.kind is not Kind.HINT and assigned
    if label.kind is Kind.HINT:
        return link == "equals" and _is_variable(label) and size >= 8 and not _is_name(value.text)
    if (assigned and (label.kind is Kind.CREDENTIAL or _is_variable(label))) or _is_flag(label):
        return size >= 5
    if link == "verb" and label.kind is Kind.CREDENTIAL:
        return has_digit and size >= 6
    return has_digit and size >= (6 if assigned else 8) and not _is_name(value.text)


def _words_are_secret(text: str, label: Label, link: str, value: Value) -> bool:
    """Plain words are a secret only where nothing else would stand."""
    words = value.text.split()
    if not words or label.kind is Kind.HINT or (len(words) > 1 and words[0].lower() in FUNCTION_WORDS):
        return False
    tight = text[label.end : value.start] == "="
    if link in ("equals", "field", "default"):
        if _is_variable(label) or _is_flag(label):
            return tight or value.quoted or _stands_alone(text, value)
        if label.kind is Kind.TOKEN:
            return False
        return (
            value.quoted
            or link == "field"
            or (label.kind is Kind.PASSWORD and not _is_argument(text, label, value))
        )
    if label.kind is not Kind.PASSWORD:
        literal = value.quoted and text[value.end] != "`" and len(words) == 1
        setting = literal or (_is_variable(label) and not value.quoted and _stands_alone(text, value))
        return link == "colon" and label.kind is Kind.CREDENTIAL and setting
    if link == "beside" and _is_flag(label):
        return (
            value.quoted
            or not is_description(value.text)
            and not value.text.isupper()
            and value.text not in ("flag", "option", "argument")
        )
    if link not in ("colon", "verb"):
        return value.quoted and label.name == "PASSWORD"
    if value.quoted:
        return "password" not in value.text.lower().split() and not (
            len(words) == 1 and is_description(value.text) and link == "verb"
        )
    if link == "colon":
        return _stands_alone(text, value)
    if _SUPPOSITION.search(line_before(text, label.start, 40)) or is_description(value.text):
        return False
    return bool(_ENDS_ITEM.match(text, value.end) or _ENDS_CLAUSE.match(text, value.end))


def _stands_alone(text: str, value: Value) -> bool:
    return bool(_ENDS_ITEM.match(text, value.end)) and not is_description(value.text)


def _is_argument(text: str, label: Label, value: Value) -> bool:
    """Whether this is code that hands a variable on, as in `connect(password=given)`."""
    spaced = text[label.end : value.start] != "="
    return (
        text.startswith((",", ")"), value.end)
        or "pass" in value.text.lower()
        or (spaced and not _stands_alone(text, value))
    )


def _is_variable(label: Label) -> bool:
    return label.name.isupper()


def _is_flag(label: Label) -> bool:
    return label.name.startswith("-")


_NAME = re.compile(
    r"[a-z]+[0-9]?(?:[-_.:/](?:[a-z]+[0-9]?|[0-9]{1,4}))+|[A-Z]+-[0-9]+|[0-9a-f]{7,8}|.*\(\)|[\w.-]+=.+"
)


def _is_name(value: str) -> bool:
    """Whether a value reads as the name of something: `tls-cert-v2`, `PROJ-142`, a short commit id."""
    return bool(_NAME.fullmatch(value))
