import pytest

from hermit.transfer import imports
from hermit_cli.helpers import rules_files
from tests.support.memories import bullets, exported, texts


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
        repo, {"CLAUDE.md": f"- Use pnpm\n\n{imports}", ".env": "HOST=db\n", "web/AGENTS.md": "- Use npm\n"}
    )
    (repo / ".cursorrules").symlink_to(home / "linked.md")
    left_out = {entry["file"] for entry in cli.json("import")["leftOut"]}
    assert left_out == {"../home/private.md", ".env", ".git/HEAD", "gone.md", ".cursorrules", "web/AGENTS.md"}
    assert texts(demo, "acme/api") == ["Use pnpm"]


def test_a_preview_gives_the_whole_cost_and_the_import_passes_the_cap(cli, demo, repo):
    write(repo, {"AGENTS.md": bullets(310), "CLAUDE.md": bullets(2) + "\n- Use pnpm"})
    assert "Would save 311 memories to acme/api for 15.55 credits" in cli.ok("import --dry-run")
    assert demo.credit() == 49.98
    done = cli.json("import")
    assert (done["new"], done["cost"], len(done["files"][0]["ids"])) == (311, 15.55, 310)
    assert (len(texts(demo, "acme/api")), demo.credit()) == (311, 34.43)


@pytest.mark.settings(allowance=0)
def test_an_import_that_runs_out_of_credit_says_what_was_saved(cli, hermit, repo):
    hermit.user("demo", credits=1)
    write(repo, {"AGENTS.md": bullets(3), "CLAUDE.md": bullets(30, "Law")})
    assert "Saved before that: 3 memories" in cli.refused("import")


@pytest.mark.parametrize("encoding", ["utf-16", "utf-8-sig", "cp1252"])
def test_a_file_saved_on_windows_reads_the_same(cli, demo, repo, encoding):
    (repo / "notes.txt").write_bytes("- Café first\r\n".encode(encoding))
    cli.ok("import notes.txt")
    assert texts(demo, "acme/api") == ["Café first"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"%PDF-1.7", "PDF"), (b" \n", "empty"), (b"- a\n" * 60_000, "200 KB"), (None, "No such")],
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
    assert rules_files.MAX_BYTES == imports.MAX_FILE_BYTES
