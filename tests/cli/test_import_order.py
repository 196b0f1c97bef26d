"""A sync never goes backwards, and what the start hook asks about a checkout's rules files."""

import itertools
from functools import partial

import pytest

from hermit.login import Login
from hermit_cli.importing import positions
from hermit_cli.importing.authority import compare
from hermit_cli.importing.unasked import sync_committed
from tests.cli.test_import import in_force, write
from tests.support.agents import git
from tests.support.faults import Fault
from tests.support.memories import bullets
from tests.support.teams import switch

ORIGIN = "git@code.example:acme/api.git"
OLD, NEW = "- Use Node 18\n- Be brief\n", "- Use Node 22\n- Be brief\n"


@pytest.fixture
def commit(repo, monkeypatch):
    """Commits these files, a minute after the commit before. None deletes one."""
    git(repo, "branch", "-M", "main")
    moments = itertools.count(1_700_000_000, 60)

    def commit(files, folder=repo):
        write(folder, {name: text for name, text in files.items() if text})
        for name in (name for name, text in files.items() if not text):
            (folder / name).unlink()
        monkeypatch.setenv("GIT_COMMITTER_DATE", f"{next(moments)} +0000")
        git(folder, "add", ".")
        git(folder, "commit", "-m", "Work")

    return commit


@pytest.fixture
def clone(repo, monkeypatch):
    numbers = itertools.count()

    def clone(*options):
        git(repo.parent, "clone", *options, repo.as_uri(), folder := repo.with_name(f"clone{next(numbers)}"))
        git(folder, "remote", "set-url", "origin", ORIGIN)
        monkeypatch.chdir(folder)
        return folder

    return clone


@pytest.fixture
def upgraded(cli, repo, commit):
    """Main has moved from Node 18 to 22 and is imported. The branch `old` has a later commit."""
    commit({"AGENTS.md": OLD})
    git(repo, "branch", "old")
    commit({"AGENTS.md": NEW}), cli.ok("import")
    git(repo, "checkout", "old"), commit({"README": "Later"}), git(repo, "checkout", "main")


def squash_on_old(repo, commit):
    git(repo, "checkout", "old"), commit({"AGENTS.md": OLD + "- Squash commits\n"})


@pytest.mark.parametrize("options", [["--depth=1"], ["--single-branch"], []], ids=str)
@pytest.mark.parametrize("edited", [False, True])
def test_an_older_branch_puts_no_rule_back(cli, demo, repo, commit, clone, upgraded, options, edited):
    if edited:
        squash_on_old(repo, commit)  # The clone then takes `old` for the default branch too.
    clone("--branch=old", *options)
    assert "older than the last sync of AGENTS.md" in cli.refused("import")
    assert in_force(demo).keys() == {"Use Node 22", "Be brief"}


@pytest.mark.parametrize("detached", [False, True])
def test_a_shallow_clone_of_the_newest_commit_imports(cli, demo, commit, clone, upgraded, detached):
    commit({"README": "One"}), commit({"AGENTS.md": NEW.replace("22", "24")}), commit({"README": "Two"})
    folder = clone("--depth=1")
    if detached:
        git(folder, "checkout", "--detach")
    assert cli.json("import")["updated"] == 1 and "Use Node 24" in in_force(demo)


@pytest.mark.parametrize("options", [None, ["--depth=1"], ["--single-branch"]], ids=str)
def test_main_repairs_what_an_older_branch_forced_in(cli, demo, repo, commit, clone, upgraded, options):
    squash_on_old(repo, commit), cli.ok("import --yes"), git(repo, "checkout", "main")
    if options:
        clone(*options)
    cli.ok("import")
    assert in_force(demo).keys() == {"Use Node 22", "Be brief"}


def test_main_repairs_a_record_that_has_no_position(cli, demo, repo, commit, upgraded):
    squash_on_old(repo, commit), git(repo, "checkout", "main")
    file = {"filename": "AGENTS.md", "text": OLD + "- Squash commits\n", "origin": "found"}
    demo.api.post("/projects/acme/api/sync", json={"files": [file]}).raise_for_status()
    cli.ok("import")
    assert in_force(demo).keys() == {"Use Node 22", "Be brief"}


def test_a_main_that_has_not_pulled_is_older_whatever_it_committed(cli, repo, commit, clone, monkeypatch):
    commit({"AGENTS.md": OLD})
    behind = clone()
    monkeypatch.chdir(repo), commit({"AGENTS.md": NEW}), cli.ok("import")
    monkeypatch.chdir(behind), commit({"AGENTS.md": OLD + "- Squash commits\n"}, behind)
    assert "older" in cli.refused("import")


def test_an_amended_commit_and_a_squashed_branch_are_newer(cli, demo, repo, commit, upgraded):
    write(repo, {"AGENTS.md": NEW.replace("22", "23")})
    git(repo, "commit", "--amend", "-am", "Work"), cli.ok("import")
    git(repo, "checkout", "-b", "feature"), commit({"AGENTS.md": NEW.replace("22", "24")}), cli.ok("import")
    git(repo, "checkout", "main"), commit({"AGENTS.md": NEW.replace("22", "25")}), cli.ok("import")
    assert "Use Node 25" in in_force(demo)


def test_a_sync_that_lands_meanwhile_is_not_overwritten(cli, hermit, demo, commit, upgraded):
    commit({"AGENTS.md": NEW.replace("22", "23")})
    newer = {"files": [{"filename": "AGENTS.md", "text": NEW.replace("22", "24")}]}
    other = demo.on(hermit.instance())
    hermit.faults.before("TransactWriteItems", lambda: other.api.post("/projects/acme/api/sync", json=newer))
    assert "synced from another checkout meanwhile" in cli.refused("import")
    assert "Use Node 24" in in_force(demo)


def sources(user):
    return user.api.get("/projects/acme/api/watchlist").json()["sources"]


def compared(user, folder):
    return compare(folder, next(each for each in sources(user) if each["name"] == "AGENTS.md"))


def test_a_checkout_that_changes_or_deletes_a_file_has_moved_on(demo, repo, commit, upgraded):
    assert compared(demo, repo) is None
    git(repo, "checkout", "-b", "feature"), write(repo, {"AGENTS.md": "- Be brief\n"})
    assert compared(demo, repo) == (["Be brief"], True, [])
    commit({})
    assert compared(demo, repo) == (["Be brief"], True, [])
    write(repo, {"AGENTS.md": ""})
    assert compared(demo, repo) == ([], True, [])
    (repo / "AGENTS.md").unlink()
    assert compared(demo, repo) == ([], True, [])
    commit({})
    assert compared(demo, repo) == ([], True, [])


def test_an_older_checkout_withdraws_only_what_it_dropped_itself(demo, repo, commit, clone, upgraded):
    assert compared(demo, clone("--depth=1", "--branch=old")) == (["Use Node 18", "Be brief"], False, [])
    git(repo, "checkout", "old"), commit({"AGENTS.md": "- Use Node 18\n"})
    assert compared(demo, repo) == (["Use Node 18"], False, ["Be brief"])
    git(repo, "checkout", "main~2")
    assert compared(demo, repo) == ([], False, [])


def test_a_file_outside_a_sparse_checkout_is_only_missing(cli, demo, commit, clone):
    commit({"web/AGENTS.md": OLD}), cli.ok("import")
    assert compare(clone("--sparse"), sources(demo)[0]) == ([], False, [])


@pytest.mark.parametrize("committed", [False, True], ids=["untracked", "on a branch"])
def test_a_shallow_main_only_lacks_a_file_that_it_never_had(cli, demo, repo, commit, clone, start, committed):
    (
        git(repo, "checkout", "-b", "feature"),
        (commit if committed else partial(write, repo))({"AGENTS.md": "- One"}),
    )
    cli.ok("import")
    git(repo, "checkout", "main"), git(repo, "clean", "-f"), commit({"README": "Later"})
    folder = clone("--depth=1")
    assert (compared(demo, folder), start(folder=folder)) == (([], False, []), [])


@pytest.fixture
def start(url, repo, demo):
    def start(user=demo, folder=repo, known=None):
        return sync_committed(folder, "acme/api", Login(url, user.key), known or sources(user))

    return start


def test_a_commit_on_main_is_synced_unasked_and_paid_for_once(demo, repo, commit, upgraded, start):
    commit({"AGENTS.md": NEW.replace("22", "24")})
    write(repo, {"AGENTS.md": NEW.replace("22", "26")})
    credit, before = demo.credit(), sources(demo)
    assert start() == ["AGENTS.md"]
    start(known=before)
    assert (start(), demo.credit()) == ([], round(credit - 0.05, 2))
    assert in_force(demo).keys() == {"Use Node 24", "Be brief"}


def test_a_repositorys_only_branch_is_its_default(cli, repo, commit, start):
    git(repo, "branch", "-M", "develop"), commit({"AGENTS.md": OLD}), cli.ok("import")
    commit({"AGENTS.md": NEW})
    assert start() == ["AGENTS.md"]


def test_nothing_else_is_synced_unasked(cli, demo, repo, commit, upgraded, start):
    write(repo, {"AGENTS.md": NEW + "- Uncommitted\n"})
    assert start() == []
    git(repo, "checkout", "-b", "feature"), commit({})
    assert start() == []
    git(repo, "checkout", "-B", "main", "main~")
    assert start() == []
    git(repo, "reset", "--hard", "feature"), write(repo, {"AGENTS.md": NEW + "- Imported by hand\n"})
    cli.ok("import")
    assert start() == [] and "Imported by hand" in in_force(demo)


def test_most_of_a_file_is_never_retired_unasked_and_holds_up_no_other(cli, demo, commit, start):
    commit({"AGENTS.md": OLD, "CLAUDE.md": bullets(4)}), cli.ok("import")
    commit({"AGENTS.md": NEW, "CLAUDE.md": None})
    assert start() == ["AGENTS.md"] and len(in_force(demo)) == 6


def test_nor_are_many_files_of_one_rule(cli, demo, commit, start):
    files = {f"p{number}/AGENTS.md": f"- Rule {number}" for number in range(3)}
    commit(files), cli.ok("import"), commit(dict.fromkeys(files))
    assert start() == [] and len(in_force(demo)) == 3


def test_a_rule_is_followed_unasked_into_a_renamed_or_imported_file(cli, demo, commit, start):
    commit({"CLAUDE.md": NEW + "- Be kind\n\n@a.md", "a.md": "- Use tabs", "b.md": "- Be kind"})
    cli.ok("import")
    commit({"CLAUDE.md": None, "AGENTS.md": NEW + "\n@b.md", "other.md": "- No rule"})
    assert sorted(start()) == ["AGENTS.md", "CLAUDE.md", "a.md", "b.md"]
    assert in_force(demo) == {"Use Node 22": "AGENTS.md", "Be brief": "AGENTS.md", "Be kind": "b.md"}


def test_a_read_only_key_asks_once_and_an_outage_is_asked_again(hermit, demo, commit, upgraded, start):
    commit({"AGENTS.md": NEW.replace("22", "24")})
    reader, known = hermit.user("demo", scope="read"), sources(demo)
    assert start(reader) == []
    with hermit.faults.recording() as requests:
        assert (start(reader, known=known), requests) == ([], [])
    hermit.faults.fail(Fault.THROTTLE, "TransactWriteItems", times=1000)
    assert start() == []
    hermit.faults.clear()
    assert start() == ["AGENTS.md"]


@pytest.mark.parametrize("hidden", [False, True])
def test_members_propose_a_commit_once_and_an_owners_start_applies_it(
    cli, hermit, owner, demo, commit, start, monkeypatch, hidden
):
    switch(owner, needsApproval=hidden).raise_for_status()
    monkeypatch.setenv("HERMIT_KEY", owner.key)
    commit({"AGENTS.md": OLD}), cli.ok("import")
    commit({"AGENTS.md": NEW + "- Be kind\n"})
    credit, before = owner.credit(), sources(demo)
    assert (start(), start(), start(known=before)) == (["AGENTS.md"], [], [])
    assert owner.credit() == round(credit - 0.1, 2) and "Use Node 18" in in_force(owner)
    assert start(owner) == ["AGENTS.md"]
    assert in_force(owner, "suggestedBy") == dict.fromkeys(["Ours", "Use Node 22", "Be brief", "Be kind"])
    assert owner.api.get("/projects/acme/api/waiting").json()["total"] == 0


def test_a_copy_without_git_does_not_undo_a_sync(cli, upgraded, tmp_path, monkeypatch):
    write(folder := tmp_path / "unpacked", {"AGENTS.md": OLD})
    monkeypatch.chdir(folder)
    assert "older than the last sync" in cli.refused("import -p acme/api")


def test_one_walk_finds_each_files_last_commit(repo, commit, monkeypatch):
    names = ["AGENTS.md", "a b/AGENTS.md", "[é]/AGENTS.md", "both.md"]
    commit(dict.fromkeys(names, OLD) | {"both.md": "1\n\n\n\n2\n"})
    git(repo, "checkout", "-b", "side"), commit({names[1]: NEW, "both.md": "one\n\n\n\n2\n"})
    git(repo, "checkout", "main"), commit({names[2]: NEW, "both.md": "1\n\n\n\ntwo\n"})
    git(repo, "merge", "--no-edit", "side")
    singly = [positions.History(repo).position(name, {}) for name in names]
    (history := positions.History(repo)).expect(names)
    monkeypatch.delattr(positions, "log_of")
    assert [history.position(name, {}) for name in names] == singly and len(set(singly)) == 4
