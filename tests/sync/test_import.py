import pytest

from tests.support.memories import bullets, error_of, exported, save, texts

RULES = """# CLAUDE.md
## Code style
- Use 2 spaces
- We use Postgres because it has transactions

```sh
npm test
```
"""


def send(user, text, **fields):
    return user.api.post("/projects/shop/import", json={"text": text, **fields})


def test_a_preview_costs_one_read_and_writes_nothing(user):
    preview = send(user, RULES, dryRun=True).json()

    assert preview["project"] == {"ref": "shop", "exists": False}
    assert preview["items"][0] == {
        "text": "Code style: Use 2 spaces",
        "kind": "preference",
        "context": "Code style",
        "redacted": False,
        "duplicate": False,
    }
    assert preview["counts"] == {"found": 2, "new": 2, "duplicates": 0, "redacted": 0, "overCap": 0}
    assert preview["cost"] == {"perItem": 0.05, "total": 0.1}
    assert [part["reason"] for part in preview["skipped"]] == ["code block"]
    assert preview["dryRun"] and "saved" not in preview
    assert (user.credit(), user.api.get("/projects").json()["projects"]) == (49.99, [])


def test_a_save_skips_what_is_there_and_records_the_file(user):
    save(user, "Code style: Use 2 spaces")
    report = send(user, RULES, filename="CLAUDE.md").json()

    added = exported(user)[1]
    assert (report["saved"], report["ids"], report["counts"]["duplicates"]) == (1, [added["id"]], 1)
    assert (added["kind"], added["model"], added["source"]) == ("decision", "import", "CLAUDE.md")
    assert user.credit() == 49.9

    assert send(user, RULES).json()["saved"] == 0
    assert user.credit() == 49.89


def test_what_is_over_the_cap_comes_in_with_the_same_file_again(user):
    first = user.tool("hermit_import", project="shop", text=bullets(320)).text
    assert "Imported 300" in first and "20 more" in first

    second = send(user, bullets(320)).json()
    assert second["counts"] == {"found": 320, "new": 20, "duplicates": 300, "redacted": 0, "overCap": 0}
    assert texts(user) == [f"Rule number {n} holds" for n in range(320)]


@pytest.mark.settings(allowance=495)
def test_credit_that_does_not_cover_every_memory_saves_none(user):
    assert error_of(send(user, bullets(100))) == (402, "out_of_credit")
    assert (texts(user), user.credit()) == ([], 4.95)


def test_the_size_limit_counts_bytes(user):
    line = "- 规则" + "字" * 100 + "\n"
    fits = 200 * 1024 // len(line.encode())
    assert send(user, line * fits, dryRun=True).status_code == 200
    assert error_of(send(user, line * (fits + 1))) == (413, "too_large")


def test_a_binary_file_is_refused_with_the_cause(user):
    response = send(user, "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x00\x00")
    assert error_of(response) == (400, "invalid_request")
    assert user.credit() == 50


@pytest.mark.without_model
def test_every_real_rules_file_imports_and_its_markdown_export_adds_nothing(hermit, shared_data):
    user = hermit.user("demo", credits=500)
    for number, file in enumerate(sorted((shared_data / "rules" / "dev").glob("*.txt"))):
        address = f"/projects/p{number}"
        report = user.api.post(f"{address}/import", json={"text": file.read_text("utf-8")}).json()
        assert report["counts"]["redacted"] == 0
        if report["saved"]:
            markdown = user.api.get(f"{address}/export", params={"format": "md"}).text
            again = user.api.post(f"{address}/import", json={"text": markdown}).json()["counts"]
            assert (again["new"], again["duplicates"]) == (0, report["saved"]), file.name
