import httpx
import pytest

from hermit.accounts.tokens import new_token
from tests.support.oauth import CALLBACK, App, error_of, me, signed_in, text_of

URL = "https://app.example/client.json"
DOCUMENT = {"client_name": "Editor", "redirect_uris": [CALLBACK]}


@pytest.mark.parametrize(
    "uris",
    [
        None,
        [],
        CALLBACK,
        [7],
        ["/callback"],
        ["http://app.example/callback"],
        ["http://localhost.app.example/callback"],
        ["https://app.example/callback#part"],
        ["https://claude.ai@app.example/"],
        ["https://app.example\\.claude.ai/"],
        ["https://app.example/\r\nSet-Cookie: a=b"],
        ["https://app.example:99999/"],
        ["https:///callback"],
        [CALLBACK, "JavaScript:alert(1)"],
        ["data:text/html,hello"],
        [f"https://app.example/{new_token('x')}{new_token('x')}" for _ in range(20)],
    ],
)
def test_an_unusable_redirect_uri_is_refused(hermit, uris):
    response = hermit.http().post("/oauth/register", json={"redirect_uris": uris})
    assert error_of(response) == (400, "invalid_redirect_uri")


@pytest.mark.parametrize(
    "body",
    [
        "not json",
        "[]",
        '{"redirect_uris": ["https://a.example/"], "client_name": 5}',
        '{"redirect_uris": ["https://a.example/"], "token_endpoint_auth_method": ["none"]}',
        '{"redirect_uris": ["https://a.example/"], "token_endpoint_auth_method": "private_key_jwt"}',
    ],
)
def test_unusable_metadata_is_refused(hermit, body):
    assert error_of(hermit.http().post("/oauth/register", content=body)) == (400, "invalid_client_metadata")


def test_a_registration_works_on_any_instance_years_later(hermit, app):
    hermit.clock.advance(days=1000)
    hermit.remove_expired()
    app.hermit = hermit.instance()
    assert me(hermit, app.connect(signed_in(hermit))["access_token"]).status_code == 200


def test_an_apps_name_is_one_line_of_text_without_secrets(hermit, browser):
    key = new_token("key")
    page = App.register(hermit, client_name=f"<b>Editor</b>\n\u202e{key} " + "x" * 500).ask(browser)
    assert "<b>Editor" not in page.text
    assert "Allow <b>Editor</b> [redacted] xxx" in text_of(page)
    assert "x" * 81 not in page.text


def test_an_app_without_a_name_goes_by_its_callback(hermit, browser):
    app = App.register(hermit, client_name=None, redirect_uris=["https://app.example/back"])
    assert "Allow app.example to use" in text_of(app.ask(browser))


@pytest.mark.parametrize("secret", [None, "wrong"])
def test_a_client_with_a_secret_has_to_send_it(hermit, browser, secret):
    app = App.register(hermit, token_endpoint_auth_method="client_secret_basic")
    assert error_of(app.exchange(app.code(browser), client_secret=secret)) == (401, "invalid_client")
    token = app.connect(browser)["refresh_token"]
    assert error_of(app.refresh(token, client_secret=secret, client_id=None)) == (400, "invalid_grant")


def test_an_unknown_client_is_told_to_register_again(hermit, app, browser):
    for client_id in ("editor", app.client_id[:-5], "hermit-client.é", "http://app.example/client.json"):
        assert error_of(App(hermit, client_id).refresh("token")) == (401, "invalid_client")
        assert "not registered here" in text_of(App(hermit, client_id).ask(browser))


def test_a_document_is_fetched_from_the_address_that_was_checked(hermit, browser, web):
    url = "https://app.example:8443/client.json"
    web.publish(url, **DOCUMENT)
    web.addresses = ["2606:2800:21f:cb07::1", "93.184.215.14"]
    App(hermit, url).connect(browser)
    [request] = web.requests
    assert web.lookups == ["app.example"]
    assert request.url == "https://93.184.215.14:8443/client.json"
    assert request.extensions["sni_hostname"] == "app.example"


def test_a_host_with_any_special_use_address_is_never_connected_to(hermit, browser, web):
    web.publish(URL, **DOCUMENT)
    for address in (
        *("127.0.0.1", "10.0.0.8", "172.16.0.1", "192.168.1.1", "169.254.169.254", "100.64.0.1", "0.0.0.0"),
        *("192.0.0.9", "192.0.2.1", "192.88.99.1", "198.18.0.1", "224.0.0.1", "240.0.0.1"),
        *("::1", "::", "fe80::1%eth0", "fd00::1", "ff0e::1", "::ffff:10.0.0.8", "64:ff9b::a00:8"),
        *("2002:a00:8::1", "2001::1", "2001:db8::1"),
    ):
        web.addresses = ["93.184.215.14", address]
        page = App(hermit, URL).ask(browser)
        assert (page.status_code, "special-use address" in text_of(page)) == (400, True), address
    assert web.requests == []


@pytest.mark.parametrize(
    "tail",
    ["", "/", "/a/../client.json", "/%2E/client.json", "/client.json#part", ":1@b.example/client.json"],
)
def test_a_malformed_document_url_is_not_looked_up(hermit, browser, web, tail):
    assert "needs a path" in text_of(App(hermit, f"https://app.example{tail}").ask(browser))
    assert web.lookups == []


def described(**changes):
    return httpx.Response(200, json={"client_id": URL} | DOCUMENT | changes)


@pytest.mark.parametrize(
    ("response", "reason"),
    [
        (httpx.Response(302, headers={"Location": "https://b.example/c.json"}), "status 302"),
        (httpx.Response(500), "status 500"),
        (httpx.ReadTimeout("slow"), "took too long"),
        (httpx.ConnectError("refused"), "could not be reached"),
        (httpx.Response(200, html="<p>Hello"), "is not JSON"),
        (described(padding="x" * 5200), "larger than 5 KB"),
        (described(client_id="https://claude.ai/client.json"), "its own URL"),
        (described(client_name=None), "no `client_name`"),
        (described(redirect_uris=["javascript:alert(1)"]), "no usable `redirect_uris`"),
        (described(token_endpoint_auth_method="client_secret_basic"), "shared secret"),
        (described(token_endpoint_auth_method="private_key_jwt"), "`none` authentication"),
    ],
)
def test_a_bad_document_is_explained_and_not_remembered(hermit, browser, web, response, reason):
    web.responses[URL] = response
    page = App(hermit, URL).ask(browser)
    assert (page.status_code, len(web.requests)) == (400, 1)
    assert reason in text_of(page)
    web.publish(URL, **DOCUMENT)
    assert App(hermit, URL).ask(browser).status_code == 200


@pytest.mark.settings(oauth_metadata_documents=False)
def test_documents_can_be_turned_off(hermit, browser, web):
    server = hermit.http().get("/.well-known/oauth-authorization-server").json()
    assert server["client_id_metadata_document_supported"] is False
    assert (App(hermit, URL).ask(browser).status_code, web.lookups) == (400, [])
