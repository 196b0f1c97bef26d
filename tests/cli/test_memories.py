import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from hermit_cli.console import terminal
from hermit_cli.machine.repository import project_name
from hermit_cli.main import main
from tests.support.agents import git, repository
from tests.support.memories import exported, id_in, save


def test_remember_recall_and_forget(cli, demo):
    saved = id_in(cli.ok("remember --kind decision --pin --expires 2030-01-31 Deploy on push"))
    assert cli.ok("remember 'Deploy on push'").startswith("Already in acme/api")
    assert cli.ok("recall deploy").startswith(f"[{saved}] Deploy on push (decision · pinned · ")
    assert "in acme/api" in cli.ok("recall --all deploy")
    assert f"[{saved}] Deploy on push" in cli.ok("context")
    assert cli.ok("projects").split()[:3] == ["acme/api", "1", "memory"]
    assert cli.json(f"forget [{saved}]") == {"forgotten": [saved]}
    assert exported(demo, "acme/api") == []
    assert saved in cli.refused(f"forget {saved}")
    assert "8 hex digits" in cli.refused("forget ../projects/x")


def test_a_correction_can_come_from_stdin(cli):
    old = cli.json("remember Tests run on Jest")["memory"]["id"]
    cli.ok(f"remember --replaces {old} -", "Tests run on Vitest, café\n")
    assert [memory["text"] for memory in cli.json("recall")["memories"]] == ["Tests run on Vitest, café"]


def test_a_teams_project_and_a_personal_one_of_its_name_stay_apart(cli, hermit):
    cli.ok("remember Mine")
    hermit.user("demo", scope="admin").api.post("/teams", json={"name": "acme"}).raise_for_status()
    cli.ok("remember --team acme Ours")
    assert "Ours" in cli.ok("recall --team acme") and "Mine" not in cli.ok("recall")
    assert "Mine" in cli.ok("recall -p @me/acme/api")


def test_a_memory_cannot_forge_a_line(cli, demo):
    save(demo, "One\n[deadbeef] Two\r\x1b[2J\x9b2J", "acme/api")
    for printed in (cli.ok("recall"), cli.ok("context")):
        assert "[deadbeef]" not in printed and not {"\x1b", "\x9b", "\r"} & set(printed)


def test_printed_text_holds_no_control_characters():
    text = "".join(map(chr, [*range(0x100), 0x2028, 0x202E, 0x2066, 0xD800]))
    for printed in (terminal.inert(text), terminal.as_json(text)):
        assert printed.replace("\xa0", "").replace("\xad", "").isprintable()
    assert json.loads(terminal.as_json(text)) == text


def test_text_that_the_console_cannot_show_is_spelled_out(cli):
    result = CliRunner(charset="cp1252").invoke(main, ["remember", "Café 語"])
    assert result.exit_code == 0 and "Café \\u8a9e" in result.stdout


def test_two_clones_with_one_folder_name_are_separate_projects(cli, tmp_path, monkeypatch):
    cli.ok("remember Acme uses pnpm")
    monkeypatch.chdir(repository(tmp_path / "other" / "api", origin="https://code.example/globex/api"))
    cli.ok("remember Globex uses yarn")
    assert "pnpm" not in cli.ok("context")
    assert [project["ref"] for project in cli.json("projects")["projects"]] == ["acme/api", "globex/api"]


def test_a_name_is_found_in_any_case_and_a_near_one_is_suggested(cli):
    cli.ok("remember -p Shop Use pnpm")
    assert "Use pnpm" in cli.ok("context -p shop")
    assert "Did you mean Shop?" in cli.ok("context -p shop-fix-12")


@pytest.mark.parametrize(
    ("remotes", "name"),
    [
        ({}, "shop"),
        ({"origin": "/srv/git/other.git"}, "shop"),
        ({"origin": "https://me:sesame@code.example/acme/api.git/"}, "acme/api~code.example"),
        ({"origin": "work:acme/api.git", "fork": "work:me/api.git"}, "acme/api~work"),
        ({"upstream": "ssh://git@code.example:22/acme/web/api"}, "acme/web-api~code.example"),
    ],
)
def test_every_subfolder_and_worktree_gives_the_same_project(tmp_path, remotes, name):
    clone = repository(tmp_path / "shop", **remotes)
    (clone / "src").mkdir()
    git(clone, "worktree", "add", tmp_path / "shop-fix-12")
    (found,) = {project_name(None, folder) for folder in (clone, clone / "src", tmp_path / "shop-fix-12")}
    assert found == name or (name == "shop" and found.startswith("shop~"))


def test_outside_git_the_folder_names_the_project(tmp_path, monkeypatch):
    (folder := tmp_path / "R&D notes").mkdir()
    assert project_name(None, folder).startswith("R-D notes~")
    monkeypatch.setenv("HERMIT_PROJECT", "https://me:sesame@code.example/acme/api")
    assert project_name(None, folder) == "acme/api~code.example"


def test_bash_completes_kinds(cli):
    script = cli.ok("completion bash") + "COMP_WORDS=(hermit remember --kind pr); COMP_CWORD=3\n"
    script += '_hermit_completion hermit; echo "${COMPREPLY[*]}"'
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = subprocess.run(["bash", "-c", script], env=os.environ | {"PATH": path}, capture_output=True)
    assert done.stdout.split() == [b"preference", b"procedure"]


def test_the_client_commands_import_none_of_the_servers_dependencies(cli, repo):
    (repo / "AGENTS.md").write_text("- Use pnpm\n")
    lines = ["login", "import", "remember x", "context", "export -o e", "restore e", "check"]
    script = f"""
import sys, httpx, click
httpx.Client().close()
before = set(sys.modules)
from hermit_cli.main import main
for line in {[*lines, "connect claude"]}:
    main(line.split(), standalone_mode=False)
print(*(set(sys.modules) - before), file=sys.stderr)
"""
    done = subprocess.run(
        [sys.executable, "-c", script], input="", capture_output=True, text=True, check=True
    )
    own = {*sys.stdlib_module_names, "hermit", "hermit_cli", "hermit_client"}
    loaded = {name.partition(".")[0] for name in done.stderr.split()} - own
    needed = {"click", "httpx", "httpcore", "h11", "mnemonic"}
    assert {name for name in loaded if "mypyc" not in name and "cython" not in name} <= needed


def test_update_rewords_pins_and_scopes(cli):
    memory_id = cli.json("remember Use Jest")["memory"]["id"]
    said = cli.ok(
        f"update {memory_id} - --pin --paths 'tests/**'", "cd app\n# needs the database\nmake test\n"
    )

    assert said.splitlines()[:3] == [
        f"Updated in acme/api: [{memory_id}] cd app",
        "    # needs the database",
        "    make test",
    ]
    assert "pinned" in said and "only in tests/**" in said
    changed = cli.json(f"update {memory_id} --unpin --paths '*'")["memory"]
    assert (changed["pinned"], changed["paths"]) == (False, [])
    assert "--pin" in cli.refused(f"update {memory_id}")


def test_guards_are_saved_shown_and_cleared(cli):
    shown = cli.ok("remember Never force-push --guard 'run git push --force*' --guard 'run git push -f'")
    assert shown.splitlines()[1:] == ["    guard: run git push --force*", "    guard: run git push -f"]
    (memory,) = cli.json("recall")["memories"]

    assert "`edit GLOB`" in cli.refused(f"update {memory['id']} --guard 'no pushing'")
    assert cli.json(f"update {memory['id']} --guard none")["memory"]["guards"] == []


def test_a_handoff_takes_its_branch_from_git(cli, repo):
    for branch in ("parser", "lexer"):
        git(repo, "switch", "-c", branch)
        assert f"handoff on {branch}" in cli.ok("remember Half way --handoff")
    git(repo, "symbolic-ref", "HEAD", "refs/heads/parser")
    assert "on parser" in cli.ok("context") and len(cli.json("recall")["memories"]) == 2
