"""Reads a rules file into the memories it would create, and says what it left out."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import groupby

from hermit.rules_files.decoding import require_text
from hermit.rules_files.entry_files import read_entries
from hermit.rules_files.exported_files import take_exported
from hermit.rules_files.findings import Draft, Findings, Omission
from hermit.rules_files.json_files import read_json
from hermit.rules_files.kinds import guess_kind
from hermit.rules_files.masking import cut_point, is_masked, mask, reveal, tidy
from hermit.rules_files.notes import read_note
from hermit.rules_files.outline import read_markdown
from hermit.wording.sentences import sentences, shorten

MEMORY_LIMIT = 2000
_CONTEXT_LIMIT = 600
_EXCERPT_LIMIT = 80
# How many characters of context are searched again, over all rules, for the clue to a secret. In a file
# of thousands of items under long lead-ins, each rule is searched with the nearest part of its context.
_CONTEXT_BUDGET = 400_000
_LEAST_REACH = 40
_BARE_WORDS = re.compile(r"(?:\[ \] )?[a-z]{3,8}(?:,? [a-z]{3,8})*,?")
_SHORTEST_SEED_PHRASE = 12
_WORKFLOW = re.compile(r"(?:^|/)\.(?:clinerules|windsurf)/(?:workflows|skills|hooks)/")
_MANUAL = "manual rule, which its agent uses only when a person names it"


@dataclass(frozen=True, slots=True)
class Rule:
    """`text` starts with `context` and a colon, when there is a context. Empty `paths` means everywhere."""

    text: str
    kind: str
    context: str | None
    redacted: bool
    pinned: bool = False
    paths: tuple[str, ...] = ()
    expires_at: int | None = None
    on_demand: bool = False
    """It comes when it is relevant, and never at the start."""


@dataclass(frozen=True, slots=True)
class Skipped:
    reason: str
    line: int | None
    excerpt: str
    is_commands: bool = False
    """Whether reading with `commands` would keep it."""


@dataclass(frozen=True, slots=True)
class Reading:
    rules: list[Rule]
    skipped: list[Skipped]


def read_rules(
    text: str, filename: str | None = None, commands: bool = False, note: bool = False, page: bool = False
) -> Reading:
    """The file's rules in order, redacted, repeats included. Raises `UnreadableFile` for a binary file.

    The format is told from the text alone, so a pasted file and an uploaded one read the same;
    `filename` keeps a heading that repeats it from becoming context, and tells a workflow. With `commands`,
    shell blocks and short samples are kept. With `note`, the file is one memory, whose subject may be its
    name. With `page`, it is prose for people, and its rules come on demand.
    """
    require_text(text)
    found = Findings(on_demand=page, is_page=page)
    _find(tidy(text), filename, found, commands, note)
    drafts = sorted(found.drafts, key=lambda draft: draft.line or 0)
    if found.is_manual or _WORKFLOW.search(filename or ""):
        return Reading([], _skipped([Omission(_MANUAL, draft.line, draft.body) for draft in drafts]))
    reach = max(_LEAST_REACH, _CONTEXT_BUDGET // max(len(drafts), 1))

    @cache
    def context_of(labels: tuple[str, ...]) -> str:
        kept = [label for label, _ in groupby(labels) if label and label != filename]
        return shorten(mask(": ".join(kept)), _CONTEXT_LIMIT)

    rules = [
        rule
        for draft in _without_listed_seed_phrases(drafts)
        for rule in _rules(context_of(draft.labels), draft, reach, found)
    ]
    return Reading(rules, _skipped(found.omissions))


def _find(text: str, filename: str | None, found: Findings, commands: bool, note: bool) -> None:
    if note:
        read_note(mask(text), filename, found, commands)
    elif not read_json(text, found):
        # Redacted as a whole first: a key or a seed phrase may span what become several rules.
        text = mask(take_exported(text, found))
        if not read_entries(text, found):
            read_markdown(text, found, commands)


def _without_listed_seed_phrases(drafts: list[Draft]) -> Iterator[Draft]:
    """A seed phrase written as a list shows only once the bullets and quotes are gone."""
    for bare, group in groupby(drafts, key=lambda draft: _BARE_WORDS.fullmatch(draft.body) is not None):
        run = list(group)
        words = "\n".join(draft.body.removeprefix("[ ] ") for draft in run) if bare and len(run) > 1 else ""
        if len(words.split()) >= _SHORTEST_SEED_PHRASE and is_masked(masked := mask(words)):
            run = [draft._replace(body=body) for draft, body in zip(run, masked.split("\n"), strict=False)]
        yield from run


def _rules(context: str, draft: Draft, reach: int, found: Findings) -> Iterator[Rule]:
    prefix = context and context + (":\n" if draft.is_code else ": ")
    # Redacted again: removing markup can uncover a secret, and the context can be the clue to one.
    clue_start = cut_point(prefix, 0, len(prefix) - reach) if len(prefix) > reach + 20 else 0
    text = prefix[:clue_start] + mask(prefix[clue_start:] + draft.body)
    if not text.startswith(prefix):
        context = prefix = ""
    for piece in _pieces(text[len(prefix) :], MEMORY_LIMIT - len(prefix)):
        yield Rule(
            text=reveal(prefix + piece),
            kind=draft.kind or guess_kind(context, piece),
            context=reveal(context) or None,
            redacted=is_masked(prefix + piece),
            pinned=draft.pinned,
            paths=draft.paths or found.paths,
            expires_at=draft.expires_at,
            on_demand=found.on_demand,
        )


def _pieces(body: str, room: int) -> list[str]:
    """`body` in pieces that fit, parted at the ends of lines or sentences where there are any."""
    pieces = [""]
    lines = body.splitlines(keepends=True) if len(body) > room else [body]
    for sentence in (each for line in lines for each in (sentences(line) if len(line) > room else [line])):
        if len(pieces[-1]) + len(sentence.rstrip()) <= room:
            pieces[-1] += sentence
            continue
        start = 0
        while len(sentence) - start > room:
            end = cut_point(sentence, start, start + room)
            pieces.append(sentence[start:end])
            start = end
        pieces.append(sentence[start:])
    return [piece.strip() for piece in pieces if piece.strip()]


def _skipped(omissions: list[Omission]) -> list[Skipped]:
    @cache
    def excerpt(text: str) -> str:
        text = " ".join(mask(text).split())
        fits = len(text) <= _EXCERPT_LIMIT
        return reveal(text if fits else text[: cut_point(text, 0, _EXCERPT_LIMIT - 1)] + "…")

    in_order = sorted(omissions, key=lambda omission: omission.line or 0)
    return [Skipped(reason, line, excerpt(text), is_commands) for reason, line, text, is_commands in in_order]
