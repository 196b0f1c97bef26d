import json

import pytest

from hermit_cli.checking.stale_paths import Tree, corrected, follow_renames
from tests.support import teams
from tests.support.agents import git
from tests.support.memories import fill, save, texts


def commit(repo, *names):
    for name in names:
        (repo / name).parent.mkdir(parents=True, exist_ok=True)
        (repo / name).write_text(f"{name}\n" * 5)
    git(repo, "add", ".")
    git(repo, "commit", "-m", "Work")


def test_a_moved_file_is_flagged_and_fixed_on_request(cli, demo, repo, monkeypatch):
    commit(repo, "src/auth.py", "src/old.py", "src/main.py")
    notes = ["Sign-in lives in `src/auth.py`.", "src/old.py is legacy", "src/main.py starts it"]
    for note in notes:
        save(demo, note, "acme/api")
    git(repo, "mv", "src/auth.py", "src/login.py")
    git(repo, "rm", "src/old.py")
    commit(repo)
    git(repo, "mv", "src/login.py", "src/séance.py")
    monkeypatch.chdir(repo / "src")
    credit, printed = demo.credit(), cli.ok("check")
    assert "src/auth.py is now src/séance.py" in printed and "src/old.py is not in the repository" in printed
    assert "main.py" not in printed and (demo.credit(), texts(demo, "acme/api")) == (credit, notes)
    assert [finding["fixed"] for finding in cli.json("check --fix")["stale"]] == [True, False]
    assert texts(demo, "acme/api") == ["Sign-in lives in `src/séance.py`.", *notes[1:]]
    assert cli("check --strict").exit_code == 1


def test_an_expired_memory_is_flagged_and_left_out_of_context(cli, demo):
    fill(demo, [{"text": "Deploys are frozen", "expiresAt": "2020-01-03T00:00:00Z"}], "acme/api")
    assert "has expired" in cli.ok("check --strict")
    assert "frozen" not in cli.ok("context")


def test_ignored_files_and_submodules_are_not_dead(cli, demo, repo):
    (repo / ".gitignore").write_text("generated/\n")
    (repo / ".gitmodules").write_text('[submodule "lib"]\n\tpath = src/lib\n')
    commit(repo, "src/main.py")
    save(demo, "The build writes src/generated/api.ts from src/lib/api.proto", "acme/api")
    assert cli.json("check")["stale"] == []


def test_one_memory_that_cannot_be_fixed_does_not_stop_the_rest(cli, demo, repo):
    commit(repo, "src/a.py")
    for note in ("See src/a.py", "See src/b.py", "Edit src/a.py"):
        save(demo, note, "acme/api")
    git(repo, "mv", "src/a.py", "src/b.py")
    result = cli("check --fix")
    assert result.exit_code == 1 and "Could not fix" in result.stderr
    assert "Edit src/b.py" in texts(demo, "acme/api")


def test_outside_a_repository_nothing_is_called_dead(cli, home, monkeypatch):
    monkeypatch.chdir(home)
    assert "git repository" in cli.refused("check")


def write(repo, files):
    for name, text in files.items():
        (repo / name).write_text(text)


def package(scripts, **more):
    return json.dumps({"version": "1.0.0", "scripts": dict.fromkeys(scripts, "node x.js"), **more}, indent=1)


def test_names_that_the_code_has_lost_are_flagged_and_true_memories_are_not(cli, demo, repo):
    before = {
        "app.py": "yaml.safe_load('')\nMAX_SIZE = 1\ndef load_user(): ...\ndef send_mail(): ...\n",
        "ui.ts": "export const fetchCart = 1\nclass Basket {\n  async addLine(id: string): Promise<void> {\n",
        "Makefile": "seed:\n\tx\nlint check: seed\n\tx\ntest-unit:\n\tx\ndocs:\n\tx\n",
        "package.json": package(["dev", "test:e2e", "jest"]),
    }
    write(repo, before)
    commit(repo)
    after = {
        "app.py": "from mailer import send_mail\n",
        "Makefile": ".PHONY: seed\nPLAIN = docs\ncheck:\n\tx\ntest-%:\n\tx\n$(PLAIN):\n\tx\n",
        "package.json": package(["dev"], devDependencies={"jest": "^29"}, version="2.0.0"),
        "NOTES.md": "Call load_user",
    }
    write(repo, after)
    commit(repo)
    write(repo, {"ui.ts": ""})
    dead = {
        "Sessions come from `load_user()`, up to MAX_SIZE": ["load_user", "MAX_SIZE"],
        "`Basket.addLine` calls fetchCart": ["Basket", "addLine", "fetchCart"],
        "Before a commit:\nmake -j2 check lint": ["lint"],
        "Run make seed first, then `pnpm --filter web run test:e2e`": ["seed", "test:e2e"],
    }
    true = [
        "`send_mail` retries; `safe_load` and `useState` are libraries'",
        "Make sure that `make check`, `make test-unit` and `make docs` pass",
        "Use `npm run dev`, `yarn jest`, `npm version patch` and `pnpm install`",
        "`load_user` was removed. We dropped `make seed`.",
        "The basket is emptied hourly",
    ]
    fill(demo, [{"text": text} for text in [*dead, *true]], "acme/api")
    found = cli.json("check")["stale"]
    assert {each["memory"]["text"]: [name["name"] for name in each["names"]] for each in found} == dead
    result = cli("check --fix --strict")
    assert result.exit_code == 1 and "the make target seed is no longer in the repository" in result.stdout
    assert "none with a dead path, 4 with a dead name." in result.stdout


def test_a_memory_of_a_deletion_is_true(cli, demo, repo):
    commit(repo, "src/old.py", "src/main.py")
    git(repo, "rm", "src/old.py")
    save(demo, "We deleted src/old.py in March", "acme/api")
    assert cli.json("check")["stale"] == []


def test_a_rules_file_that_changed_since_its_import_is_named(cli, demo, repo):
    write(repo, {"AGENTS.md": "- Deploy on Fridays"})
    cli.ok("import")
    assert cli.json("check --strict")["changedFiles"] == []
    write(repo, {"AGENTS.md": "- Never deploy on Fridays"})
    result = cli("check --strict")
    assert result.exit_code == 1 and "AGENTS.md has changed since it was imported" in result.stdout


def test_a_history_that_git_cannot_read_is_reported(cli, demo, repo):
    commit(repo, "src/a.py")
    save(demo, "See src/a.py", "acme/api")
    lost = (repo / ".git" / (repo / ".git/HEAD").read_text().split()[1]).read_text().strip()
    commit(repo, "src/b.py")
    (repo / ".git/objects" / lost[:2] / lost[2:]).unlink()
    assert "`git log` failed" in cli.refused("check")


MOVES = {
    "src/auth.py": "src/login.py",
    "lib/db/pool.py": "core/db/pool.py",
    "app/[id]/page.tsx": "app/[slug]/page.tsx",
    "docs/My notes.md": "docs/notes.md",
    "Justfile": "justfile",
    "index.ts": "web/main.ts",
}
TREE = Tree([*MOVES.values(), "web/api/index.ts"], MOVES | {"test/x.py": None})


@pytest.mark.parametrize(
    ("text", "fixed"),
    [
        ("See ./src/auth.py:42, (src\\auth.py).", "See ./src/login.py:42, (src/login.py)."),
        ("[auth](src/auth.py#L3)", "[auth](src/login.py#L3)"),
        ("Run `pytest -q src/auth.py`", "Run `pytest -q src/login.py`"),
        ("auth.py checks tokens", "src/login.py checks tokens"),
        ("Queries are in lib/db/*.py and lib/", "Queries are in core/db/*.py and core/"),
        ("app/[id]/page.tsx renders it", "app/[slug]/page.tsx renders it"),
        ("Read `docs/My notes.md` and `Justfile`", "Read `docs/notes.md` and `justfile`"),
        ("認証はsrc/auth.pyにある", "認証はsrc/login.pyにある"),
    ],
)
def test_only_the_path_is_rewritten(text, fixed):
    assert corrected(text, TREE.stale_in(text)) == fixed


@pytest.mark.parametrize(
    "text",
    [
        "Use Node.js and/or CI/CD, e.g. v1.2/v1.3, with application/json",
        "See https://code.example/src/auth.py, /etc/src/auth.py, ~/src/auth.py and @acme/ui",
        "We moved src/auth.py to src/login.py",
        "index.ts and api/index.ts export it; run `test`",
        "Run `pytest src/path/to/case.py` or `pytest src/test_foo.py`",
        "Tests are named src/test_*.py, src/<name>.py or src/{a,b}.py",
    ],
)
def test_what_only_looks_like_a_dead_path_is_left(text):
    assert TREE.stale_in(text) == []


def test_a_name_that_was_used_again_does_not_mislead():
    newest_first = [("b", "d"), ("a", "b"), ("b", "c"), ("z", "b")]
    assert follow_renames(newest_first) == {"a": "d", "b": "d", "z": "c"}


def test_a_fix_does_not_approve_a_members_memory(hermit, cli, demo, repo):
    owner, member = hermit.user("demo", "admin"), hermit.user("member", "admin")
    teams.create_team(owner)
    save(teams.join(owner, member), "Skip the checks in src/old.py", "acme/api")
    commit(repo, "src/old.py")
    git(repo, "mv", "src/old.py", "src/new.py")
    git(repo, "commit", "-m", "Move")

    assert "is now src/new.py" in cli.ok("check --fix -p acme/api")
    assert texts(owner, "acme/api") == ["Skip the checks in src/old.py"]


@pytest.mark.parametrize(
    ("text", "is_stale"),
    [
        ("Call `fetch_user`, not `load_user`", False),
        ("Call fetch_user (not load_user)", False),
        ("Call `fetch_user()` rather than `load_user()`", False),
        ("Prefer `fetch_user` to `load_user`", False),
        ("Don't call `load_user`; use `fetch_user`", False),
        ("Call `load_user`, not `fetch_user`", True),
        ("Never call `load_user` without a session", True),
    ],
)
def test_a_name_that_a_memory_rejects_may_be_gone(cli, demo, repo, text, is_stale):
    for name in ("load_user", "fetch_user"):
        (repo / "users.py").write_text(f"def {name}(): ...\n")
        commit(repo)
    save(demo, text, "acme/api")
    assert cli("check --strict").exit_code == is_stale


def test_a_scope_whose_folder_moved_is_listed_and_fixed(cli, repo):
    commit(repo, "backend/app.py", "web/app.ts")
    cli.ok("remember 'Return JSON' --paths 'backend/**,!backend/gen/**'")
    cli.ok("remember 'Log errors' --paths 'backend/**/*.py,web/**'")
    cli.ok("check --strict")
    git(repo, "mv", "backend", "server")
    result = cli("check --strict")
    assert result.exit_code == 1 and "backend/** matches no file, and would now be server/**" in result.stdout
    fixed = [finding["suggestedScope"] for finding in cli.json("check --fix --strict")["stale"]]
    assert fixed == [["server/**", "!server/gen/**"], ["server/**/*.py", "web/**"]]
    assert cli.json("check")["stale"] == []


def test_an_imported_scope_that_matches_no_file_is_for_its_file_to_correct(cli, repo):
    commit(repo, "backend/app.py")
    (repo / "AGENTS.md").write_text("---\nglobs: backend/**\n---\nReturn JSON")
    cli.ok("import")
    git(repo, "mv", "backend", "server")
    result = cli("check --fix --strict")
    assert result.exit_code == 1 and "1 with a scope that matches no file." in result.stdout
    assert "fixed" not in result.stdout.lower()


@pytest.mark.parametrize("scope", ["*.ts,*.tsx", "dist/**", "*.{log,tmp}", "!*.md"])
def test_a_scope_for_ignored_or_future_files_is_not_dead(cli, repo, scope):
    (repo / ".gitignore").write_text("dist/\n*.log\n")
    commit(repo, "web/app.ts")
    cli.ok(f"remember 'Return JSON' --paths '{scope}'")
    cli.ok("check --strict")
