"""The checkout is the authority on its own rules files, and a committed change syncs itself."""

import pytest

from hermit_cli.machine.choices import Choices, save_choices
from tests.support.agents import git
from tests.support.hooks import Agent

OLD, NEW, OTHER = "Always deploy from the release branch", "Always deploy from a tag", "Use pnpm"


def write(repo, *rules, name="AGENTS.md", commit=True):
    (repo / name).write_text("".join(f"- {rule}\n" for rule in rules))
    if commit:
        git(repo, "add", ".")
        git(repo, "commit", "-m", "Change the rules")


def stored(demo):
    memories = demo.api.get("/projects/acme/api/memories").json()["memories"]
    return {memory["text"] for memory in memories if not memory["retired"]}


@pytest.fixture
def start(cli, repo, monkeypatch):
    """AGENTS.md is imported, beside a CLAUDE.md, so Claude Code does not read it itself."""
    monkeypatch.delenv("AI_AGENT", raising=False)
    git(repo, "checkout", "-B", "main")
    write(repo, "Keep commits small", name="CLAUDE.md")
    write(repo, OLD, OTHER)
    cli.ok("import")
    sessions = iter(range(100))
    return lambda host="claude": Agent(host, repo, str(next(sessions))).send("SessionStart")


def test_a_change_on_the_default_branch_is_synced_unasked_and_paid_for_once(start, repo, demo):
    write(repo, NEW, OTHER)
    before = demo.credit()
    first, second = start(), start()
    assert all(NEW in told.context and OLD not in told.context for told in (first, second))
    assert "synced AGENTS.md" in first.notice and not second.notice
    assert before - demo.credit() == pytest.approx(0.05 + 2 * 0.01)


@pytest.mark.parametrize("how", ["uncommitted", "on a branch", "turned off", "with a read-only key"])
def test_a_change_that_is_not_synced_still_withholds_the_old_rule(
    start, repo, hermit, demo, monkeypatch, how
):
    if how == "on a branch":
        git(repo, "checkout", "-b", "topic")
    elif how == "turned off":
        save_choices("claude", Choices(sync=False))
    elif how == "with a read-only key":
        monkeypatch.setenv("HERMIT_KEY", hermit.user("demo", scope="read").key)
    write(repo, NEW, OTHER, commit=how != "uncommitted")
    context = start().context
    assert OLD not in context and OTHER in context and "since it was imported: AGENTS.md" in context
    assert OLD in stored(demo) and NEW not in stored(demo)


def test_a_rule_that_is_dropped_during_the_session_comes_neither_with_a_prompt_nor_as_a_guard(
    start, cli, repo
):
    agent = Agent("claude", repo)
    agent()
    write(repo, OLD, OTHER, "Never run `npm publish`", "Refund amounts are stored as integer cents")
    cli.ok("import")
    write(repo, OLD, OTHER, commit=False)
    assert "cents" not in agent.prompt("Store the refund amounts as integer cents")
    assert not agent.run("npm publish").hold
    git(repo, "checkout", "AGENTS.md")
    assert "Never run" in agent.run("npm publish").hold


def test_an_older_checkout_gets_the_rule_that_its_loaded_file_lacks_and_syncs_nothing(start, cli, repo, demo):
    write(repo, "Keep commits small", "Never force-push", name="CLAUDE.md")
    cli.ok("import")
    git(repo, "reset", "--hard", "HEAD~")
    context = start().context
    assert "Never force-push" in context and "Keep commits small" not in context
    assert "Never force-push" in stored(demo)


def test_a_pasted_file_counts_as_loaded_only_for_what_the_checkouts_states(cli, repo, demo):
    demo.tool(
        "hermit_import", project="acme/api", text=f"- {OTHER}\n- Never force-push", filename="CLAUDE.md"
    )
    write(repo, OTHER, name="CLAUDE.md")
    context = Agent("claude", repo, "one").send("SessionStart").context
    assert "Never force-push" in context and OTHER not in context


def test_a_deleted_file_takes_its_rules_along(start, repo):
    (repo / "AGENTS.md").unlink()
    assert OLD not in start().context


def test_a_host_is_not_handed_its_own_memory(start, cli, repo, home):
    folder = home / ".claude/projects" / "".join(each if each.isalnum() else "-" for each in str(repo))
    (folder / "memory").mkdir(parents=True)
    (folder / "memory/MEMORY.md").write_text("- Always reset staging on Mondays\n")
    (home / ".claude/CLAUDE.md").write_text("- Always answer in English\n")
    cli.ok("import --from claude --yes")
    for host, is_given in (("claude", False), ("codex", True)):
        assert [text in start(host).context for text in ("reset staging", "in English")] == [is_given] * 2


@pytest.mark.model
def test_a_rule_that_is_said_again_comes_even_from_a_loaded_file_but_not_once_it_is_dropped(start, repo):
    agent = Agent("codex", repo)
    agent()
    assert f"] {OLD}" in agent.prompt("I told you: always deploy from the release branch!")
    write(repo, OTHER, commit=False)
    assert OLD not in agent.prompt("I told you: always deploy from the release branch!")
