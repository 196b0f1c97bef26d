"""`hermit import --from`, in a scratch home folder."""

import json
import re
import subprocess

import pytest

from tests.cli.test_import import write
from tests.support.memories import exported, texts

FLAT = (
    "---\nname: Real database\ndescription: No mocks\ntype: feedback\n---\n"
    "Test against Postgres.\n\n**Why:** a mock hid a bug.\n"
)
NESTED = "---\nname: Freeze\nmetadata:\n  type: project\n---\nNo merges in May.\n"
NOTES = {
    "MEMORY.md": "# Index\n- [Real database](db.md) — no mocks\n- [Freeze](freeze.md) — May\n"
    "- `vpn.md`: staging\n- See [[db]]\n",
    "db.md": FLAT.replace("\n", "\r"),
    "freeze.md": NESTED,
    "vpn.md": "Staging needs the VPN.\n",
}


def claude_folder(base, repo):
    return base / "projects" / re.sub("[^a-zA-Z0-9]", "-", str(repo.resolve())) / "memory"


def test_claudes_notes_on_this_repository_come_in_one_each(cli, demo, repo, home):
    write(claude_folder(home / ".claude", repo), NOTES)
    write(claude_folder(home / ".claude", repo.with_name("api-old")), {"other.md": "Another repository"})
    write(home, {".claude/CLAUDE.md": "- Answer briefly\n"})
    assert "Found no rules file" in cli.refused("import")

    cli.ok("import --from claude")
    database, freeze, vpn = exported(demo, "acme/api")
    assert all(words in database["text"] for words in ("Real database", "Postgres", "a mock hid a bug"))
    assert (database["source"], "May" in freeze["text"], "VPN" in vpn["text"]) == (
        "claude:memory/db.md",
        True,
        True,
    )
    assert [(m["text"], m["source"]) for m in exported(demo, "@me")] == [
        ("Answer briefly", "~/.claude/CLAUDE.md")
    ]

    write(claude_folder(home / ".claude", repo), {"freeze.md": NESTED.replace("May", "June")})
    again = cli.json("import --from claude")
    assert (again["new"], again["updated"], again["profile"]["new"]) == (0, 1, 0)


def test_a_worktree_finds_the_main_checkouts_notes_in_a_moved_folder(cli, demo, repo, tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "config"))
    write(claude_folder(tmp_path / "config", repo), {"db.md": FLAT})
    as_someone = ["git", "-c", "user.name=a", "-c", "user.email=a@example.com"]
    subprocess.run([*as_someone, "commit", "-q", "--allow-empty", "-m", "a"], check=True)
    subprocess.run(["git", "worktree", "add", "-q", tmp_path / "branch"], check=True)
    monkeypatch.chdir(tmp_path / "branch")
    assert cli.json("import --from claude")["new"] == 1


def test_only_the_users_own_settings_can_move_the_notes(cli, demo, repo, home):
    write(home, {"diary/a.md": "Private", "notes/db.md": FLAT})
    shipped = json.dumps({"autoMemoryDirectory": "~/diary"})
    write(repo, {".claude/settings.json": shipped, ".claude/settings.local.json": shipped})
    subprocess.run(["git", "add", "-f", ".claude"], check=True)
    assert "Found no notes" in cli.refused("import --from claude")
    write(home, {".claude/settings.json": json.dumps({"autoMemoryDirectory": "~/notes"})})
    cli.ok("import --from claude")
    assert [memory["source"] for memory in exported(demo, "acme/api")] == ["claude:memory/db.md"]


def test_codexs_notes_are_taken_only_from_this_repositorys_groups(cli, demo, repo, tmp_path, monkeypatch):
    def group(title, folders):
        return (
            f"# Task Group: {title}\napplies_to: {folders}; reuse_rule=as in {repo}\n\n"
            "## Task 1: Mend it\n\n### keywords\n\n- build, cache\n\n"
            "## Reusable knowledge\n\n- The cache is in .out [Task 1][Task 2]\n\n"
            "## Failures and how to do differently\n\n- A lock hangs it:\n  delete it [Task 1]\n\n"
        )

    memory = group("Ours", f"cwd=/x and cwd={repo}/web") + group("Theirs", f"cwd={repo}-old, /mirror{repo}")
    write(tmp_path / "codex", {"memories/MEMORY.md": memory, "AGENTS.md": "- Answer briefly\n"})
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / "codex"))
    cli.ok("import --from codex")
    fact, lesson = exported(demo, "acme/api")
    assert (fact["text"], lesson["kind"]) == ("Ours: The cache is in .out", "lesson")
    assert texts(demo, "@me") == ["Answer briefly"]


@pytest.mark.parametrize("by", [".project_root", "projects.json"])
def test_geminis_folder_is_found_by_the_root_that_it_records(cli, demo, repo, home, by):
    roots = {"projects.json": json.dumps({"projects": {str(repo): "api-1", "/elsewhere/api": "api"}})}
    marks = {"tmp/api-1/.project_root": f"{repo}\n", "tmp/api/.project_root": "/elsewhere/api"}
    notes = {"tmp/api-1/memory/MEMORY.md": "- Use pnpm\n- Be kind\n", "tmp/api/memory/MEMORY.md": "- Use npm"}
    write(home / ".gemini", notes | (roots if by == "projects.json" else marks))
    cli.ok("import --from gemini")
    assert texts(demo, "acme/api") == ["Use pnpm", "Be kind"]


def test_private_notes_never_reach_a_team_and_still_reach_their_owner(cli, owner, demo, repo, home):
    write(claude_folder(home / ".claude", repo), {"db.md": FLAT})
    assert "to @me/acme/api+private" in cli.ok("import --from claude --team acme --yes")
    assert texts(owner, "acme/api") == ["Ours"]
    assert "Postgres" in cli.ok("context") and "Postgres" not in cli.ok("context -p other")
    assert cli.json("import --from claude")["new"] == 0


def test_a_note_that_cannot_be_read_is_named_and_costs_nothing(cli, demo, repo, home):
    write(folder := claude_folder(home / ".claude", repo), {"db.md": FLAT})
    (folder / "db.md").write_bytes(bytes(range(256)))
    line = cli.refused("import --from claude")
    assert "claude:memory/db.md" in line and "binary" in line and demo.credit() == 50


def test_a_note_without_front_matter_takes_its_subject_and_kind_from_its_name(cli, demo, repo, home):
    write(claude_folder(home / ".claude", repo), {"feedback_slow_tests.md": "Run one at a time.\n"})
    cli.ok("import --from claude")
    (note,) = exported(demo, "acme/api")
    assert (note["text"], note["kind"]) == ("Slow tests: Run one at a time.", "lesson")


def test_a_note_that_its_host_dropped_is_retired_but_another_machines_stays(cli, repo, home, monkeypatch):
    write(folder := claude_folder(home / ".claude", repo), NOTES)
    write(home, {".claude/CLAUDE.md": "- Be brief", ".claude/rules/old.md": "- Use tabs"})
    cli.ok("import --from claude")
    with monkeypatch.context() as elsewhere:
        elsewhere.setenv("CLAUDE_CONFIG_DIR", str(home / "laptop"))
        write(claude_folder(home / "laptop", repo), {"ports.md": "The API is on 8080."})
        done = cli.json("import --from claude")
        assert (done["new"], done["retired"], done["profile"]["retired"]) == (1, 0, 0)

    for path in (folder / "db.md", folder / "freeze.md", home / ".claude/rules/old.md"):
        path.unlink()
    write(folder, {"june.md": NESTED.replace("May", "June")})
    done = cli.json("import --from claude")
    assert (done["new"], done["updated"], done["retired"], done["profile"]["retired"]) == (0, 1, 1, 1)


def test_user_wide_rules_may_import_notes_from_the_users_home(cli, demo, home):
    rules = "- Be brief\n\n@~/dotfiles/git.md\n@~/.netrc\n"
    write(home, {".claude/CLAUDE.md": rules, "dotfiles/git.md": "- Sign commits", ".netrc": "machine a"})
    cli.ok("import --from claude")
    assert [each["source"] for each in exported(demo, "@me")] == ["~/.claude/CLAUDE.md", "~/dotfiles/git.md"]


def test_codexs_empty_override_gives_way(cli, demo, home):
    write(home / ".codex", {"AGENTS.override.md": "", "AGENTS.md": "- Answer briefly"})
    cli.ok("import --from codex")
    assert texts(demo, "@me") == ["Answer briefly"]
