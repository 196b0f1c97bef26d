"""What an agent loads at the start of a session."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from hermit.accounts.calls import Call
from hermit.credit.charging import pay_for_read
from hermit.errors import InvalidRequest
from hermit.globs import applies, split_paths
from hermit.memories.cache import open_cached
from hermit.memories.cached_project import CachedProject
from hermit.memories.digest import Digest, Shown, newest_of_each_kind, whole
from hermit.memories.formatting import context_line
from hermit.memories.named_paths import named_paths
from hermit.memories.recall import check_query, search
from hermit.memories.token_count import count_tokens
from hermit.memories.vectors import vector_for
from hermit.projects import access
from hermit.projects.access import ResolvedName
from hermit.projects.names import PROFILE

BUDGETS = ("auto", "full", "digest")
DEFAULT_TOKENS = 1500
MIN_TOKENS = 20
# Also what keeps a full context within a Lambda's reply.
MAX_TOKENS = 500_000

_PROFILE_SHARE = 5
_PROFILE_HEADING = f"## About the user ({PROFILE})"
_PER_KIND_IN_DIGEST = 10
_TASK_MATCHES = 40


@dataclass(frozen=True)
class Scope:
    id: str
    paths: Sequence[str]


@dataclass(frozen=True)
class Context:
    text: str
    mode: Literal["full", "digest"]
    tokens: int
    shown: int
    total: int
    """The project's memories in force. Neither this nor `shown` counts the profile's."""
    project: str = ""
    memories: Sequence[Shown] = ()
    scopes: Sequence[Scope] = ()


def load_context(
    call: Call,
    project: str,
    *,
    team: str | None = None,
    budget: str | None = None,
    max_tokens: int | None = None,
    task: str | None = None,
    paths: str | Sequence[str] = (),
    loaded: Sequence[str] = (),
    rules_only: bool = False,
    also_known_as: Sequence[str] = (),
) -> Context:
    budget, task = (budget or "auto").strip().lower(), check_query(task or "", "task")
    limit = _limit(budget, max_tokens)
    place = access.locate(call, project, team)
    profile = _profile_lines(call, place, limit // _PROFILE_SHARE)
    if place.project is None:
        notes = [access.describe_unknown(call, place), "The first memory saved to it creates it."]
        return replace(
            _context([*_fitting(notes, limit - _tokens(profile)), *profile], "full", 0, 0), project=place.ref
        )
    # Half of what is left at most: a long name must not leave a small budget with no memory in it.
    opening = _fitting(_opening(call, place), (limit - _tokens(profile)) // 2)
    room = limit - _tokens(profile) - _tokens(opening)
    with open_cached(call.runtime, place.project) as cached:
        total = cached.count_in_force(call.now)
        everything = None if budget == "digest" else whole(cached, room, call.now)
        closing = _fitting([_left_out(total)], room) or _fitting([f"({total} left out)"], room)
        digest = everything or _digest(call, cached, room - _tokens(closing), budget, task)
        scoped = list(cached.latest_scoped(call.now))
        digest.fill(m for m in scoped if any(applies(m.paths, path) for path in split_paths(paths)))
    shown = len(digest.chosen)
    if shown == total:
        closing = [] if total else _fitting(["No memories yet."], room)
    else:
        closing = _fitting([_left_out(total - shown)], room - digest.used) or [f"({total - shown} left out)"]
    pay_for_read(call, place.project.membership)
    context = _context(
        [*opening, *digest.lines(), *closing, *profile], "full" if everything else "digest", shown, total
    )
    memories = [Shown(m.id, context_line(m), "Recent", named_paths(m.text)) for m in digest.chosen.values()]
    scopes = [Scope(m.id, m.paths) for m in scoped if m.id not in digest.chosen]
    return replace(context, project=place.project.ref, memories=memories, scopes=scopes)


def _limit(budget: str, max_tokens: int | None) -> int:
    if budget not in BUDGETS:
        raise InvalidRequest(f"`budget` must be one of {', '.join(BUDGETS)}.")
    if max_tokens is None:
        return MAX_TOKENS if budget == "full" else DEFAULT_TOKENS
    if max_tokens < MIN_TOKENS:
        raise InvalidRequest(f"The token limit must be at least {MIN_TOKENS}.")
    return min(max_tokens, MAX_TOKENS)


def _opening(call: Call, place: ResolvedName) -> list[str]:
    assert place.project is not None
    project = place.project
    lines = [f"# Memory of {project.ref}" + (f" (shared with team {project.team})" if project.team else "")]
    if not place.is_current_name:
        lines.append(f"{place.ref} is its old name: use {project.ref}.")
    if personal := access.shadowed_project(call, place):
        lines.append(f"Your personal project of the same name is {personal.ref}.")
    return lines


def _digest(call: Call, cached: CachedProject, room: int, budget: str, task: str) -> Digest:
    digest = Digest(room)
    digest.fill(cached.latest_pinned(call.now))
    if task:
        hits = search([cached], task, vector_for(call.runtime, task), call.now, limit=_TASK_MATCHES)
        digest.fill(memory for _, memory in hits)
    digest.fill(newest_of_each_kind(cached, call.now, _PER_KIND_IN_DIGEST if budget == "digest" else None))
    return digest


def _profile_lines(call: Call, place: ResolvedName, room: int) -> list[str]:
    profile = None if place.name == PROFILE else access.resolve_in(call, None, PROFILE).project
    if profile is None:
        return []
    digest = Digest(room, heading_of=lambda _: _PROFILE_HEADING)
    with open_cached(call.runtime, profile) as cached:
        digest.fill(cached.latest_pinned(call.now))
        digest.fill(newest_of_each_kind(cached, call.now))
    return digest.lines()


def _left_out(count: int) -> str:
    return f"({count} more left out; find them with hermit_recall)"


def _fitting(lines: Sequence[str], room: int) -> list[str]:
    return [line for end, line in enumerate(lines, 1) if _tokens(lines[:end]) <= room]


def _tokens(lines: Sequence[str]) -> int:
    return sum(map(count_tokens, lines))


def _context(lines: list[str], mode: Literal["full", "digest"], shown: int, total: int) -> Context:
    return Context("\n".join(lines), mode, _tokens(lines), shown, total)
