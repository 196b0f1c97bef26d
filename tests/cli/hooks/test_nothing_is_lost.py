"""A memory counts as given only if the model has had it, and a hook leaves the repository as it was."""

import json
import os
import subprocess
import sys
import threading
import time
from contextlib import contextmanager

import httpx
import pytest

from hermit_cli.machine.choices import Choices, save_choices
from hermit_cli.machine.folders import state_folder
from hermit_cli.session import authority, conversation, learning, running
from tests.support import work
from tests.support.agents import git, remember, repository
from tests.support.hooks import Agent


def pass_the_deadline(monkeypatch):
    monkeypatch.setattr(conversation, "time", lambda: time.time() + 100)


@contextmanager
def too_late(monkeypatch):
    """The engine does all of its work, but the hook has given up on it."""

    def give_up(_, decide):
        decide()
        raise TimeoutError

    with monkeypatch.context() as patch:
        patch.setattr(running, "until", give_up)
        yield
    pass_the_deadline(monkeypatch)


def test_a_rule_whose_answer_was_too_late_comes_again(host, monkeypatch):
    claude = host()
    with too_late(monkeypatch):
        assert claude("PostToolUse", tool_name="Read", tool_input={"file_path": work.FILE}) == ""
    told = claude.read(work.FILE).context
    assert told.count(work.SCOPED_RULE) == 1 and "Never push" not in told


def test_a_hold_that_was_too_late_is_not_used_up(host, demo, monkeypatch):
    remember(demo, "acme/api", "Leave the cache alone", guards=["run make clean"])
    claude = host()
    with too_late(monkeypatch):
        assert not claude.run("make clean").hold
    assert claude.run("make clean").hold and not claude.run("make clean").hold


def test_an_answer_that_was_given_stays_given(host, monkeypatch):
    claude = host()
    claude.read(work.FILE)
    pass_the_deadline(monkeypatch)
    assert claude.read(work.FILE).context == ""


def test_a_start_that_was_killed_is_made_up_for(host, repo, monkeypatch):
    claude = Agent("claude", repo)
    killed = (
        "import os; from hermit_cli.session import asking, running; running._STDIN_SECONDS = 60;"
        " asking.context = lambda _: os.kill(os.getpid(), 9); running.run_hook([])"
    )
    done = subprocess.run([sys.executable, "-c", killed], input=json.dumps(claude.given).encode())
    pass_the_deadline(monkeypatch)
    assert done.returncode and "Never push" in claude.prompt("Hello")


@pytest.mark.parametrize(("part", "step"), [(learning, "react"), (authority, "sync")])
def test_a_part_that_hangs_does_not_cost_the_context(host, repo, monkeypatch, part, step):
    host(session="warm")
    monkeypatch.setattr(part, step, lambda _: threading.Event().wait(10))
    answer = running.respond(["claude", "--wait", "2"], {"session_id": "one"}, time.monotonic())
    assert "Never push" in json.dumps(answer)


def test_an_answer_of_many_parts_stays_under_the_hosts_limit(host, demo, repo, tmp_path):
    """Past it the model gets only a preview."""
    other = repository(tmp_path / "blog", origin="git@code.example:acme/blog.git")
    rules = [f"Post {number} must stay blue. " + "Always repaint it in May. " * 70 for number in range(4)]
    for number, rule in enumerate(rules):
        remember(demo, "acme/blog", rule, paths=["*.md"])
        remember(demo, "acme/api", f"Wall {number} is red. " + "Never paint it in June. " * 80, pinned=True)
    remember(demo, "acme/api", "Never sand the floor. " * 80, paths=["billing/**"])
    claude = Agent("claude", repo)
    call = {"tool_name": "Bash", "tool_input": {"command": f"cat {work.FILE} {other}/a.md"}}
    answers = [claude("PostToolUse", **call) for _ in range(7)]
    assert max(map(len, answers)) < 10_000
    assert ["".join(answers).count(rule[:22]) for rule in (*rules, work.SCOPED_RULE)] == [1] * 5


def test_a_memory_that_the_agent_fetched_comes_again_once_it_is_reworded(host, demo, monkeypatch):
    claude = host()
    saved = remember(demo, "acme/api", "Deploy on Fridays")
    claude(
        "PostToolUse", tool_name="mcp__hermit__hermit_recall", tool_response=f"[{saved}] Deploy on Fridays"
    )
    assert claude.prompt("Deploy this on Friday") == ""
    later = time.time() + 60
    monkeypatch.setattr(time, "time", lambda: later)
    demo.api.patch(f"/memories/{saved}", json={"text": "Never deploy on Fridays"}).raise_for_status()
    first, second = (claude.prompt("Deploy this on Friday") for _ in range(2))
    assert "Never deploy on Fridays" in first and second == ""


def test_past_the_watchlists_last_scope_a_new_rule_still_comes(host, demo, monkeypatch):
    monkeypatch.setattr("hermit.delivery.watchlist._MAX_SCOPES", 0)
    claude = host()
    assert claude.read("db/a.sql").context == ""
    remember(demo, "acme/api", "Never drop a column", paths=["db/**"])
    claude.prompt("Tidy the imports of the mailer")
    assert "Never drop a column" in claude.read("db/a.sql").context


def test_a_host_on_another_server_does_not_take_the_guards_away(host, demo, url, impostor, monkeypatch):
    remember(demo, "acme/api", "Leave the cache alone", guards=["run make clean"])
    empty = {"revision": "other", "guards": [], "scopes": [], "actions": []}
    impostor.reply = lambda _: httpx.Response(200, json=empty)
    monkeypatch.delenv("HERMIT_URL")
    save_choices("claude", Choices(url))
    save_choices("codex", Choices(impostor.url))
    claude = host()
    host("codex")
    assert claude.run("make clean").hold


def test_a_hook_leaves_gits_index_alone(host, cli, repo):
    """Writing it takes a lock, on which the agent's own git command would fail."""
    (repo / "AGENTS.md").write_text("- Always use pnpm\n")
    git(repo, "add", ".")
    git(repo, "commit", "-m", "Add")
    cli.ok("import")
    (repo / "AGENTS.md").write_text("- Always use yarn\n")
    os.utime(repo / work.FILE, (1, 1))
    before = {file: file.read_bytes() for file in repo.rglob("*") if file.is_file()}
    host().read(work.FILE)
    assert {file: file.read_bytes() for file in repo.rglob("*") if file.is_file()} == before


def test_old_conversations_go_though_the_server_is_down(host, closed_url, monkeypatch):
    host().run("make test")
    [old] = (state_folder() / "conversations").iterdir()
    os.utime(old, (0, 0))
    monkeypatch.setenv("HERMIT_URL", closed_url)
    host(session="two")
    assert not old.exists()


def test_telling_where_a_conversation_stopped_does_not_keep_it_longer(host):
    host().run("make test")
    [old] = (state_folder() / "conversations").iterdir()
    os.utime(old, (then := time.time() // 1 - 3600, then))
    assert "make test" in host(session="two").opening and old.stat().st_mtime == then
