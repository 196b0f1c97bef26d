import subprocess
import sys

import pytest

from hermit.signin.operator_links import create_signin_link
from tests.support.oauth import App, account_of, error_of, fields_of, is_signed_in, me, signed_in, text_of
from tests.support.wallet import Wallet


@pytest.fixture
def link(hermit):
    return create_signin_link(hermit.runtime, hermit.user("user").id)


def test_a_link_survives_previews_and_works_once(hermit, link):
    preview, browser = hermit.http(), hermit.http()
    form = fields_of(preview.get(link))
    preview.head(link)
    assert not is_signed_in(preview)
    assert (
        preview.post("/auth/enter", data=form, headers={"Origin": "https://other.example"}).status_code == 403
    )
    assert browser.post("/auth/enter", data=form).headers["location"] == "/app"
    assert account_of(hermit, browser)["login"] == "user"
    assert "has been used or has expired" in text_of(preview.post("/auth/enter", data=form))


def test_a_link_expires_and_a_key_is_no_link(hermit, link):
    hermit.clock.advance(minutes=30)
    assert "has been used or has expired" in text_of(hermit.http().get(link))
    assert hermit.http().post("/auth/enter", data={"token": hermit.user("user").key}).status_code == 401


def test_a_link_asks_before_it_switches_accounts(hermit, link):
    page = signed_in(hermit, "other").get(link)
    assert "signed in as other" in text_of(page)
    assert "data-submit-when-seen" not in page.text


@pytest.mark.settings(url="https://hermit.example", allowed_users=frozenset("*"))
def test_over_https_the_cookie_is_bound_to_the_host(hermit):
    cookie, *attributes = Wallet().sign_in(hermit.http()).headers["set-cookie"].split("; ")
    assert cookie.startswith("__Host-")
    assert {"Path=/", "HttpOnly", "Secure", "SameSite=Lax"} <= set(attributes)
    assert is_signed_in(hermit.http(headers={"Cookie": cookie}))
    assert not is_signed_in(hermit.http(headers={"Cookie": cookie.removeprefix("__Host-")}))


def test_signing_out_ends_that_browser_only_and_for_good(hermit):
    browser, elsewhere = signed_in(hermit), signed_in(hermit)
    copy = hermit.http(headers={"Cookie": f"hermit_session={browser.cookies['hermit_session']}"})
    form = {"csrf": fields_of(App.register(hermit).ask(browser))["csrf"]}
    assert browser.post("/auth/sign-out").status_code == 403
    assert is_signed_in(copy)
    assert browser.post("/auth/sign-out", data=form).headers["location"] == "/"
    assert (len(browser.cookies), is_signed_in(copy), is_signed_in(elsewhere)) == (0, False, True)
    assert browser.post("/auth/sign-out", data=form).status_code == 303


def test_a_sign_in_lasts_thirty_days(hermit):
    browser = signed_in(hermit)
    hermit.clock.advance(days=29)
    assert is_signed_in(browser)
    hermit.clock.advance(days=1)
    assert not is_signed_in(browser)


def test_the_next_page_is_always_on_this_site(hermit):
    browser = signed_in(hermit)

    def lands_on(path):
        return browser.get("/auth/sign-in", params={"next": path}).headers["location"]

    assert lands_on("/app/keys?a=b") == "/app/keys?a=b"
    for path in (
        "https://a.example",
        "//a.example",
        "/\\a.example",
        "/\t/a.example",
        "javascript:1",
        "/a\r\nB: c",
    ):
        assert lands_on(path) == "/app"


def test_localhost_is_sent_to_the_address_that_cookies_and_wallets_know(hermit):
    moved = hermit.http().get("/auth/sign-in?next=/app/keys", headers={"Host": "localhost:4376"})
    assert moved.headers["location"] == "http://127.0.0.1:4376/auth/sign-in?next=%2Fapp%2Fkeys"


def test_a_private_hermit_admits_only_its_list(hermit, github):
    member, stranger = Wallet(), Wallet()
    hermit.configure(allowed_users=frozenset({member.address, "7", "github-user"}))
    assert stranger.address in stranger.sign_in(hermit.http()).json()["error"]["message"]
    assert "allow your GitHub id, 583231" in text_of(github.sign_in(hermit.http()))
    assert not [item for item in hermit.items() if item["PK"].startswith(("ACCOUNT", "NONCE"))]
    github.user = {"id": 7, "login": "user"}
    assert (member.sign_in(hermit.http()).status_code, github.sign_in(hermit.http()).status_code) == (
        200,
        303,
    )
    assert is_signed_in(signed_in(hermit, "operator-made"))


def test_someone_taken_off_the_list_loses_what_they_hold(hermit):
    browser, app = hermit.http(), App.register(hermit)
    Wallet().sign_in(browser)
    tokens = app.connect(browser)
    hermit.configure(allowed_users=frozenset({"7"}))
    assert (is_signed_in(browser), me(hermit, tokens["access_token"]).status_code) == (False, 401)
    assert error_of(app.refresh(tokens["refresh_token"])) == (400, "invalid_grant")


def test_functions_without_the_chain_layer_can_use_sign_ins():
    modules = "hermit.signin.browser, hermit.signin.operator_links, hermit.signin.identities, hermit.api_keys"
    script = f"import sys, {modules}; print([*sys.modules.keys() & {{'nacl', 'solders', 'numpy'}}])"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"
