from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from tests.support.faults import ALWAYS, Fault
from tests.support.oauth import App, error_of, me

INVALID_GRANT = (400, "invalid_grant")


def works(hermit, tokens):
    return me(hermit, tokens["access_token"]).status_code == 200


def test_a_token_works_on_mcp_and_rest_and_names_its_app(hermit, app, browser):
    response = app.exchange(app.code(browser))
    agent = replace(hermit.user("user"), key=response.json()["access_token"])
    assert not agent.tool("hermit_remember", project="api", text="Use pnpm").is_error
    [memory] = agent.api.get("/projects/api/memories").json()["memories"]
    assert (memory["text"], memory["model"]) == ("Use pnpm", "Editor")
    assert response.headers["cache-control"] == "no-store"


def test_nothing_that_opens_the_account_is_stored_or_logged(hermit, browser, capsys, caplog):
    app = App.register(hermit, token_endpoint_auth_method="client_secret_post")
    code = app.code(browser)
    tokens = app.exchange(code).json()
    app.exchange(code)
    kept = repr(hermit.items()) + repr(capsys.readouterr()) + caplog.text
    for secret in (
        code,
        app.secret,
        tokens["access_token"],
        tokens["refresh_token"],
        *browser.cookies.values(),
    ):
        assert secret[-30:] not in kept


@pytest.mark.parametrize(
    ("asked", "granted"),
    [
        ("read", "read"),
        ("read admin", "read"),
        ("write", "read write"),
        ("admin", "read write"),
        (None, "read write"),
    ],
)
def test_admin_is_never_granted(hermit, app, browser, asked, granted):
    first = app.connect(browser, scope=asked)
    tokens = app.refresh(first["refresh_token"], scope="read write admin").json()
    api = replace(hermit.user("user"), key=tokens["access_token"]).api
    assert first["scope"] == tokens["scope"] == granted
    assert api.post("/keys", json={"name": "mine"}).status_code == 403
    assert api.post("/projects/api/memories", json={"text": "A"}).status_code == (
        403 if granted == "read" else 201
    )


def test_a_read_only_app_is_told_to_ask_for_write_but_never_for_admin(hermit, app, browser):
    api = replace(hermit.user("user"), key=app.connect(browser, scope="read")["access_token"]).api
    challenge = api.post("/projects/api/memories", json={"text": "A"}).headers["www-authenticate"]
    assert challenge.startswith('Bearer error="insufficient_scope", resource_metadata="')
    assert challenge.endswith('scope="read write"')
    assert "www-authenticate" not in api.get("/keys").headers


def test_each_token_is_good_for_its_own_use_only(hermit, app, browser):
    code = app.code(browser)
    tokens = app.exchange(code).json()
    for token in (code, tokens["refresh_token"], browser.cookies["hermit_session"]):
        assert me(hermit, token).status_code == 401
    assert error_of(app.refresh(tokens["access_token"])) == INVALID_GRANT
    assert (
        app.ask(hermit.http(headers={"Cookie": f"hermit_session={tokens['access_token']}"})).status_code
        == 303
    )


@pytest.mark.parametrize(
    ("changes", "error"),
    [
        ({"code_verifier": "x" * 43}, "invalid_grant"),
        ({"code_verifier": "é" * 43}, "invalid_grant"),
        ({"code_verifier": None}, "invalid_request"),
        ({"redirect_uri": "http://127.0.0.1:1/callback"}, "invalid_grant"),
        ({"resource": "https://other.example/mcp"}, "invalid_target"),
        ({"grant_type": "client_credentials"}, "unsupported_grant_type"),
        ({"grant_type": None}, "invalid_request"),
    ],
)
def test_a_faulty_exchange_is_refused_and_leaves_the_code_usable(app, browser, changes, error):
    code = app.code(browser)
    assert error_of(app.exchange(code, **changes)) == (400, error)
    assert app.exchange(code).status_code == 200


@pytest.mark.settings(url="https://hermit.example")
def test_the_resource_may_be_spelled_in_any_equivalent_way(app, browser):
    token = app.connect(browser, resource="HTTPS://Hermit.Example/mcp")["refresh_token"]
    for ending in ("", "/", "/mcp/", ":443/mcp", "/api/v1"):
        assert app.refresh(token, resource=f"https://hermit.example{ending}").status_code == 200
    for ending in (".other.example/mcp", ":8443/mcp", "@other.example/mcp", "/other", "/mcp#part"):
        resources = ["https://hermit.example/mcp", f"https://hermit.example{ending}"]
        assert error_of(app.refresh(token, resource=resources)) == (400, "invalid_target")


def test_a_reused_code_revokes_what_it_gave(hermit, app, browser):
    code = app.code(browser)
    tokens = app.exchange(code).json()
    assert error_of(app.exchange(code, code_verifier="x" * 43)) == INVALID_GRANT
    assert works(hermit, tokens)
    assert error_of(app.exchange(code)) == INVALID_GRANT
    assert not works(hermit, tokens)
    assert error_of(app.exchange(code)) == error_of(app.refresh(tokens["refresh_token"])) == INVALID_GRANT


def test_a_code_is_redeemed_once_in_a_race(hermit, app, browser):
    code, rival = app.code(browser), []
    hermit.faults.before("TransactWriteItems", lambda: rival.append(app.exchange(code)))
    assert error_of(app.exchange(code)) == INVALID_GRANT
    assert rival[0].status_code == 200


def test_a_code_expires(hermit, app, browser):
    code = app.code(browser)
    hermit.clock.advance(minutes=5)
    assert error_of(app.exchange(code)) == INVALID_GRANT


def test_another_clients_code_and_tokens_are_useless(hermit, app, browser):
    other, code = App.register(hermit), app.code(browser)
    assert error_of(other.exchange(code, code_verifier=app.verifier)) == INVALID_GRANT
    assert error_of(app.exchange(code, client_id=None)) == (401, "invalid_client")
    tokens = app.exchange(code).json()
    assert error_of(other.refresh(tokens["refresh_token"])) == INVALID_GRANT
    other.post("/oauth/revoke", token=tokens["refresh_token"])
    assert works(hermit, tokens)


def test_two_processes_refreshing_at_once_after_an_hour_both_stay_signed_in(hermit, app, browser):
    shared, results = app.connect(browser), []
    hermit.clock.advance(minutes=61)
    assert works(hermit, shared)

    def refresh():
        results.append(app.refresh(shared["refresh_token"]).raise_for_status().json())

    hermit.faults.before("TransactWriteItems", refresh)
    refresh()
    hermit.clock.advance(days=30)
    assert len({tokens["refresh_token"] for tokens in (shared, *results)}) == 3
    for tokens in results:
        assert works(hermit, tokens)
        assert works(hermit, app.refresh(tokens["refresh_token"]).json())


def test_a_burst_of_refreshes_and_a_straggler_all_succeed(hermit, app, browser):
    token = app.connect(browser)["refresh_token"]
    hermit.faults.fail(Fault.CONFLICT, "TransactWriteItems", times=3)
    with ThreadPoolExecutor(5) as pool:
        responses = list(pool.map(app.refresh, [token] * 5))
    hermit.clock.advance(hours=14)
    assert all(works(hermit, response.json()) for response in [*responses, app.refresh(token)])


def test_a_token_replayed_after_the_grace_period_ends_that_app_only(hermit, app, browser):
    stolen, elsewhere = app.connect(browser), app.connect(browser)
    current = app.refresh(stolen["refresh_token"]).json()
    hermit.clock.advance(hours=23)
    assert app.refresh(stolen["refresh_token"]).status_code == 200
    hermit.clock.advance(hours=1)
    assert error_of(app.refresh(stolen["refresh_token"])) == INVALID_GRANT
    assert error_of(app.refresh(current["refresh_token"])) == INVALID_GRANT
    assert (works(hermit, current), works(hermit, elsewhere)) == (False, True)


def test_an_app_in_use_stays_connected_and_an_abandoned_one_leaves_nothing(hermit, app, browser):
    tokens = app.connect(browser)
    for _ in range(3):
        hermit.clock.advance(days=300)
        hermit.remove_expired()
        assert not works(hermit, tokens)
        tokens = app.refresh(tokens["refresh_token"], client_id=None).json()
        assert works(hermit, tokens)
    hermit.clock.advance(days=366)
    assert error_of(app.refresh(tokens["refresh_token"])) == INVALID_GRANT
    hermit.remove_expired()
    assert not [item for item in hermit.items() if "client" in item or item.get("kind") == "app"]


def test_an_outage_is_not_reported_as_a_dead_token(hermit, app, browser):
    token = app.connect(browser)["refresh_token"]
    hermit.faults.fail(Fault.THROTTLE, "TransactWriteItems", times=ALWAYS)
    assert error_of(app.refresh(token)) == (503, "temporarily_unavailable")
    hermit.faults.clear()
    assert app.refresh(token).status_code == 200


def test_a_client_revokes_one_access_token_or_the_whole_grant(hermit, app, browser):
    first = app.connect(browser)
    second = app.refresh(first["refresh_token"]).json()
    assert app.post("/oauth/revoke", token=first["access_token"]).status_code == 200
    assert (works(hermit, first), works(hermit, second)) == (False, True)
    assert app.post("/oauth/revoke", token=second["refresh_token"]).status_code == 200
    assert not works(hermit, second)
    assert app.post("/oauth/revoke", token="unknown").status_code == 200
    assert error_of(app.post("/oauth/revoke", token=hermit.user("user").key)) == (
        400,
        "unsupported_token_type",
    )


def test_disconnecting_an_app_stops_it_on_every_instance(hermit, app, browser):
    tokens, other = app.connect(browser), hermit.instance()
    admin = hermit.user("user", scope="admin").api
    assert works(other, tokens)
    [listed] = admin.get("/apps").json()["apps"]
    assert (listed["name"], listed["scope"], bool(listed["lastUsedAt"])) == ("Editor", "write", True)
    assert hermit.user("other", scope="admin").api.delete(f"/apps/{listed['id']}").status_code == 404
    assert admin.delete(f"/apps/{listed['id']}").status_code == 204
    assert not works(other, tokens)
    assert error_of(app.refresh(tokens["refresh_token"])) == INVALID_GRANT


def test_a_refresh_under_way_does_not_bring_a_disconnected_app_back(hermit, app, browser):
    token = app.connect(browser)["refresh_token"]
    admin = hermit.user("user", scope="admin").api
    [listed] = admin.get("/apps").json()["apps"]
    hermit.faults.before("TransactWriteItems", lambda: admin.delete(f"/apps/{listed['id']}"))
    assert error_of(app.refresh(token)) == INVALID_GRANT
    assert admin.get("/apps").json() == {"apps": []}


def test_the_longest_unused_app_makes_room_for_a_new_one(hermit, app, browser, monkeypatch):
    monkeypatch.setattr("hermit.oauth.grants.MAX_APPS", 2)
    busy, idle = app.connect(browser), app.connect(browser)
    assert works(hermit, busy)
    newest = app.connect(browser)
    assert [works(hermit, tokens) for tokens in (busy, idle, newest)] == [True, False, True]


def test_one_client_authorised_twice_is_two_rows_that_can_be_told_apart(hermit, app, browser):
    first, second = app.connect(browser), app.connect(browser)
    admin = hermit.user("user", "admin")
    later, earlier = admin.api.get("/apps").json()["apps"]
    assert (
        later["name"] == f"{earlier['name']} (sign-in 2)" and later["name"] in browser.get("/app/keys").text
    )
    admin.api.delete(f"/apps/{later['id']}").raise_for_status()
    assert [me(hermit, each["access_token"]).status_code for each in (first, second)] == [200, 401]
