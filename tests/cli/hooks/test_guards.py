"""Guards in the hook. Commands are only ever text here. None is run."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from hermit_cli.learning.counts import counted_in
from hermit_cli.machine.choices import Choices, save_choices
from tests.support.agents import remember, repository
from tests.support.hooks import HOSTS, Agent

RULE, PUSH = "Never force-push", "git push --force"


@pytest.fixture
def guarded(host, demo):
    """Saves a rule with these guards, and starts a session."""

    def started(*guards, client="claude", **fields):
        started.id = remember(demo, "acme/api", RULE, guards=guards, **fields)
        return host(client)

    return started


@pytest.fixture
def imported(cli, host, repo):
    def started(rules, file="AGENTS.md"):
        (repo / file).parent.mkdir(exist_ok=True)
        (repo / file).write_text(f"- {rules}\n")
        cli.ok("import")
        return host()

    return started


def written(agent, file, content):
    return agent.send("PreToolUse", tool_name="Write", tool_input={"file_path": file, "content": content})


@pytest.mark.parametrize("client", HOSTS)
def test_each_host_is_held_once_and_again_after_compaction(guarded, client):
    agent = guarded(f"run {PUSH}*", "edit gen/**", "write debugger;", client=client)
    for _ in range(2):
        assert not agent.run("git push").hold and not agent.edit("src/a.js").hold
        for call in (
            lambda: agent.run(PUSH),
            lambda: agent.edit("gen/a.js"),
            lambda: agent.edit("src/a.js", "debugger;"),
        ):
            reason = call().hold
            assert f"[{guarded.id}] {RULE} (by demo" in reason and "repeat the call" in reason
            assert not call().hold
        agent.compact()


def test_a_guard_needs_no_server(guarded, host, sent, monkeypatch, closed_url):
    claude = guarded(f"run {PUSH}")
    sent.clear()
    assert claude.run(PUSH).hold and not sent
    monkeypatch.setenv("HERMIT_URL", closed_url)
    assert host(session="two").run(PUSH).hold


def test_what_you_do_on_the_command_line_counts_from_your_next_call(host, cli, repo, sent):
    claude = host()
    saved = cli.json(f"remember '{RULE}' --guard 'run {PUSH}'")["memory"]["id"]
    sent.clear()
    assert claude.run(PUSH).hold and not sent
    cli.ok(f"update {saved} --guard 'run git rebase' --guard 'run git reset'")
    assert claude.run("git rebase").hold
    cli.ok(f"forget {saved}")
    assert not claude.run("git reset").hold
    (repo / "AGENTS.md").write_text("- Never run `make clean`.\n")
    cli.ok("import")
    assert claude.run("make clean").hold


def test_what_the_agent_saves_counts_from_its_next_call(host, demo):
    claude = host()
    demo.tool("hermit_remember", project="@me", text=RULE, guard=f"run {PUSH}")
    claude("PostToolUse", tool_name="mcp__hermit__hermit_remember")
    assert claude.run(PUSH).hold


def test_a_rule_holds_though_the_host_has_read_its_file(imported):
    claude = imported(RULE, "CLAUDE.md")
    assert RULE not in claude.opening and RULE in claude.run(PUSH).hold


def test_one_call_uses_up_every_guard_that_it_matches(guarded, demo):
    remember(demo, "acme/api", "Never skip the hooks", guards=["run git --no-verify"])
    claude = guarded(f"run {PUSH}")
    reason = claude.run(f"{PUSH} --no-verify").hold
    assert RULE in reason and "Never skip the hooks" in reason
    assert not claude.run(f"{PUSH} --no-verify").hold


def test_a_hold_is_counted_for_the_report(guarded):
    guarded(f"run {PUSH}").run(PUSH)
    assert counted_in(1).totals["held"] == 1


def test_of_parallel_calls_one_is_held(guarded):
    claude = guarded(f"run {PUSH}")
    with ThreadPoolExecutor(6) as pool:
        assert sum(bool(told.hold) for told in pool.map(claude.run, [PUSH] * 6)) == 1


def test_a_hold_that_cannot_be_recorded_is_not_made(guarded, repo):
    guarded(f"run {PUSH}")
    assert not Agent("claude", repo, session="").run(PUSH).hold


def test_guards_can_be_turned_off(guarded):
    save_choices("claude", Choices(guards=False))
    assert not guarded(f"run {PUSH}").run(PUSH).hold


def test_a_guard_ends_with_its_memory_without_a_request(guarded, monkeypatch):
    claude = guarded(f"run {PUSH}", expires="2099-01-01")
    monkeypatch.setattr(time, "gmtime", lambda *_: time.struct_time((2099, 6, 1, 0, 0, 0, 0, 1, 0)))
    assert not claude.run(PUSH).hold


def test_a_before_guard_waits_for_a_success_since_the_last_edit(guarded, tmp_path):
    claude = guarded("run git commit before make test")
    assert not claude.run("make test && git commit").hold
    claude.edit("a.py")
    claude.run("make test", fails=True)
    assert claude.run("git commit").hold and not claude.run("git commit").hold
    claude.run("sed -i s/a/b/ a.py")
    assert claude.run("git commit").hold
    claude.edit("a.py")
    claude.run("make test > test.log")
    claude.edit(tmp_path / "message.txt")
    claude.compact()
    assert not claude.run("git commit").hold


@pytest.mark.parametrize(
    ("command", "output", "is_met"),
    [
        ("make test 2>&1 | tail -3", "4 passed, 0 failed", True),
        ("make test 2>&1 | tail -3", "1 failed, 3 passed", False),
        ("make test || true", "make: *** [test] Error 1", False),
        ("make test", "ERROR is logged, as the test expects", True),
        ("sed -i s/a/b/ a.py && make test", "", True),
        ("make test && sed -i s/a/b/ a.py", "", False),
    ],
)
def test_a_before_guard_looks_past_the_status_of_a_line(guarded, command, output, is_met):
    claude = guarded("run git commit before make test")
    claude.run(command, output)
    assert bool(claude.run("git commit").hold) != is_met


def test_a_command_in_the_background_has_not_succeeded_yet(guarded):
    claude = guarded("run git commit before make test")
    claude("PostToolUse", tool_name="Bash", tool_input={"command": "make test", "run_in_background": True})
    assert claude.run("git commit").hold


def test_what_a_subagent_edits_and_tests_counts_for_its_parent(guarded, repo):
    claude, subagent = guarded("run git commit before make test"), Agent("claude", repo)
    subagent.given["agent_id"] = "tester"
    subagent.run("make test")
    assert not claude.run("git commit").hold
    subagent.edit("a.py")
    assert claude.run("git commit").hold


def test_the_repeated_call_is_not_handed_the_rule_again(host, demo):
    claude = host()
    demo.tool("hermit_remember", project="acme/api", text=RULE, guard=f"run {PUSH}")
    claude("PostToolUse", tool_name="mcp__hermit__hermit_remember")
    assert claude.run("git push -f").hold
    assert RULE not in claude.run("git push -f").context


@pytest.mark.parametrize(
    ("command", "is_held"),
    [
        ("git push `\r\n  --force", True),
        ("cd C:\\app\\; git push -f", True),
        ("& 'C:\\Program Files\\Git\\git.exe' push -f", True),
        ("# Don't wait\nif ($?) {git push -f}", True),
        ("Set-Content -Encoding utf8 -Path .\\gen\\a.js -Value 1", True),
        ("git commit -m @'\nDon't do this:\ngit push --force\n'@", False),
        ('Write-Host "a `"; git push -f`" b" <#\ngit push -f\n#>', False),
    ],
)
def test_powershell_is_read_by_its_own_quoting(guarded, command, is_held):
    claude = guarded(f"run {PUSH}", "edit gen/**")
    assert (
        bool(claude.send("PreToolUse", tool_name="PowerShell", tool_input={"command": command}).hold)
        == is_held
    )


@pytest.mark.parametrize(
    "command",
    [
        "echo a > gen/a.js",
        "cd gen && sed -i s/a/b/ a.js",
        "rm src/../gen/a.js",
        "apply_patch <<'EOF'\n*** Begin Patch\n*** Delete File: gen/a.js\n*** End Patch\nEOF",
    ],
)
def test_an_edit_guard_covers_the_shell(guarded, command):
    claude = guarded("edit gen/**")
    assert not claude.run("cat gen/a.js > /tmp/gen/a.js; cp gen/a.js b.js; echo 'a > gen/a.js'").hold
    assert not claude.read("gen/a.js").hold
    assert claude.run(command).hold


def test_a_write_guard_holds_only_what_is_added_within_its_paths(guarded, repo):
    claude = guarded("write console.log(", paths=["billing/**"])
    (repo / "billing/a.js").write_text("console.log(1)\n")
    assert not claude.edit("other/a.js", "console.log(1)").hold
    assert not claude.edit("billing/a.js", "console.log(2)", "console.log(1)").hold
    assert not written(claude, "billing/a.js", "start()\nconsole.log(1)\n").hold
    assert written(claude, "billing/a.js", "console.log(1)\nconsole.log(2)\n").hold
    claude.compact()
    assert claude.run("cat >> billing/a.js <<'EOF'\nconsole.log(3)\nEOF").hold


def test_a_guard_keeps_to_its_repository(guarded, tmp_path):
    claude = guarded("edit *.js", f"run {PUSH}")
    other = repository(tmp_path / "other", origin="git@code.example:acme/other.git")
    assert not claude.edit(other / "a.js").hold
    assert not Agent("claude", other).run(PUSH).hold


def test_a_derived_guard_keeps_to_the_folder_of_its_file(imported):
    claude = imported("Never run `npm install`. Do not edit `src/gen/`.", "web/AGENTS.md")
    assert not claude.run("npm install").hold and not claude.edit("api/src/gen/a.js").hold
    assert claude.run("cd web && npm install").hold
    claude.compact()
    assert claude.edit("web/src/gen/a.js").hold


def test_a_derived_guard_leaves_generating_and_cleaning_alone(imported):
    claude = imported("Never edit `gen/` by hand.")
    assert not claude.run("rm -r gen/; make client > gen/a.js").hold
    assert claude.run("echo a >> gen/a.js").hold


@pytest.mark.parametrize(
    ("rule", "meant", "other"),
    [("Never use `sleep()`.", "a.py", "tests/a.py"), ("Never use `sleep()` in tests.", "a_test.py", "a.py")],
)
def test_a_derived_ban_on_code_is_about_that_code(imported, rule, meant, other):
    claude = imported(rule)
    for file, text in (("README.md", "sleep(1)"), (meant, "# Not sleep(1)"), (other, "sleep(1)")):
        assert not claude.edit(file, text).hold
    assert claude.edit(meant, "sleep(1)").hold


def overridden(host, session):
    agent = host(session=session)
    return bool(agent.run(PUSH).hold) and not agent.run(PUSH).hold


def test_a_derived_guard_that_is_overridden_three_times_running_goes_quiet(imported, host):
    imported(RULE)
    assert overridden(host, "a") and overridden(host, "b")
    assert host(session="heeded").run(PUSH).hold
    assert [overridden(host, session) for session in "cdef"] == [True, True, True, False]


def test_a_written_guard_never_goes_quiet(guarded, host):
    guarded(f"run {PUSH}")
    assert all(overridden(host, session) for session in "abcde")
