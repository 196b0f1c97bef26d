"""What an agent loads at the start of a session."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Literal

from hermit.accounts.calls import Call
from hermit.credit.charging import pay_for_read
from hermit.delivery.checkout import RulesFiles
from hermit.delivery.digest import Entry
from hermit.delivery.layout import Shown, set_out
from hermit.delivery.selection import Selection, check_paths, open_selections
from hermit.delivery.start.part import Part, part_of
from hermit.delivery.start.shares import Wanted
from hermit.delivery.token_count import count_all, fitting
from hermit.delivery.watchlist import Scope, revision_of, scopes_of
from hermit.delivery.work.relevant import for_prompt
from hermit.errors import InvalidRequest
from hermit.memories.reading.recall import check_query
from hermit.memories.vectors import vector_of
from hermit.projects import access
from hermit.projects.access import ResolvedName
from hermit.projects.destination import claim_for_folder
from hermit.projects.notices import for_reader

Mode = Literal["full", "digest"]

BUDGETS = ("auto", "full", "digest")
DEFAULT_TOKENS = 1500
MIN_TOKENS = 20
# Also what keeps a full context within a Lambda's reply.
MAX_TOKENS = 500_000

_MAX_FOR_TASK = 40
_MAX_OTHER_NAMES = 10
_MAX_WAITING_NAMED = 5
# One part in so many.
_PROFILE_SHARE = 5


@dataclass(frozen=True)
class Context:
    opening: Sequence[str]
    memories: Sequence[Shown]
    closing: Sequence[str]
    mode: Mode
    shown: int
    profiles: Sequence[Part]
    total: int
    """The project's memories in force. Neither this nor `shown` counts the profiles'."""
    project: str
    revision: str
    scopes: Sequence[Scope]

    @property
    def text(self) -> str:
        return "\n".join([*self.opening, *set_out(self.memories), *self.closing])

    @property
    def tokens(self) -> int:
        return count_all([*self.opening, *set_out(self.memories), *self.closing])


def load_context(
    call: Call,
    project: str,
    *,
    team: str | None = None,
    budget: str | None = None,
    max_tokens: int | None = None,
    task: str | None = None,
    paths: str | Sequence[str] = (),
    rules_files: RulesFiles | None = None,
    branch: str | None = None,
    rules_only: bool = False,
    also_known_as: Sequence[str] = (),
) -> Context:
    budget, task = (budget or "auto").strip().lower(), check_query(task or "", "task")
    limit, files = _limit(budget, max_tokens), check_paths(paths, "paths")
    place = access.locate(call, project, team)
    opening, name = _opening(call, place, also_known_as), access.name_for_writes(call, place)
    with open_selections(call, place, rules_files) as selections:

        def for_task() -> Iterator[Entry]:
            found = for_prompt(selections[:1], task, vector_of(call, task) if task else None, files, True)
            return islice(found, _MAX_FOR_TASK)

        wanted = Wanted(budget, rules_only, files, branch, for_task)
        context = compose(selections, name, opening, limit, wanted)
    if place.project:
        pay_for_read(call, place.project.membership)
        claim_for_folder(call, place)
    return context


def compose(
    found: Sequence[Selection], project: str, opening: list[str], limit: int, wanted: Wanted
) -> Context:
    own = next((each for each in found if not each.is_aside), None)
    asides, aside = dict.fromkeys(found[bool(own) :], Part()), Wanted("auto", wanted.rules_only, wanted.paths)

    def share_out(room: int) -> int:
        """The smallest first, so that the others have what it leaves. Returns the tokens used."""
        left = room
        for done, each in enumerate(sorted(asides, key=lambda each: each.view.count_in_force())):
            asides[each] = part_of(each, left // (len(asides) - done), aside)
            left -= asides[each].tokens
        return room - left

    room = limit - (used := share_out(limit // _PROFILE_SHARE))
    # Half of what is left at most: a long name must not leave a small budget with no memory in it.
    opening = (
        fitting([*opening, *_waiting(own), *own.view.damage()], room // 2) if own else fitting(opening, room)
    )
    body = part_of(own, room - count_all(opening), wanted) if own else Part()
    spare = room - count_all(opening) - body.tokens
    # Profiles have their share for certain, and the room that the project has no use for.
    if any(part.left_out for part in asides.values()) and (body.is_whole or spare > limit // _PROFILE_SHARE):
        share_out(used + spare)
    profiles = list(asides.values())
    memories = [memory for part in (body, *profiles) for memory in part.shown]
    ids = {each.id for each in memories}
    scopes = [scope for scope in scopes_of(found) if scope.id not in ids]
    closing = [line for part in (*profiles, body) for line in part.closing]
    mode: Mode = "full" if body.is_whole else "digest"
    shown, total, revision = len(body.shown), own.view.count_in_force() if own else 0, revision_of(found)
    return Context(opening, memories, closing, mode, shown, profiles, total, project, revision, scopes)


def _limit(budget: str, max_tokens: int | None) -> int:
    if budget not in BUDGETS:
        raise InvalidRequest(f"`budget` must be one of {', '.join(BUDGETS)}.")
    if max_tokens is None:
        return MAX_TOKENS if budget == "full" else DEFAULT_TOKENS
    if max_tokens < MIN_TOKENS:
        raise InvalidRequest(f"The token limit must be at least {MIN_TOKENS}.")
    return min(max_tokens, MAX_TOKENS)


def _opening(call: Call, place: ResolvedName, other_names: Sequence[str]) -> list[str]:
    notices = [*for_reader(call, place), *_other_projects(call, place, other_names)]
    if project := place.project:
        shared = f" (shared with team {project.team})" if project.team else ""
        return [f"# Memory of {project.ref}{shared}", *notices]
    is_ambiguous = place.is_contested or access.shadowed_project(call, place)
    creating = [] if is_ambiguous else ["The first memory saved to it creates it."]
    return [access.describe_unknown(call, place), *notices, *creating]


def _other_projects(call: Call, place: ResolvedName, names: Sequence[str]) -> list[str]:
    if len(names) > _MAX_OTHER_NAMES:
        raise InvalidRequest(f"`alsoKnownAs` holds up to {_MAX_OTHER_NAMES} names.")
    refs: dict[str, None] = {}
    for name in names:
        # A remote that makes no name can hold no memory, and is no reason to withhold the context.
        with suppress(InvalidRequest):
            other = access.locate(call, name).project
            if other and other.head.count and not (place.project and place.project.id == other.id):
                refs[other.ref] = None
    return [f"This repository also has memory under {ref}: load it with hermit_context." for ref in refs]


def _waiting(own: Selection) -> list[str]:
    seen = filter(None, map(own.view.in_force, own.view.cached.waiting))
    ids = sorted(memory.id for memory in seen if memory.awaits_approval)
    more = f" and {len(ids) - _MAX_WAITING_NAMED} more" if len(ids) > _MAX_WAITING_NAMED else ""
    named = ", ".join(ids[:_MAX_WAITING_NAMED]) + more
    return [f"Until an owner approves, only your own agents see: {named}."] if ids else []
