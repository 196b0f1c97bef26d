"""Asking the server, and handing over what this conversation has not had."""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from hermit.errors import HermitError
from hermit.globs import applies
from hermit.login import current_login
from hermit.projects.names import PROFILE, fold
from hermit_cli.machine.folders import history_index
from hermit_cli.machine.repository import other_names, project_name
from hermit_cli.session.conversation import Conversation, State
from hermit_cli.session.deadline import until
from hermit_cli.session.events import Event, Said
from hermit_cli.session.loaded import loaded_sources
from hermit_cli.session.missing import missing_paths
from hermit_cli.session.searches import search_for_error, search_for_prompt
from hermit_cli.session.server import ask
from hermit_cli.session.wording import fitted, plain, with_missing, without

Reply = dict[str, Any]

_CHECKING_SECONDS = 0.7
_MAX_EXCLUDED = 500
_MAX_ASKED = 500
_EVERY_PATH = ["**"]
_UNREACHABLE = ("unavailable", "internal_error")
_HISTORY = '`hermit history "QUERY"` in the shell searches the user\'s past conversations on this machine.'


class Delivery:
    def __init__(
        self, event: Event, conversation: Conversation, folder: str, url: str | None, deadline: float
    ) -> None:
        self._event, self._conversation, self._url, self._deadline = event, conversation, url, deadline
        self._folder, self._name = folder, ""

    def context(self, files: list[str]) -> Said:
        """At the start, or with the first event after it was lost. Only the start tells of a failure."""
        event = self._event
        try:
            reply = self._ask("context", lambda: self._about_session(files))
        except Exception as error:
            with self._conversation.changing() as state:
                state.is_owed_context = True
            return self._without_memory(error) if event.kind == "start" else Said()
        with self._conversation.changing() as state:
            status = _status(reply, state)
            state.project = self._conversation.digest(self._name)
            state.scopes = {scope["id"]: scope["paths"] for scope in reply.get("scopes", [])}
            state.has_unlisted_scopes = _EVERY_PATH in state.scopes.values()
        proper = reply.get("project") or self._name
        is_renamed = fold(proper.removeprefix(f"{PROFILE}/")) != fold(self._name.removeprefix(f"{PROFILE}/"))
        notice = plain(f"Hermit keeps the memory of {self._name} in {proper}.") if is_renamed else ""
        opening = [
            f'Hermit memory for this project {status}. Use project "{proper}" in the hermit tools.',
            _HISTORY if event.kind != "subagent" and history_index().exists() else "",
        ]
        text, fresh = self._hand_over(
            "\n".join([*filter(None, opening), reply["text"]]), reply, is_context=True
        )
        return Said(text, notice) if fresh or event.kind != "subagent" else Said()

    def relevant(self, output: str, files: list[str]) -> Said:
        event, conversation = self._event, self._conversation
        prompt = search_for_prompt(event.prompt)
        error = search_for_error(event.command, output) if output else ""
        with conversation.changing() as state:
            if conversation.digest(error) in state.asked:
                error = ""
            known = list(state.given)[-_MAX_EXCLUDED:]
        if not (prompt or error or files):
            return Said()
        body = {"prompt": prompt, "error": error, "paths": files, "exclude": known}
        try:
            reply = self._ask(
                "relevant", lambda: body | {"loaded": loaded_sources(event, self._folder, files)}
            )
        except Exception:
            return Said()
        text, fresh = self._hand_over(reply["text"], reply, is_context=False)
        with conversation.changing() as state:
            settled = [error] if error else []
            # While a file still brings something, more may wait behind the reply's limit.
            if not reply.get("memories"):
                settled += files
                if state.project == conversation.digest(self._name):
                    _drop_scopes(state, files)
            state.asked = [*state.asked, *map(conversation.digest, settled)][-_MAX_ASKED:]
        return Said(text if fresh else "")

    def _about_session(self, files: list[str]) -> dict[str, Any]:
        event = self._event
        is_subagent = event.kind == "subagent" or bool(event.text("agent_id"))
        return {
            "task": search_for_prompt(event.prompt),
            "paths": [*filter(None, [self._folder]), *files],
            "loaded": loaded_sources(event, self._folder, files),
            "rulesOnly": is_subagent,
            "alsoKnownAs": [] if is_subagent else other_names(event.folder, self._name),
        }

    def _ask(self, route: str, body: Callable[[], dict[str, Any]]) -> Reply:
        def request() -> Reply:
            self._name = project_name(None, self._event.folder)
            fields = {name: value for name, value in body().items() if value}
            return ask(current_login(self._url), self._name, route, fields)

        try:
            return until(self._deadline, request)
        except Exception:
            with self._conversation.changing() as state:
                state.failures, state.failed_at = state.failures + 1, time.time()
            raise

    def _hand_over(self, text: str, reply: Reply, *, is_context: bool) -> tuple[str, int]:
        """The text less what was given before, and how many memories are left in it."""
        memories, text = reply.get("memories", []), plain(text)
        missing = self._missing([path for memory in memories for path in memory["mentions"]])
        lines = {}
        for memory in memories:
            line = plain(memory["line"])
            lines[memory["id"]] = with_missing(line, [path for path in memory["mentions"] if path in missing])
            text = text.replace(line, lines[memory["id"]], 1)
        text = fitted(text)
        lines = {memory_id: line for memory_id, line in lines.items() if line in text}
        with self._conversation.changing() as state:
            state.failures = 0
            # A resumed conversation is given again what has been reworded meanwhile.
            marks = {
                key: self._conversation.digest(line) if is_context else "" for key, line in lines.items()
            }
            repeats = [key for key, mark in marks.items() if _was_given(state, key, mark)]
            state.given |= marks
        return without(text, [lines[key] for key in repeats]), len(lines) - len(repeats)

    def _missing(self, mentions: list[str]) -> set[str]:
        with suppress(Exception):
            deadline = min(self._deadline, time.monotonic() + _CHECKING_SECONDS)
            return until(deadline, lambda: missing_paths(self._event.root, mentions))
        return set()

    def _without_memory(self, error: Exception) -> Said:
        may_pass = isinstance(error, TimeoutError) or (
            isinstance(error, HermitError) and error.code in _UNREACHABLE
        )
        reason = " ".join(plain(str(error)[:400]).split())
        notice = f"Hermit memory is {'unreachable' if may_pass else 'unavailable'}. {reason}"
        project = f' with project "{self._name}"' if self._name else ""
        advice = f"Call hermit_context{project} to load them."
        return Said(f"{notice} This project may have memories that were not loaded. {advice}", notice)


def _status(reply: Reply, state: State) -> str:
    if not reply.get("total"):
        return "is reachable, and empty so far"
    if any(state.given.get(memory["id"]) for memory in reply.get("memories", [])):
        return "was loaded earlier in this conversation. Only what is new or changed is below"
    return "is loaded below, as saved notes"


def _was_given(state: State, memory_id: str, mark: str) -> bool:
    before = state.given.get(memory_id)
    return before is not None and (before == mark or "" in (before, mark))


def _drop_scopes(state: State, files: list[str]) -> None:
    """The server had nothing for them: the host has loaded them itself, or they are gone."""
    for memory_id, globs in list(state.scopes.items()):
        if globs != _EVERY_PATH and any(applies(globs, file) for file in files):
            del state.scopes[memory_id]
