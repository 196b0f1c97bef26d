from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from hermit.accounts.authentication import authenticate
from hermit.errors import RateLimited
from tests.support.memories import error_of, exported, post, save, search, texts


def test_each_call_costs_what_the_price_list_says(user):
    memory = save(user, "Use pnpm")
    spare = save(user, "Spare", "blog")
    calls = [
        (0.01, lambda: user.tool("hermit_context", project="shop")),
        (0.01, lambda: user.tool("hermit_recall", query="pnpm")),
        (0.01, lambda: user.tool("hermit_projects")),
        (0.01, lambda: user.api.get("/projects/shop/memories")),
        (0.01, lambda: user.api.get(f"/memories/{memory['id']}/history")),
        (0.05, lambda: user.tool("hermit_remember", project="shop", text="Use tabs")),
        (0.05, lambda: user.tool("hermit_update", id=memory["id"], pinned=True)),
        (0.10, lambda: user.tool("hermit_import", project="shop", text="- One rule\n- Another rule")),
        (0, lambda: user.rpc("tools/list")),
        (0, lambda: user.api.get("/projects/shop/export")),
        (0, lambda: user.tool("hermit_forget", id=spare["id"])),
        (0, lambda: user.api.delete("/projects/shop")),
    ]
    for price, call in calls:
        before = user.credit()
        call()
        assert round(before - user.credit(), 2) == price
    assert user.api.get("/me").json()["usage"] == {"reads": 5, "writes": 6}


@pytest.mark.settings(allowance=100)
@pytest.mark.parametrize("projects", [1, 16])
def test_sixteen_threads_with_credit_for_twenty_writes_get_exactly_twenty(hermit, user, projects):
    clients = [user.on(hermit.instance()) for _ in range(4)]
    with ThreadPoolExecutor(16) as pool:
        sent = pool.map(
            lambda n: post(clients[n % 4], f"Fact {n}", f"p{n % projects}").status_code, range(200)
        )
        statuses = sorted(sent)

    assert statuses == [201] * 20 + [402] * 180
    assert sum(len(exported(user, f"p{n}")) for n in range(projects)) == 20
    assert user.credit() == 0


@pytest.mark.settings(allowance=5)
def test_out_of_credit_says_where_to_add_more_and_leaves_the_free_calls(hermit, user):
    memory = save(user, "Use pnpm")

    assert error_of(post(user, "Use tabs")) == (402, "out_of_credit")
    refusal = user.tool("hermit_context", project="shop")
    assert refusal.is_error and "out of credit" in refusal.text and f"{hermit.url}/app/credit" in refusal.text
    assert texts(user) == ["Use pnpm"]
    assert user.api.delete(f"/memories/{memory['id']}").status_code == 204


@pytest.mark.settings(rate_limit=3)
def test_the_rate_limit_counts_each_key_apart_and_says_how_long_to_wait(hermit, user):
    assert [user.api.get("/me").status_code for _ in range(3)] == [200] * 3
    hermit.clock.advance(seconds=20)

    for limited in (post(user.on(hermit.instance()), "Use pnpm"), user.rpc("tools/list")):
        assert error_of(limited) == (429, "rate_limited")
        assert limited.headers["Retry-After"] == "40"
    assert hermit.user("demo").credit() == 50

    hermit.clock.advance(seconds=40)
    assert post(user, "Use pnpm").status_code == 201


@pytest.mark.settings(rate_limit=20)
def test_the_rate_limit_is_exact_under_concurrency(user):
    with ThreadPoolExecutor(8) as pool:
        statuses = sorted(pool.map(lambda _: user.api.get("/me").status_code, range(40)))
    assert statuses == [200] * 20 + [429] * 20


@pytest.mark.settings(rate_limit=3)
def test_calls_that_fail_count_too_and_a_clock_set_back_starts_a_new_minute(hermit, user):
    assert [user.api.get("/projects/none/export").status_code for _ in range(4)] == [404, 404, 404, 429]
    hermit.clock.advance(hours=-1)
    assert [user.api.get("/me").status_code for _ in range(4)] == [200, 200, 200, 429]


@pytest.mark.settings(rate_limit=3)
def test_many_keys_share_their_accounts_limit(hermit, user):
    keys = [hermit.user("demo") for _ in range(14)]
    answers = [key.api.get("/me") for key in keys for _ in range(3)]

    assert 30 <= sum(answer.status_code == 200 for answer in answers) <= 33
    assert "this account's keys" in answers[-1].json()["error"]["message"]
    assert hermit.user("another").credit() == 50
    hermit.clock.advance(seconds=60)
    assert keys[-1].credit() == 50


@pytest.mark.settings(rate_limit=2)
def test_work_is_done_ahead_only_for_a_key_that_was_let_in_last_time(hermit, user):
    done = []
    for turn in range(4):
        with suppress(RateLimited):
            authenticate(hermit.runtime, user.key, meanwhile=lambda turn=turn: done.append(turn) or {})
    assert done == [1, 2]


@pytest.mark.settings(allowance=5)
def test_without_metering_calls_are_counted_and_the_ledger_still_adds_up(hermit, user):
    save(user, "Use pnpm")
    hermit.configure(metering=False)
    save(user, "Use tabs")
    assert search(user, "tabs") == ["Use tabs"]

    hermit.configure(metering=True)
    assert error_of(post(user, "Use Vitest")) == (402, "out_of_credit")
    hermit.clock.advance(days=31)
    save(user, "Use Vitest")
    statement = user.api.get("/credit").json()
    assert [(month["reads"], month["writes"], month["spent"]) for month in statement["months"]] == [
        (0, 1, 0.05),
        (1, 2, 0.05),
    ]
    assert sum(line["credits"] for line in statement["ledger"]) - 0.05 == statement["credit"]["total"] == 0


@pytest.mark.settings(allowance=0, is_local=True)
def test_on_a_local_server_the_refusal_says_how_to_lift_it(user):
    message = post(user, "Use pnpm").json()["error"]["message"]
    assert f"hermit admin grant {user.id}" in message and "HERMIT_METERING=off" in message


@pytest.mark.settings(allowance=5)
@pytest.mark.parametrize("route", ["context", "memories", "memories?q=pnpm", "activity"])
def test_a_read_without_credit_is_refused_before_the_project_is_loaded(hermit, user, route):
    save(user, "Use pnpm")
    cold = user.on(hermit.instance())

    with hermit.faults.recording() as requests:
        assert error_of(cold.api.get(f"/projects/shop/{route}")) == (402, "out_of_credit")

    assert "Query" not in {request.operation for request in requests}
