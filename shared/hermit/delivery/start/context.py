"""What an agent loads at the start of a session."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Literal, NamedTuple

from hermit.accounts.calls import Call
from hermit.credit.charging import pay_for_read
from hermit.delivery.checkout import RulesFiles
from hermit.delivery.layout import Shown, set_out
from hermit.delivery.selection import Selection, check_paths, open_selections
from hermit.delivery.start.left_out import LeftOut, closing_line, left_out, profiles_line, topics_left_out
from hermit.delivery.start.shares import Wanted, all_of, best_of, best_of_profiles
from hermit.delivery.token_count import count_tokens
from hermit.delivery.watchlist import Scope, revision_of, scopes_of
from hermit.delivery.work.relevant import Match, for_prompt
from hermit.errors import InvalidRequest
from hermit.memories.reading.recall import check_query
from hermit.memories.vectors import vector_of
from hermit.projects import access
from hermit.projects.access import ResolvedName
from hermit.projects.notices import for_reader

BUDGETS = ("auto", "full", "digest")
DEFAULT_TOKENS = 1500
MIN_TOKENS = 20
# Also what keeps a full context within a Lambda's reply.
MAX_TOKENS = 500_000

_MAX_FOR_TASK = 40
_MAX_OTHER_NAMES = 10
_MAX_WAITING_NAMED = 5
# Each is one part in so many.
_PROFILE_SHARE = 5
_TOPICS_SHARE = 30


@dataclass(frozen=True)
class Context:
    opening: Sequence[str]
    memories: Sequence[Shown]
    closing: Sequence[str]
    mode: Literal["full", "digest"]
    shown: int
    total: int
    """The project's memories in force. Neither this nor `shown` counts the profiles'."""
    left_out_of_profiles: LeftOut
    project: str
    revision: str
    scopes: Sequence[Scope]

    @property
    def text(self) -> str:
        return "\n".join(self._lines())

    @property
    def tokens(self) -> int:
        return _tokens(self._lines())

    def _lines(self) -> list[str]:
        return [*self.opening, *set_out(self.memories), *self.closing]


class _Part(NamedTuple):
    shown: list[Shown]
    closing: list[str]
    left_out: LeftOut

    @property
    def tokens(self) -> int:
        return _tokens([*set_out(self.shown), *self.closing])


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
    opening = _opening(call, place, also_known_as)
    with open_selections(call, place, rules_files) as selections:

        def task_matches() -> list[Match]:
            vector = vector_of(call, task) if task else None
            return list(
                islice(for_prompt(selections[:1], task, vector, files, is_generous=True), _MAX_FOR_TASK)
            )

        context = compose(
            selections,
            place,
            access.name_for_writes(call, place),
            opening,
            limit,
            Wanted(budget, rules_only, files, branch, task_matches),
        )
    if place.project:
        pay_for_read(call, place.project.membership)
    return context


def compose(
    selections: Sequence[Selection],
    place: ResolvedName,
    project: str,
    opening: list[str],
    limit: int,
    wanted: Wanted,
) -> Context:
    own, profiles = (selections[0], selections[1:]) if place.project else (None, selections)
    about = _about(profiles, limit // _PROFILE_SHARE, wanted)
    room = limit - about.tokens
    if own:
        # Half of what is left at most: a long name must not leave a small budget with no memory in it.
        opening = _fitting([*opening, *_waiting(own), *own.view.damage()], room // 2)
        body, is_whole = _body(own, room - _tokens(opening), wanted)
    else:
        opening, body, is_whole = _fitting(opening, room), _Part([], [], LeftOut()), True
    spare = limit - _tokens(opening) - body.tokens
    # Profiles have their share for certain, and the room that the project has no use for.
    if about.left_out.memories and (is_whole or spare - about.tokens > limit // _PROFILE_SHARE):
        about = _about(profiles, spare, wanted)
    ids = {each.id for each in (*body.shown, *about.shown)}
    return Context(
        opening,
        [*body.shown, *about.shown],
        [*about.closing, *body.closing],
        "full" if is_whole else "digest",
        len(body.shown),
        own.view.count_in_force() if own else 0,
        about.left_out,
        project,
        revision_of(selections),
        [scope for scope in scopes_of(selections) if scope.id not in ids],
    )


def _about(profiles: Sequence[Selection], room: int, wanted: Wanted) -> _Part:
    shown = best_of_profiles(profiles, room, wanted).shown()
    if left_out(profiles, shown).memories:
        room_for_line = count_tokens(profiles_line(profiles, left_out(profiles, ())))
        shown = best_of_profiles(profiles, room - room_for_line, wanted).shown()
    missing = left_out(profiles, shown)
    closing = [profiles_line(profiles, missing)] if missing.memories else []
    return _Part(shown, _fitting(closing, room - _tokens(set_out(shown))), missing)


def _body(own: Selection, room: int, wanted: Wanted) -> tuple[_Part, bool]:
    """With whether all that applies is in it."""
    at_worst = left_out([own], (), wanted.branch)
    least = count_tokens(closing_line(at_worst, room))
    for_topics = min(room, 4 * DEFAULT_TOKENS) // _TOPICS_SHARE
    everything = all_of(own, room, wanted)
    if everything and len(everything.chosen) < at_worst.memories:
        everything.room -= least
    is_whole = everything is not None and len(everything.chosen) == len(shown := everything.shown())
    if not is_whole:
        shown = best_of(own, room - least - for_topics, wanted).shown()
    if (missing := left_out([own], shown, wanted.branch)).memories:
        left = min(room - _tokens(set_out(shown)), least + for_topics)
        closing = [closing_line(missing, left, topics_left_out(own, shown))]
    else:
        nothing = (
            "Nothing beyond the files that you have loaded." if own.count_loaded() else "No memories yet."
        )
        closing = _fitting([] if shown else [nothing], room)
    return _Part(shown, closing, missing), is_whole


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
    refs = []
    for name in names:
        # A remote that makes no name can hold no memory, and is no reason to withhold the context.
        with suppress(InvalidRequest):
            other = access.locate(call, name).project
            if other and other.head.count and not (place.project and place.project.id == other.id):
                refs.append(other.ref)
    return [
        f"This repository also has memory under {ref}: load it with hermit_context."
        for ref in dict.fromkeys(refs)
    ]


def _waiting(own: Selection) -> list[str]:
    seen = filter(None, map(own.view.in_force, own.view.cached.waiting))
    ids = sorted(memory.id for memory in seen if memory.awaits_approval)
    more = f" and {len(ids) - _MAX_WAITING_NAMED} more" if len(ids) > _MAX_WAITING_NAMED else ""
    named = ", ".join(ids[:_MAX_WAITING_NAMED]) + more
    return [f"Until an owner approves, only your own agents see: {named}."] if ids else []


def _fitting(lines: Sequence[str], room: int) -> list[str]:
    return [line for end, line in enumerate(lines, 1) if _tokens(lines[:end]) <= room]


def _tokens(lines: Sequence[str]) -> int:
    return sum(map(count_tokens, lines))
