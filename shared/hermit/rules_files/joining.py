"""Joins a reason, a solution or a "This applies to…" to the rule without which it says nothing."""

import re
from typing import NamedTuple

from hermit.rules_files.findings import Draft
from hermit.rules_files.masking import gist, short_label
from hermit.wording.sentences import ends_sentence

_LONGEST_JOINED = 1200

_TROUBLE = (
    r"problem|symptoms?|issue|error|bug|gotcha|challenge|mistake|问题|問題|症状|problema|problème|проблема"
)
_OPENS = rf"{_TROUBLE}|q|question|decision"
_EXPLAINS = (
    r"why|reason(?:ing)?|rationale|how to apply|原因|理由|warum|grund|pourquoi|por qu[eé]|почему|причина"
)
_QUALIFIES = r"exceptions?|examples?|例外"
# After any other rule these are topics of their own: "Lint: …", "Fix: …".
_ANSWERS = (
    r"solution|fix|(?:root )?cause|workaround|resolution|remedy|prevention|lesson|result|impact|a|answer|"
    r"consequences?|trade-?offs?|解决(?:方案|方法)?|解決策?|対策|lösung|soluci[oó]n|solução|решение"
)
_FIELD = re.compile(
    rf"\W{{0,3}}(?:the )?(?:(?P<opens>{_OPENS})(?: \d+)?|(?P<explains>{_EXPLAINS})|"
    rf"(?P<qualifies>{_QUALIFIES})|(?P<answers>{_ANSWERS})) ?(?:[:：]|(?<=why)\?)",
    re.I,
)
_IS_TROUBLE = re.compile(rf"\W{{0,3}}(?:the )?(?:{_TROUBLE})", re.I)
_LISTS_TROUBLE = ("problem", "symptoms")
_MODAL = r"(?:will|would|can|may|must|should|also|only|\w+ly)\b"
_REFERS_BACK = re.compile(
    rf"(?:This|That|It)(?: rule)? (?:{_MODAL}|[a-z]*[a-rt-z]s\b(?<!us)(?! (?:is|file)\b))"
    r"(?! (?:\w+ )?(?:important|essential|crucial|best|better|OK|fine|recommended) (?:to|that) )|"
    rf"(?:These|Those|They)(?: rules)? (?:{_MODAL}|(?:are|apply|include|have|run|use)\b)|"
    r"This applies|This way\b|Doing so\b|The same (?:applies|goes|holds)\b|"
    r"(?:[Oo]therwise|However|In that case|(?:Instead|For example|For instance|If so|If not),)"
)


class _Part(NamedTuple):
    """A draft with its field's name in its text, even if that was written as a lead-in or a heading."""

    labels: tuple[str, ...]
    text: str
    role: str | None


def joined(drafts: list[Draft]) -> list[Draft]:
    result: list[Draft] = []
    head, last, subject = _Part((), "", None), Draft(""), ""
    for draft in drafts:
        part = _part(draft)
        if not result or not _belongs(part, draft, head, last):
            result.append(draft)
            head, subject = part, ""
        elif len(result[-1].body) + len(part.text) <= _LONGEST_JOINED and not subject:
            is_same_field = draft.labels == last.labels != part.labels
            whole = head.text + _separator(head.text, draft) + (draft.body if is_same_field else part.text)
            kind = "lesson" if head.role == "opens" and _IS_TROUBLE.match(head.text) else result[-1].kind
            result[-1] = result[-1]._replace(body=whole, labels=head.labels, kind=kind)
            head = head._replace(text=whole)
        else:
            subject = subject or short_label(gist(head.text[:_LONGEST_JOINED]))
            result.append(draft._replace(body=part.text, labels=(*head.labels, subject)))
        last = draft
    return result


def _part(draft: Draft) -> _Part:
    if draft.labels and (field := _FIELD.fullmatch(f"{draft.labels[-1]}:")):
        text = draft.labels[-1] + (":\n" if draft.is_code else ": ") + draft.body
        return _Part(draft.labels[:-1], text, field.lastgroup)
    if field := _FIELD.match(draft.body):
        return _Part(draft.labels, draft.body, field.lastgroup)
    return _Part(draft.labels, draft.body, "refers" if _REFERS_BACK.match(draft.body) else None)


def _belongs(part: _Part, draft: Draft, head: _Part, last: Draft) -> bool:
    is_labelled = part.labels != draft.labels
    is_nested = part.labels[:-1] == head.labels != part.labels and head.text.startswith(part.labels[-1][:20])
    if is_nested:
        return part.role in ("explains", "qualifies", "answers")
    if part.role == "refers" and last.kind == "procedure" and head.labels[:-1] == part.labels:
        return True
    if part.labels != head.labels:
        return False
    if part.role == "opens":
        return draft.labels == last.labels and is_labelled and draft.labels[-1].lower() in _LISTS_TROUBLE
    if part.role == "answers":
        return head.role == "opens"
    # A section of exceptions or examples is about all the rules above it.
    return part.role is not None and not (part.role == "qualifies" and is_labelled)


def _separator(before: str, draft: Draft) -> str:
    if "\n" in before or draft.is_code:
        return "\n"
    return " " if ends_sentence(before) else ". "
