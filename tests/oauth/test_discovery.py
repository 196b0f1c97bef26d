import re

import pytest

from hermit.settings import Settings
from tests.support.oauth import answer_in


def test_a_refused_call_leads_to_both_documents(hermit):
    http = hermit.http()
    challenge = http.post("/mcp", json={}).headers["www-authenticate"]
    resource = http.get(re.search(r'resource_metadata="([^"]+)"', challenge)[1]).json()
    [issuer] = resource["authorization_servers"]
    server = http.get(f"{issuer}/.well-known/oauth-authorization-server").json()

    assert resource == http.get("/.well-known/oauth-protected-resource").json()
    assert resource["resource"] == f"{hermit.url}/mcp"
    assert server["issuer"] == issuer == hermit.url
    assert server["scopes_supported"] == resource["scopes_supported"] == ["read", "write"]
    assert server["code_challenge_methods_supported"] == ["S256"]
    assert server["client_id_metadata_document_supported"] is True
    assert "none" in server["token_endpoint_auth_methods_supported"]
    assert "private_key_jwt" not in server["token_endpoint_auth_methods_supported"]


@pytest.mark.parametrize("path", ["/.well-known/openid-configuration", "/.well-known/a/b", "/oauth/token"])
def test_an_unknown_address_is_a_json_404(hermit, path):
    response = hermit.http().get(path)
    assert (response.status_code, response.json()["error"]) == (404, "not_found")


def test_clients_in_a_page_may_call_the_endpoints_but_not_read_the_pages(hermit, app, browser):
    preflight = hermit.http().options("/oauth/register", headers={"Origin": "https://inspector.example"})
    assert preflight.status_code == 204
    assert "Content-Type" in preflight.headers["access-control-allow-headers"]
    assert app.refresh("unknown").headers["access-control-allow-origin"] == "*"
    assert "access-control-allow-origin" not in app.ask(browser).headers


@pytest.mark.parametrize("is_on", [True, False])
def test_the_issuer_is_sent_exactly_when_it_is_advertised(hermit, app, browser, is_on):
    hermit.configure(oauth_iss=is_on)
    server = hermit.http().get("/.well-known/oauth-authorization-server").json()
    assert server["authorization_response_iss_parameter_supported"] is is_on
    for response in (app.decide(browser), app.decide(browser, "deny"), app.ask(browser, code_challenge=None)):
        assert answer_in(response).get("iss") == (hermit.url if is_on else None)


def test_the_settings_are_read_from_the_environment():
    environment = {"HERMIT_OAUTH_ISS": "off", "HERMIT_URL": "https://Hermit.example:443/"}
    settings = Settings.from_environment(environment)
    assert (settings.oauth_iss, settings.oauth_metadata_documents) == (False, True)
    assert settings.url == "https://hermit.example"
    with pytest.raises(ValueError, match="HERMIT_OAUTH_CIMD must be on or off"):
        Settings.from_environment({"HERMIT_OAUTH_CIMD": "maybe"})
