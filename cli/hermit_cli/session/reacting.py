"""What each event calls for, decided on this machine. Only then is the server asked, if at all."""

import re
import time
from pathlib import Path

from hermit.globs import applies
from hermit_cli.session.conversation import Conversation, State, remove_old_conversations
from hermit_cli.session.events import Event, Said
from hermit_cli.session.failures import has_failed
from hermit_cli.session.nudges import nudge_for_prompt, nudge_for_tool
from hermit_cli.session.touched import touched_files

# After this many failures in a row, tool calls stop waiting for the server for a while.
_FAILURES_BEFORE_PAUSE = 3
_PAUSE_SECONDS = 120
_SHOWN_ID = r"(?m)^\[([0-9a-f]{8,16})\] "
_GEMINI_SUMMARY = b"</state_snapshot>"


def react(event: Event, url: str | None, deadline: float) -> Said:
    if not event.kind or (event.is_borrowed and _cursor_has_its_own_hooks()):
        return Said()
    conversation = Conversation(event.conversation_id)
    error, nudge = "", ""
    files: list[str] = []
    with conversation.changing() as state:
        if _has_lost_context(event, state):
            state.forget()
        if event.kind in ("start", "subagent") and not state.has_started:
            state.folder = "/".join(event.folder.relative_to(event.root).parts)
        if event.kind == "prompt":
            nudge = nudge_for_prompt(state, event.prompt)
        elif event.kind == "tool" and not event.is_before_tool:
            _note_own_tools(event, state)
            nudge = "" if event.text("agent_id") else nudge_for_tool(state, event.tool)
        wants_context = _wants_context(event, state)
        if wants_context:
            # Until it fails, it counts as on its way, so that a parallel hook does not fetch it too.
            state.has_started, state.is_owed_context = True, False
        is_paused = (
            state.failures >= _FAILURES_BEFORE_PAUSE and time.time() < state.failed_at + _PAUSE_SECONDS
        )
        if event.kind == "tool" and not is_paused:
            error = event.output if has_failed(event) else ""
            files = _files_with_memory(event, conversation, state, wants_context)
    if not (wants_context or error or files or event.kind == "prompt"):
        return Said(nudge)

    from hermit_cli.session.delivering import Delivery

    delivery = Delivery(event, conversation, state.folder, url, deadline)
    if wants_context:
        remove_old_conversations()
    said = delivery.context(files) if wants_context else delivery.relevant(error, files)
    return said._replace(context="\n".join(filter(None, [said.context, nudge])))


def _has_lost_context(event: Event, state: State) -> bool:
    transcript = Path(event.text("transcript_path"))
    has_transcript = event.client == "gemini" and transcript.is_file()
    # Read at a start too, so that a resumed session's old summary is not taken for a new one.
    was_compressed = has_transcript and _has_new_summary(transcript, state)
    if event.kind == "start":
        # Gemini CLI does not keep the start's context with a session that it saves.
        is_kept = event.text("source") == "resume" and event.client != "gemini"
        return not (is_kept or event.client == "cursor")
    if has_transcript:
        # It announces a compression before every model call, so only its transcript shows a real one.
        return was_compressed or event.text("trigger") == "manual"
    # Claude Code and Codex run the start hook again.
    return event.kind == "compaction" and event.client in ("gemini", "cursor")


def _has_new_summary(transcript: Path, state: State) -> bool:
    with transcript.open("rb") as file:
        file.seek(state.transcript_read)
        is_found = any(_GEMINI_SUMMARY in line for line in file)
        state.transcript_read = file.tell()
    return is_found


def _wants_context(event: Event, state: State) -> bool:
    if event.kind == "start" and event.client == "cursor":
        return not state.has_started or state.is_owed_context
    if event.kind == "start":
        # Gemini CLI drops what it is given after /clear, so that waits for the next prompt.
        return not (event.client == "gemini" and event.text("source") == "clear")
    if event.kind == "tool":
        return state.is_owed_context and not state.failures
    return event.kind == "subagent" or (event.kind == "prompt" and state.is_owed_context)


def _note_own_tools(event: Event, state: State) -> None:
    """What the agent has fetched for itself need not be handed to it."""
    if event.tool.endswith(("hermit_context", "hermit_recall")):
        shown = re.findall(_SHOWN_ID, event.output)
        state.given = dict.fromkeys(shown, "") | state.given


def _files_with_memory(event: Event, conversation: Conversation, state: State, is_unknown: bool) -> list[str]:
    # The rules of one file share a scope, which need be tried only once.
    waiting = {tuple(globs) for memory_id, globs in state.scopes.items() if memory_id not in state.given}
    if not (waiting or state.has_unlisted_scopes or is_unknown):
        return []
    return [
        file
        for file in touched_files(event)
        if conversation.digest(file) not in state.asked
        and (is_unknown or state.has_unlisted_scopes or any(applies(globs, file) for globs in waiting))
    ]


def _cursor_has_its_own_hooks() -> bool:
    hooks = Path.home() / ".cursor" / "hooks.json"
    return hooks.is_file() and b" hook cursor" in hooks.read_bytes()
