"""Secrets known by what introduces them: `NAME=value`, JSON, YAML, flags, Markdown and sentences."""

import re
from collections.abc import Iterator

from hermit.redaction.credential_words import Kind, Label, find_labels
from hermit.redaction.spans import Span
from hermit.redaction.values import full_span, read_value
from hermit.redaction.verdict import Link, Pair, is_passphrase, is_secret

_SPACE = r"[^\S\n]{0,40}+"
# What closes a label: its quotes or emphasis, and a remark such as "(staging)".
_LABEL_END = re.compile(r"""(?:\\?["`”]|\\?'(?!s )|\*{1,2}|\]|\)){0,3}(?: \([^()\n]{1,40}\)\*{0,2})?""")
_ABOUT = (
    r"(?: (?:for|of|on|to|in|at|from|used|we|I|für|voor|pour|para|для|от)(?: [^\s:=]{1,40}+(?<![.,;])){1,7}?)"
)
_VERB = (
    r"(?:(?:is|was|are|(?:should|will|must) be|remains|stays|becomes|equals|ist|lautet|es|est|é)"
    r"(?: (?:now|still|currently|just|always|simply|actually|set to|changed to|reset to)){0,2}"
    r"|(?:(?:has|have) been |got )?(?:set|changed|reset|rotated|updated|defaults) to)"
)
_NEXT_LINE = rf"(?:\r?\n{_SPACE}){{1,2}}(?:```[a-z]{{0,10}}\r?\n|[-*>] )?"
# What may stand between a label and its value. The first that fits is taken.
_LINKS = {
    Link.FIELD: r""",?\s{1,40}+["']?[vV]alue["']?[:=] ?|>(?=[^<\n]{1,200}+</)|:-(?=[^\s}]{1,200}+\})""",
    Link.EQUALS: rf"(?:: ?&?[A-Za-z]{{3,10}}(?= =))?{_SPACE}(?::=|\?=|=>|=(?!=)){_SPACE}(?:[brf@](?=[\"']))?",
    Link.BELOW: rf"{_SPACE}(?:[:：]\*{{0,2}}{_SPACE}(?:[|>][-+]?)?)?{_NEXT_LINE}",
    Link.COLON: rf"{_SPACE}[:：](?:\*{{1,2}}(?= )|[`_]{{1,2}}(?= ))?{_SPACE}",
    Link.VERB: rf"(?:{_ABOUT}? {_VERB}:?|'s)\s{{1,4}}| ?(?:是|为|は|는)[:：]? ?",
    Link.ASIDE: (
        rf"{_ABOUT}\*{{0,2}}(?::\*{{0,2}}| =| ->| →| —) | to | --(?:body|value)[ =]"
        rf"""|{_SPACE}(?:[|→–—]|->|-(?= )){_SPACE}|(?<=["']), ?(?=["'])|\((?=["'])"""
    ),
    Link.BESIDE: r"[^\S\n]{1,40}+\(?",
}
_LINK = re.compile("|".join(f"(?P<{link.name}>{pattern})" for link, pattern in _LINKS.items()))

_SCHEME = re.compile(r"""["'`]?(?i:bearer|basic|token|bot|apikey) (?=\S{6})""")
_USER = re.compile(r"[\w.@-]{2,40}(?: / |[:/])(?!/)")
_PLAIN_WORD = re.compile(r"[a-z]{1,15}+(?![^\s.,])(?![.,]\S)")
_PHRASE = re.compile(r"[a-z]{2,15}+(?: [a-z]{2,15}+){2,9}+(?=$|[\r\n]|[.,;](?:\s|$))")


def find_labelled(text: str) -> Iterator[Span]:
    done = 0
    for label in find_labels(text):
        if label.end > done and (span := _after(text, label)):
            done = max(done, span[1])
            yield span


def _after(text: str, label: Label) -> Span | None:
    closed = _LABEL_END.match(text, label.end)
    linked = _LINK.match(text, closed.end() if closed else label.end)
    if not linked or not linked.lastgroup:
        return None
    link, position = Link[linked.lastgroup], linked.end()
    # The commonest case by far is a sentence that simply goes on: "the token expires".
    if link is Link.BESIDE and not (label.is_flag or label.is_variable) and _PLAIN_WORD.match(text, position):
        return None
    if label.kind is Kind.PASSWORD and label.is_english and link in (Link.VERB, Link.COLON):
        phrase = _PHRASE.match(text, position)
        # Three plain words after "password" are more often a remark.
        least = 3 if "phrase" in label.name.lower() else 4
        if phrase and len(phrase[0].split()) >= least and is_passphrase(phrase[0]):
            return phrase.span()
    value = read_value(text, _skip_preamble(text, label, position))
    if value and value.look and is_secret(Pair(text, label, link, value)):
        return full_span(text, value)
    return None


def _skip_preamble(text: str, label: Label, position: int) -> int:
    """Step over the `Bearer ` or `admin:` in front of a value."""
    if scheme := _SCHEME.match(text, position):
        return scheme.end()
    if label.name.lower() in ("credentials", "creds") and (user := _USER.match(text, position)):
        return user.end()
    return position
