"""The command line's key, from one visit to the browser."""

from urllib.parse import urlencode

import httpx
import pytest

from hermit.admin.users import set_disabled
from hermit.signin.pkce import challenge_of
from tests.support.oauth import fields_of, me, signed_in, text_of
from tests.support.teams import create_team, invite, roster
from tests.support.wallet import Wallet

VERIFIER = "v" * 43


def page(**changes):
    asked = {"machine": "laptop", "challenge": challenge_of(VERIFIER), "port": "7777"} | changes
    return f"/auth/terminal?{urlencode(asked)}"


def decide(browser, decision="allow", **changes):
    fields = fields_of(browser.get(page(**changes)))
    return browser.post(page(**changes), data=fields | {"decision": decision})


def code_of(browser, **changes):
    back = httpx.URL(decide(browser, **changes).headers["location"])
    assert (back.scheme, back.host, back.port) == ("http", "127.0.0.1", 7777)
    return back.params["code"]


def exchange(hermit, code, verifier=VERIFIER):
    return hermit.http().post("/auth/terminal/key", data={"code": code, "verifier": verifier})


def keys_by(hermit, key):
    return hermit.http().get("/api/v1/keys", headers={"Authorization": f"Bearer {key}"})


@pytest.fixture
def browser(hermit):
    return signed_in(hermit)


def test_the_page_names_the_machine_and_its_code_gives_one_write_key(hermit, browser):
    assert "Connect laptop to your memory?" in text_of(browser.get(page()))
    code = code_of(browser)
    assert me(hermit, code).status_code == 401
    key = exchange(hermit, code).json()["key"]
    assert me(hermit, key).json()["account"]["login"] == "user" and keys_by(hermit, key).status_code == 403
    listed = hermit.user("user", "admin").api.get("/keys").json()["keys"]
    assert ("Command line on laptop", "write", None) in [
        (k["name"], k["scope"], k["expiresAt"]) for k in listed
    ]
    assert exchange(hermit, code).status_code == 401
    assert code not in str(hermit.items())


def test_a_code_needs_its_verifier_its_minutes_and_its_account(hermit, browser):
    code = code_of(browser)
    assert "wrong, used or expired" in exchange(hermit, code, "w" * 43).json()["error_description"]
    assert exchange(hermit, hermit.user("user").key).status_code == 401
    hermit.clock.advance(minutes=5)
    assert exchange(hermit, code).status_code == 401
    code = code_of(browser)
    set_disabled(hermit.runtime, "user", True)
    assert exchange(hermit, code).status_code == 401


def test_two_exchanges_at_once_make_one_key(hermit, browser):
    code, others = code_of(browser), []
    exchange(hermit, "wrong")  # So that the next transaction is not the rate count's first.
    hermit.faults.before("TransactWriteItems", lambda: others.append(exchange(hermit, code).status_code))
    assert (exchange(hermit, code).status_code, others) == (401, [200])


def test_an_admin_key_is_named_as_such_and_lapses(hermit, browser):
    assert "an admin key for 15 minutes" in text_of(browser.get(page(scope="admin")))
    key = exchange(hermit, code_of(browser, scope="admin")).json()["key"]
    assert keys_by(hermit, key).status_code == 200
    hermit.clock.advance(minutes=15)
    assert keys_by(hermit, key).status_code == 401


def test_only_the_person_can_agree(hermit, browser):
    assert browser.post(page(), data={"decision": "allow"}).status_code == 403
    with_key = {"Authorization": f"Bearer {hermit.user('user', 'admin').key}"}
    for method in ("GET", "POST"):
        answer = hermit.http().request(method, page(), headers=with_key)
        assert answer.headers["location"].startswith("/auth/sign-in")
    assert httpx.URL(decide(browser, "deny").headers["location"]).params["code"] == ""


def test_without_a_port_the_code_is_shown(hermit, browser):
    code = next(word for word in decide(browser, port="").text.replace("<", ">").split(">") if "hmt_" in word)
    assert exchange(hermit, code).status_code == 200


@pytest.mark.parametrize(
    "changes",
    [{"port": "80"}, {"port": "7777@x.example"}, {"port": "99999"}, {"challenge": "x"}, {"machine": " "}],
)
def test_a_broken_link_is_refused(browser, changes):
    refusal = browser.get(page(**changes))
    assert refusal.status_code == 400 and "not whole" in text_of(refusal)


def test_a_machines_name_stays_text(browser):
    assert "<b>" not in browser.get(page(machine="<b>" * 100)).text


def test_an_invite_is_accepted_only_with_the_rest(hermit, browser):
    create_team(owner := hermit.user("owner", "admin"))
    token = invite(owner)["token"]
    assert "Join and connect" in text_of(browser.get(page(invite=token)))
    decide(browser, "deny", invite=token)
    assert len(roster(owner)) == 1
    assert exchange(hermit, code_of(browser, invite=token)).status_code == 200 and len(roster(owner)) == 2
    found = hermit.http().post("/auth/terminal/check", data={"invite": token}).json()
    assert found["team"] == "acme" and "used up" in found["refusal"]


@pytest.mark.settings(url="https://hermit.example")
def test_an_invite_gets_a_newcomer_through_a_closed_sign_up(hermit):
    create_team(owner := hermit.user("owner", "admin"))
    token, browser, wallet = invite(owner)["token"], hermit.http(), Wallet()
    after = httpx.URL(browser.get(page(invite=token)).headers["location"]).params["next"]
    browser.post("/auth/wallet/verify", json=wallet.proof(wallet.challenge(browser)) | {"invite": after})
    assert exchange(hermit, code_of(browser, invite=token)).status_code == 200 and len(roster(owner)) == 2
