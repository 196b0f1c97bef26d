"""Naming team projects, and who can reach them."""

from dataclasses import replace

import pytest

from tests.support.memories import error_of
from tests.support.oauth import App, signed_in
from tests.support.teams import create_team, join, remove, set_role

FACT = "The staging database is called heron"


def save(user, project, text=FACT, **params):
    return user.api.post(f"/projects/{project}/memories", json={"text": text}, params=params)


def refs(user):
    return [project["ref"] for project in user.api.get("/projects").json()["projects"]]


def everything_answered(user, memory_id):
    """The answers to every way of reading the project `api`, the team's or the caller's own."""
    tools = [
        user.tool("hermit_context", project="acme/api"),
        user.tool("hermit_recall", query="staging database", project="acme/api"),
        user.tool("hermit_recall", query="staging database"),
        user.tool("hermit_context", project="api"),
    ]
    paths = [f"/projects/acme%2Fapi/{route}" for route in ("context", "memories", "export")]
    paths += [f"/projects/api/{route}?team=acme" for route in ("context", "memories", "export")]
    paths += ["/memories?q=staging", f"/memories/{memory_id}/history"]
    return [tool.text for tool in tools] + [user.api.get(path).text for path in paths]


def test_every_tool_takes_a_team_project(ada, bob):
    saved = bob.tool("hermit_remember", project="Acme/API", text=FACT, model="small-model")
    assert "team acme" in saved.text.lower()
    assert not bob.tool("hermit_import", project="acme/api", text="- Deploy on every push").is_error
    assert "acme/API" in ada.tool("hermit_projects").text
    assert "Deploy on every push" in ada.tool("hermit_context", project="git@github.com:acme/api.git").text
    [memory] = ada.api.get("/projects/api/memories?team=acme&q=heron").json()["memories"]
    assert (memory["author"], memory["model"]) == ({"id": bob.id, "login": "bob"}, "small-model")
    assert not ada.tool("hermit_update", id=memory["id"], text="Staging is called egret").is_error
    assert "egret" in bob.tool("hermit_recall", query="staging", project="acme/api").text
    assert not bob.tool("hermit_forget", id=memory["id"]).is_error
    assert "egret" not in ada.tool("hermit_context", project="acme/api").text


@pytest.mark.parametrize(
    "path", ["/projects/api{}?team=acme", "/projects/acme%2Fapi{}", "/projects/acme/api{}"]
)
def test_every_project_path_takes_a_team_project(ada, bob, path):
    assert (
        bob.api.post(path.format("/memories"), json={"text": FACT}).json()["memory"]["project"] == "acme/api"
    )
    assert bob.api.post(path.format("/import"), json={"text": "- Deploy on every push"}).json()["saved"] == 1
    for route in ("/context", "/memories", "/export"):
        assert FACT in ada.api.get(path.format(route)).text
    assert ada.api.delete(path.format("")).status_code == 204
    assert refs(bob) == []


def test_outside_the_team_the_same_name_is_a_personal_project(ada, eve):
    save(ada, "acme/api")
    assert save(eve, "acme/api", "A private note").status_code == 201
    assert eve.api.get("/projects").json()["projects"][0]["team"] is None
    assert "private note" not in ada.tool("hermit_context", project="acme/api").text
    assert error_of(save(eve, "api", team="acme")) == (404, "not_found")


def test_joining_a_team_never_sends_private_notes_to_it(ada, eve):
    save(eve, "acme/api", "A private note")
    save(ada, "acme/api")
    join(ada, eve)
    assert error_of(save(eve, "acme/api", "Another private note")) == (409, "ambiguous_project")
    assert eve.tool("hermit_import", project="acme/api", text="- Another private note").is_error
    assert error_of(eve.api.delete("/projects/acme/api")) == (409, "ambiguous_project")
    assert refs(eve) == ["@me/acme/api", "acme/api"]
    assert save(eve, "@me/acme/api", "Another private note").status_code == 201
    assert save(eve, "api", "Meant for the team", team="acme").status_code == 201
    seen = ada.tool("hermit_context", project="acme/api").text
    assert "Meant for the team" in seen and "private" not in seen


def test_personal_projects_and_profiles_stay_private(ada, bob):
    save(ada, "acme/api", "Deploy on every push")
    memory_id = save(bob, "api").json()["memory"]["id"]
    save(bob, "@me")
    assert not any("heron" in answer for answer in everything_answered(ada, memory_id))


@pytest.mark.parametrize("ending", ["removed", "left", "team deleted"])
def test_access_ends_on_the_next_call_by_every_route(hermit, ada, bob, ending):
    memory_id = save(bob, "acme/api").json()["memory"]["id"]
    token = App.register(hermit).connect(signed_in(hermit, "bob"))["access_token"]
    warm = hermit.instance()
    agents = [bob.on(warm), replace(bob, key=token).on(warm)]
    for agent in agents:
        assert sum("heron" in answer for answer in everything_answered(agent, memory_id)) == 11

    if ending == "team deleted":
        ada.api.delete("/teams/acme").raise_for_status()
    else:
        remove(ada if ending == "removed" else bob, bob).raise_for_status()
    paid = ada.credit()
    for agent in agents:
        assert not any("heron" in answer for answer in everything_answered(agent, memory_id))
        changes = [
            agent.api.patch(f"/memories/{memory_id}", json={"pinned": True}),
            agent.api.post(f"/memories/{memory_id}/restore", json={"version": 1}),
            agent.api.delete(f"/memories/{memory_id}"),
            agent.api.post("/projects/api/import?team=acme", json={"text": f"- {FACT}", "dryRun": True}),
            agent.api.delete("/projects/api?team=acme"),
            save(agent, "api", team="acme"),
        ]
        assert [change.status_code for change in changes] == [404] * 6
        assert refs(agent) == []
    assert ada.credit() == paid


@pytest.mark.parametrize("route", ["memories", "import"])
def test_a_write_under_way_when_its_author_is_removed_is_not_stored(hermit, ada, bob, route):
    save(ada, "acme/api")
    removal = hermit.faults.before("TransactWriteItems", lambda: remove(ada, bob), containing="CREDIT")
    late = bob.api.post(f"/projects/api/{route}?team=acme", json={"text": "Arrived after the removal"})
    assert removal.fired and late.status_code == 404
    assert "Arrived" not in ada.api.get("/projects/acme/api/export").text and ada.credit() == 49.95


def test_only_an_owner_with_an_admin_key_deletes_a_team_project(hermit, ada, bob):
    save(bob, "acme/api")
    for caller in (bob, hermit.user("ada", "write")):
        assert error_of(caller.api.delete("/projects/acme/api")) == (403, "forbidden")
    assert refs(bob) == ["acme/api"]


def test_a_moved_project_is_shared_without_its_history(hermit, ada, bob):
    memory_id = save(ada, "api", "An early, private wording").json()["memory"]["id"]
    ada.api.patch(f"/memories/{memory_id}", json={"text": FACT})
    moved = ada.api.post("/projects/api/move", json={"team": "acme"})
    assert moved.json()["project"]["ref"] == "acme/api"
    history = bob.on(hermit.instance()).api.get(f"/memories/{memory_id}/history").json()["versions"]
    assert [version["text"] for version in history] == [FACT]
    assert FACT in ada.tool("hermit_context", project="api").text
    assert error_of(save(ada, "api", "Written to the old name")) == (409, "project_moved")


def test_only_an_owner_moves_a_project_in_and_onto_a_free_name(ada, bob, eve):
    for user in (ada, bob, eve):
        save(user, "api")
    save(ada, "acme/api")
    moves = [user.api.post("/projects/api/move", json={"team": "acme"}) for user in (ada, bob, eve)]
    assert [error_of(move) for move in moves] == [(409, "name_taken"), (403, "forbidden"), (404, "not_found")]
    assert ada.api.post("/projects/api/move", json={"team": "acme", "name": "old-api"}).status_code == 200


def test_a_moved_project_belongs_to_the_team_whatever_becomes_of_its_author(hermit, ada, bob):
    set_role(ada, bob, "owner")
    memory_id = save(bob, "api").json()["memory"]["id"]
    bob.api.post("/projects/api/move", json={"team": "acme"}).raise_for_status()
    remove(ada, bob)
    assert not any("heron" in answer for answer in everything_answered(bob, memory_id))
    bob.api.delete("/me").raise_for_status()
    hermit.deliver()
    assert FACT in ada.on(hermit.instance()).tool("hermit_context", project="acme/api").text


def test_one_team_does_not_open_another(ada, eve):
    memory_id = save(ada, "acme/api").json()["memory"]["id"]
    create_team(eve, "Rival")
    assert eve.api.get("/projects/acme/api/context?team=rival").status_code == 400
    assert not any("heron" in answer for answer in everything_answered(eve, memory_id))
