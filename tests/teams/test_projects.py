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


def test_every_tool_takes_a_team_project(owner, member):
    saved = member.tool("hermit_remember", project="Acme/API", text=FACT, model="small-model")
    assert "team acme" in saved.text.lower()
    assert not member.tool("hermit_import", project="acme/api", text="- Deploy on every push").is_error
    assert "acme/API" in owner.tool("hermit_projects").text
    assert "Deploy on every push" in owner.tool("hermit_context", project="git@github.com:acme/api.git").text
    [memory] = owner.api.get("/projects/api/memories?team=acme&q=heron").json()["memories"]
    assert (memory["author"], memory["model"]) == ({"id": member.id, "login": "member"}, "small-model")
    assert not owner.tool("hermit_update", id=memory["id"], text="Staging is called egret").is_error
    assert "egret" in member.tool("hermit_recall", query="staging", project="acme/api").text
    assert not owner.tool("hermit_forget", id=memory["id"]).is_error
    assert "egret" not in owner.tool("hermit_context", project="acme/api").text


@pytest.mark.parametrize(
    "path", ["/projects/api{}?team=acme", "/projects/acme%2Fapi{}", "/projects/acme/api{}"]
)
def test_every_project_path_takes_a_team_project(owner, member, path):
    assert (
        member.api.post(path.format("/memories"), json={"text": FACT}).json()["memory"]["project"]
        == "acme/api"
    )
    assert (
        member.api.post(path.format("/import"), json={"text": "- Deploy on every push"}).json()["saved"] == 1
    )
    for route in ("/context", "/memories", "/export"):
        assert FACT in owner.api.get(path.format(route)).text
    assert owner.api.delete(path.format("")).status_code == 204
    assert refs(member) == []


def test_outside_the_team_the_same_name_is_a_personal_project(owner, outsider):
    save(owner, "acme/api")
    assert save(outsider, "acme/api", "A private note").status_code == 201
    assert outsider.api.get("/projects").json()["projects"][0]["team"] is None
    assert "private note" not in owner.tool("hermit_context", project="acme/api").text
    assert error_of(save(outsider, "api", team="acme")) == (404, "not_found")


def test_joining_a_team_never_sends_private_notes_to_it(owner, outsider):
    save(outsider, "acme/api", "A private note")
    save(owner, "acme/api")
    join(owner, outsider)
    assert error_of(save(outsider, "acme/api", "Another private note")) == (409, "ambiguous_project")
    assert outsider.tool("hermit_import", project="acme/api", text="- Another private note").is_error
    assert error_of(outsider.api.delete("/projects/acme/api")) == (409, "ambiguous_project")
    assert refs(outsider) == ["@me/acme/api", "acme/api"]
    assert save(outsider, "@me/acme/api", "Another private note").status_code == 201
    assert save(outsider, "api", "Meant for the team", team="acme").status_code == 201
    seen = owner.tool("hermit_context", project="acme/api").text
    assert "Meant for the team" in seen and "private" not in seen


def test_personal_projects_and_profiles_stay_private(owner, member):
    save(owner, "acme/api", "Deploy on every push")
    memory_id = save(member, "api").json()["memory"]["id"]
    save(member, "@me")
    assert not any("heron" in answer for answer in everything_answered(owner, memory_id))


@pytest.mark.parametrize("ending", ["removed", "left", "team deleted"])
def test_access_ends_on_the_next_call_by_every_route(hermit, owner, member, ending):
    memory_id = save(member, "acme/api").json()["memory"]["id"]
    token = App.register(hermit).connect(signed_in(hermit, "member"))["access_token"]
    warm = hermit.instance()
    agents = [member.on(warm), replace(member, key=token).on(warm)]
    for agent in agents:
        assert sum("heron" in answer for answer in everything_answered(agent, memory_id)) == 11

    if ending == "team deleted":
        owner.api.delete("/teams/acme").raise_for_status()
    else:
        remove(owner if ending == "removed" else member, member).raise_for_status()
    paid = owner.credit()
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
    assert owner.credit() == paid


@pytest.mark.parametrize("route", ["memories", "import"])
def test_a_write_under_way_when_its_author_is_removed_is_not_stored(hermit, owner, member, route):
    save(owner, "acme/api")
    removal = hermit.faults.before("TransactWriteItems", lambda: remove(owner, member), containing="CREDIT")
    late = member.api.post(f"/projects/api/{route}?team=acme", json={"text": "Arrived after the removal"})
    assert removal.fired and late.status_code == 404
    assert "Arrived" not in owner.api.get("/projects/acme/api/export").text and owner.credit() == 49.95


def test_only_an_owner_with_an_admin_key_deletes_a_team_project(hermit, owner, member):
    save(member, "acme/api")
    for caller in (member, hermit.user("owner", "write")):
        assert error_of(caller.api.delete("/projects/acme/api")) == (403, "forbidden")
    assert refs(member) == ["acme/api"]


def test_a_moved_project_is_shared_without_its_history(hermit, owner, member):
    memory_id = save(owner, "api", "An early, private wording").json()["memory"]["id"]
    owner.api.patch(f"/memories/{memory_id}", json={"text": FACT})
    moved = owner.api.post("/projects/api/move", json={"team": "acme"})
    assert moved.json()["project"]["ref"] == "acme/api"
    history = member.on(hermit.instance()).api.get(f"/memories/{memory_id}/history").json()["versions"]
    assert [version["text"] for version in history] == [FACT]
    assert FACT in owner.tool("hermit_context", project="api").text
    assert error_of(save(owner, "api", "Written to the old name")) == (409, "project_moved")


def test_only_an_owner_moves_a_project_in_and_onto_a_free_name(owner, member, outsider):
    for user in (owner, member, outsider):
        save(user, "api")
    save(owner, "acme/api")
    moves = [user.api.post("/projects/api/move", json={"team": "acme"}) for user in (owner, member, outsider)]
    assert [error_of(move) for move in moves] == [(409, "name_taken"), (403, "forbidden"), (404, "not_found")]
    assert owner.api.post("/projects/api/move", json={"team": "acme", "name": "old-api"}).status_code == 200


def test_a_moved_project_belongs_to_the_team_whatever_becomes_of_its_author(hermit, owner, member):
    set_role(owner, member, "owner")
    memory_id = save(member, "api").json()["memory"]["id"]
    member.api.post("/projects/api/move", json={"team": "acme"}).raise_for_status()
    remove(owner, member)
    assert not any("heron" in answer for answer in everything_answered(member, memory_id))
    member.api.delete("/me").raise_for_status()
    hermit.deliver()
    assert FACT in owner.on(hermit.instance()).tool("hermit_context", project="acme/api").text


def test_one_team_does_not_open_another(owner, outsider):
    memory_id = save(owner, "acme/api").json()["memory"]["id"]
    create_team(outsider, "Rival")
    assert outsider.api.get("/projects/acme/api/context?team=rival").status_code == 400
    assert not any("heron" in answer for answer in everything_answered(outsider, memory_id))


def test_a_context_does_not_invite_a_save_that_would_be_refused(owner, outsider):
    outsider.tool("hermit_remember", project="acme/api", text=FACT)
    join(owner, outsider)

    told = outsider.tool("hermit_context", project="acme/api").text

    assert "@me/acme/api" in told and "creates it" not in told
