"""What a host's file may state. The defaults are Claude Code's formats, which most others follow."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from hermit_cli.hosts._files import existing
from hermit_cli.hosts._set_up import Hooks, OwnMemory, Servers
from hermit_cli.session.calls import exit_status, output_of, text_in, tool_call, unpacked
from hermit_cli.session.events import Event, Kind, Said, ToolKind
from hermit_cli.session.typed import typed

if TYPE_CHECKING:
    from hermit_cli.history.records import Reading

Json = dict[str, Any]

_NOT_RUN = (
    r"doesn't want to (?:proceed|take)|Sibling tool call errored|interrupted by user|^<tool_use_error>"
    r"|^Permission (?:to use|for this)|^(?:PreToolUse|Hermit)\b"
)


def was_not_run(error: str) -> bool:
    """Whether a call's error says that it was refused, held or cancelled."""
    return re.search(_NOT_RUN, error[:500]) is not None


class Host:
    name = "agent"
    title = "An agent"
    events: ClassVar[Mapping[str, Kind]] = {
        "SessionStart": "start",
        "SubagentStart": "subagent",
        "UserPromptSubmit": "prompt",
        "PreToolUse": "before",
        "PostToolUse": "after",
        "PostToolUseFailure": "after",
        "PreCompact": "compaction",
        "SessionEnd": "end",
    }
    unheard: ClassVar[Iterable[Kind]] = ()
    """Events at which it drops context, beyond `compaction` and `end`."""
    tools: ClassVar[Mapping[str, ToolKind]] = {
        **dict.fromkeys(["Bash", "PowerShell"], "shell"),
        **dict.fromkeys(["Edit", "MultiEdit", "Write", "NotebookEdit", "apply_patch"], "edit"),
        "Read": "read",
    }
    rules_files: ClassVar[tuple[str, ...]] = ()
    """What it reads in each folder from the checkout's root down to the session's."""
    starts_after_compaction = True
    subagents_pass_for_parent = False
    """Whether a subagent's events cannot be told from its parent's."""
    silence: ClassVar[Json | None] = None
    transcript_endings: ClassVar[tuple[str, ...]] = (".jsonl", ".jsonl.zst")
    """In the order of preference, if it has left one conversation in several forms."""
    moves_transcripts = False
    """If it does, a transcript is known by its file's name alone."""
    clears_transcripts_after = 0
    """The days after which it deletes one, if it does."""
    reminder = ""
    """What the user must do before its hooks run."""
    also_sends: ClassVar[tuple[str, ...]] = ()
    """What `connect` must disclose for this host alone."""

    def running(self, given: Json) -> "Host":
        """The host that sent this input, as some run another's hooks."""
        return self

    def answers_for(self, named: "Host") -> bool:
        """Whether to act on a hook that was set up for `named`."""
        return True

    def event(self, given: Json) -> Event | None:
        name = text_in(given, "hook_event_name") or "SessionStart"
        # In any case, as a host that borrows another's hooks spells their names its own way.
        kinds = {each.lower(): kind for each, kind in {**Host.events, **self.events}.items()}
        if not (kind := kinds.get(name.lower())):
            return None
        limit, agent = given.get("limit"), text_in(given, "agent_id")
        is_subagent = kind == "subagent" or bool(agent)
        event = Event(
            kind,
            name,
            self.conversation(given, is_subagent=is_subagent),
            self._folder(given),
            given,
            is_heard=kind not in ("compaction", "end", *self.unheard),
            is_subagent=is_subagent,
            parent=self.conversation(given | {"agent_id": ""}, is_subagent=False) if is_subagent else "",
            source=text_in(given, "source") if kind == "start" else "",
            prompt=typed(self.prompt(given)) if kind == "prompt" else "",
            limit=limit if isinstance(limit, int) and limit >= 0 else None,
        )
        return self._with_call(event) if kind in ("before", "after") else event

    def conversation(self, given: Json, *, is_subagent: bool) -> str:
        session, agent = text_in(given, "session_id"), text_in(given, "agent_id")
        return f"{session} {agent}" if session and (agent or not is_subagent) else ""

    def prompt(self, given: Json) -> str:
        return text_in(given, "prompt")

    def has_failed(self, event: Event, response: object) -> bool:
        """For a shell command whose event does not say so by its name."""
        return bool(exit_status(response, event.output))

    def has_forgotten(self, event: Event, notes: Json) -> bool:
        """Whether the model has just lost its context. `notes` is kept with the conversation."""
        if event.kind == "compaction":
            return not self.starts_after_compaction
        return event.kind == "subagent" or (event.kind == "start" and event.source != "resume")

    def loads(self, event: Event, folders: list[Path], entered: list[Path]) -> Iterable[Path]:
        """The rules files that it reads itself. `entered` leads down to the files that it is reading."""
        return existing(folders, *self.rules_files)

    def answer(self, event: Event, said: Said) -> Json | None:
        """Context or a denial, and nothing else: other fields grant a permission or force a turn."""
        if said.hold:
            output = {"permissionDecision": "deny", "permissionDecisionReason": said.hold}
        elif said.context:
            output = {"additionalContext": said.context}
        else:
            return None
        notice = {"systemMessage": said.notice} if said.notice else {}
        return {"hookSpecificOutput": {"hookEventName": event.name, **output}, **notice}

    def home(self) -> Path:
        return Path.home() / f".{self.name}"

    def servers(self) -> Servers | None:
        """None if Hermit's plugin brings the tools."""
        return None

    def hooks(self) -> Hooks | None:
        """Where the hook is registered, for each of `events`."""
        return None

    def plugin_folder(self) -> Path | None:
        """Where integrations/NAME is copied."""
        return None

    def switch(self, *, on: bool) -> list[Path]:
        """Turns the plugin on or off, if copying it is not enough. Gives the files that changed."""
        return []

    def troubles(self) -> list[str]:
        """What only the user can put right in its settings."""
        return []

    def caveats(self) -> list[str]:
        """What may keep Hermit out of the current folder."""
        return []

    def own_memory(self, checkouts: list[Path]) -> OwnMemory | None:
        """`checkouts` is a repository's main one, and then its worktrees."""
        return None

    def transcript_folders(self) -> Iterable[Path]:
        return []

    def transcript_folder(self, transcript: Path) -> str:
        """Where its conversation took place, if its records do not say."""
        return ""

    def read(self, record: Json, into: "Reading") -> None:
        """Tells `into` what one record of a transcript says."""

    def _with_call(self, event: Event) -> Event:
        given, name = event.given, text_in(event.given, "tool_name")
        call = tool_call(name, self.tools.get(name, "other" if name else "shell"), given.get("tool_input"))
        if event.kind == "before":
            return event._replace(call=call)
        results = map(given.get, ("tool_response", "tool_output", "tool_result"))
        response = unpacked(next(filter(None, results), None))
        output = output_of(response) or text_in(given, "error", "error_message")
        event = event._replace(call=call, output=output)
        has_failed = event.name.lower().endswith("failure")
        if given.get("is_interrupt") or (has_failed and was_not_run(output)):
            return event._replace(outcome="stopped")
        has_failed = has_failed or (call.kind == "shell" and self.has_failed(event, response))
        return event._replace(outcome="failed" if has_failed else "succeeded")

    def _folder(self, given: Json) -> Path:
        roots = given.get("workspace_roots")
        for named in [text_in(given, "cwd"), *(roots if isinstance(roots, list) else [])]:
            # On Windows some write /c:/work.
            folder = re.sub(r"^/(?=[A-Za-z]:)", "", str(named)) if os.name == "nt" else str(named)
            if os.path.isdir(folder):  # noqa: PTH112  It never raises.
                return Path(folder).resolve()
        return Path().resolve()


class Launched(Host):
    """A host that loads a plugin, which passes its events on in the common format."""

    unheard = ("before",)

    def has_failed(self, event: Event, response: object) -> bool:
        return False
