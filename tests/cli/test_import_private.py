"""What git does not share never reaches a team, and still reaches its owner's agents."""

import pytest

from tests.cli.test_import import commit, write
from tests.support.agents import git
from tests.support.memories import exported, save, texts
from tests.support.teams import create_team, join, move

FILES = {
    ".gitignore": "CLAUDE.local.md\nnotes/\n.claude/rules/me.md\n",
    "CLAUDE.md": "- Use pnpm\n\n@CLAUDE.local.md\n@notes/me.md\n",
    "CLAUDE.local.md": "- Secretly use vim\n\n@docs/mine.md\n@~/home.md\n",
    "notes/me.md": "- Secretly job hunting\n",
    ".claude/rules/me.md": "- Secretly skip lunch\n",
    "docs/mine.md": "- Secretly follow this guide\n",
}


def everything_seen_by(user):
    parts = ("export", "sources", "waiting", "watchlist")
    return "".join(user.api.get(f"/projects/acme/api/{part}").text for part in parts)


@pytest.fixture
def files(repo, home):
    write(repo, FILES), write(home, {"home.md": "- Secretly from home\n"})


def test_ignored_files_stay_private_and_the_rest_is_imported(cli, owner, demo, files):
    save(demo, "Elsewhere", "other")
    assert "Kept from the team" in cli("import").stderr
    assert texts(owner, "acme/api") == ["Ours", "Use pnpm"]
    assert not any(word in everything_seen_by(owner) for word in ("Secretly", "me.md", "local", "mine"))
    assert cli.ok("context").count("Secretly") == 5 and "Secretly" not in cli.ok("context -p other")
    assert cli.json("remember Saves go on")["memory"]["project"] == "acme/api"
    assert "notes/me.md (1 memory · synced" in cli.ok("sources")


def test_private_files_are_synced_and_can_be_shared_or_forgotten(cli, owner, demo, repo, files):
    cli.ok("import")
    write(repo, {"notes/me.md": "- Secretly job hunting no more\n"})
    (repo / ".claude/rules/me.md").unlink()
    done = cli.json("import")["private"]
    assert (done["new"], done["updated"], done["retired"]) == (0, 1, 1)
    git(repo, "add", "-f", "notes/me.md"), cli.ok("import")
    assert "Secretly job hunting no more" in texts(owner, "acme/api")
    assert cli.ok("context").count("job hunting") == 1
    assert cli.json("sources --forget CLAUDE.local.md --yes")["forgotten"] == 1


def test_a_file_that_only_a_private_one_still_imports_leaves_the_team(cli, owner, repo, files, monkeypatch):
    monkeypatch.setenv("HERMIT_KEY", owner.key)
    write(repo, {"AGENTS.md": "- Be kind\n\n@docs/mine.md"}), commit(repo), cli.ok("import")
    write(repo, {"AGENTS.md": "- Be kind"})
    done = cli.json("import")
    assert (done["retired"], done["private"]["new"]) == (1, 1)


def test_a_link_is_private_if_either_end_is(cli, owner, repo, home):
    write(repo, {".gitignore": "notes/\nGEMINI.md\n", "notes/me.md": "- Secretly one"})
    write(home, {"mine.md": "- Secretly two", "theirs.md": "- Never sent"})
    (repo / "AGENTS.md").symlink_to("notes/me.md")
    (repo / "GEMINI.md").symlink_to(home / "mine.md")
    (repo / "CLAUDE.md").symlink_to(home / "theirs.md")
    commit(repo), cli.ok("import")
    assert texts(owner, "acme/api") == ["Ours"]
    assert cli.ok("context").count("Secretly") == 2 and "Never sent" not in cli.ok("context")


@pytest.mark.parametrize("named", ["notes/me.md", "notes", "../home/home.md", "../home"])
def test_naming_a_private_file_does_not_share_it(cli, owner, files, named):
    cli.ok(f"import {named} --team acme --yes")
    assert texts(owner, "acme/api") == ["Ours"] and "Secretly" in cli.ok("context")
    cli.ok("import -", "- Piped")
    assert texts(owner, "acme/api") == ["Ours", "Piped"]


def test_what_an_earlier_import_shared_is_taken_back(cli, owner, files, monkeypatch):
    leaked = {"filename": "notes/me.md", "text": FILES["notes/me.md"], "origin": "found", "place": "ab"}
    owner.api.post("/projects/acme/api/sync", json={"files": [leaked]}).raise_for_status()
    monkeypatch.setenv("HERMIT_KEY", owner.key)
    assert "Took back 1 memory of notes/me.md" in cli("import").stderr
    assert "Secretly" not in everything_seen_by(owner) and "job hunting" in cli.ok("context")


def test_private_files_stay_behind_when_the_project_moves_into_a_team(cli, hermit, demo, files):
    cli.ok("import")
    ids = {memory["text"]: memory["id"] for memory in exported(demo, "acme/api")}
    (
        cli.ok(f"update {ids['Secretly use vim']} Secretly use emacs"),
        cli.ok(f"forget {ids['Secretly skip lunch']}"),
    )
    create_team(admin := hermit.user("demo", scope="admin"))
    credit = demo.credit()
    move(admin, "@me/acme/api").raise_for_status()
    assert demo.credit() == credit
    member = join(admin, hermit.user("member", scope="admin"))
    assert texts(member, "acme/api") == ["Use pnpm"] and "me.md" not in everything_seen_by(member)
    assert cli.json("import")["private"]["new"] == 0
    context = cli.ok("context")
    assert context.count("Secretly") == 4 and "emacs" in context


def test_an_ignored_file_stays_private_when_named_from_outside_its_repository(
    cli, owner, repo, files, monkeypatch
):
    monkeypatch.chdir(repo.parent)
    cli.ok("import api/notes/me.md api/CLAUDE.md -p acme/api")
    assert texts(owner, "acme/api") == ["Ours", "Use pnpm"] and "job hunting" in cli.ok("context -p acme/api")


def test_a_teams_profile_takes_an_import_and_leaves_private_files_to_their_owner(cli, owner, files):
    cli.ok("import CLAUDE.md notes/me.md -p acme/@team")
    assert texts(owner, "acme/@team") == ["Use pnpm"] and "job hunting" in cli.ok("context")


def test_an_agent_cannot_import_a_local_file_into_a_team(owner, demo):
    def sent_to(project):
        return demo.tool(
            "hermit_import", project=project, text="- Secretly use vim", filename="CLAUDE.local.md"
        )

    assert "@me/acme/api+private" in sent_to("acme/api").text and texts(owner, "acme/api") == ["Ours"]
    assert not sent_to("@me/acme/api+private").is_error


@pytest.mark.parametrize("way", ["move", "restore", "restore and move"])
def test_private_files_that_are_not_synced_stay_behind_too(hermit, cli, demo, home, files, way):
    cli.ok("import CLAUDE.md -p shop"), cli.ok(f"import --add-only notes/me.md {home / 'home.md'} -p shop")
    demo.tool("hermit_import", project="shop", text="- Secretly use vim", filename="CLAUDE.local.md")
    # As in stored format 2, which tells only that git did not track it.
    old = {"filename": "old.md", "text": "- Secretly old", "origin": "found", "place": "0123456789ab"}
    demo.api.post("/projects/shop/sync", json={"files": [old]}).raise_for_status()
    create_team(admin := hermit.user("demo", scope="admin"))
    if way == "restore and move":
        export = cli.ok("export -p shop")
        demo.api.delete("/projects/shop"), cli.ok("restore -", export)
    if way != "restore":
        assert "notes/me.md" in move(admin, "shop").json()["notices"][0]
        assert cli.ok("context -p acme/shop").count("Secretly") == 4
    else:
        cli.ok("restore - -p acme/shop --share", cli.ok("export -p shop"))
    assert texts(demo, "acme/shop") == ["Use pnpm"]
