"""`hermit setup` with a server that someone else runs. tests/service has the one in the background."""

import json
import sys

import httpx
import pytest
from click import testing

from hermit.login import login_file, saved_login
from hermit_cli.operator import hosting
from hermit_cli.service import installing
from hermit_cli.signing_in import browser, keys
from hermit_local.ports import bind
from tests.support.agents import git
from tests.support.memories import save, texts
from tests.support.oauth import fields_of, signed_in
from tests.support.setting_up import RULES, files_under, free_port
from tests.support.teams import create_team, invite, roster

PRIVATE = "My sandbox is called marmalade"


@pytest.fixture(autouse=True)
def machine(cli, home, repo, monkeypatch):
    """Claude Code and no login, in a clone with an AGENTS.md."""
    monkeypatch.delenv("HERMIT_URL")
    monkeypatch.delenv("HERMIT_KEY")
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    (home / ".claude").mkdir()
    (repo / "AGENTS.md").write_text(RULES)
    git(repo, "add", "-A")
    git(repo, "commit", "-m", "Add rules")


@pytest.fixture(autouse=True)
def visits(hermit, url, monkeypatch):
    """The pages that were opened. Demo presses `visits.decision` on each."""

    class Visits(list):
        decision = "allow"

        def __call__(self, page):
            self.append(page)
            person = signed_in(hermit, "demo")
            answer = person.post(page, data=fields_of(person.get(page)) | {"decision": self.decision})
            assert (
                httpx.get(answer.headers["location"].replace("?", "x?"), trust_env=False).status_code == 404
            )
            assert httpx.get(answer.headers["location"], trust_env=False, follow_redirects=True).is_success

    monkeypatch.setattr(browser, "_open", opened := Visits())
    return opened


@pytest.fixture
def at_a_terminal(monkeypatch):
    monkeypatch.setattr(testing._NamedTextIOWrapper, "isatty", lambda stream: stream is sys.stdin)
    monkeypatch.setattr(keys, "_terminal_session", lambda: "first")
    monkeypatch.delenv("SSH_CONNECTION", raising=False)


@pytest.fixture
def lead(hermit):
    create_team(user := hermit.user("lead", "admin"))
    return user


def share_rules(cli, lead, url, monkeypatch, *flags):
    with monkeypatch.context() as as_lead:
        as_lead.setenv("HERMIT_URL", url)
        as_lead.setenv("HERMIT_KEY", lead.key)
        cli.ok(f"import {' '.join(flags)}")


def test_one_visit_sets_everything_up_and_a_second_run_changes_nothing(cli, url, demo, home, visits):
    (home / ".claude" / "CLAUDE.md").write_text("- Answer in British English\n")
    said = cli.ok(f"setup {url} --yes")
    for step in (
        "as demo",
        "Connected Claude Code",
        "guard: run git push --force",
        "hermit learn",
        "make check",
    ):
        assert step in said
    assert len(texts(demo, "acme/api")) == 3 and texts(demo, "@me") == ["Answer in British English"]
    assert saved_login().key not in said and cli.json("status")["service"] is None
    before, memories = files_under(home / ".config"), demo.api.get("/projects").json()
    assert "already connected" in cli.ok("setup") and len(visits) == 1
    assert (files_under(home / ".config"), demo.api.get("/projects").json()) == (before, memories)


@pytest.mark.parametrize("line", ["setup", "setup URL", "setup --undo"])
def test_a_dry_run_touches_nothing(hermit, cli, url, repo, tmp_path, line):
    git(repo, "remote", "remove", "origin")
    before = files_under(tmp_path), hermit.items()
    said = cli.ok(f"{line.replace('URL', url)} --dry-run")
    assert (files_under(tmp_path), hermit.items()) == before
    assert "undo" in line or ("Connect Claude Code" in said and "guard: run git push --force" in said)


def test_with_nobody_to_ask_it_needs_yes(cli, url, tmp_path):
    before, result = files_under(tmp_path), cli(f"setup {url}")
    assert result.exit_code == 1 and "add --yes" in result.stderr and files_under(tmp_path) == before


def test_a_denial_changes_nothing(cli, url, home, visits):
    visits.decision, before = "deny", files_under(home)
    assert "denied" in cli(f"setup {url} -y").stderr and files_under(home) == before


def test_an_admin_key_never_becomes_the_agents(hermit, cli, url, visits, monkeypatch):
    cli.ok(f"login --url {url}", admin := hermit.user("demo", "admin").key)
    monkeypatch.setenv("HERMIT_KEY", admin)
    assert "Unset HERMIT_KEY" in cli.ok("setup -y") and saved_login().key != admin and len(visits) == 1


def test_no_repository_and_no_host_are_said(cli, url, demo, home, monkeypatch):
    (home / ".claude").rmdir()
    monkeypatch.chdir(home)
    said = cli.ok(f"setup {url} -y")
    assert (
        "no agent's host" in said and "no git repository" in said and cli.json("projects")["projects"] == []
    )


def test_one_broken_host_does_not_stop_the_rest(cli, url, demo, home):
    (home / ".claude.json").write_text("{")
    (home / ".gemini").mkdir()
    result = cli(f"setup {url} -y")
    assert result.exit_code == 1 and ".claude.json" in result.stdout.partition("Left for you")[2]
    assert "Connected Gemini CLI" in result.stdout and len(texts(demo, "acme/api")) == 3


def test_undo_restores_the_hosts_files_and_deletes_no_memory(cli, url, demo, home):
    for name in (".claude/settings.json", ".gemini/settings.json", ".cursor/mcp.json"):
        (home / name).parent.mkdir(exist_ok=True)
        (home / name).write_text('{\n  "theme": "dark"\n}\n')
    before = files_under(home)
    cli.ok(f"setup {url} -y")
    assert cli.ok("setup --undo").count("Disconnected") == 3 and "Nothing to undo" in cli.ok("setup --undo")
    assert {k: v for k, v in files_under(home).items() if not k.startswith((".config", ".local"))} == before
    assert len(texts(demo, "acme/api")) == 3


def test_a_teammate_joins_and_adds_nothing_to_the_team(cli, url, demo, lead, home, repo, visits, monkeypatch):
    share_rules(cli, lead, url, monkeypatch)
    before, link = lead.api.get("/projects/acme/api/memories").json(), invite(lead)["url"]
    (repo / "CLAUDE.local.md").write_text(f"- {PRIVATE}\n")
    (repo / "AGENTS.md").write_text(RULES + "\n- A rule that is not committed\n")
    said = cli.ok(f"setup {link} -y")
    assert "as demo, in acme" in said and "already has AGENTS.md" in said and PRIVATE in said
    assert len(roster(lead)) == 2 and lead.api.get("/projects/acme/api/memories").json() == before
    cli.ok(f"setup {link} -y")
    assert len(visits) == 1
    login_file().unlink()
    assert (
        f"used up. Ask an owner of the team for a new link. If you have joined, run `hermit setup {url}`"
        in (cli(f"setup {link} -y").stderr)
    )


def test_a_teammate_starts_no_project_that_would_hide_the_teams(cli, lead):
    assert "no team's project" in cli.ok(f"setup {invite(lead)['url']} -y")
    assert cli.json("projects")["projects"] == []


@pytest.mark.parametrize(("answer", "in_team"), [("y", ["Ours", "Mine"]), ("n", ["Ours"])])
def test_a_person_decides_whether_a_doubtful_checkout_is_the_teams(cli, lead, request, answer, in_team):
    save(lead, "Ours", "acme/api")
    assert "hermit team link" in cli.ok(f"setup {invite(lead)['url']} -y").partition("Left for you")[2]
    request.getfixturevalue("at_a_terminal")
    assert "Share what is saved" in cli("setup", f"{answer}\n").stderr
    assert "Share what is saved" not in cli("setup").stderr
    cli.ok("remember Mine")
    assert texts(lead, "acme/api") == in_team


def test_login_uses_the_browser_at_a_terminal(cli, url, demo, visits, at_a_terminal):
    assert "as demo" in cli.ok(f"login --url {url}") and len(visits) == 1
    cli.ok("login --with-key", demo.key)
    assert saved_login().key == demo.key and len(visits) == 1


def test_an_owner_confirms_once_in_each_terminal_session(cli, url, demo, visits, request, monkeypatch):
    cli.ok(f"login --url {url}", demo.key)
    assert "in a terminal" in cli.refused("team create Acme") and not visits
    request.getfixturevalue("at_a_terminal")
    cli.ok("team create Acme")
    assert "/app/join/" in cli.ok("team invite") and len(visits) == 1 and saved_login().key == demo.key
    cli.ok("logout")
    cli.ok(f"login --url {url} --with-key", demo.key)
    assert "demo" in cli.ok("team members") and len(visits) == 2
    monkeypatch.setattr(keys, "_terminal_session", lambda: "an agent's")
    visits.decision = "deny"
    assert cli("team invite").exit_code == 1 and len(visits) == 3


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("setup URL --port 5000", "Leave out the address"),
        ("setup URL --undo", "takes no address"),
        ("setup URL/app/join/hmt", "not whole"),
        ("setup URL/app/join/hmt_inv_abc -y", "unknown, revoked or expired"),
        ("setup CLOSED -y", "Cannot reach"),
        ("setup URL/elsewhere -y", "does not answer like Hermit"),
    ],
)
def test_bad_input_is_named(cli, url, closed_url, home, line, reason):
    before, result = files_under(home), cli(line.replace("URL", url).replace("CLOSED", closed_url))
    assert result.exit_code == 1 and reason in result.stderr and files_under(home) == before


def test_without_the_local_extra_only_a_server_here_is_refused(cli, url, monkeypatch):
    monkeypatch.setattr(hosting, "_LOCAL_EXTRA", ("not_installed",))
    assert ".[local]" in cli.refused("setup -y")
    cli.ok(f"setup {url} -y")


def test_a_taken_port_is_passed_over_unless_it_was_asked_for(cli, home, monkeypatch):
    with bind(0) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} is taken" in cli.refused(f"setup --port {port} -y")
        assert installing.planned(home, None, f"http://127.0.0.1:{port}").port > port


def test_a_login_elsewhere_is_replaced_only_when_asked(cli, url, demo):
    login_file().parent.mkdir(parents=True)
    login_file().write_text(json.dumps({"url": "https://hermit.example", "key": demo.key}))
    assert "background" not in cli.ok("setup --dry-run")
    assert "in place of https://hermit.example" in cli.ok(f"setup --dry-run --port {free_port()}")


def test_the_relay_answers_each_request_in_either_era(cli, url, demo):
    meta = {
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    }
    call = {"name": "hermit_remember", "arguments": {"project": "api", "text": "Café"}}
    messages = [
        {"id": 1, "method": "tools/list"},
        {"method": "notifications/initialized"},
        {"id": "two", "method": "tools/call", "params": call | {"_meta": meta}},
    ]
    lines = "".join(json.dumps({"jsonrpc": "2.0"} | each) + "\n" for each in messages) + "[\n"

    def answers():
        return list(map(json.loads, cli.ok(f"mcp --url {url}/mcp", lines).splitlines()))

    assert "Not logged in" in answers()[0]["error"]["message"]
    cli.ok(f"login --url {url}", demo.key)
    listed, saved, broken = answers()
    assert len(listed["result"]["tools"]) == 7 and saved["id"] == "two" and broken["error"]["code"] == -32700
    assert texts(demo, "api") == ["Café"]
