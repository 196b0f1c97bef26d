"""What the tools say. An agent pays for every token, so each line earns its place."""

from collections import Counter
from typing import TYPE_CHECKING

from hermit.amounts import format_credits
from hermit.memories.formatting import context_line, detailed_line
from hermit.memories.memory import Found
from hermit.memories.recall import Page
from hermit.memories.remembering import Saved
from hermit.projects.project import Project
from hermit.times import age

if TYPE_CHECKING:
    from hermit.transfer.imports import Import

_REDACTED = "A secret in it was replaced by [redacted] and not stored."


def saved(result: Saved, now: int) -> str:
    memory = result.found.memory
    place = _place(result.found.project, result.team)
    if not result.changed:
        lines = [f"Already remembered as [{memory.id}] in {place}; nothing changed."]
    elif memory.version > 1:
        lines = [f"Updated [{memory.id}] in {place}, now version {memory.version}."]
    else:
        lines = [f"Saved [{memory.id}] in {place}."]
    if result.absorbed:
        lines.append(f"The same text saved as {result.absorbed} was merged into it.")
    if memory.has_expired(now):
        lines.append("Its expiry is in the past, so context and recall leave it out.")
    if result.redacted:
        lines += [_REDACTED, context_line(memory)]
    if result.similar:
        lines.append("It may contradict or repeat:")
        lines += [detailed_line(found.memory, now) for found in result.similar]
        lines.append(
            "If one is now wrong, save this again with `replaces` set to its id, or hermit_forget it."
        )
    return "\n".join(lines)


def updated(found: Found, redacted: bool, now: int) -> str:
    lines = [f"Updated in {found.project}:", detailed_line(found.memory, now)]
    return "\n".join([*lines, _REDACTED] if redacted else lines)


def recalled(page: Page, now: int, *, name_projects: bool) -> str:
    lines = [
        detailed_line(found.memory, now, found.project if name_projects else None) for found in page.found
    ]
    lines = lines or ["Nothing found."]
    if page.keywords_only:
        lines.append("(Matched by keywords only: the search model is unavailable.)")
    return "\n".join(lines)


def projects(listed: list[Project], now: int) -> str:
    lines = [
        f"{project.ref}: {_count(project.head.count)}, last write {age(project.head.last_write_at, now)}"
        + (" (team)" if project.team else "")
        for project in listed
    ]
    return "\n".join(lines) or "No projects yet. The first hermit_remember creates one."


def imported(done: "Import") -> str:
    place = _place(done.project.ref, done.project.team)
    cost = f", for {format_credits(done.cost)} credits" if done.new else ""
    lines = [f"Imported {_count(done.new)} into {place}{cost}."]
    if done.duplicates:
        lines.append(f"Skipped {done.duplicates} already there.")
    if done.redacted:
        lines.append(f"Secrets in {done.redacted} were replaced by [redacted] and not stored.")
    if done.skipped:
        reasons = Counter(part.reason for part in done.skipped).most_common()
        lines.append(f"Left out: {'; '.join(f'{reason} ({count})' for reason, count in reasons)}.")
    if done.over_cap:
        lines.append(
            f"{done.over_cap} more are over the limit of one import. Import the same file again to add them."
        )
    return "\n".join(lines)


def _place(ref: str, team: str | None) -> str:
    return f"{ref}, shared with team {team}" if team else ref


def _count(memories: int) -> str:
    return f"{memories} {'memory' if memories == 1 else 'memories'}"
