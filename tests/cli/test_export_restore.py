import json

import httpx
import pytest

from hermit.exports import exporting, restoring, whole_account
from hermit_cli.exporting import export_files
from tests.support.memories import exported, fill, save, texts
from tests.support.teams import add_name, create_team, join


def export_of(repo, memories):
    listed = [{"text": memory} if isinstance(memory, str) else memory for memory in memories]
    (repo / "e.json").write_text(
        json.dumps({"format": "hermit-export-1", "project": "shop", "memories": listed})
    )


def numbered(count):
    return [f"Rule {number} holds" for number in range(count)]


@pytest.fixture
def small_pages(monkeypatch):
    monkeypatch.setattr(export_files, "_PAGE_MEMORIES", 10)
    monkeypatch.setattr(exporting, "_PAGE_BYTES", 7000)


@pytest.mark.without_model
def test_1200_memories_reach_a_new_account_unchanged(cli, hermit, demo, monkeypatch):
    monkeypatch.setattr(exporting, "_PAGE_BYTES", 300_000)
    monkeypatch.setattr(restoring, "_WORKING_SECONDS", 0)
    hermit.user("demo", credits=10)
    details = [{"kind": "lesson", "pinned": True}, {"model": "m", "createdAt": "2025-03-01T10:00:00Z"}, {}]
    fill(demo, [{"text": f"{text}\né"} | details[n % 3] for n, text in enumerate(numbered(1200))], "acme/api")
    assert cli.json("export -o all.json")["memories"] == 1200
    second = hermit.user("second", credits=10)
    monkeypatch.setenv("HERMIT_KEY", second.key)
    assert cli.ok("restore all.json") == "Restored 1,200 memories to acme/api for 60.00 credits.\n"
    before, after = (
        [m | {"id": 0, "author": 0} for m in exported(user, "acme/api")] for user in (demo, second)
    )
    assert sorted(before, key=str) == sorted(after, key=str)


def test_a_whole_account_is_restored_project_by_project(cli, hermit, demo, monkeypatch):
    for project in ("shop", "@me", "acme/api"):
        save(demo, f"About {project}", project)
    everything = cli.ok("export --all")
    assert json.loads(everything)["format"] == whole_account.ACCOUNT_FORMAT
    monkeypatch.setenv("HERMIT_KEY", (second := hermit.user("second")).key)
    assert "several projects" in cli.refused("restore - -p one", everything)
    assert len(cli.json("restore -", everything)["projects"]) == 3
    assert texts(second, "@me") == ["About @me"]


def test_markdown_pages_are_joined(cli, demo, small_pages):
    fill(demo, numbered(25), "acme/api")
    assert cli.ok("export -o AGENTS.md") == "Exported 25 memories to AGENTS.md.\n"
    assert cli.json("import")["files"][0]["counts"]["duplicates"] == 25
    assert "hermit import" in cli.refused("restore AGENTS.md")


def test_an_export_that_fails_midway_leaves_the_old_file(cli, impostor, repo):
    page = {"format": "hermit-export-1", "project": "shop", "memories": [{"text": "One"}], "next": "2"}
    impostor.reply = lambda request: httpx.Response(500 if request.url.params["cursor"] else 200, json=page)
    (repo / "e.json").write_text("old")
    cli.refused("export -o e.json")
    cli.refused("export")
    assert {path.name for path in repo.iterdir()} == {".git", "e.json"}
    assert (repo / "e.json").read_text() == "old"
    assert "no/e.json: No such file" in cli.refused("export -o no/e.json")


@pytest.mark.settings(allowance=0)
def test_the_cost_of_every_page_is_checked_before_any_is_saved(cli, hermit, demo, repo, small_pages):
    hermit.user("demo", credits=1)
    export_of(repo, numbered(25))
    assert "Would restore 25 memories to shop for 1.25 credits" in cli.ok("restore e.json --dry-run")
    assert "credit" in cli.refused("restore e.json")
    assert texts(demo) == []


def test_a_bad_memory_on_a_later_page_is_named_before_any_is_saved(cli, demo, repo, small_pages):
    export_of(repo, [*numbered(22), {"text": "Odd", "kind": "rumour"}])
    assert "shop: Memory 23 of the export" in cli.refused("restore e.json")
    assert texts(demo) == []


def test_a_restore_that_stopped_is_resumed(cli, demo, repo, small_pages, impostor, url, monkeypatch):
    def fail_after_one_page(request):
        if len(impostor.requests) > 4:
            return httpx.Response(503)
        reply = demo.http().post(request.url.path, json=json.loads(request.content))
        return httpx.Response(reply.status_code, content=reply.content)

    impostor.reply = fail_after_one_page
    export_of(repo, numbered(25))
    assert "Restored before that: 10 memories" in cli.refused("restore e.json")
    monkeypatch.setenv("HERMIT_URL", url)
    assert cli.ok("restore e.json") == "Restored 15 memories to shop for 0.75 credits. 10 already there.\n"
    assert sorted(texts(demo)) == sorted(numbered(25))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{"format": "hermit-export-1", "memories": [{"te', "cut short"),
        (b'{"results": []}', "not a Hermit JSON export"),
        (b"", "not a Hermit JSON export"),
        (b"\x1f\x8b\x08", "compressed"),
    ],
)
def test_what_is_not_an_export_is_named(cli, content, cause):
    assert cause in cli.refused("restore -", content)


def test_pages_fit_in_a_request():
    project = export_files.ExportedProject("shop", [{"text": "語" * 2000}] * 500, False)
    pages = [page for _, page in project.pages()]
    assert sum(map(len, pages)) == 500
    assert max(len(json.dumps(json.dumps(page))) for page in pages) < 6_000_000


def test_the_advice_on_sharing_works_under_a_repositorys_name(cli, hermit, demo):
    cli.ok("remember -p acme-inc/shop Mine")
    export = cli.ok("export -p acme-inc/shop")
    demo.api.delete("/projects/acme-inc/shop").raise_for_status()
    create_team(owner := hermit.user("owner", "admin"))
    join(owner, hermit.user("demo", "admin"))
    save(owner, "Ours", "acme/shop")
    add_name(owner, "acme/shop", "acme-inc/shop").raise_for_status()

    assert "To share it, add --share." in cli.ok("restore - --dry-run", export)
    assert "to @me/acme/shop+private" in cli.ok("restore -", export)
    assert "1 memory to acme/shop in team acme" in cli.ok("restore - --share -p acme/shop", export)


def test_private_notes_reach_a_team_only_with_share(cli, hermit, demo):
    save(demo, "Private", "acme/api")
    everything, owner = cli.ok("export --all"), hermit.user("owner", scope="admin")
    demo.api.delete("/projects/acme/api").raise_for_status()
    create_team(owner)
    join(owner, hermit.user("demo", scope="admin"))
    assert "stays private, in @me/acme/api+private. To share it, add --share." in cli.ok(
        "restore -", everything
    )
    assert "--share" in cli.refused("restore - -p acme/web", everything)
    assert texts(owner, "acme/api") == []
    assert "to acme/api in team acme" in cli.ok("restore - --share", everything)
    assert texts(owner, "acme/api") == ["Private"]


def test_a_personal_and_a_team_project_of_one_name_stay_two(cli, hermit, demo, monkeypatch):
    save(demo, "Private", "acme/api")
    create_team(hermit.user("demo", scope="admin"))
    demo.api.post("/projects/api/memories?team=acme", json={"text": "Shared"}).raise_for_status()
    everything = cli.ok("export --all")
    monkeypatch.setenv("HERMIT_KEY", (second := hermit.user("second")).key)
    cli.ok("restore -", everything)
    assert (texts(second, "acme/api"), texts(second, "acme/api-team")) == (["Private"], ["Shared"])


@pytest.mark.parametrize("encoding", ["utf-16", "utf-8-sig"])
def test_an_export_redirected_on_windows_is_restored(cli, demo, encoding):
    save(demo, "Café", "acme/api")
    cli.ok("restore - -p copy", cli.ok("export").encode(encoding))
    assert texts(demo, "copy") == ["Café"]


def test_markdown_counts_every_memory_and_keeps_code_as_typed(cli, demo, repo):
    saved = [
        "cd app\nmake test",
        "Run **`pnpm <cmd>`**",
        "Type `` `sudo !!` ``",
        "See http://a.example/`<b>`",
    ]
    fill(demo, saved, "acme/api")
    assert cli.ok("export -o x.md") == "Exported 4 memories to x.md.\n"
    written = (repo / "x.md").read_text()
    assert "`pnpm <cmd>`" in written and "`` `sudo !!` ``" in written and "<b>" not in written
    assert cli.json("import x.md")["new"] == 0


def test_corrections_and_forgettings_cross_pages_to_another_account(
    cli, hermit, repo, small_pages, monkeypatch
):
    (repo / "AGENTS.md").write_text("".join(f"- {rule}\n" for rule in numbered(25)))
    first, *_, last = cli.json("import")["files"][0]["ids"]
    cli.ok(f"update {first} Something else"), cli.ok(f"forget {last}"), cli.ok("export --all -o e.json")
    monkeypatch.setenv("HERMIT_KEY", hermit.user("second").key)
    cli.ok("restore e.json")
    assert cli.json("import")["new"] == 0


@pytest.mark.parametrize("command", ["import", "restore e.json"])
def test_a_retry_after_a_lost_reply_says_what_was_saved(cli, demo, repo, impostor, command):
    def lose_the_first_save(request):
        sent = {
            "content": request.content,
            "headers": {"Idempotency-Key": request.headers.get("Idempotency-Key", "")},
        }
        reply = demo.http().request(request.method, request.url.raw_path.decode(), **sent)
        is_first = [each.method for each in impostor.requests].count("POST") == 1 and request.method == "POST"
        return httpx.Response(504) if is_first else httpx.Response(reply.status_code, content=reply.content)

    impostor.reply = lose_the_first_save
    export_of(repo, numbered(2)), (repo / "AGENTS.md").write_text("- One\n- Two\n")
    printed = cli.ok(command)
    assert "2 memories to" in printed and "for 0.10 credits" in printed and "already" not in printed
    assert demo.credit() == 49.9
