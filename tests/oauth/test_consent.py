import httpx
import pytest

from tests.support.oauth import App, answer_in, fields_of, signed_in, text_of
from tests.support.wallet import Wallet

WEB_CALLBACK = "https://app.example/back?tenant=7"


def test_the_page_says_who_asks_for_what_and_where_it_leads(hermit, browser):
    page = App.register(hermit, redirect_uris=[WEB_CALLBACK]).ask(browser, scope="read")
    assert "Allow Editor to use your memory? It will be able to read the memories" in text_of(page)
    assert "Account user" in text_of(page)
    assert "Returns to app.example" in text_of(page)
    assert "a program on this computer" not in text_of(page)
    assert "frame-ancestors 'none'" in page.headers["content-security-policy"]


@pytest.mark.parametrize(
    ("uri", "shown"), [("http://[::1]:5000/back", "[::1]:5000"), ("editor://claude.ai/back", "editor://")]
)
def test_a_callback_on_this_computer_gets_a_warning(hermit, browser, uri, shown):
    text = text_of(App.register(hermit, redirect_uris=[uri]).ask(browser))
    assert f"Returns to {shown}" in text
    assert "a program on this computer" in text


def test_signing_in_leads_back_to_the_same_request(hermit, app):
    browser, app.state = hermit.http(), "a b&c=d/é+%2F"
    sign_in_page = app.ask(browser).headers["location"]
    assert "An app wants to use your memory" in text_of(browser.get(sign_in_page))
    Wallet().sign_in(browser)
    consent = browser.get(sign_in_page, follow_redirects=True)
    allowed = browser.post("/oauth/authorize", data=fields_of(consent) | {"decision": "allow"})
    assert answer_in(allowed)["state"] == app.state


def test_deny_tells_the_app_and_grants_nothing(hermit, browser):
    app = App.register(hermit, redirect_uris=[WEB_CALLBACK])
    answer = answer_in(app.decide(browser, "deny"))
    assert (answer["error"], answer["state"], answer["tenant"]) == ("access_denied", app.state, "7")
    assert "code" not in answer


def test_consent_is_asked_for_every_time(app, browser):
    app.connect(browser)
    assert "Allow Editor" in text_of(app.ask(browser))


@pytest.mark.parametrize(
    "uri",
    [
        "https://other.example/back?tenant=7",
        "https://app.example/back",
        "https://app.example:8443/back?tenant=7",
        "http://127.0.0.1:7777/callback/more",
        "http://127.0.0.1:7777/callback?more",
        "http://127.0.0.1:1@other.example/callback",
        "http://localhost:7777/callback",
        None,
    ],
)
def test_an_unregistered_redirect_gets_a_page_and_no_redirect(hermit, browser, uri):
    app = App.register(hermit, redirect_uris=[WEB_CALLBACK, "http://127.0.0.1:7777/callback"])
    page = app.ask(browser, redirect_uri=uri)
    assert (page.status_code, "location" in page.headers) == (400, False)
    assert ("has not registered" if uri else "`redirect_uri` is required") in text_of(page)


@pytest.mark.parametrize(
    ("changes", "error"),
    [
        ({"code_challenge": None}, "invalid_request"),
        ({"code_challenge": "short"}, "invalid_request"),
        ({"code_challenge_method": "plain"}, "invalid_request"),
        ({"code_challenge_method": None}, "invalid_request"),
        ({"response_type": "token"}, "unsupported_response_type"),
        ({"resource": "https://other.example/mcp"}, "invalid_target"),
        ({"padding": "x" * 4000}, "invalid_request"),
    ],
)
def test_a_faulty_request_is_answered_at_the_callback(app, browser, changes, error):
    answer = answer_in(app.ask(browser, **changes))
    assert (answer["error"], answer["state"]) == (error, app.state)


def test_a_stranger_is_not_redirected_to_a_website_without_a_click(hermit):
    page = App.register(hermit, redirect_uris=[WEB_CALLBACK]).ask(hermit.http(), response_type="token")
    assert page.status_code == 400
    assert "unsupported_response_type. Return to app.example" in text_of(page)


def test_a_repeated_parameter_is_refused(app, browser):
    page = app.ask(browser, redirect_uri=[app.redirect_uri, "https://other.example/"])
    assert (page.status_code, "sent twice" in text_of(page)) == (400, True)


def test_only_the_page_that_was_shown_can_allow(hermit, app, browser):
    form = fields_of(app.ask(browser)) | {"decision": "allow"}
    others = fields_of(app.ask(signed_in(hermit, "other")))

    def post(headers=None, **changes):
        return browser.post("/oauth/authorize", data=form | changes, headers=headers).status_code

    assert post(csrf="") == post(csrf=others["csrf"]) == post({"Origin": "https://other.example"}) == 403
    assert post(request=others["request"]) == 400
    assert hermit.http().post("/oauth/authorize", data=form).status_code == 303
    assert post({"Origin": hermit.url}) == 303
    hermit.clock.advance(minutes=61)
    assert post() == 400


def test_another_account_can_be_chosen_from_the_page(app, browser):
    signed_out = browser.post("/auth/sign-out", data=fields_of(app.ask(browser)))
    sign_in_page = browser.get(signed_out.headers["location"]).headers["location"]
    assert app.state in httpx.URL(sign_in_page).params["next"]


def test_allow_after_signing_out_elsewhere_leads_back_to_the_request(hermit, app):
    wallet, browser = Wallet(), hermit.http()
    wallet.sign_in(browser)
    form = fields_of(app.ask(browser)) | {"decision": "allow"}
    browser.post("/auth/sign-out", data={"csrf": form["csrf"]})
    sign_in_page = browser.post("/oauth/authorize", data=form).headers["location"]
    wallet.sign_in(browser)
    stale = browser.post("/oauth/authorize", data=form)
    assert stale.status_code == 403 and app.state in stale.text and "See the request again" in stale.text
    asked_again = fields_of(browser.get(sign_in_page, follow_redirects=True)) | {"decision": "allow"}
    answer = answer_in(browser.post("/oauth/authorize", data=asked_again))
    assert answer["state"] == app.state and app.exchange(answer["code"]).status_code == 200
