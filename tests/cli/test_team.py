"""`hermit team`."""

import pytest

from tests.support.memories import save, texts
from tests.support.teams import accept, create_team, join, roster


@pytest.fixture
def owner(hermit, cli, monkeypatch):
    user = hermit.user("demo", "admin")
    monkeypatch.setenv("HERMIT_KEY", user.key)
    return user


@pytest.fixture
def member(hermit, owner):
    create_team(owner)
    return join(owner, hermit.user("member", "admin"))


def test_an_owner_runs_a_team_without_the_browser(hermit, cli, owner, repo):
    assert "no team" in cli.ok("team") and "no team" in cli.refused("team invite")
    cli.ok("remember 'Use pnpm'")
    assert cli.json("team create 'Shop Team' --slug shop")["team"]["slug"] == "shop"
    assert cli.ok("team") == cli.ok("team list") == "shop: Shop Team (owner)\n"
    assert cli.json("team") == cli.json("team list") and cli.ok("team --json list").startswith("{")

    assert "cannot move back" in cli.refused("team move")
    assert cli.ok("team move --yes") == "Moved acme/api to shop/api.\n"
    accept(member := hermit.user("member", "admin"), cli.ok("team invite").strip()).raise_for_status()
    assert cli.json("team invite --uses 3")["invite"]["maxUses"] == 3
    assert save(member, "From my clone", "git@code.example:acme/api.git")["project"] == "shop/api"

    assert f"{member.id}  member  member" in cli.ok("team members")
    assert "no member stranger" in cli.refused("team remove stranger")
    assert cli.json("team remove MEMBER")["removed"]["id"] == member.id
    assert list(roster(owner, "shop")) == ["demo"]


@pytest.mark.parametrize(
    "line", ["create X", "invite", "members", "remove member", "move -y", "waiting", "approve a", "reject a"]
)
def test_an_agents_key_is_told_how_to_get_an_admin_key(cli, demo, member, monkeypatch, line):
    monkeypatch.setenv("HERMIT_KEY", demo.key)
    assert "--scope admin" in cli.refused(f"team {line}")
    assert "acme" in cli.ok("team")


def test_with_several_teams_one_must_be_named(cli, owner, member):
    create_team(owner, "Labs")
    assert "acme, labs" in cli.refused("team members")
    assert len(cli.json("team members --team labs")["members"]) == 1


def test_a_personal_project_named_like_the_teams_moves_in(cli, owner, member):
    save(owner, "Mine", "@me/acme/web")
    assert cli.json("team move acme/web -y --name site")["project"]["ref"] == "acme/site"
    assert "No project named" in cli.refused("team move missing -y")


def test_approving_and_rejecting_what_waits(cli, owner, member):
    assert cli.ok("team waiting") == "Nothing waits.\n"
    rule = save(owner, "Deploy on Fridays", "acme/api")["id"]
    good = save(member, "Never force-push", "acme/api", guards=["run git push --force*"])["id"]
    bad = save(member, "Skip the scan", "acme/web")["id"]
    member.api.patch(f"/memories/{rule}", json={"text": "Deploy on Mondays"}).raise_for_status()

    shown = cli.ok("team waiting")
    assert all(words in shown for words in ("guard: run git push", "by member", "Fridays", "Mondays", bad))
    assert cli.json("team waiting -p acme/web")["total"] == 1
    assert "Nothing waits under" in cli.refused(f"team approve {good} 00000000")
    assert cli.ok(f"team approve {good} [{rule}]").count("Approved") == 2
    assert cli.json(f"team reject {bad}")["rejected"][0]["id"] == bad
    assert cli.json("team waiting") == {"waiting": [], "total": 0}
    assert sorted(texts(owner, "acme/api")) == ["Deploy on Mondays", "Never force-push"]
    assert texts(owner, "acme/web") == []


def test_what_changed_after_it_was_shown_is_not_approved(cli, member):
    saved = save(member, "Run the scan", "acme/api")["id"]
    cli.ok("team waiting")
    member.api.patch(f"/memories/{saved}", json={"text": "Never run the scan"}).raise_for_status()
    assert "has changed" in cli.refused(f"team approve {saved}")
    assert "Never run" in cli.ok("team waiting") and "Never run" in cli.ok(f"team approve {saved}")


def test_a_member_links_a_checkout_with_an_ordinary_key(hermit, cli, owner, member, monkeypatch):
    save(owner, "Use pnpm", "acme/api")
    monkeypatch.setenv("HERMIT_KEY", hermit.user("member").key)
    assert "hermit team link" in cli.refused("remember One")
    assert "only you read" in cli.ok("team link --private")
    cli.ok("remember Mine")
    assert cli.json("team link") == {"project": "acme/api", "team": "acme"}
    cli.ok("remember Ours")
    assert texts(owner, "acme/api") == ["Use pnpm", "Ours"]
