"""An agent's host, as far as the hook can tell: each host's own input, and its own reading of the answer.

The formats are written out here from the hosts' side, so that they check Hermit's files of facts.
"""

import json
import time
from typing import NamedTuple

from hermit_cli.session.running import respond

HOSTS = ("claude", "codex", "gemini", "cursor", "qwen", "copilot", "opencode", "hermes", "pi")

_COMMON = ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUseFailure")
_EVENTS = {
    "gemini": ("SessionStart", "BeforeAgent", "BeforeTool", "AfterTool", "AfterTool"),
    "cursor": ("sessionStart", "beforeSubmitPrompt", "preToolUse", "postToolUse", "postToolUseFailure"),
    "codex": (*_COMMON[:4], "PostToolUse"),
    "copilot": (*_COMMON[:4], "PostToolUse"),
}
# The shell, read and edit tools, and an edit's fields.
_TOOLS = {
    "claude": "Bash Read Edit file_path old_string new_string",
    "codex": "Bash - apply_patch - - -",
    "gemini": "run_shell_command read_file replace file_path old_string new_string",
    "cursor": "Shell Read Write file_path old_string new_string",
    "qwen": "run_shell_command read_file edit file_path old_string new_string",
    "copilot": "Bash Read Edit path old_str new_str",
    "opencode": "bash read edit filePath oldString newString",
    "hermes": "terminal read_file patch path old_string new_string",
    "pi": "bash read edit path oldText newText",
}


class Told(NamedTuple):
    context: str
    hold: str
    notice: str = ""


class Agent:
    """Runs the hook in this process. Calling it with an event's name gives what the model is handed."""

    def __init__(self, host, folder, session="one"):
        self.host = host
        self.given = {"conversation_id" if host == "cursor" else "session_id": session, "cwd": str(folder)}
        self._events = _EVENTS.get(host, _COMMON)
        self._shell, self._read, self._edit, *self._fields = _TOOLS[host].split()

    def __call__(self, name=None, **fields):
        return self.send(name or self._events[0], **fields).context

    def send(self, name, **fields):
        # Far from any deadline, however busy the machine.
        answer = respond([self.host], self.given | {"hook_event_name": name} | fields, time.monotonic() + 60)
        return _as_read(
            "cursor" if "cursor_version" in fields else self.host, name, json.loads(json.dumps(answer))
        )

    def prompt(self, text, **fields):
        return self(self._events[1], prompt=text, **fields)

    def compact(self):
        """With what the next prompt brings, as some hosts give a hook no say at a compaction."""
        name = {"gemini": "PreCompress", "cursor": "preCompact", "copilot": "PreCompact"}.get(self.host)
        return (self(name, trigger="manual") if name else self(source="compact")) + self.prompt("ok")

    def run(self, command, output="", *, fails=False):
        return self._call(self._shell, {"command": command}, output, fails)

    def read(self, file):
        if self.host == "codex":
            return self.run(f"cat {file}")
        return self._call(self._read, {self._fields[0]: str(file)})

    def edit(self, file, new="b", old="a"):
        path, *texts = self._fields
        change = dict(zip(texts, (old, new), strict=True))
        arguments = {
            "codex": {
                "command": f"*** Begin Patch\n*** Update File: {file}\n@@\n-{old}\n+{new}\n*** End Patch"
            },
            "pi": {path: str(file), "edits": [change]},
        }
        return self._call(self._edit, arguments.get(self.host, {path: str(file), **change}))

    def _call(self, tool, arguments, output="", fails=False):
        call = {"tool_name": tool, "tool_input": arguments}
        if (before := self.send(self._events[2], **call)).hold:
            return before
        result = _failure(self.host, output) if fails else _success(self.host, output)
        return Told(before.context + self(self._events[3 + fails], **call, **result), "")


def _success(host, output):
    return {
        "claude": {"tool_response": {"stdout": output}},
        "gemini": {"tool_response": {"llmContent": f"Output: {output}"}},
        "qwen": {"tool_response": {"llmContent": f"Output: {output}\nExit Code: 0"}},
        "cursor": {"tool_output": json.dumps({"exitCode": 0, "stdout": output})},
        "copilot": {
            "tool_result": {"text_result_for_llm": f"{output}\n<shellId: 0 completed with exit code 0>"}
        },
    }.get(host, {"tool_response": output})


def _failure(host, output):
    return {
        "claude": {"error": f"Exit code 3\n{output}"},
        "codex": {"tool_response": f"{output}\n"},
        "gemini": {"tool_response": {"llmContent": f"Output: {output}\nExit Code: 3"}},
        "qwen": {"error": f"Command: x\nOutput: {output}\nError: (none)\nExit Code: 3\nSignal: (none)"},
        "cursor": {"error_message": output, "failure_type": "error"},
        "copilot": {
            "tool_result": {"text_result_for_llm": f"{output}\n<shellId: 0 completed with exit code 3>"}
        },
    }.get(host, {"error": output})


def _as_read(host, name, answer):
    """Any field that the host's format lacks is an error, and so is anything but a denial."""
    assert answer is not None or host != "cursor"
    match host, answer:
        case _, None:
            return Told("", "")
        case "cursor", {"permission": "deny", "user_message": reason, "agent_message": same}:
            assert reason == same
            return Told("", reason)
        case "cursor", _:
            assert answer.keys() <= {"additional_context"}
            return Told(answer.get("additional_context", ""), "")
        case "gemini", {"decision": "deny", "reason": reason}:
            return Told("", reason)
    output = dict(answer if host == "copilot" else answer["hookSpecificOutput"])
    assert host == "copilot" or output.pop("hookEventName") == name
    if "permissionDecision" in output:
        assert output["permissionDecision"] == "deny"
        return Told("", output["permissionDecisionReason"])
    assert output.keys() == {"additionalContext"}
    return Told(output["additionalContext"], "", answer.get("systemMessage", ""))
