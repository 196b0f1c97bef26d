"""Web pages that call /mcp."""

import pytest

from hermit.settings import Settings

PING = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
ASKING = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "authorization"}
PUBLIC = "https://hermit.example"


@pytest.mark.settings(url=PUBLIC, allowed_origins=frozenset({"http://localhost:6274"}))
@pytest.mark.parametrize("origin", ["https://claude.ai", "https://chatgpt.com", "http://localhost:6274"])
def test_a_listed_page_is_preflighted_challenged_and_answered(hermit, user, origin):
    page = {"Origin": origin}
    preflight = hermit.http().options("/mcp", headers=page | ASKING)
    challenge = hermit.http().post("/mcp", json=PING, headers=page)
    answer = user.http().post("/mcp", json=PING, headers=page)
    replies = (preflight, challenge, answer)
    assert [reply.status_code for reply in replies] == [204, 401, 200]
    assert {reply.headers["access-control-allow-origin"] for reply in replies} == {origin}
    assert "Authorization" in preflight.headers["access-control-allow-headers"]
    assert "WWW-Authenticate" in challenge.headers["access-control-expose-headers"]


@pytest.mark.parametrize(
    ("url", "listed", "origin", "status"),
    [
        (PUBLIC, "", "https://claude.ai.elsewhere.example", 403),
        (PUBLIC, "", "http://localhost:6274", 403),
        (PUBLIC, "", "null", 403),
        (PUBLIC, "https://a.example, HTTPS://B.example:443/", "https://b.example", 204),
        (PUBLIC, "*", "https://elsewhere.example", 204),
        ("http://hermit.example", "*", "https://claude.ai", 403),
        ("http://127.0.0.1:4376", "*", "https://claude.ai", 403),
        ("http://127.0.0.1:4376", "", "http://localhost:6274", 204),
    ],
)
def test_who_may_call(hermit, url, listed, origin, status):
    origins = Settings.from_environment({"HERMIT_ALLOWED_ORIGINS": listed}).allowed_origins
    hermit.configure(url=url, allowed_origins=origins)
    preflight = hermit.http().options("/mcp", headers={"Origin": origin} | ASKING)
    assert preflight.status_code == status
    assert ("access-control-allow-origin" in preflight.headers) == (status == 204)


def test_an_entry_that_is_no_origin_is_named():
    with pytest.raises(ValueError, match="HERMIT_ALLOWED_ORIGINS"):
        Settings.from_environment({"HERMIT_ALLOWED_ORIGINS": "claude.ai"})


def test_the_trailing_slash_works_and_a_longer_path_names_the_endpoint(hermit, user):
    assert user.http().post("/mcp/", json=PING).json()["result"] == {}
    lost = user.http().post("/mcp/sse", json=PING)
    assert lost.status_code == 404 and lost.json()["error"]["message"].endswith(f"{hermit.url}/mcp")
