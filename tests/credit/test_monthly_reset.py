from datetime import datetime

import pytest

from hermit.credit.monthly_reset import reset_last_month
from tests.support.faults import ALWAYS, Fault

FEBRUARY = datetime(2027, 2, 1)


def active(hermit, name, credits=0):
    user = hermit.user(name, "admin", credits)
    user.api.post("/projects/api/memories", json={"text": "Deploy on Fridays"}).raise_for_status()
    return user


def ledger(user):
    lines = user.api.get("/credit").json()["ledger"]
    return [(line["kind"], line["month"], line["credits"]) for line in reversed(lines)]


def stored_months(hermit):
    return sorted(item["month"] for item in hermit.items() if item["SK"] == "CREDIT")


def test_free_credit_lapses_and_renews_while_other_credit_stays(hermit):
    user = active(hermit, "user", credits=10)
    hermit.clock.set(FEBRUARY)
    assert hermit.run_schedule("monthly_reset") == {"month": "2027-01", "accounts": 1}
    assert stored_months(hermit) == ["2027-02"]
    statement = user.api.get("/credit").json()
    assert statement["credit"] == {"free": 50, "burned": 10, "total": 60}
    assert statement["renewsAt"] == "2027-03-01T00:00:00Z"
    assert statement["months"] == [
        {"month": "2027-02", "reads": 0, "writes": 0, "spent": 0},
        {"month": "2027-01", "reads": 0, "writes": 1, "spent": 0.05},
    ]
    assert ledger(user) == [
        ("allowance", "2027-01", 50),
        ("grant", "2027-01", 10),
        ("usage", "2027-01", -0.05),
        ("lapse", "2027-01", -49.95),
        ("allowance", "2027-02", 50),
    ]


@pytest.mark.settings(allowance=2)
def test_spending_past_the_allowance_is_not_given_back(hermit):
    user = active(hermit, "user", credits=1)
    hermit.clock.set(FEBRUARY)
    hermit.run_schedule("monthly_reset")
    assert user.api.get("/me").json()["credit"] == {"free": 0.02, "burned": 0.97, "total": 0.99}


def test_it_touches_only_last_months_active_accounts(hermit):
    active(hermit, "user")
    idle = hermit.user("idle")
    hermit.clock.set(FEBRUARY)
    with hermit.faults.recording() as requests:
        hermit.run_schedule("monthly_reset")
    assert not [request for request in requests if idle.id in request.text or request.operation == "Scan"]
    assert idle.credit() == 50
    assert sum(credits for *_, credits in ledger(idle)) == 50


def test_a_late_or_repeated_run_gives_nothing_twice(hermit):
    user = active(hermit, "user")
    hermit.clock.set(FEBRUARY)
    user.api.get("/projects")
    assert [hermit.run_schedule("monthly_reset")["accounts"] for _ in range(2)] == [1, 0]
    assert user.credit() == 49.99
    assert [kind for kind, *_ in ledger(user)] == ["allowance", "usage", "lapse", "allowance"]


def test_a_grant_that_lands_during_the_reset_is_kept(hermit):
    user = active(hermit, "user")
    hermit.clock.set(FEBRUARY)
    hermit.faults.before("TransactWriteItems", lambda: hermit.user("user", credits=7))
    hermit.run_schedule("monthly_reset")
    assert user.credit() == 57


def test_a_run_that_fails_for_one_account_says_so_and_the_next_finishes(hermit):
    stuck, *_ = [active(hermit, name) for name in ("first", "second", "third")]
    hermit.clock.set(FEBRUARY)
    hermit.faults.fail(Fault.THROTTLE, "TransactWriteItems", containing=stuck.id, times=ALWAYS)
    with pytest.raises(RuntimeError, match="stopped after 2 accounts"):
        hermit.run_schedule("monthly_reset")
    hermit.faults.clear()
    assert hermit.run_schedule("monthly_reset")["accounts"] == 1
    assert stored_months(hermit) == ["2027-02"] * 3


def test_a_run_that_is_out_of_time_leaves_the_rest_for_the_next(hermit):
    for name in ("first", "second", "third"):
        active(hermit, name)
    hermit.clock.set(FEBRUARY)
    time_left = [False, False, True]
    first = reset_last_month(hermit.runtime, time_left.pop)
    assert (first.accounts, first.finished) == (1, False)
    assert hermit.run_schedule("monthly_reset")["accounts"] == 2


def test_a_deleted_account_is_not_brought_back_at_the_turn_of_the_year(hermit):
    hermit.clock.set(datetime(2027, 12, 31, 23, 59))
    active(hermit, "user").api.delete("/me")
    hermit.clock.advance(minutes=1)
    assert hermit.run_schedule("monthly_reset")["month"] == "2027-12"
    assert stored_months(hermit) == []
