"""`hermit guards`. Commands are only ever text here. None is run."""

from random import Random
from string import ascii_letters

import pytest

from tests.support import secrets, transcripts
from tests.support.agents import remember
from tests.support.hooks import Agent

PUSH = "git push --force"


def ran(*commands):
    return [(command, "", 0) for command in commands]


def test_a_project_without_guards_says_how_to_add_one(cli):
    assert "--guard" in cli.ok("guards")
    assert cli.json("guards") == {"guards": [], "sessions": 0}


@pytest.mark.parametrize("host", transcripts.HOSTS)
def test_it_shows_what_each_would_have_held(cli, demo, home, repo, host):
    guards = [f"run {PUSH}", "run git commit before make test", "edit gen/**", "write debugger"]
    saved = remember(demo, "acme/api", "Take care", guards=guards)
    first = ran(f"echo {PUSH}", f"{PUSH} origin a", PUSH, "make test", "git commit -m a")
    transcripts.conversation(host, home, repo, "Ship it", *first, day=4)
    second = ran("make test", "echo a > gen/a.js", "git commit -m b", "git push -f")
    transcripts.conversation(host, home, repo, "Ship it", *second, day=5)

    listed = cli.json("guards")
    assert listed["sessions"] == 2
    assert [(each["guard"], each["wouldHaveHeld"]) for each in listed["guards"]] == list(
        zip(guards, (2, 1, 1, 0), strict=True)
    )
    assert cli.ok("guards").splitlines()[:4] == [
        f"[{saved}] Take care",
        f"    run {PUSH} · would have held 2 calls",
        "        git push -f",
        f"        {PUSH} origin a",
    ]


def test_an_example_keeps_no_secret(cli, demo, home, repo):
    remember(demo, "acme/api", "Never use curl", guards=["run curl"])
    token = "ghp_" + secrets.chars(Random(0), ascii_letters, 36)
    transcripts.conversation("claude", home, repo, *ran(f"curl -H 'Authorization: Bearer {token}' a"))
    shown = cli.ok("guards")
    assert "[redacted]" in shown and token not in shown


def test_a_quiet_guard_says_so_and_can_be_woken(cli, repo):
    (repo / "AGENTS.md").write_text("- Never force-push.\n")
    cli.ok("import")

    def is_held(session):
        agent = Agent("claude", repo, session)
        agent()
        return bool(agent.run(PUSH).hold + agent.run(PUSH).hold)

    assert [is_held(session) for session in "abcd"] == [True, True, True, False]
    assert "derived from AGENTS.md" in (shown := cli.ok("guards")) and "Quiet" in shown
    assert cli.json("guards")["guards"][0]["quiet"]
    assert "Quiet" not in cli.ok("guards --wake") and is_held("e")


def test_the_machines_copy_is_listed_while_the_server_is_down(cli, demo, repo, monkeypatch, closed_url):
    remember(demo, "acme/api", "Never force-push", guards=[f"run {PUSH}"])
    Agent("claude", repo)()
    monkeypatch.setenv("HERMIT_URL", closed_url)
    result = cli("guards")
    assert PUSH in result.stdout and "cannot be reached" in result.stderr


def test_paths_are_shown_only_where_they_limit_a_guard(cli, repo):
    cli.ok("remember 'No npm' --paths 'web/**' --guard 'run npm'")
    assert "only in" not in cli.ok("guards")
    cli.ok("remember 'No alerts' --paths 'web/**' --guard 'write alert('")
    assert "No alerts (only in web/**)" in cli.ok("guards")
