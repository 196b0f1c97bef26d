"""A file that is one note, as Claude Code and other hosts keep their memory."""

import re
from pathlib import PurePosixPath

from hermit.rules_files.findings import Draft, Findings
from hermit.rules_files.front_matter import find_front_matter, setting_text
from hermit.rules_files.headings import heading_text
from hermit.rules_files.inline import blank_code, plain_text
from hermit.rules_files.kinds import KINDS
from hermit.rules_files.masking import short_label
from hermit.rules_files.outline import read_markdown

# `project` is left to the words: such a note may be a decision or a fact.
_KINDS = {"user": "preference", "feedback": "lesson", "reference": "note", **{kind: kind for kind in KINDS}}
_TYPE_PREFIX = re.compile(r"(user|feedback|project|reference)[_-]")
_HEADING = re.compile(r"#{1,6} +(.*)")
_FENCE = re.compile(r" *(?:```|~~~)")
_WIKI_LINK = re.compile(r"\[\[([\w .-]+)\]\]")
_COMMENT = re.compile(r"<!--.{0,2000}?-->")
_LONGEST_NOTE = 1800


def read_note(text: str, filename: str | None, found: Findings, commands: bool) -> None:
    rows = [row.expandtabs(4).rstrip() for row in text.split("\n")]
    start, settings = find_front_matter(rows)
    start = next((i for i in range(start, len(rows)) if rows[i]), len(rows))
    stem = PurePosixPath((filename or "").replace("\\", "/")).stem
    title = _HEADING.fullmatch(rows[start]) if start < len(rows) else None
    name = setting_text(settings, "name") or setting_text(settings, "title")
    subject = heading_text(plain_text(title[1], {})) if title else _in_words(name or stem)
    labels = (short_label(subject),)
    prefix = _TYPE_PREFIX.match(stem)
    kind = _KINDS.get(setting_text(settings, "type").lower() or (prefix[1] if prefix else ""))

    lines = _lines(rows[start + bool(title) :])
    body = "\n".join(lines)
    if len(body) > _LONGEST_NOTE and any(_HEADING.match(row) for row in rows[start + 1 :]):
        # A document, whose sections are each about something else.
        read_markdown(text, found, commands)
        found.drafts = [
            draft._replace(labels=labels + draft.labels, kind=draft.kind or kind) for draft in found.drafts
        ]
        return
    description = setting_text(settings, "description")
    if _adds_to(f"{subject} {body}", description):
        body = f"{description}\n{body}".strip()
    if body:
        found.drafts.append(Draft(body, labels, start + 1, kind))
    elif subject:
        found.omit("note with no text", start + 1, subject)


def _in_words(name: str) -> str:
    if " " in name:
        return name
    words = re.sub("[_-]+", " ", name[prefix.end() :] if (prefix := _TYPE_PREFIX.match(name)) else name)
    return words[:1].upper() + words[1:]


def _lines(rows: list[str]) -> list[str]:
    """Without markup or empty lines. Code stays as it is typed, since it is part of what the note says."""
    lines, in_code = [], False
    for row in rows:
        if _FENCE.match(row) and row.count("```") < 2:
            in_code = not in_code
        elif in_code:
            lines.append(row)
        elif heading := _HEADING.fullmatch(row):
            lines.append(f"{heading_text(plain_text(heading[1], {}))}:")
        else:
            outside_code = blank_code(row)
            row = _COMMENT.sub("", row) if "-->" in outside_code else row
            row = _WIKI_LINK.sub(r"\1", row) if "[[" in outside_code else row
            lines.append(row[: len(row) - len(row.lstrip())] + plain_text(row, {}))
    return [line for line in lines if line.strip() not in ("", "---")]


def _adds_to(text: str, description: str) -> bool:
    """A description mostly says the note again, and each word of a memory is paid for."""
    said, words = (set(re.findall(r"\w{3,}", each.lower())) for each in (text, description))
    return len(words - said) * 2 > len(words)
