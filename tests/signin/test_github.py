import secrets

import httpx
import pytest

from tests.support.oauth import App, account_of, is_signed_in, text_of


def leave(browser, **query):
    return browser.get("/auth/github", params=query).headers["location"]


def test_only_the_id_and_login_are_kept(hermit, github):
    browser = hermit.http()
    back = browser.get(github.callback(leave(browser, next="/app/keys")))
    assert back.headers["location"] == "/app/keys"
    assert account_of(hermit, browser)["login"] == "github-user"
    assert [asked["scope"] for asked in github.authorizations] == ["read:user"]
    [(token, uses)] = github.tokens.items()
    assert uses == 1
    assert not any(private in repr(hermit.items()) for private in (token, "profile@", "Profile Name"))


def test_the_account_follows_the_id_and_not_the_login(hermit, github):
    def sign_in_as(**user):
        github.user = user
        github.sign_in(browser := hermit.http())
        return account_of(hermit, browser)

    before, renamed = sign_in_as(id=1, login="user"), sign_in_as(id=1, login="renamed")
    assert renamed == before | {"login": "renamed"}
    assert sign_in_as(id=2, login="user")["id"] != before["id"]


def test_the_longest_request_of_an_app_survives_the_trip(hermit, github):
    browser, app = hermit.http(), App.register(hermit)
    app.state = secrets.token_urlsafe(2200)
    next_path = httpx.URL(app.ask(browser).headers["location"]).params["next"]
    departure = browser.get("/auth/github", params={"next": next_path})
    assert len(departure.headers["set-cookie"]) < 4096
    assert app.state in browser.get(github.callback(departure.headers["location"])).headers["location"]


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"state": "wrong"}, "its state is wrong"),
        ({"state": ""}, "its state is wrong"),
        ({"iss": "https://other.example"}, "an issuer other than GitHub"),
        ({"code": "wrong"}, "its code had expired or was already used"),
        ({"code": "", "error": "<b>call us</b>"}, "no reason that Hermit knows"),
    ],
)
def test_a_faulty_answer_gets_a_page_that_says_why(hermit, github, changes, reason):
    browser = hermit.http()
    page = browser.get(httpx.URL(github.callback(leave(browser))).copy_merge_params(changes))
    assert (page.status_code, is_signed_in(browser), github.tokens) == (400, False, {})
    assert reason in text_of(page)


def test_an_answer_counts_only_in_the_browser_that_asked_and_only_once(hermit, github):
    browser, other = hermit.http(), hermit.http()
    leave(other)
    callback = httpx.URL(github.callback(leave(browser))).copy_remove_param("iss")
    statuses = [http.get(callback).status_code for http in (other, hermit.http(), browser, browser)]
    assert statuses == [400, 400, 303, 400]


def test_a_trip_expires(hermit, github):
    browser = hermit.http()
    callback = github.callback(leave(browser))
    hermit.clock.advance(minutes=30)
    assert "took too long" in text_of(browser.get(callback))


def test_cancelling_offers_the_sign_in_again(hermit, github):
    browser = hermit.http()
    page = browser.get(github.callback(leave(browser, next="/app/keys"), approve=False))
    assert "You cancelled at GitHub" in text_of(page)
    assert 'href="/auth/github?next=%2Fapp%2Fkeys"' in page.text


def test_trouble_at_github_is_explained(hermit, github):
    hermit.configure(github_client_secret="wrong")
    assert "client id or secret is wrong" in text_of(github.sign_in(hermit.http()))
    github.is_down = True
    page = github.sign_in(hermit.http())
    assert (page.status_code, "GitHub did not answer" in text_of(page)) == (503, True)


def test_github_is_not_offered_until_it_is_set_up(hermit):
    assert "Continue with GitHub" not in hermit.http().get("/auth/sign-in").text
    assert "not set up" in text_of(hermit.http().get("/auth/github"))
