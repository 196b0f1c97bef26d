"""Offering CONTRIBUTING.md, and the pages that rules files link to, as memories that come when relevant."""

import posixpath
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import unquote

import click

from hermit.files import real_path
from hermit.rules_files.decoding import UnreadableFile
from hermit.rules_files.reading import read_rules
from hermit.wording.paths import mentions_in
from hermit_cli.console.api import Json
from hermit_cli.console.terminal import counted
from hermit_cli.importing.known_sources import Known
from hermit_cli.importing.rules_files import RulesFile, is_vendored, read_found, require_notes_inside
from hermit_cli.machine.kept import Kept

MAX_PAGES = 10
MAX_MEMORIES = 400

_CONTRIBUTING = re.compile(r"(?:\.github/|docs/)?contributing\.md", re.I)
_TARGET = re.compile(r"\](?:\(|: +)(?:<([^<>\n]+)>|([^\s()]+))")
# Legal texts, records and forms hold no rules, and hosts load a skill by themselves.
_NO_GUIDE = re.compile(
    r"(?:^|/)(?:(?i:licen[cs]e|copying|code.of.conduct|change.?log|release.notes|pull.request.template|"
    r"issue.template)|(?:AUTHORS|CHANGES|CLA|CONTRIBUTORS|DCO|HISTORY|NEWS|NOTICE|SECURITY|SKILL)\.)"
)


class Page(NamedTuple):
    file: RulesFile
    memories: int
    linked_from: str | None


@dataclass
class Offer:
    answered: Kept
    """The pages that were taken or declined on this machine."""
    pages: list[Page] = field(default_factory=list)
    over_limit: list[str] = field(default_factory=list)

    def as_json(self, price: float) -> list[Json]:
        return [
            {"file": file.name, "linkedFrom": origin, "memories": count, "cost": round(count * price, 6)}
            for file, count, origin in self.pages
        ]

    def lines(self, price: float) -> list[str]:
        lines = ["These pages can be imported too. Their memories come when relevant, never at the start:"]
        for number, (file, count, origin) in enumerate(self.pages, 1):
            cost = f" for up to {count * price:,.2f} credits" if price else ""
            link = f" (linked from {origin})" if origin else ""
            lines.append(f"  {number}. {file.name}{link}: {counted(count)}{cost}")
        return [*lines, *(f"  {note}" for note in self.past_the_limit())] if self.pages else []

    def past_the_limit(self) -> list[str]:
        names = ", ".join(self.over_limit[:MAX_PAGES]) + (", …" if self.over_limit[MAX_PAGES:] else "")
        return [f"Too much for one offer: {names}. `hermit import --pages FILE` takes one."] if names else []

    def ask(self) -> list[RulesFile] | None:
        """The pages that the user picks. None if there is nobody to ask."""
        if not self.pages or not sys.stdin.isatty():
            return None
        files = {str(number): page.file for number, page in enumerate(self.pages, 1)}

        def picked(answer: str) -> list[RulesFile]:
            words = answer.lower().replace(",", " ").split()
            if words in (["y"], ["yes"], ["n"], ["no"]):
                return list(files.values()) if words[0][0] == "y" else []
            if not words or not files.keys() >= set(words):
                raise click.UsageError(f"Answer yes, no, or numbers from 1 to {len(files)}.")
            return [file for number, file in files.items() if number in words]

        return list(
            click.prompt("Import them? (yes, no, or their numbers)", "no", value_proc=picked, err=True)
        )

    def settle(self) -> None:
        """They are not offered again, even once `hermit sources --forget` has erased one."""
        with self.answered.changing() as answered:
            answered.update(dict.fromkeys([*(page.file.name for page in self.pages), *self.over_limit], True))


def find_pages(known: Known, project: str, rules: Sequence[RulesFile], *, again: bool = False) -> Offer:
    """Those that are not imported yet. With `again`, also those that were declined."""
    offer, root = Offer(Kept("pages", f"{project} {known.root}")), known.root
    candidates: dict[str, str | None] = dict.fromkeys(sorted(filter(_CONTRIBUTING.fullmatch, known.listed)))
    # One link away only, and not from a page: a manual links to all the rest of itself.
    for file in (file for file in rules if not file.on_demand and not file.private):
        for name in _linked_by(file, known.listed):
            candidates.setdefault(name, file.name)
    names = [*(file.name for file in rules), *(each["name"] for each in known.sources if each["memories"])]
    seen, room = {real_path(root / name) for name in names}, MAX_MEMORIES
    declined = offer.answered.read() if candidates and not again else {}
    for name, origin in candidates.items():
        real = real_path(root / name)
        if (
            real in seen
            or _NO_GUIDE.search(name)
            or is_vendored(name)
            or known.privacy.is_private(root / name)
        ):
            continue
        seen.add(real)
        if name in declined:
            continue
        if len(offer.pages) == MAX_PAGES:
            offer.over_limit.append(name)
            continue
        with suppress(UnreadableFile, OSError):
            require_notes_inside(real, root)
            text = read_found(real, known.encoding)
            count = len({rule.text for rule in read_rules(text, name, commands=True, page=True).rules})
            if count > room:
                offer.over_limit.append(name)
            elif count:
                room -= count
                page = known.with_place(RulesFile(name, text, origin="named", on_demand=True))
                offer.pages.append(Page(page, count, origin))
    return offer


def _linked_by(file: RulesFile, listed: set[str]) -> Iterator[str]:
    """By a Markdown link, or by its path alone. People write either from the file's folder or the root."""
    targets = [unquote(bracketed or bare).partition("#")[0] for bracketed, bare in _TARGET.findall(file.text)]
    for written in (*targets, *(mention.path for mention in mentions_in(file.text))):
        if written.lower().endswith((".md", ".mdx", ".markdown")):
            beside = posixpath.join(posixpath.dirname(file.name), written)
            places = (posixpath.normpath(place).lstrip("/") for place in (beside, written))
            yield from [place for place in places if place in listed][:1]
