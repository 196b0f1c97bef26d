"""A rule comes with its action, and talk costs nothing."""

from tests.support.agents import remember

RULE = "Commit messages are in the imperative mood"


def test_the_rule_on_committing_comes_at_the_first_commit_and_not_at_the_word(host, demo, sent):
    remember(demo, "acme/api", RULE)
    claude = host()
    sent.clear()

    assert [claude.prompt(talk) for talk in ("commit", "yes, do that one")] == ["", ""]
    assert claude.run("git log --oneline && echo 'git commit'").context == "" and not sent
    assert RULE in claude.run("git add -A && git commit -m Tidy").context
    assert claude.run("git commit -m More").context == "" and len(sent) == 1


def test_the_rule_on_lock_files_comes_when_a_manifest_is_edited(host, demo):
    claude = host()
    remember(demo, "acme/api", "Keep the lock file in step with the manifest")
    claude.prompt("Upgrade the date library")

    assert claude.read("web/package.json").context == ""
    assert "lock file" in claude.edit("web/package.json").context
