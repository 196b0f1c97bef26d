"""Who gets an account on a server that strangers can reach."""

from dataclasses import replace

import httpx
import pytest

from hermit.api_keys import issue_key
from hermit.settings import Settings
from hermit_cli.operator.doctor_checks import check_up
from tests.support.oauth import App, account_of, is_signed_in, text_of
from tests.support.served import Served
from tests.support.teams import create_team, invite, roster
from tests.support.wallet import Wallet

pytestmark = pytest.mark.settings(url="https://hermit.example")
closed_either_way = pytest.mark.parametrize("listed", [frozenset(), frozenset({"7"})])


@pytest.fixture
def owner(hermit):
    create_team(user := hermit.user("owner", "admin"))
    return user


def arrive(wallet, browser, link):
    return browser.post(
        "/auth/wallet/verify", json=wallet.proof(wallet.challenge(browser)) | {"invite": link}
    )


def accounts(hermit):
    return sum(item["PK"].startswith("ACCOUNT") and item["SK"] == "PROFILE" for item in hermit.items())


def test_no_way_in_makes_an_account_by_default(hermit, github):
    browser = hermit.http()
    assert Wallet().sign_in(browser).status_code == 403
    assert "This Hermit is private" in text_of(github.sign_in(browser))
    consent = App.register(hermit).ask(browser)
    assert consent.headers["location"].startswith("/auth/sign-in") and accounts(hermit) == 0


@pytest.mark.parametrize(
    ("environment", "state"),
    [
        ({}, "open"),
        ({"HERMIT_URL": "http://localhost:5000"}, "open"),
        ({"HERMIT_URL": "http://10.0.0.5"}, "closed"),
        ({"HERMIT_URL": "https://localhost.example", "HERMIT_ALLOWED_USERS": " , "}, "closed"),
        ({"HERMIT_URL": "https://hermit.example", "HERMIT_ALLOWED_USERS": "7, *"}, "open"),
        ({"HERMIT_ALLOWED_USERS": "7"}, "listed"),
    ],
)
def test_the_settings_say_who_may_sign_up(environment, state):
    assert Settings.from_environment(environment).sign_up == state


def test_a_server_behind_a_proxy_is_closed_even_on_loopback(tmp_path):
    served = Served(tmp_path).start("--behind-proxy")
    try:
        assert Wallet().sign_in(served.http()).status_code == 403
    finally:
        served.close()


def test_an_account_from_while_it_was_open_keeps_working(hermit):
    wallet, browser = Wallet(), hermit.http()
    hermit.configure(allowed_users=frozenset({"*"}))
    assert wallet.sign_in(browser).status_code == 200
    hermit.configure(allowed_users=frozenset())
    assert is_signed_in(browser) and wallet.sign_in(hermit.http()).status_code == 200


@closed_either_way
def test_an_invite_admits_its_guest_and_no_one_else(hermit, github, owner, listed):
    hermit.configure(allowed_users=listed)
    link, guest, browser = invite(owner)["url"], Wallet(), hermit.http()
    assert arrive(guest, browser, link).status_code == 200 and len(roster(owner)) == 2
    assert browser.get(link).status_code == 200 and App.register(hermit).connect(browser)["access_token"]
    assert guest.sign_in(hermit.http()).status_code == 200

    for used in (link, link[:-1], "nonsense"):
        assert arrive(Wallet(), hermit.http(), used).is_client_error
    assert accounts(hermit) == 2

    page, browser = httpx.URL(invite(owner)["url"]).path, hermit.http()
    back = browser.get(
        github.callback(browser.get("/auth/github", params={"next": page}).headers["location"])
    )
    assert back.headers["location"] == page and github.user["login"] in roster(owner)


def test_two_who_arrive_at_once_cannot_share_one_place(hermit, owner):
    link = invite(owner)["url"]
    hermit.faults.before(
        "TransactWriteItems", lambda: arrive(Wallet(), hermit.http(), link), containing="guestOf"
    )
    assert arrive(Wallet(), hermit.http(), link).status_code == 404 and accounts(hermit) == 2


@closed_either_way
def test_a_guests_own_team_lets_no_newcomer_in(hermit, owner, listed):
    hermit.configure(allowed_users=listed)
    arrive(Wallet(), browser := hermit.http(), invite(owner)["url"])
    account = account_of(hermit, browser)["id"]
    guest = replace(owner, id=account, key=issue_key(hermit.runtime, account, "Mine", "admin").secret)
    link = invite(guest, create_team(guest, "Backdoor"), maxUses=100)["url"]

    assert arrive(Wallet(), hermit.http(), link).status_code == 403
    assert owner.api.post("/invites/accept", json={"token": link}).status_code == 200


def test_under_a_list_a_guest_is_in_only_while_in_the_team(hermit, owner):
    hermit.configure(allowed_users=frozenset({"7"}))
    guest, browser, earlier = Wallet(), hermit.http(), invite(owner)["url"]
    account = arrive(guest, browser, invite(owner)["url"]).json()["account"]["id"]
    owner.api.delete(f"/teams/acme/members/{account}").raise_for_status()

    assert not is_signed_in(browser) and arrive(guest, hermit.http(), earlier).status_code == 403
    assert arrive(guest, browser, invite(owner)["url"]).json()["account"]["id"] == account
    assert is_signed_in(browser)


def test_an_invite_does_not_undo_the_operators_choice(hermit, owner):
    wallet = Wallet()
    hermit.configure(allowed_users=frozenset({wallet.address}))
    wallet.sign_in(hermit.http()).raise_for_status()
    hermit.configure(allowed_users=frozenset({"7"}))
    assert arrive(wallet, hermit.http(), invite(owner)["url"]).status_code == 403


@pytest.mark.parametrize(
    ("listed", "said"),
    [("", "is closed, but to teams'"), ("7", "people in HERMIT_ALLOWED"), ("*", "is open")],
)
def test_the_doctor_says_which_holds(hermit, listed, said):
    hermit.configure(allowed_users=frozenset(listed.split()))
    finding = next(each for each in check_up(hermit.http(), "") if "sign up" in each.check)
    assert finding.verdict == "ok" and said in finding.detail
