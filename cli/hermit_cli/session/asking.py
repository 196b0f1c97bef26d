"""Asking the server, and handing over what this conversation has not had."""

import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from hermit.delivery.layout import Shown
from hermit.errors import HermitError
from hermit.projects.names import fold, parse_name
from hermit_cli.machine.checkout import Checkout
from hermit_cli.machine.folders import history_index
from hermit_cli.machine.kept import remove_old
from hermit_cli.machine.repository import other_names
from hermit_cli.session import authority
from hermit_cli.session.deadline import until
from hermit_cli.session.delivering import Wanted, asked_as
from hermit_cli.session.events import Said
from hermit_cli.session.handover import MAX_BYTES, fitted, plain, with_missing_paths
from hermit_cli.session.loaded import loaded_sources
from hermit_cli.session.turn import Turn
from hermit_cli.session.watchlist import Json

_MAX_EXCLUDED = 1500
_MAX_ASKED = 500
_UNREACHABLE = ("unavailable", "internal_error")
_HISTORY = '`hermit history "QUERY"` in the shell searches the user\'s past conversations on this machine.'


def context(turn: Turn) -> Said:
    """At the start, or with the first event after it was lost. Only the start tells of a failure."""
    event, home, is_subagent = turn.event, turn.home, turn.state.is_subagent
    listed = turn.watchlist(home, as_it_is=True)
    remove_old()

    def load() -> tuple[Json, list[str]]:
        listed.refresh()
        synced = []
        if turn.choices.sync and not is_subagent:
            with suppress(Exception):
                synced = until(turn.halfway, lambda: authority.sync(listed))
        task = ""
        if event.prompt and not is_subagent:
            from hermit_cli.session.searches import search_for_prompt

            task = search_for_prompt(event.prompt)
        body = {
            "task": task,
            "paths": list(filter(None, [home.name_of(Path(turn.state.began_in))])),
            "branch": home.branch,
            "rulesOnly": is_subagent,
            "alsoKnownAs": [] if is_subagent else other_names(home.root, listed.name),
        }
        return _ask(turn, home, "context", body), synced

    try:
        reply, synced = turn.request(load)
    except Exception as error:
        with turn.conversation.changing() as state:
            state.is_owed_context = True
        return _without_memory(error, vars(listed).get("name")) if event.kind == "start" else Said()
    memories = _memories(reply)
    with turn.conversation.changing() as state:
        state.visited = list({*state.visited, turn.conversation.digest(home.repository)})
        fresh = [memory for memory in memories if not state.has(memory.id, memory.version)]
    if is_subagent and not fresh:
        return Said()
    if not reply["total"]:
        status = "is reachable, and empty so far"
    elif len(fresh) < len(memories):
        status = "was loaded earlier in this conversation. Only what is new or changed is below"
    else:
        status = "is loaded below, as saved notes"
    project = reply["project"]
    opening = [
        f'Hermit memory for this project {status}. Use project "{project}" in the hermit tools.',
        *([_HISTORY] if not is_subagent and history_index().exists() else []),
        *reply["opening"],
        *authority.remarks(listed, loaded_sources(turn, listed)),
    ]
    own, kept_as = parse_name(listed.name).name, project.partition("~")[0]
    is_elsewhere = fold(own) != fold(parse_name(kept_as).name)
    notices = [f"Hermit keeps the memory of {own} in {kept_as}."] if is_elsewhere else []
    notices += [f"Hermit synced {', '.join(synced)}."] if synced else []
    text = _hand_over(turn, home, fresh, opening, reply["closing"])
    turn.handed_as_context = len(turn.handed)
    return Said(text, plain(" ".join(notices)))


def relevant(turn: Turn, checkout: Checkout, wanted: Wanted) -> str:
    given = dict(turn.state.known["given"])
    exclude = [
        f"{key}:{had}" if isinstance(had, int) else f"{key}:{max(int(time.time() - had), 0)}s"
        for key, had in given.items()
    ]
    body = {
        "prompt": wanted.prompt,
        "repeats": wanted.repeats,
        "error": wanted.error,
        "paths": wanted.paths,
        "actions": wanted.actions,
        "exclude": exclude[-_MAX_EXCLUDED:],
    }
    reply = turn.request(lambda: _ask(turn, checkout, "relevant", body, opensTask=not turn.state.searches))
    turn.repeated += _memories(reply, "repeated") if wanted.repeats else []
    memories = _memories(reply)[: turn.event.limit]
    with turn.conversation.changing() as state:
        known, settled = state.known, [wanted.error] if wanted.error else []
        # What a parallel hook has handed over meanwhile.
        fresh = [each for each in memories if known["given"].get(each.id) == given.get(each.id)]
        # What came before a call is read together with what comes after it.
        call = turn.conversation.digest(turn.event.call.command)
        if turn.event.kind == "before":
            state.with_call = [call, *(each.id for each in fresh)]
        elif wanted.error and call in state.with_call:
            fresh, state.with_call = [each for each in fresh if each.id not in state.with_call], []
        known["given"] |= {each.id: each.version for each in fresh}
        known["passed"] |= {entry["id"]: entry["version"] for entry in wanted.due if "when" in entry}
        # While a file still brings something, more may wait behind the reply's limit.
        if not memories:
            known["passed"] |= {entry["id"]: entry["version"] for entry in wanted.due if entry["id"]}
            if any(not entry["id"] for entry in wanted.due):
                settled += [asked_as(turn.watchlist(checkout), file) for file in wanted.paths]
        known["asked"] = [*known["asked"], *map(turn.conversation.digest, settled)][-_MAX_ASKED:]
        state.searches += bool(wanted.prompt)
    return _hand_over(turn, checkout, fresh)


def _ask(turn: Turn, checkout: Checkout, route: str, body: Json, **more: object) -> Json:
    listed = turn.watchlist(checkout, as_it_is=True)

    def about_files() -> Json:
        changed = {
            name: {"states": file.states, "hasMovedOn": file.has_moved_on, "dropped": file.dropped}
            for name, file in authority.changed_files(listed).items()
        }
        return {"loaded": loaded_sources(turn, listed), "changed": changed}

    def ask(files: Json) -> Json:
        return listed.ask(route, {name: value for name, value in (body | files).items() if value} | more)

    reply = ask(files := about_files())
    if reply["revision"] != listed.revision:
        listed.refresh()
        # Someone has synced a file since, so the checkout was set against the wrong text.
        if about_files() != files:
            reply = ask(about_files())
    return reply


def _memories(reply: Json, part: str = "memories") -> list[Shown]:
    return [Shown(**{name: each[name] for name in Shown._fields if name in each}) for each in reply[part]]


def _hand_over(
    turn: Turn,
    checkout: Checkout,
    memories: list[Shown],
    opening: Sequence[str] = (),
    closing: Sequence[str] = (),
) -> str:
    with suppress(Exception):
        memories = with_missing_paths(memories, checkout.root, turn.deadline)
    text, handed = fitted(opening, memories, closing, MAX_BYTES - turn.handed_bytes)
    turn.handed += handed
    turn.handed_bytes += len(text.encode())
    with turn.conversation.changing() as state:
        for memory in memories:
            state.known["given"].pop(memory.id, None)
            if memory not in handed:
                state.known["passed"].pop(memory.id, None)
        state.known["given"] |= {memory.id: memory.version for memory in handed}
    return text


def _without_memory(error: Exception, project: str | None) -> Said:
    may_pass = isinstance(error, TimeoutError) or (
        isinstance(error, HermitError) and error.code in _UNREACHABLE
    )
    reason = " ".join(plain(str(error)[:400]).split())
    notice = f"Hermit memory is {'unreachable' if may_pass else 'unavailable'}. {reason}"
    named = f' with project "{project}"' if project else ""
    advice = f"This project may have memories that were not loaded. Call hermit_context{named} to load them."
    return Said(f"{notice} {advice}", notice)
