"""What the tools say. An agent pays for every token, so each line earns its place."""

from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING

from hermit.amounts import format_credits
from hermit.memories.changes import Changes
from hermit.memories.formatting import context_line, detailed_line, guard_lines, one_line
from hermit.memories.memory import Found, Memory
from hermit.memories.reading.recall import Page
from hermit.memories.writing.approval import what_holds
from hermit.memories.writing.remembering import Saved
from hermit.projects.project import Project
from hermit.times import age, split_time_words, to_datetime

from ..common.validation import shown_names

if TYPE_CHECKING:
    from hermit.sync.reports import Import

_REDACTED = "A secret in it was replaced by [redacted] and not stored."
_PREVIEWED = 20


def saved(result: Saved, now: int) -> str:
    memory = result.found.memory
    place = _place(result.found.project, result.team)
    if not result.changed:
        lines = [f"Already remembered as [{memory.id}] in {place}; nothing changed."]
    elif memory.handoff:
        lines = _handed_off(memory, result.before, place)
    elif result.before:
        changed = _differences(result.before, memory)
        lines = [f"Updated [{memory.id}] in {place}, now version {memory.version}: {changed}."]
    else:
        lines = [f"Saved [{memory.id}] in {place}."]
    lines += [*guard_lines(memory), *result.notices]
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


def updated(found: Found, redacted: bool, now: int, before: Memory | None = None) -> str:
    memory = found.memory
    if before == memory:
        opening = f"Nothing changed in {found.project}:"
    else:
        opening = f"Updated in {found.project}{f' ({_differences(before, memory)})' if before else ''}:"
    return "\n".join([opening, detailed_line(memory, now), *what_holds(memory), *[_REDACTED] * redacted])


def beyond_a_handoff(memory: Memory, asked: Changes) -> str:
    is_cut_short = asked.sets_expiry and asked.expires_at != memory.expires_at
    if memory.handoff and (asked.pinned or asked.paths or asked.guards or is_cut_short):
        return (
            "\nA handoff takes no pin, paths or guard, and lasts 14 days at most. Save lasting facts apart."
        )
    return ""


def recalled(page: Page, now: int, *, name_projects: bool) -> str:
    only_weak = bool(page.found) and all(found.strong is False for found in page.found)
    lines = [*page.notices, *(["Only weak matches: memory may not hold the answer."] if only_weak else [])]
    for found in page.found:
        project = found.project if name_projects or "@" in found.project.rpartition("/")[2] else None
        lines.append(detailed_line(found.memory, now, project, weak=found.strong is False and not only_weak))
    if not page.found:
        lines.append("Nothing found.")
    if page.keywords_only:
        lines.append("(Matched by keywords only: the search model is unavailable.)")
    return "\n".join(lines)


def asking_by_time(query: str, now: int) -> str:
    """Words such as "last week" match no date, so the agent is told the argument that does."""
    _, since = split_time_words(query, now)
    return f'\n(To ask by time, pass since="{since}", with or without a query.)' if since else ""


def ignored(names: Iterable[str], known: Iterable[str]) -> str:
    if not (shown := shown_names(names)):
        return ""
    return f"\nIgnored unknown arguments: {', '.join(shown)}. This tool takes {', '.join(known) or 'none'}."


def projects(listed: list[Project], now: int) -> str:
    lines = [
        f"{project.ref}: {_count(project.head.count)}, last write {age(project.head.last_write_at, now)}"
        + (
            " (rules for all the team's projects)"
            if project.is_team_profile
            else " (team)"
            if project.team
            else ""
        )
        for project in listed
    ]
    return "\n".join(lines) or "No projects yet. The first hermit_remember creates one."


def imported(done: "Import", *, metered: bool = True) -> str:
    place = _place(done.project.ref, done.project.team)
    cost = f", for {format_credits(done.cost)} credits" if done.new and metered else ""
    if done.ids is None:
        lines = [f"Dry run, so nothing was saved. It would import {_count(done.new)} into {place}{cost}."]
        new = [item.rule.text for item in done.items if not item.duplicate]
        lines += [f"- {one_line(text)[:160]}" for text in new[:_PREVIEWED]]
        lines += [f"(and {len(new) - _PREVIEWED} more)"] if len(new) > _PREVIEWED else []
    else:
        lines = [f"Imported {_count(done.new)} into {place}{cost}."]
    guarded = [item for item in done.items if item.guards and not item.duplicate]
    lines += [
        f"Guard for “{one_line(item.rule.text)[:160]}”: {one_line('; '.join(item.guards))}"
        for item in guarded[:_PREVIEWED]
    ]
    lines += [f"(and {len(guarded) - _PREVIEWED} more with guards)"] if len(guarded) > _PREVIEWED else []
    lines += done.notices
    if done.duplicates:
        lines.append(f"Skipped {done.duplicates} already there.")
    if done.redacted:
        lines.append(f"Secrets in {done.redacted} were replaced by [redacted] and not stored.")
    if done.skipped:
        reasons = Counter(part.reason for part in done.skipped).most_common()
        lines.append(f"Left out: {'; '.join(f'{reason} ({count})' for reason, count in reasons)}.")
    if done.skipped_commands:
        lines.append("To keep its shell blocks too, import it again with commands=true.")
    if done.over_cap:
        lines.append(
            f"{done.over_cap} more are over the limit of one import. Import the same file again to add them."
        )
    return "\n".join(lines)


def _handed_off(memory: Memory, before: Memory | None, place: str) -> list[str]:
    branch = f" for branch {one_line(memory.branch)}" if memory.branch else ""
    lines = [f"Saved [{memory.id}] as your {'new ' if before else ''}handoff{branch} in {place}."]
    if before and before.branch not in (None, memory.branch):
        lines.append(f"It took the place of that for {one_line(before.branch or '')}, now in its history.")
    return lines


def _differences(old: Memory, new: Memory) -> str:
    until = "no end date" if new.expires_at is None else f"until {to_datetime(new.expires_at):%Y-%m-%d}"
    said = {
        "new text": new.text != old.text,
        f"kind {new.kind}, was {old.kind}": new.kind != old.kind,
        "pinned" if new.pinned else "unpinned": new.pinned != old.pinned,
        "new paths" if new.paths else "applies everywhere": new.paths != old.paths,
        "new guards" if new.guards else "no guards": new.guards != old.guards,
        "approved for the team": bool(old.suggester and not (new.suggester or new.proposer)),
        until: new.expires_at != old.expires_at,
    }
    return "; ".join(words for words, happened in said.items() if happened) or "only the model's name"


def _place(ref: str, team: str | None) -> str:
    return f"{ref}, shared with team {team}" if team else ref


def _count(memories: int) -> str:
    return f"{memories} {'memory' if memories == 1 else 'memories'}"
