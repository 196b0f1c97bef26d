"""Whether an event calls for memory. Only if it does is `asking` loaded, and the server asked."""

from contextlib import suppress
from typing import NamedTuple

from hermit_cli.machine.checkout import Checkout
from hermit_cli.session.events import Said
from hermit_cli.session.turn import Turn
from hermit_cli.session.watchlist import Json, Watchlist


class Wanted(NamedTuple):
    """Of one project."""

    prompt: str = ""
    repeats: str = ""
    error: str = ""
    paths: tuple[str, ...] = ()
    actions: tuple[str, ...] = ()
    due: tuple[Json, ...] = ()
    """The watchlist's entries that the paths and actions are for."""


def react(turn: Turn) -> Said:
    event = turn.event
    if event.kind in ("before", "after") and turn.is_paused:
        return Said()
    if _takes_context(turn):
        from hermit_cli.session.asking import context

        said = context(turn)
        if turn.state.is_owed_context or event.kind != "after":
            return said
    else:
        said = Said()
    parts = [said.context]
    for checkout in dict.fromkeys([turn.checkout, *turn.touched]):
        if any(wanted := _wanted(turn, checkout)):
            from hermit_cli.session.asking import relevant

            with suppress(Exception):
                parts.append(relevant(turn, checkout, wanted))
    return said._replace(context="\n".join(filter(None, parts)))


def asked_as(watchlist: Watchlist, file: str) -> str:
    """A file that has brought nothing is settled only in its own project, and until that changes."""
    return f"{watchlist.revision} {file}"


def _takes_context(turn: Turn) -> bool:
    # Where nothing is kept, every event would seem to be a conversation's first.
    if not (
        turn.state.is_owed_context and (turn.conversation.is_kept or turn.event.kind in ("start", "subagent"))
    ):
        return False
    with turn.conversation.changing() as state:
        # Until it fails, it counts as on its way, so that a parallel hook does not fetch it too.
        is_ours, state.is_owed_context = state.is_owed_context, False
    return is_ours


def _wanted(turn: Turn, checkout: Checkout) -> Wanted:
    event, asked = turn.event, turn.state.known["asked"]
    if event.kind == "prompt" and event.prompt and event.limit != 0 and not turn.state.is_subagent:
        from hermit_cli.session.searches import search_for_prompt

        search = search_for_prompt(event.prompt, opens_task=bool(turn.remark) or not turn.state.searches)
        if not turn.remark:
            return Wanted(search)
        from hermit_cli.learning.lasting import best_remark

        # Taken from the search, which was redacted as a whole.
        return Wanted(search, best_remark(search)[1])
    if event.kind not in ("before", "after"):
        return Wanted()
    error = ""
    if event.outcome == "failed" and event.call.command and checkout == turn.checkout:
        from hermit_cli.session.searches import search_for_error

        error = search_for_error(event.call.command, event.output)
    watchlist = _visited(turn, checkout)
    touched = turn.touched.get(checkout, ())
    files = [file for file in touched if turn.conversation.digest(asked_as(watchlist, file)) not in asked]
    scopes = _waiting(turn, watchlist, "scopes") if files else []
    if scopes:
        from hermit.globs import first_matches

        first = first_matches((tuple(scope["paths"]) for scope in scopes), files)
        scopes = [scope for scope in scopes if tuple(scope["paths"]) in first]
    actions = [action for action in _waiting(turn, watchlist, "actions") if _has_come(turn, checkout, action)]
    return Wanted(
        error="" if turn.conversation.digest(error) in asked else error,
        paths=tuple(files) if scopes else (),
        actions=tuple(action["id"] for action in actions),
        due=(*scopes, *actions),
    )


def _visited(turn: Turn, checkout: Checkout) -> Watchlist:
    """The first time that a conversation enters a repository, its watchlist is loaded afresh."""
    mark = turn.conversation.digest(checkout.repository)
    is_first = mark not in turn.state.visited
    watchlist = turn.watchlist(checkout, as_it_is=is_first)
    if is_first:
        with suppress(Exception):
            turn.request(watchlist.refresh)
            with turn.conversation.changing() as state:
                state.visited.append(mark)
    return watchlist


def _waiting(turn: Turn, watchlist: Watchlist, part: str) -> list[Json]:
    """An action reminds the agent of a rule, once, although it has had it before."""
    state, passed = turn.state, turn.state.known["passed"]
    return [
        entry
        for entry in watchlist.listed(part)
        if passed.get(entry["id"]) != entry["version"]
        and (part == "actions" or not state.has(entry["id"], entry["version"]))
    ]


def _has_come(turn: Turn, checkout: Checkout, action: Json) -> bool:
    if not (turn.line or turn.event.call.edits):
        return False
    from hermit.guards.forms import Guard
    from hermit.guards.matching import holds_edit

    if turn.line:
        command = turn.event.call.command if checkout == turn.checkout else ""
        # Most commands lack a form's words, which is far quicker to see than to parse it.
        forms = (form for form in action["when"] if all(word in command for word in form.split()[1:]))
        return any(form.startswith("run ") and turn.line.held_by(Guard(form)) for form in forms)
    return any(
        holds_edit(form, (), file) for form in action["when"] for file in turn.touched.get(checkout, ())
    )
