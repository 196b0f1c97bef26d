"""Each MCP client's way of registering and asking, as reported in its documentation and issue tracker."""

import httpx
import pytest

from tests.support.oauth import App, answer_in, me, text_of

CLAUDE = "https://claude.ai/api/mcp/auth_callback"
CURSOR = [
    "cursor://anysphere.cursor-mcp/oauth/callback",
    "https://www.cursor.com/agents/mcp/oauth/callback",
    "http://localhost:8787/callback",
]
VS_CODE = {
    "client_name": "Visual Studio Code",
    "redirect_uris": [
        "https://vscode.dev/redirect",
        "https://insiders.vscode.dev/redirect",
        "http://127.0.0.1/",
        "http://127.0.0.1:33418/",
    ],
    "grant_types": ["authorization_code", "refresh_token", "urn:ietf:params:oauth:grant-type:device_code"],
    "token_endpoint_auth_method": "none",
    "application_type": "native",
}
CLAUDE_CODE = {
    "client_name": "Claude Code",
    "redirect_uris": ["http://localhost/callback", "http://127.0.0.1/callback"],
    "token_endpoint_auth_method": "none",
}


def stays_signed_in(app, browser, redirect_uri, *, refreshing=None, **asking):
    app.redirect_uri = redirect_uri
    sent_back = app.decide(browser, **asking)
    assert sent_back.headers["location"].startswith(f"{redirect_uri}?")
    assert answer_in(sent_back)["state"] == app.state
    first = app.exchange(answer_in(sent_back)["code"]).raise_for_status().json()
    second = app.refresh(first["refresh_token"], **refreshing or {}).raise_for_status().json()
    for tokens in (first, second):
        assert (tokens["token_type"], tokens["scope"]) == ("Bearer", "read write")
        assert tokens["expires_in"] > 24 * 3600
        assert me(app.hermit, tokens["access_token"]).json()["account"]["login"] == "user"


@pytest.mark.parametrize("host", ["localhost", "127.0.0.1"])
def test_claude_code_lists_portless_callbacks_and_sends_a_port(hermit, browser, web, host):
    url = "https://claude.ai/oauth/claude-code-client-metadata"
    web.publish(url, **CLAUDE_CODE)
    for app in (App(hermit, url), App.register(hermit, **CLAUDE_CODE)):
        stays_signed_in(app, browser, f"http://{host}:54212/callback")


def test_claude_ai_by_its_metadata_document(hermit, browser, web):
    url = "https://claude.ai/oauth/mcp-oauth-client-metadata"
    web.publish(url, client_name="Claude", redirect_uris=[CLAUDE], token_endpoint_auth_method="none")
    assert "As described by claude.ai" in text_of(App(hermit, url, CLAUDE).ask(browser))
    stays_signed_in(App(hermit, url), browser, CLAUDE)


@pytest.mark.parametrize("method", ["client_secret_post", "client_secret_basic", None])
@pytest.mark.parametrize("callback", [CLAUDE, CLAUDE.replace("claude.ai", "claude.com")])
def test_claude_ai_puts_its_secret_in_the_body_however_it_registered(hermit, browser, method, callback):
    app = App.register(
        hermit, client_name="Claude", redirect_uris=[callback], token_endpoint_auth_method=method
    )
    assert app.secret
    stays_signed_in(app, browser, callback)


@pytest.mark.parametrize(
    ("url", "callback"),
    [
        ("https://chatgpt.com/oauth/client.json", "https://chatgpt.com/connector_platform_oauth_redirect"),
        ("https://chatgpt.com/oauth/x7Kq2/client.json", "https://chatgpt.com/connector/oauth/x7Kq2"),
    ],
)
def test_chatgpt_prefers_a_signed_assertion_but_lists_none(hermit, browser, web, url, callback):
    document = {
        "client_name": "ChatGPT",
        "redirect_uris": [callback],
        "token_endpoint_auth_method": "private_key_jwt",
        "token_endpoint_auth_methods_supported": ["none", "private_key_jwt"],
        "jwks_uri": "https://chatgpt.com/oauth/jwks.json",
        "logo_uri": "https://chatgpt.com/logo.png",
    }
    web.publish(url, **document)
    stays_signed_in(App(hermit, url), browser, callback)
    stays_signed_in(App.register(hermit, **document), browser, callback)
    assert [request.url.path for request in web.requests] == [httpx.URL(url).path]


@pytest.mark.parametrize("callback", CURSOR)
def test_cursor_registers_its_own_scheme_among_three_callbacks(hermit, browser, callback):
    stays_signed_in(App.register(hermit, client_name="Cursor", redirect_uris=CURSOR), browser, callback)


def test_codex_asks_for_openid_scopes_and_refreshes_without_a_resource(hermit, browser):
    callback = "http://127.0.0.1:49731/callback/Vt3x9Qp1"
    app = App.register(hermit, client_name="Codex", redirect_uris=[callback])
    scope = "openid profile email offline_access"
    stays_signed_in(app, browser, callback, scope=scope, refreshing={"resource": None, "scope": scope})


def test_codex_sends_a_secret_as_basic_authentication(hermit, browser):
    app = App.register(hermit, client_name="Codex", token_endpoint_auth_method="client_secret_post")
    basic = {"auth": (app.client_id, app.secret), "client_id": None, "client_secret": None}
    assert app.exchange(app.code(browser), **basic).status_code == 200


@pytest.mark.parametrize("scope", ["", "read write"])
def test_gemini_cli_may_send_an_empty_scope(hermit, browser, scope):
    callback = "http://localhost:7777/oauth/callback"
    app = App.register(hermit, client_name="Gemini CLI MCP Client", redirect_uris=[callback], scope=scope)
    stays_signed_in(app, browser, callback, scope=scope)


@pytest.mark.parametrize("callback", [*VS_CODE["redirect_uris"], "http://127.0.0.1:59656/"])
def test_vs_code_lists_the_device_grant_and_moves_to_a_free_port(hermit, browser, web, callback):
    url = "https://vscode.dev/oauth/client-metadata.json"
    web.publish(url, **VS_CODE)
    for app in (App(hermit, url), App.register(hermit, **VS_CODE)):
        stays_signed_in(app, browser, callback)


def test_pi_by_its_metadata_document(hermit, browser, web):
    url = "https://pi.dev/oauth/client.json"
    web.publish(url, client_name="pi", redirect_uris=["http://127.0.0.1/callback"])
    stays_signed_in(App(hermit, url), browser, "http://127.0.0.1:40211/callback")


@pytest.mark.settings(oauth_iss=False)
def test_pi_adds_an_id_to_its_callback_when_no_issuer_is_sent(hermit, browser):
    callback = "http://127.0.0.1:40211/callback/5f2c1a"
    stays_signed_in(App.register(hermit, client_name="pi", redirect_uris=[callback]), browser, callback)
