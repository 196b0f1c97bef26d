import json
import sys

import pytest

from tests.support import teams
from tests.support.memories import save


def test_it_says_what_is_in_use(cli, logged_in, demo, url):
    assert "acme/api, nothing saved" in cli.ok("status") and "Connected: nothing" in cli.ok("status")
    save(demo, "Use pnpm", "acme/api")
    cli.ok("connect claude")
    cli.ok("connect codex --start-only")
    assert cli.ok("status").splitlines() == [
        f"Server:    {url}",
        "Account:   demo, by the saved login, with 49.93 credits",
        "Project:   acme/api, 1 memory",
        "Connected: Claude Code, memory at the start and during the work",
        "Connected: Codex, memory at the start",
    ]


def test_it_names_the_teams_project_that_this_repository_means(cli, hermit, demo):
    owner = hermit.user("demo", scope="admin")
    save(demo, "Use pnpm", "acme/api")
    moved = {"team": teams.create_team(owner, "Zed"), "name": "shop"}
    owner.api.post("/projects/acme/api/move", json=moved).raise_for_status()
    assert cli.json("status").items() >= {"project": "zed/shop", "memories": 1, "problems": []}.items()


def test_it_lists_every_problem(cli, home, closed_url, monkeypatch):
    cli.ok("connect cursor")
    hooks = home / ".cursor" / "hooks.json"
    hooks.write_text(hooks.read_text().replace(sys.executable, "/gone/python"))
    (home / ".claude.json").write_text("{")
    monkeypatch.setenv("HERMIT_URL", closed_url)
    result = cli("status --json")
    problems = json.loads(result.stdout)["problems"]
    causes = ["Cannot reach", "not valid JSON", "another server", "/gone/python, which is gone"]
    assert result.exit_code == 1 and all(
        cause in found for cause, found in zip(causes, problems, strict=True)
    )


@pytest.mark.settings(allowance=0)
def test_an_empty_balance_is_one_problem_and_is_not_taken_for_an_empty_project(cli):
    result = cli("status")
    [problem] = [line for line in result.stdout.splitlines() if line.startswith("Problem:")]
    assert result.exit_code == 1 and "out of credit" in problem.lower()
    assert "Project:   acme/api\n" in result.stdout


@pytest.mark.parametrize("program", ['"/an open quote/hermit', "A=1 ~/bin/hermit", '"$HOME/bin/hermit"'])
def test_a_hand_written_hook_is_not_said_to_be_gone(cli, home, program):
    (home / ".cursor").mkdir()
    hooks = {"hooks": {"sessionStart": [{"command": f"{program} hook cursor"}]}}
    (home / ".cursor" / "hooks.json").write_text(json.dumps(hooks))
    assert cli.json("status").items() >= {"connected": {"Cursor": "start"}, "problems": []}.items()
