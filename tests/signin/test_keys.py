from dataclasses import replace

import pytest

from hermit.accounts.tokens import new_token


@pytest.fixture
def admin(hermit):
    return hermit.user("admin", scope="admin")


def with_key(user, **request):
    response = user.api.post("/keys", json={"name": "CI"} | request)
    assert response.status_code == 201, response.text
    return replace(user, key=response.json()["secret"])


def newest_key(user):
    return user.api.get("/keys").json()["keys"][0]


def save(user, project, text):
    return user.api.post(f"/projects/{project}/memories", json={"text": text})


def test_a_key_is_shown_once_and_records_its_last_use(hermit, admin):
    ci = with_key(admin)
    unused = newest_key(admin)
    assert [unused[name] for name in ("name", "scope", "projects", "lastUsedAt")] == [
        "CI",
        "write",
        None,
        None,
    ]
    hermit.clock.advance(days=1)
    assert save(ci, "api", "Use pnpm").status_code == 201
    assert newest_key(admin)["lastUsedAt"].startswith("2027-01-16")
    assert ci.key[-30:] not in admin.api.get("/keys").text + repr(hermit.items())


def test_a_revoked_key_fails_on_its_next_call_and_leaves_nothing(hermit, admin):
    before = len(hermit.items())
    ci, path = with_key(admin).on(hermit.instance()), f"/keys/{newest_key(admin)['id']}"
    assert ci.api.get("/me").status_code == 200
    assert admin.api.delete(path).status_code == 204
    assert (ci.api.get("/me").status_code, ci.rpc("tools/list").status_code) == (401, 401)
    assert (admin.api.delete(path).status_code, len(hermit.items())) == (404, before)


def test_only_the_accounts_own_admin_manages_keys(hermit, admin):
    save(admin, "api", "Use pnpm")
    key_id = newest_key(admin)["id"]
    routes = ["GET /keys", "POST /keys", f"DELETE /keys/{key_id}", "GET /apps", f"DELETE /apps/{key_id}"]
    for lesser in (with_key(admin), with_key(admin, scope="admin", projects=["api"])):
        assert {lesser.api.request(*route.split(), json={"name": "A"}).status_code for route in routes} == {
            403
        }
    assert hermit.user("other", scope="admin").api.delete(f"/keys/{key_id}").status_code == 404
    assert admin.api.delete(f"/apps/{key_id}").status_code == 404


def test_a_read_only_key_is_offered_only_the_read_tools(admin):
    memory = save(admin, "api", "Use pnpm").json()["memory"]
    reader = with_key(admin, scope="read")
    tools = {tool["name"] for tool in reader.rpc("tools/list").json()["result"]["tools"]}
    assert tools == {"hermit_context", "hermit_recall", "hermit_projects"}
    assert save(reader, "api", "Use npm").status_code == reader.api.delete("/projects/api").status_code == 403
    assert reader.api.delete(f"/memories/{memory['id']}").status_code == 403
    reader.rpc("tools/call", {"name": "hermit_forget", "arguments": {"id": memory["id"]}})
    assert "Use pnpm" in reader.tool("hermit_context", project="api").text


def test_a_limited_key_sees_nothing_outside_its_projects(admin):
    save(admin, "api", "Deploy on push")
    save(admin, "@me", "Deploy before lunch")
    hidden = save(admin, "payroll", "Deploy by hand").json()["memory"]["id"]
    ci = with_key(admin, projects=["API"])
    assert [project["ref"] for project in ci.api.get("/projects").json()["projects"]] == ["api"]
    assert [found["text"] for found in ci.api.get("/memories?q=deploy").json()["memories"]] == [
        "Deploy on push"
    ]
    assert "lunch" not in ci.tool("hermit_context", project="api").text
    assert "payroll" not in ci.tool("hermit_context", project="payrol").text
    for route in (
        f"GET /memories/{hidden}/history",
        f"DELETE /memories/{hidden}",
        "GET /projects/payroll/export",
    ):
        assert ci.api.request(*route.split()).status_code == 404
    assert [save(ci, name, "More").status_code for name in ("api", "payroll", "new")] == [201, 403, 403]
    assert ci.api.delete("/projects/api").status_code == 403
    assert "lunch" in with_key(admin, projects=["api", "@me"]).tool("hermit_context", project="api").text


def test_a_limit_follows_the_project_and_not_its_name(admin):
    save(admin, "api", "Use pnpm")
    ci = with_key(admin, projects=["api"])
    admin.api.post("/projects/api/rename", json={"name": "backend"}).raise_for_status()
    assert (newest_key(admin)["projects"], save(ci, "backend", "More").status_code) == (["backend"], 201)
    admin.api.delete("/projects/backend").raise_for_status()
    save(admin, "backend", "Something else")
    assert (newest_key(admin)["projects"], save(ci, "backend", "More").status_code) == ([], 403)


def test_a_key_works_through_its_last_day(hermit, admin):
    ci = with_key(admin, expires="2027-01-16")
    hermit.clock.advance(hours=35)
    assert ci.api.get("/me").status_code == 200
    hermit.clock.advance(hours=1)
    assert (ci.api.get("/me").status_code, newest_key(admin)["name"]) == (401, "test")


def test_a_name_is_one_line_without_secrets(admin):
    with_key(admin, name=f" CI\n{new_token('key')}")
    assert newest_key(admin)["name"] == "CI [redacted]"


def test_a_faulty_request_names_its_fault_and_makes_no_key(admin):
    for changes, reason in [
        ({"name": " \u200b"}, "needs a name"),
        ({"name": "x" * 81}, "1 to 80 characters"),
        ({"scope": "root"}, "read, write or admin"),
        ({"projects": []}, "between 1 and 50 projects"),
        ({"projects": ["nowhere"]}, "No project named nowhere"),
        ({"project": "api"}, "`project`"),
        ({"expires": "soon"}, "as a date"),
        ({"expires": "2020-01-01"}, "in the past"),
    ]:
        assert reason in admin.api.post("/keys", json={"name": "CI"} | changes).json()["error"]["message"]
    assert len(admin.api.get("/keys").json()["keys"]) == 1


def test_an_account_holds_a_bounded_number_of_keys(admin, monkeypatch):
    monkeypatch.setattr("hermit.api_keys.MAX_KEYS", 2)
    with_key(admin)
    assert admin.api.post("/keys", json={"name": "CI"}).json()["error"]["code"] == "too_many_keys"
