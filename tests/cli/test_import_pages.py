"""CONTRIBUTING.md, and the pages that a rules file links to."""

import json
from types import SimpleNamespace

import pytest

from hermit_cli.importing import pages
from tests.cli.test_import import write
from tests.support.memories import bullets, exported, path, texts

CONTRIBUTING = """# Contributing
Thanks for your interest!

We would love to have your contributions.
## Code of Conduct
### Our pledge
Be kind to one another.
## Releases
Tag a release only after the changelog is updated.
## License
All work here is under MIT.

New files need an SPDX header.
"""
RULE, TAG = (
    "Read the guide (docs/db%20guide.md#top), and `docs/api.md`",
    "Releases: Tag a release only after the changelog is updated.",
)


@pytest.fixture(autouse=True)
def files(repo):
    rules = "Read [the guide](docs/db%20guide.md#top), and `docs/api.md`"
    write(
        repo, {"AGENTS.md": rules, ".github/CONTRIBUTING.md": CONTRIBUTING, "docs/far.md": "- Two links away"}
    )
    write(
        repo,
        {
            "docs/db guide.md": "- Migrations are reversible, as [this](far.md) says",
            "docs/api.md": "- Return JSON",
        },
    )


def offered(cli, line="import"):
    return [each["file"] for each in cli.json(line)["offered"]]


def test_a_script_is_told_the_cost_and_pays_for_none(cli, demo):
    assert "1. .github/CONTRIBUTING.md: 2 memories for up to 0.10 credits" in cli.ok("import --dry-run")
    assert "2. docs/db guide.md (linked from AGENTS.md): 1 memory" in cli.ok("import --yes")
    assert offered(cli) == [".github/CONTRIBUTING.md", "docs/db guide.md", "docs/api.md"]
    assert texts(demo, "acme/api") == [RULE]


def test_taken_pages_come_when_relevant_and_stay_in_sync(cli, demo, repo):
    assert cli.json("import --pages --dry-run")["new"] == 5 and len(offered(cli)) == 3
    cli.ok("import --pages")
    assert [each["text"] for each in exported(demo, "acme/api") if each["onDemand"]][:2] == [
        TAG,
        "License: New files need an SPDX header.",
    ]
    assert TAG not in cli.ok("context") and TAG in cli.ok(
        "context --task 'tag a release and update the changelog'"
    )
    write(repo, {"docs/api.md": "- Return JSON\n- Page long lists"})
    assert (cli.json("import")["new"], offered(cli)) == (1, [])
    assert "Page long lists" not in cli.ok("context")
    cli.ok("sources --forget docs/api.md --yes")
    assert offered(cli) == [] and "Return JSON" not in texts(demo, "acme/api")


def test_a_refusal_is_remembered_and_can_be_taken_back(cli, repo):
    cli.ok("import --no-pages")
    write(repo, {"CONTRIBUTING.md": "- Sign tags"})
    assert offered(cli) == ["CONTRIBUTING.md"]
    assert cli.json("import --pages")["new"] == 5


@pytest.mark.parametrize(("typed", "count"), [("y", 5), ("", 1), ("7\n1, 3", 4)])
def test_a_person_is_asked_once(cli, demo, monkeypatch, typed, count):
    monkeypatch.setattr(pages, "sys", SimpleNamespace(stdin=SimpleNamespace(isatty=lambda: True)))
    cli.ok("import", typed + "\n")
    assert (len(texts(demo, "acme/api")), offered(cli)) == (count, [])


def test_a_named_file_is_a_page_only_on_request(cli):
    cli.ok("import docs/api.md --pages")
    assert "Return JSON" not in cli.ok("context")
    cli.ok("import docs/api.md --no-pages")
    assert "Return JSON" in cli.ok("context")


def test_a_page_stays_one_when_it_is_synced_over_rest(cli, demo):
    cli.ok("import --pages")
    body = {"text": "- Return JSON\n- Page long lists", "filename": "docs/api.md", "sync": True}
    assert demo.api.post(path("acme/api", "/import"), json=body).json()["saved"] == 1
    assert "Return JSON" not in cli.ok("context")


def test_only_shared_guides_inside_the_repository_are_offered(cli, repo, home):
    names = ["LICENSE.md", "CODE_OF_CONDUCT.md", "CHANGELOG.md", "vendor/a.md", "ignored.md", "../home/a.md"]
    write(repo, dict.fromkeys(names, "- Use pnpm") | {".gitignore": "ignored.md"})
    (repo / "link.md").symlink_to(home / "a.md")
    links = (f"- [A]({name})" for name in [*names, "link.md", "gone.md", "https://example.com/docs/api.md"])
    write(repo, {"AGENTS.md": "\n".join(links)})
    assert offered(cli) == [".github/CONTRIBUTING.md"]


def test_the_offer_is_bounded(cli, repo):
    small = {f"docs/{number}.md": f"- Serve on port {number}" for number in range(12)}
    write(repo, small | {"big.md": bullets(401), "AGENTS.md": f"See big.md, {', '.join(small)}"})
    result = cli("import --pages --json")
    assert json.loads(result.stdout)["new"] == 12
    assert "Too much for one offer: big.md, docs/9.md, docs/10.md, docs/11.md." in result.stderr
    assert offered(cli) == []


def test_a_repository_with_no_rules_file_gets_the_offer(cli, repo):
    (repo / "AGENTS.md").unlink()
    assert "`hermit import --pages` takes them" in cli.ok("import")
    assert cli.json("import --pages")["new"] == 2
