import shlex
import subprocess
import sys

import httpx
import pytest

from tests.support.memories import save, texts

COMMANDS = ["context", "remember Use pnpm", "recall pnpm", "forget 3f9a1c2e", "projects", "export", "check"]
COMMANDS += ["export --format md", "import NOTES.md", "restore export.json", "connect claude", "login"]


@pytest.fixture(autouse=True)
def files(repo):
    (repo / "NOTES.md").write_text("- Use pnpm\n")
    (repo / "export.json").write_text('{"format": "hermit-export-1", "memories": [{"text": "Use uv"}]}')


def test_a_server_that_is_down_is_named_at_once(cli, closed_url, monkeypatch, waits):
    monkeypatch.setenv("HERMIT_URL", closed_url)
    for command in COMMANDS:
        assert f"Cannot reach Hermit at {closed_url}" in cli.refused(command)
    assert waits == []


@pytest.mark.parametrize(("status", "body"), [(200, "<html>"), (200, "{}"), (404, "[1]"), (200, "[" * 9999)])
def test_some_other_server_is_told_from_hermit(cli, impostor, status, body):
    impostor.reply = lambda _: httpx.Response(status, text=body)
    for command in COMMANDS:
        assert "does not answer like Hermit" in cli.refused(command)


def test_a_revoked_key_is_named(cli, hermit, monkeypatch):
    admin = hermit.user("demo", scope="admin")
    made = admin.api.post("/keys", json={"name": "laptop"}).json()
    admin.api.delete(f"/keys/{made['key']['id']}").raise_for_status()
    monkeypatch.setenv("HERMIT_KEY", made["secret"])
    for command in COMMANDS:
        line = cli.refused(command)
        assert "revoked" in line and made["secret"] not in line


@pytest.mark.settings(allowance=0)
def test_no_credit_is_named(cli):
    for command in ["remember Use pnpm", "projects", "import NOTES.md", "restore export.json"]:
        assert "credit" in cli.refused(command)


@pytest.mark.settings(rate_limit=1)
def test_a_rate_limit_is_waited_out(cli, demo, hermit, monkeypatch):
    save(demo, "Use uv", "acme/api")
    monkeypatch.setattr(
        "hermit_cli.console.api.time.sleep", lambda seconds: hermit.clock.advance(seconds=seconds)
    )
    result = cli("remember Use pnpm")
    assert result.exit_code == 0 and result.stderr.count("Rate limited") == 1


def test_a_save_whose_answer_is_lost_is_made_once(cli, impostor, demo):
    def lose_the_first_answer(request):
        headers = {name: request.headers[name] for name in ("Idempotency-Key", "Content-Type")}
        reply = demo.http().post(request.url.raw_path.decode(), content=request.content, headers=headers)
        is_first = len(impostor.requests) == 1
        return httpx.Response(503) if is_first else httpx.Response(reply.status_code, content=reply.content)

    impostor.reply = lose_the_first_answer
    assert cli.ok("remember Use pnpm").startswith("Saved")
    assert (demo.credit(), texts(demo, "acme/api")) == (49.95, ["Use pnpm"])


def test_retrying_ends(cli, impostor, waits):
    impostor.reply = lambda _: httpx.Response(503, headers={"Retry-After": "2"})
    assert "unavailable" in cli.refused("projects")
    assert waits == [2, 2, 2]


def test_a_servers_message_cannot_drive_the_terminal(cli, impostor):
    impostor.reply = lambda _: httpx.Response(
        400, json={"error": {"code": "x", "message": "a\n\x1b]0;b\x07"}}
    )
    assert cli.refused("projects") == "Error: a \\u001b]0;b\\u0007\n"


def test_a_loop_of_links_and_a_deleted_folder_are_named(cli, demo, repo, monkeypatch):
    save(demo, "Seed the data", "acme/api", kind="procedure")
    (repo / ".agents").symlink_to(".agents")
    for command in ("skills", "export -o .agents/all.json"):
        assert ".agents" in cli.refused(command)
    (repo / "gone").mkdir()
    monkeypatch.chdir(repo / "gone")
    (repo / "gone").rmdir()
    assert "folder no longer exists" in cli.refused("import")


def test_a_closed_stdin_reads_as_empty(cli):
    for command in ("import -", "restore -"):
        line = f"{shlex.quote(sys.executable)} -m hermit_cli {command} <&-"
        done = subprocess.run(["sh", "-c", line], capture_output=True, text=True)
        assert (done.returncode, done.stderr.count("\n")) == (1, 1) and "stdin" in done.stderr
