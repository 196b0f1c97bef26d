"""Which project an event is about, when a session strays from where it began."""

import pytest

from tests.support import work
from tests.support.agents import git, remember, repository

POSTS = "Posts open with a summary"


@pytest.fixture
def blog(demo, tmp_path):
    remember(demo, "acme/blog", POSTS, paths=["posts/**"])
    return repository(tmp_path / "blog", origin="git@code.example:acme/blog.git")


@pytest.fixture
def scratch(tmp_path):
    (folder := tmp_path / "scratch").mkdir()
    return folder


@pytest.mark.parametrize("place", ["../api-fix", ".claude/worktrees/fix"])
def test_a_file_in_another_worktree_gets_its_rule(host, repo, place):
    git(repo, "commit", "--allow-empty", "-m", "Start")
    git(repo, "worktree", "add", place)
    assert work.SCOPED_RULE in host().edit(repo / place / work.FILE).context


def test_a_files_own_checkout_decides(host, repo, blog):
    agent = host()
    agent.given["cwd"] = str(blog)
    assert POSTS in agent.edit("posts/a.md").context and agent.edit(work.FILE).context == ""
    assert work.SCOPED_RULE in agent.edit(repo / work.FILE).context


def test_a_session_above_two_repositories_gets_the_rules_of_each(host, repo, blog, tmp_path):
    agent = host(folder=tmp_path)
    assert work.SCOPED_RULE in agent.edit(f"api/{work.FILE}").context
    assert POSTS in agent.run("cd blog && cat posts/a.md").context


def test_a_session_that_has_left_its_repository_keeps_its_project(host, repo, scratch):
    agent = host()
    agent.given["cwd"] = str(scratch)
    assert work.SCOPED_RULE in agent.edit(repo / work.FILE).context
    assert "Never push" in agent(source="compact")


def test_a_file_in_a_submodule_is_under_the_outer_rules_too(host, repo):
    repository(repo / "billing" / "vendor", origin="git@code.example:other/lib.git")
    assert work.SCOPED_RULE in host().edit("billing/vendor/a.py").context


def test_a_shell_escape_is_no_part_of_a_files_name(host, demo):
    remember(demo, "acme/api", "Shop pages are static", paths=["app/(shop)/**"])
    assert "static (only in app/(shop)/**)" in host().run(r"cat app/\(shop\)/page.tsx").context
