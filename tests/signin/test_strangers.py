"""What someone who has not signed in can cost."""

import pytest

from hermit_local.gateway import Request
from tests.support.oauth import App, error_of, signed_in
from tests.support.wallet import Wallet

ROUTES = [
    "POST /oauth/register",
    "GET /oauth/authorize",
    "POST /oauth/token",
    "POST /oauth/revoke",
    "POST /auth/wallet/challenge",
    "POST /auth/wallet/verify",
    "GET /auth/github",
    "GET /auth/github/callback",
    "GET /auth/enter",
    "POST /auth/enter",
    "POST /auth/sign-out",
]


def status_from(hermit, source):
    request = Request("POST", "/oauth/register", [], b'{"redirect_uris": ["https://a.example/"]}', source)
    return hermit.stack.respond(request, hermit.runtime).result().status


@pytest.mark.settings(rate_limit=2)
@pytest.mark.parametrize("route", ROUTES)
def test_a_route_that_needs_no_sign_in_is_rate_limited(hermit, route):
    responses = [hermit.http().request(*route.split()) for _ in range(3)]
    assert [response.status_code == 429 for response in responses] == [False, False, True]
    hermit.clock.advance(seconds=int(responses[-1].headers["retry-after"]))
    assert hermit.http().request(*route.split()).status_code == responses[0].status_code


@pytest.mark.settings(rate_limit=1)
def test_each_network_has_its_own_count(hermit):
    sources = ["192.0.2.1", "192.0.2.2", "::ffff:192.0.2.2", "2001:db8::1", "2001:db8::2", "2001:db8:0:1::1"]
    assert [status_from(hermit, source) for source in sources] == [201, 201, 429, 201, 429, 201]


def test_users_of_a_hosted_client_do_not_share_a_limit_on_refreshing(hermit):
    app = App.register(hermit)
    user, other = (app.connect(signed_in(hermit, name))["refresh_token"] for name in ("user", "other"))
    hermit.configure(rate_limit=1)
    assert [app.refresh("unknown").status_code for _ in range(2)] == [400, 429]
    assert [app.refresh(token).status_code for token in (user, other)] == [200, 200]
    assert error_of(app.refresh(user)) == (429, "too_many_requests")


@pytest.mark.settings(rate_limit=2)
def test_new_accounts_are_limited_by_the_hour(hermit):
    wallets, statuses = [Wallet(), Wallet(), Wallet()], []
    for wallet in [*wallets, wallets[0]]:
        statuses.append(wallet.sign_in(hermit.http()).status_code)
        hermit.clock.advance(minutes=2)
    assert statuses == [200, 200, 429, 200]


def test_starting_sign_ins_stores_nothing(hermit, github):
    def start():
        App.register(hermit).ask(hermit.http())
        Wallet().challenge(hermit.http())
        hermit.http().get("/auth/github")
        return len(hermit.items())

    assert len({start() for _ in range(4)}) == 1


def test_many_addresses_share_a_fixed_number_of_counters_that_expire(hermit, monkeypatch):
    monkeypatch.setattr("hermit.signin.throttle.BUCKETS", 4)
    for number in range(30):
        status_from(hermit, f"192.0.2.{number}")
    assert len(hermit.items()) == 4 + 1
    hermit.clock.advance(minutes=2)
    hermit.remove_expired()
    assert [item["PK"] for item in hermit.items()] == ["SIGNIN"]


@pytest.mark.settings(rate_limit=1)
def test_a_clock_that_is_set_back_starts_a_new_count(hermit):
    def asks():
        return hermit.http().post("/oauth/revoke").status_code

    assert (asks(), asks()) == (400, 429)
    hermit.clock.advance(hours=-1)
    assert (asks(), asks()) == (400, 429)
