import json
import select
import subprocess
import sys
import threading

import httpx
import pytest

from tests.support.memories import save

HOOK = [sys.executable, "-m", "hermit_cli", "hook"]

PATIENT = (
    "from hermit_cli.session import running as r; r._WORK_SECONDS = r._STDIN_SECONDS = 60; r.run_hook([])"
)


def run_hook(*arguments, given="{}", cwd=None):
    done = subprocess.run(
        [*HOOK, *arguments], input=given, cwd=cwd, capture_output=True, text=True, timeout=30
    )
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)


def context_of(output):
    assert output["hookSpecificOutput"]["hookEventName"] == "SessionStart"
    return output["hookSpecificOutput"]["additionalContext"]


def test_the_memory_of_the_sessions_folder_is_loaded(cli, demo, repo, home):
    save(demo, "Use pnpm", "acme/api")
    context = context_of(run_hook("claude", given=json.dumps({"cwd": str(repo)}), cwd=home))
    assert "Use pnpm" in context and 'project "acme/api"' in context
    cursor = run_hook("cursor", given=json.dumps({"workspace_roots": [str(repo)]}), cwd=home)
    assert cursor == {"additional_context": context}


def test_an_outage_does_not_read_as_no_memories(cli, closed_url, monkeypatch):
    empty = run_hook(given="not JSON")
    monkeypatch.setenv("HERMIT_URL", closed_url)
    down = run_hook()
    assert "empty" in context_of(empty) and "unreachable" not in context_of(empty)
    assert "unreachable" in context_of(down) and "empty" not in context_of(down)
    assert "unreachable" in down["systemMessage"] and "systemMessage" not in empty


def test_a_server_and_a_host_that_both_hang_are_given_up_on(impostor):
    impostor.reply = lambda _: threading.Event().wait()
    with subprocess.Popen(HOOK, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        answered = select.select([process.stdout], [], [], 30)[0]
        if not answered:
            process.kill()
        output = json.loads(process.stdout.read())
    assert process.returncode == 0 and "did not answer in time" in context_of(output)


@pytest.mark.parametrize(
    ("status", "body", "told"),
    [
        (
            402,
            {"error": {"code": "out_of_credit", "message": "Out of credit."}},
            "unavailable. Out of credit.",
        ),
        (503, {}, "unreachable"),
        (200, {"tokens": 1}, "unavailable"),
    ],
)
def test_a_refusal_is_passed_on_without_retrying(impostor, status, body, told):
    impostor.reply = lambda _: httpx.Response(status, json=body)
    assert told in context_of(run_hook("gemini", "--unknown", "more"))
    assert len(impostor.requests) == 1


def test_a_long_context_is_cut_between_lines(impostor):
    line = "[3f9a1c2e] " + "😀" * 50
    memory = {"id": "3f9a1c2e", "line": line, "why": "", "mentions": [], "under": [], "version": 1}
    reply = {"project": "acme/api", "revision": "1", "total": 500, "opening": [], "closing": []}
    impostor.reply = lambda _: httpx.Response(200, json=reply | {"memories": [memory] * 500})
    context = context_of(run_hook())
    _, *memories, closing = context.split("\n")
    assert len(context.encode()) < 10_000 and set(memories) == {line} and "hermit_context" in closing


@pytest.mark.parametrize(
    "ending", ['"cut sh', "[" * 100_000 + "]" * 100_000 + "}"], ids=["cut short", "nested too deep"]
)
def test_a_tool_call_that_cannot_be_read_is_not_taken_for_a_start(impostor, ending):
    given = '{"hook_event_name": "PostToolUse", "tool_response": ' + ending
    done = subprocess.run(HOOK, input=given, capture_output=True, text=True, timeout=30)
    assert (done.returncode, done.stdout, done.stderr, impostor.requests) == (0, "", "", [])


@pytest.mark.parametrize(
    "call",
    [
        {"tool_input": {"command": f"echo {'<<a ' * 40_000}db/a.sql"}},
        {"tool_input": {"command": f"echo {'a' * 5_000_000} > db/a.sql"}},
        {"tool_response": {"stdout": 'é"\\\n😀' * 300_000}, "tool_input": {"command": "cat db/a.sql"}},
    ],
    ids=["here-documents", "a long command", "a long output"],
)
def test_a_huge_call_still_gets_its_files_rule(cli, demo, call):
    save(demo, "Never drop a column", "acme/api", paths=["db/**"])
    given = json.dumps({"hook_event_name": "PostToolUse", "tool_name": "Bash", **call})
    done = subprocess.run([sys.executable, "-c", PATIENT], input=given, capture_output=True, text=True)
    assert "Never drop a column" in done.stdout


@pytest.mark.parametrize("host", ["gemini", "cursor", "copilot"])
@pytest.mark.parametrize(
    "given",
    [
        b'{"hook_event_name": "PreToolUse", "a": [' + b"0," * 3_000_000,
        b'{"cwd": "\\u0000", "hook_event_name": "PreToolUse", "tool_input": 7}',
        b'{"\xff\\u',
    ],
    ids=["endless", "ill-typed", "garbled"],
)
def test_bad_input_is_no_denial(impostor, host, given):
    impostor.reply = lambda _: httpx.Response(503)
    done = subprocess.run([*HOOK, host], input=given, capture_output=True, timeout=30)
    assert (done.returncode, done.stdout.strip(), done.stderr) == (0, b"{}" if host == "cursor" else b"", b"")


def test_a_mistyped_wait_loses_no_memory(cli, demo):
    save(demo, "Use pnpm", "acme/api")
    assert "Use pnpm" in context_of(run_hook("claude", "--wait", "8s"))
