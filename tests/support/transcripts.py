"""Transcripts, written as each host writes them."""

import json

AT = "2026-03-04T10:00:00.000Z"
HOSTS = ("claude", "codex", "gemini", "qwen", "copilot", "pi")


def write(path, *records, tail=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        file.write("".join(f"{json.dumps(record)}\n" for record in records) + tail)
    return path


def claude(folder, content, role="user", **more):
    return {"type": role, "cwd": str(folder), "timestamp": AT, "message": {"content": content}, **more}


def codex(kind, **payload):
    return {"timestamp": AT, "type": kind, "payload": payload}


def conversation(host, home, folder, *steps, day=4):
    """A step is a prompt, or a command with its output and exit code. The code None is a refusal."""
    path, opening, spell = globals()[f"_{host}"](home, str(folder), f"on-{day}")
    records = list(opening)
    for number, step in enumerate(steps):
        at = f"2026-03-{day:02}T10:00:{number:02}.000Z"
        records += [record | {"timestamp": at} for record in spell(f"id{number}", step)]
    return write(path, *records)


def _claude(home, folder, name):
    def spell(key, step):
        if isinstance(step, str):
            return [claude(folder, step)]
        command, output, code = step
        refusal = "The user doesn't want to proceed with this tool use."
        output = refusal if code is None else f"Exit code {code}\n{output}" if code else output
        call = {"type": "tool_use", "id": key, "name": "Bash", "input": {"command": command}}
        result = {"type": "tool_result", "tool_use_id": key, "content": output, "is_error": code != 0}
        return [claude(folder, [call], "assistant"), claude(folder, [result])]

    return home / f".claude/projects/-api/{name}.jsonl", [], spell


def _codex(home, folder, name):
    def spell(key, step):
        if isinstance(step, str):
            return [codex("event_msg", type="user_message", message=step)]
        command, output, code = step
        item = {"type": "CommandExecution", "id": key, "command": ["bash", "-lc", command], "exit_code": code}
        told = (
            "exec command rejected by user" if code is None else f"Process exited with code {code}\n{output}"
        )
        call = {"call_id": key, "name": "exec_command", "arguments": json.dumps({"cmd": command})}
        return [
            codex("response_item", type="function_call", **call),
            codex("event_msg", type="item_completed", item=item | {"aggregated_output": output}),
            codex("response_item", type="function_call_output", call_id=key, output=told),
        ]

    return home / f".codex/sessions/2026/rollout-{name}.jsonl", [codex("session_meta", cwd=folder)], spell


def _gemini(home, folder, name):
    def spell(key, step):
        if isinstance(step, str):
            return [{"id": key, "type": "user", "content": [{"text": step}]}] * 2
        command, output, code = step
        response = {"output": f"Output: {output}" + f"\nExit Code: {code}" * bool(code)}
        call = {"id": key, "name": "run_shell_command", "args": {"command": command}}
        call |= {"status": "cancelled" if code is None else "success"}
        call |= {"result": [{"functionResponse": {"response": response}}]}
        return [{"id": key, "type": "gemini", "content": "", "toolCalls": [call]}] * 2

    (home / ".gemini/tmp/api").mkdir(parents=True, exist_ok=True)
    (home / ".gemini/tmp/api/.project_root").write_text(folder)
    return home / f".gemini/tmp/api/chats/session-{name}.jsonl", [{"sessionId": name}], spell


def _qwen(home, folder, name):
    def spell(key, step):
        if isinstance(step, str):
            added = "<qwen:user-prompt-submit-context>\nHermit\n</qwen:user-prompt-submit-context>"
            return [{"type": "user", "cwd": folder, "message": {"parts": [{"text": step}, {"text": added}]}}]
        command, output, code = step
        told = "Denied" if code is None else f"Command: {command}\nOutput: {output}\nExit Code: {code}"
        call = {"functionCall": {"id": key, "name": "run_shell_command", "args": {"command": command}}}
        result = {"functionResponse": {"id": key, "response": {"output" if code == 0 else "error": told}}}
        status = {"status": "success" if code == 0 else "error"}
        return [
            {"type": "assistant", "cwd": folder, "message": {"parts": [call]}},
            {"type": "tool_result", "message": {"parts": [result]}, "toolCallResult": status},
        ]

    return home / f".qwen/projects/-api/chats/{name}.jsonl", [], spell


def _copilot(home, folder, name):
    def spell(key, step):
        if isinstance(step, str):
            return [{"type": "user.message", "data": {"content": step}}]
        command, output, code = step
        call = {"toolCallId": key, "toolName": "bash", "arguments": {"command": command}}
        ran = {"success": True, "shellExecution": {"exitCode": code}, "result": {"content": output}}
        result = {"toolCallId": key} | ({"success": False} if code is None else ran)
        return [
            {"type": "tool.execution_start", "data": call},
            {"type": "tool.execution_complete", "data": result},
        ]

    opening = {"type": "session.start", "data": {"context": {"cwd": folder}}}
    return home / f".copilot/session-state/{name}/events.jsonl", [opening], spell


def _pi(home, folder, name):
    def spell(key, step):
        if isinstance(step, str):
            return [{"type": "message", "message": {"role": "user", "content": step}}]
        command, output, code = step
        told = (
            "Command aborted"
            if code is None
            else output + f"\n\nCommand exited with code {code}" * bool(code)
        )
        call = {"type": "toolCall", "id": key, "name": "bash", "arguments": {"command": command}}
        result = {"role": "toolResult", "toolCallId": key, "content": [{"text": told}], "isError": code != 0}
        messages = {"role": "assistant", "content": [call]}, result
        return [{"type": "message", "message": message} for message in messages]

    return home / f".pi/agent/sessions/--api--/{name}.jsonl", [{"type": "session", "cwd": folder}], spell
