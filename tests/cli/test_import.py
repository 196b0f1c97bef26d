import shutil

import pytest

from hermit.globs import applies
from hermit.sync import incoming, limits
from hermit_cli.importing import rules_files, syncing
from tests.support.agents import git
from tests.support.memories import bullets, exported, texts
from tests.support.teams import create_team, join


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def test_rules_files_are_found_from_a_subfolder_and_their_imports_followed(cli, demo, repo, monkeypatch):
    files = {
        "CLAUDE.md": "- Use pnpm\n\n@docs/style.md\n\n```\n@docs/code.md\n```\n\n- Not `@docs/code.md`\n",
        "docs/style.md": "- Indent by two\n- Ask @demo, and see @more/git.md.\n\n@../CLAUDE.md\n",
        "docs/more/git.md": "- Never force a push\n",
        "docs/code.md": "- Not a rule\n",
        ".cursor/rules/web/css.mdc": "- Prefer grid layouts\n",
    }
    write(repo, files)
    (repo / "AGENTS.md").symlink_to("CLAUDE.md")
    monkeypatch.chdir(repo / "docs")
    printed = cli.ok("import")
    sources = {memory["source"] for memory in exported(demo, "acme/api")}
    assert sources == {"AGENTS.md", "docs/style.md", "docs/more/git.md", ".cursor/rules/web/css.mdc"}
    assert "skipped line 5 (code block)" in printed and "@import" not in printed
    assert cli.json("import")["new"] == 0


def test_nothing_outside_the_repository_and_nothing_but_notes_is_sent(cli, demo, repo, home):
    write(home, {"private.md": "- Private\n", "linked.md": "- Linked\n"})
    imports = "@~/private.md\n@../home/private.md\n@.env\n@.git/HEAD\n@gone.md\n"
    write(
        repo,
        {"CLAUDE.md": f"- Use pnpm\n\n{imports}", ".env": "HOST=db\n", "vendor/AGENTS.md": "- Use npm\n"},
    )
    (repo / ".cursorrules").symlink_to(home / "linked.md")
    left_out = {entry["file"] for entry in cli.json("import")["leftOut"]}
    assert left_out == {
        "../home/private.md",
        ".env",
        ".git/HEAD",
        "gone.md",
        ".cursorrules",
        "vendor/AGENTS.md",
    }
    assert texts(demo, "acme/api") == ["Use pnpm"]


def test_a_preview_gives_the_whole_cost_and_the_import_passes_the_cap(cli, demo, repo):
    write(repo, {"AGENTS.md": bullets(310), "CLAUDE.md": bullets(2) + "\n- Use pnpm"})
    assert "Would save 311 memories to acme/api for 15.55 credits" in cli.ok("import --dry-run")
    assert demo.credit() == 49.99
    done = cli.json("import")
    assert (done["new"], done["cost"], len(done["files"][0]["ids"])) == (311, 15.55, 310)
    assert (len(texts(demo, "acme/api")), demo.credit()) == (311, 34.44)


@pytest.mark.settings(allowance=0)
def test_credit_must_cover_a_whole_request_and_what_came_before_is_said(cli, hermit, demo, repo, monkeypatch):
    hermit.user("demo", credits=1)
    write(repo, {"AGENTS.md": bullets(3), "CLAUDE.md": bullets(30, "Law")})
    assert "out of credit" in cli.refused("import") and texts(demo, "acme/api") == []
    monkeypatch.setattr(syncing, "_REQUEST_FILES", 1)
    assert "Saved before that: 3 memories" in cli.refused("import")


@pytest.mark.parametrize("encoding", ["utf-16", "utf-8-sig"])
def test_a_file_saved_on_windows_reads_the_same(cli, demo, repo, encoding):
    (repo / "notes.txt").write_bytes("- Café first\r\n".encode(encoding))
    cli.ok("import notes.txt")
    assert texts(demo, "acme/api") == ["Café first"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"%PDF-1.7\n%\xe2\xe3\xcf\xd3\n", "PDF"),
        (b" \n", "empty"),
        (b"- a\n" * 60_000, "200 KB"),
        (None, "No such"),
    ],
    ids=["binary", "empty", "large", "missing"],
)
def test_a_bad_file_is_named_before_any_is_saved(cli, demo, repo, content, cause):
    write(repo, {"good.md": "- Use pnpm\n"})
    if content:
        (repo / "bad.md").write_bytes(content)
    line = cli.refused("import good.md bad.md")
    assert "bad.md" in line and cause in line and demo.credit() == 50


def test_a_repository_without_rules_says_so(cli):
    assert "Found no rules file" in cli.refused("import")
    assert cli.json("import -", "- Use pnpm")["new"] == 1


def test_the_size_limit_is_the_servers():
    assert rules_files.MAX_BYTES == incoming.MAX_FILE_BYTES
    assert (syncing._REQUEST_BYTES, syncing._REQUEST_FILES) == (incoming.MAX_TOTAL_BYTES, incoming.MAX_FILES)


def in_force(user, field="source"):
    return {memory["text"]: memory[field] for memory in exported(user, "acme/api") if not memory["retired"]}


def test_commands_are_kept_and_rules_are_scoped_to_their_folders(cli, demo, repo):
    files = {
        "AGENTS.md": "Run the full check:\n\n```sh\nmake check\n```\n",
        "web/CLAUDE.md": "- Use grids\n\n@../docs/css.md\n",
        "app/[id]/AGENTS.md": "- Use grids\n",
        "docs/css.md": "- Name colours\n",
        ".cursor/rules/tests.mdc": "---\nglobs: tests/**\n---\n- Never call the network\n",
    }
    write(repo, files)
    cli.ok("import")
    assert in_force(demo, "paths") == {
        "Run the full check: `make check`": [],
        "Use grids": ["app/[id]/**", "web/**"],
        "Name colours": ["web/**"],
        "Never call the network": ["tests/**"],
    }


def test_a_second_import_shows_the_difference_and_makes_it(cli, demo, repo, monkeypatch):
    write(repo, {"web/AGENTS.md": "- Deploy on Fridays\n- Use pnpm\n- Be brief\n"})
    cli.ok("import")
    write(repo, {"web/AGENTS.md": "- Never deploy on Fridays\n- Use pnpm\n"})
    preview = cli.ok("import --dry-run")
    assert "was: Deploy on Fridays" in preview and "Be brief (retired)" in preview
    monkeypatch.chdir(repo / "web")
    assert "(1 updated, 1 retired) for 0.05 credits" in cli.ok("import AGENTS.md")
    assert in_force(demo) == {"Never deploy on Fridays": "web/AGENTS.md", "Use pnpm": "web/AGENTS.md"}


def test_a_renamed_file_is_free_and_a_deleted_one_is_asked_about(cli, demo, repo):
    write(repo, {"CLAUDE.md": bullets(3)})
    cli.ok("import")
    (repo / "CLAUDE.md").rename(repo / "AGENTS.md")
    assert cli.json("import")["cost"] == 0 and set(in_force(demo).values()) == {"AGENTS.md"}
    (repo / "AGENTS.md").unlink()
    assert "retire 3 of the 3 memories from AGENTS.md" in cli.refused("import")
    assert cli.json("import --yes")["retired"] == 3
    assert cli.ok("sources").startswith("AGENTS.md (0 memories · 3 retired")
    assert "--yes" in cli.refused("sources --forget AGENTS.md")
    assert cli.json("sources --forget AGENTS.md --yes")["forgotten"] == 3 and texts(demo, "acme/api") == []


def test_an_unreadable_file_and_what_it_imports_are_not_retired(cli, demo, repo):
    write(
        repo, {"CLAUDE.md": "- Use pnpm\n\n@style.md\n", "style.md": "- Be brief", "AGENTS.md": "- Be kind"}
    )
    cli.ok("import")
    (repo / "CLAUDE.md").write_bytes(bytes(range(256)))
    assert "Left out CLAUDE.md" in cli.ok("import --yes") and len(in_force(demo)) == 3
    write(repo, {"CLAUDE.md": "- Use pnpm\n"})
    assert cli.json("import")["deleted"] == ["style.md"]


def test_a_folder_of_notes_is_imported_and_then_followed(cli, demo, repo):
    note = "---\nname: Flaky login\ntype: feedback\n---\nRetry once.\n\n**Why:** the mock starts late.\n"
    write(repo, {".serena/memories/style.md": "- Use tabs\n- Be brief\n", ".serena/memories/login.md": note})
    assert cli.json("import .serena/memories/")["new"] == 3
    write(repo, {".serena/memories/style.md": "- Use wide tabs\n- Be brief\n"})
    (repo / ".serena/memories/login.md").unlink()
    done = cli.json("import")
    assert (done["new"], done["updated"], done["retired"]) == (0, 1, 1)


def test_files_from_outside_the_repository_never_retire_each_other(cli, demo, home):
    write(home, {"a/notes.md": "- Use pnpm\n", "b/notes.md": "- Use npm\n"})
    for folder in "ab":
        cli.ok(f"import {home}/{folder}/notes.md")
    assert in_force(demo) == {"Use pnpm": "notes.md", "Use npm": "notes.md"}


def test_a_teammates_source_neither_uploads_nor_retires_what_git_does_not_have(cli, hermit, demo, repo):
    owner = hermit.user("owner", scope="admin")
    create_team(owner), join(owner, hermit.user("demo", scope="admin"))
    files = [
        {"filename": name, "text": f"- From {name}", "origin": "named"} for name in ("diary.md", "theirs.md")
    ]
    owner.api.post("/projects/acme/api/sync", json={"files": files}).raise_for_status()
    cli.ok("team link")
    write(repo, {"diary.md": "- Private\n", "AGENTS.md": "- Use pnpm\n"})
    cli.ok("import --yes")
    assert in_force(demo).keys() == {"From diary.md", "From theirs.md", "Use pnpm"}


def commit(repo):
    git(repo, "add", ".")
    git(repo, "commit", "-m", "Work")


def clone(repo, monkeypatch, *options):
    git(repo.parent, "clone", *options, repo.as_uri(), "second")
    git(second := repo.with_name("second"), "remote", "set-url", "origin", "git@code.example:acme/api.git")
    monkeypatch.chdir(second)


def test_files_that_changed_since_their_import_are_found_for_free(cli, demo, repo):
    write(repo, dict.fromkeys(("AGENTS.md", "CLAUDE.md", "web/AGENTS.md"), "- Use pnpm\n"))
    cli.ok("import")
    write(repo, {"AGENTS.md": "- Use pnpm \r\n\r\n", "CLAUDE.md": "- Use npm\n"})
    (repo / "web/AGENTS.md").unlink()
    assert cli.json("check")["changedFiles"] == ["CLAUDE.md", "web/AGENTS.md"]
    assert demo.credit() == 49.95


@pytest.mark.parametrize("options", [[], ["--sparse"]])
def test_a_second_clone_retires_nothing_that_it_merely_lacks(cli, demo, repo, monkeypatch, options):
    files = {
        "AGENTS.md": "- Use pnpm",
        "web/AGENTS.md": "- Use grids\n\n@../CSS.md",
        "CSS.md": "- Name colours",
    }
    write(repo, files | {".gitignore": "notes/", "notes/a.md": "- Be brief"})
    commit(repo)
    cli.ok("import"), cli.ok("import notes")
    before = in_force(demo, "paths")
    clone(repo, monkeypatch, *options)
    assert "Left out notes/a.md: It is not in this checkout" in cli.ok("import --yes")
    assert (in_force(demo, "paths"), cli.json("check")["changedFiles"]) == (before, [])

    monkeypatch.chdir(repo)
    (repo / "notes/a.md").unlink()
    assert cli.json("import")["deleted"] == ["notes/a.md"]


def test_a_shallow_clone_retires_a_file_that_was_deleted_before_it(cli, repo, monkeypatch):
    write(repo, {"AGENTS.md": "- Use pnpm", "CLAUDE.md": "- Be brief"})
    commit(repo), cli.ok("import")
    (repo / "CLAUDE.md").unlink()
    commit(repo), clone(repo, monkeypatch, "--depth=1")
    assert cli.json("import")["deleted"] == ["CLAUDE.md"]


def test_nested_files_stay_in_sync_where_git_does_not_list_them(cli, demo, repo):
    write(repo, {"web/AGENTS.md": "- Deploy on Fridays", "vendor/AGENTS.md": "- Patch it by hand"})
    cli.ok("import"), cli.ok("import vendor/AGENTS.md")
    write(
        repo, {"web/AGENTS.md": "- Never deploy on Fridays", "vendor/AGENTS.md": "- Never patch it by hand"}
    )
    shutil.rmtree(repo / ".git")
    done = cli.json("import --project acme/api")
    assert (done["updated"], done["retired"], done["leftOut"]) == (2, 0, [])


def test_a_scope_given_with_paths_lasts_and_front_matters_is_shown(cli, demo, repo):
    write(repo, {"CLAUDE.md": "- Use grids", ".claude/rules/a.md": "---\npaths: tests/**\n---\n- No network"})
    cli.ok("import CLAUDE.md --paths 'web/**'")
    assert ".claude/rules/a.md (only in tests/**)" in cli.ok("import")
    cli.ok("import CLAUDE.md")
    assert in_force(demo, "paths")["Use grids"] == ["web/**"]
    cli.ok("import CLAUDE.md --paths '*'"), cli.ok("import")
    assert in_force(demo, "paths")["Use grids"] == []


def test_add_only_brings_back_nothing_that_a_person_forgot_or_corrected(cli, demo, repo):
    write(repo, {"AGENTS.md": "- Use pnpm\n- Be brief\n- Be kind\n"})
    forgotten, corrected, _ = cli.json("import")["files"][0]["ids"]
    cli.ok(f"forget {forgotten}"), cli.ok(f"update {corrected} Explain in full")
    write(repo, {"AGENTS.md": "- Use pnpm\n- Be brief\n- Squash merges\n"})
    cli.ok("import --add-only")
    assert in_force(demo).keys() == {"Explain in full", "Be kind", "Squash merges"}


@pytest.mark.parametrize("target", ["CLAUDE.md", "nowhere.md"], ids=["loop", "dangling"])
def test_a_broken_link_is_named_and_retires_nothing(cli, demo, repo, target):
    write(repo, {"AGENTS.md": "- Use pnpm", "CLAUDE.md": "- Be brief"})
    cli.ok("import")
    (repo / "CLAUDE.md").unlink()
    (repo / "CLAUDE.md").symlink_to(target)
    assert all("CLAUDE.md: " in cli.ok(line) for line in ("import --yes", "import . --yes"))
    assert (len(in_force(demo)), cli.json("check")["changedFiles"]) == (2, ["CLAUDE.md"])


def test_front_matter_is_called_skipped_only_if_it_gave_no_scope(cli, repo):
    write(repo, {"a.md": "---\nglobs: db/**\n---\n- Use SQL", "b.md": "---\ntitle: Notes\n---\n- Be brief"})
    assert "skipped" not in cli.ok("import a.md --dry-run")
    assert "skipped line 1 (front matter)" in cli.ok("import a.md --paths 'web/**' --dry-run")
    assert "skipped line 1 (front matter)" in cli.ok("import b.md --dry-run")


@pytest.fixture
def committing(hermit, repo, monkeypatch):
    """Commits these files, or deletes those that are None, by the server's clock."""

    def committing(files):
        write(repo, {name: text for name, text in files.items() if text})
        for name in (name for name, text in files.items() if not text):
            (repo / name).unlink()
        hermit.clock.advance(minutes=1)
        monkeypatch.setenv("GIT_COMMITTER_DATE", f"{hermit.clock.now():%Y-%m-%dT%H:%M:%SZ}")
        commit(repo)
        hermit.clock.advance(minutes=1)

    return committing


@pytest.mark.parametrize("where", ["branch", "edited branch", "clone"])
@pytest.mark.parametrize(
    "change", [{"AGENTS.md": "- Use pnpm 10"}, {"GEMINI.md": "- Be kind"}, {"CLAUDE.md": None}], ids=str
)
def test_an_older_checkout_asks_before_it_puts_older_rules_back(
    cli, demo, repo, committing, monkeypatch, change, where
):
    committing({"AGENTS.md": "- Use pnpm 9", "CLAUDE.md": "- Be brief"})
    cli.ok("import"), clone(repo, monkeypatch), monkeypatch.chdir(repo)
    committing(change), cli.ok("import")
    newer = in_force(demo)
    if where == "clone":
        monkeypatch.chdir(repo.with_name("second"))
    else:
        git(repo, "checkout", "-b", "older", "HEAD~")
    if where == "edited branch" and "CLAUDE.md" not in change:
        write(repo, {"AGENTS.md": "- Use pnpm 9\n\n<!-- To do -->"})

    warning = f"older than the last sync of {next(iter(change))},"
    assert warning in cli("import --dry-run").stderr
    assert warning in cli.refused("import") and in_force(demo) == newer
    cli.ok("import --yes")
    assert in_force(demo).keys() == {"Use pnpm 9", "Be brief"}
    assert cli("import").stderr == ""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-be"])
def test_a_checkout_that_moves_forward_is_not_asked(cli, demo, repo, committing, monkeypatch, encoding):
    (repo / "AGENTS.md").symlink_to("CLAUDE.md")
    for number in (1, 2):
        (repo / "CLAUDE.md").write_text(f"\ufeff- Use pnpm {number}\n", encoding)
        committing({})
    # A sync of the first commit that ran after the second was made.
    git(repo, "checkout", "HEAD~"), cli.ok("import"), git(repo, "checkout", "-")
    assert cli.json("import")["updated"] == 1
    for number in (3, 4):
        write(repo, {"CLAUDE.md": f"- Use pnpm {number}"})
        assert cli.json("import")["updated"] == 1
    committing({"CLAUDE.md": "- Use pnpm 5"}), cli.ok("import")
    committing({"CLAUDE.md": "- Use pnpm 1"}), cli.ok("import")
    assert in_force(demo).keys() == {"Use pnpm 1"}


def test_a_file_that_is_imported_again_is_not_taken_for_an_older_one(cli, demo, repo, committing):
    committing({"AGENTS.md": "- Use pnpm\n\n@style.md", "style.md": "- Be brief"}), cli.ok("import")
    committing({"AGENTS.md": "- Use pnpm"}), cli.ok("import")
    committing({"AGENTS.md": "- Use pnpm\n\n@style.md"})
    assert cli.json("import")["returned"] == 1


def test_one_byte_of_another_encoding_is_refused_by_its_line_and_changes_nothing(cli, demo, repo):
    write(repo, {"AGENTS.md": "- Prices are in €\n- Say “café”\n"}), cli.ok("import")
    write(repo, {"CLAUDE.md": "- Be brief"})
    (repo / "AGENTS.md").write_bytes((repo / "AGENTS.md").read_bytes() + b"- Don\x92t push")
    for line in ("import", "import AGENTS.md"):
        refusal = cli.refused(line)
        assert "AGENTS.md: Line 3 is not valid UTF-8" in refusal and "--encoding" in refusal
    assert texts(demo, "acme/api") == ["Prices are in €", "Say “café”"]


def test_a_named_encoding_is_for_the_files_that_need_it(cli, demo, repo):
    write(repo, {"AGENTS.md": "- Prices are in €\n"})
    (repo / "CLAUDE.md").write_bytes("- Всегда запускай тесты".encode("koi8-r"))
    assert "No encoding has that name" in cli.refused("import CLAUDE.md --encoding koi9")
    cli.ok("import --encoding koi8-r")
    assert texts(demo, "acme/api") == ["Prices are in €", "Всегда запускай тесты"]


@pytest.mark.parametrize(
    ("folder", "other"), [("app/[id]", "app/i"), ("{{cookiecutter.name}}", "cookiecutter.name"), ("a*", "ab")]
)
def test_a_folders_name_is_literal(cli, demo, repo, folder, other):
    write(repo, {f"{folder}/AGENTS.md": "- Use grids"}), cli.ok("import")
    scope = in_force(demo, "paths")["Use grids"]
    assert applies(scope, f"{folder}/a.ts") and not applies(scope, f"{other}/a.ts")


def test_more_files_than_a_project_keeps_are_refused_before_any_is_saved(cli, demo, repo, monkeypatch):
    monkeypatch.setattr(limits, "MAX_SOURCES", 4), monkeypatch.setattr(syncing, "_REQUEST_FILES", 2)
    write(repo, {f"p{number}/AGENTS.md": f"- Rule {number}" for number in range(5)})
    assert cli.refused("import --dry-run") == cli.refused("import")
    assert (texts(demo, "acme/api"), demo.credit()) == ([], 50)


def test_guards_are_shown_in_the_preview_and_the_import(cli, repo):
    write(repo, {"AGENTS.md": "- Never run `git stash`\n"})
    assert "guard: run git stash" in cli.ok("import --dry-run") and "guard: run git stash" in cli.ok("import")
    assert "guard" not in cli.ok("import")
